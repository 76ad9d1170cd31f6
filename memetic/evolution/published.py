"""PCA²MA, MASVM and GASVM: subsets of balanced classes under fixed settings, ranked by AUC on the training rows."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from deap import tools

from memetic.data.sampling import group_by_class
from memetic.data.types import Array
from memetic.evolution import genetics
from memetic.evolution.candidates import cell_candidates
from memetic.evolution.individual import Child, Individual
from memetic.evolution.methods import Method
from memetic.evolution.state import State
from memetic.evolution.strategy import Goal, Strategy
from memetic.problem.deadline import Deadline
from memetic.problem.judge import Judge, Verdict
from memetic.problem.model_selection import tuned_for
from memetic.problem.problem import Problem, Svm
from memetic.svm.scores import macro_auc
from memetic.svm.settings import Settings

# As in the authors' code for MASVM.
START_PER_CLASS, SUPER_SHARE = 8, 0.2
MASVM_GENERATIONS, MASVM_GAIN, MASVM_SUPPORT = 3, 0.5, 0.3
LEAST_MOVE = 1e-6  # of the mean fitness

# Ours.
TUNED_ROWS = 1000  # that the settings are tuned for
FIXED_PER_CLASS = 64  # for a method that never grows and is given no size
MOST_ROWS = 5000  # for one that grows and is given none
SCORED_PER_CLASS = 5000
DOUBTED = (-0.5, 1.0)  # margins: a row above them would be no support vector, and one below is likely noise
SUCCESS_SHARE = 0.2  # Rechenberg's one-fifth rule
PRICE = 5e-6  # the AUC that a row must gain: by itself, AUC on the training rows rises until all are taken
SPARE_ROWS = 500  # tried past twice the result's size, as a lucky small subset may stand for several sizes


class AucJudge(Judge):
    def __call__(self, svm: Svm) -> Verdict:
        problem, (rows, weights) = self.reference.problem, self._scored
        margins = problem.margins(svm, rows)
        auc = macro_auc(margins, problem.labels[rows], weights) or 0.0
        return Verdict(1 - auc, 1 - auc, 1 - float(np.average(problem.loss.errors(margins), weights=weights)), auc)

    @cached_property
    def _scored(self) -> tuple[Array, Array]:
        """Large classes are thinned and weighted up, as the small ones decide how exact an AUC is."""
        problem = self.reference.problem
        steps = np.array([math.ceil(len(group) / SCORED_PER_CLASS) for group in problem.groups])
        rows = np.concatenate([group[::step] for group, step in zip(problem.groups, steps, strict=True)])
        return rows, problem.weights[rows] * steps[problem.labels[rows]]


@dataclass(frozen=True, eq=False)
class Published(Strategy):
    judge: Judge
    method: Method
    settings: Settings
    candidates: list[Array]  # by class
    max_size: int | None

    @classmethod
    def begin(
        cls, judge: Judge, full: Individual, goal: Goal, deadline: Deadline, rng: np.random.Generator
    ) -> Strategy:
        problem, start, method = judge.reference.problem, judge.reference.svm.settings, goal.method
        settings = tuned_for(problem, problem.draw(TUNED_ROWS, rng), start, goal.freedom, deadline)
        candidates = cell_candidates(problem, rng) if method.candidates else problem.groups
        return cls(AucJudge(judge.reference), method, settings, candidates, goal.ceiling)

    @property
    def problem(self) -> Problem:
        return self.judge.reference.problem

    def leader(self, state: State) -> Individual:
        return state.population[0]

    def best(self, state: State) -> Individual:
        """The fittest, once its rows are paid for."""
        return min(state.frontier, key=lambda one: one.verdict.bound + self._chooses_size * PRICE * len(one))

    def breed(self, state: State, rng: np.random.Generator) -> list[Child]:
        count, fresh, pool = self.method.population, [self.candidates, self.problem.groups], self._by_class(state.pool)
        if not state.population:
            first = START_PER_CLASS if self.method.growth != "none" else self.max_size or FIXED_PER_CLASS
            state.limit, state.is_local = min(first * self.problem.n_classes, self._ceiling), False
            return [Child(self._drawn(fresh, state.limit, rng), self.settings) for _ in range(count)]
        pooled = [pool]
        if self.method.candidates:
            fresh, pooled = ([self._doubted(state, sources[0], rng), *sources] for sources in (fresh, pooled))
        brood = [self._offspring(state, fresh, pooled[0], rng) for _ in range(count)]
        # Super individuals are drawn from the pool alone, even if that leaves them small.
        brood += [self._drawn(pooled, state.limit, rng) for _ in range(int(SUPER_SHARE * count) * self.method.pool)]
        return [Child(rows, self.settings) for rows in brood]

    def adapt(self, state: State, newcomers: list[Individual]) -> None:
        """When a size is spent go from local to global; when it is spent there, grow and go local."""
        before, state.population = state.population, tools.selBest(state.population + newcomers, self.method.population)
        if not before:
            state.record = 1.0
            return
        state.stalls = int(abs(_mean_error(before) - _mean_error(state.population)) < LEAST_MOVE)
        if self.method.growth == "none":
            return
        growth = _masvm_growth(state, before) if self.method.growth == "best" else _pca2ma_growth(state, newcomers)
        if growth is None:
            state.age += 1
        elif state.is_local:
            state.is_local = False
        else:
            limit = min(self._ceiling, math.ceil(state.limit * growth))
            if self.method.growth == "population" and limit > state.limit:
                state.stalls = 0
            state.limit, state.is_local, state.age = limit, self.method.pool, 0
            state.record = state.population[0].verdict.bound

    def has_converged(self, state: State) -> bool:
        if self.method.growth != "population":
            return bool(state.stalls)
        best = self.best(state)
        payable = best.verdict.bound / 2 / PRICE  # rows, as one growth will hardly do more than halve the error
        if self._chooses_size and state.limit - len(best) > min(len(best) + SPARE_ROWS, payable):
            return True
        return bool(state.stalls) and (state.limit == self._ceiling or not best.verdict.bound)

    @property
    def _chooses_size(self) -> bool:
        """Under a ceiling, the best that fits is wanted."""
        return self.method.growth == "population" and self.max_size is None

    @property
    def _ceiling(self) -> int:
        return min(self.max_size or max(MOST_ROWS, self.problem.n_classes), len(self.problem.rows))

    def _doubted(self, state: State, groups: list[Array], rng: np.random.Generator) -> list[Array]:
        """Those of the rows that could teach the fittest SVM something."""
        rows = np.concatenate([rng.permutation(group)[:SCORED_PER_CLASS] for group in groups])
        margins = self.problem.margins(self.leader(state).svm, rows).min(axis=1)
        return self._by_class(rows[(DOUBTED[0] < margins) & (margins < DOUBTED[1])])

    def _offspring(self, state: State, fresh: list[list[Array]], pool: list[Array], rng: np.random.Generator) -> Array:
        """Mix to the larger parent's size, and top up to any size within the limit; then educate, and mutate."""
        first, second = (one.svm for one in genetics.select_parents(state.population, state.is_local, rng))
        size, labels = max(len(first), len(second)), self.problem.labels
        rows = self._drawn([self._by_class(np.union1d(first.rows, second.rows))], size, rng)
        rows = self._drawn([self._by_class(rows), *fresh], int(rng.integers(size, state.limit + 1)), rng)
        if self.method.pool:
            support = np.union1d(first.support().rows, second.support().rows)
            rows = genetics.educate_from_pool(rows, support, labels, pool, rng)
        return genetics.mutate(rows, labels, self.problem.groups, rng)

    def _drawn(self, sources: list[list[Array]], size: int, rng: np.random.Generator) -> Array:
        quotas = genetics.balanced_quotas(np.array([len(group) for group in self.problem.groups]), size)
        return genetics.fill(sources, quotas, rng)

    def _by_class(self, rows: Array) -> list[Array]:
        return group_by_class(rows, self.problem.labels, self.problem.n_classes)


def _masvm_growth(state: State, before: list[Individual]) -> float | None:
    """The factor on the size, or None while the fittest is new to it, gains fast, or has mostly idle rows."""
    best = state.population[0]
    last_gain, whole_gain = before[0].verdict.bound - best.verdict.bound, state.record - best.verdict.bound
    if state.age < MASVM_GENERATIONS or last_gain >= MASVM_GAIN * whole_gain or _support_share(best) < MASVM_SUPPORT:
        return None
    return 1 + (_support_share(best) - MASVM_SUPPORT) / (1 - MASVM_SUPPORT)


def _pca2ma_growth(state: State, newcomers: list[Individual]) -> float | None:
    """The factor on the size, or None while enough children survive. Only the present population has a say."""
    if sum(one in newcomers for one in state.population) >= SUCCESS_SHARE * len(newcomers):
        return None
    return 1 + float(np.mean([_support_share(one) for one in state.population]))


def _support_share(one: Individual) -> float:
    return len(one.svm.support()) / len(one)


def _mean_error(population: list[Individual]) -> float:
    return float(np.mean([one.verdict.bound for one in population]))
