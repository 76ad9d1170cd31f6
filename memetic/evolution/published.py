"""PCA²MA, MASVM and GASVM: subsets of balanced classes under fixed settings, ranked by AUC on the training rows."""

import math
from dataclasses import dataclass

import numpy as np
from deap import tools

from memetic.data.sampling import group_by_class
from memetic.data.types import Array
from memetic.evolution import genetics
from memetic.evolution.individual import Child, Individual
from memetic.evolution.methods import Method
from memetic.evolution.state import State
from memetic.problem.judge import Judge, Verdict
from memetic.problem.problem import Problem, Svm
from memetic.svm.scores import macro_auc
from memetic.svm.settings import Settings

START_PER_CLASS = 8
FIXED_PER_CLASS = 64  # for a method that never grows and is given no size
MOST_ROWS = 5000  # for one that grows and is given none
SUPER_SHARE = 0.2
REAL_GAIN, STALLS = 0.005, 2  # of the error left; generations without it
MASVM_THRESHOLD = 0.3
SAME_ROWS = 0.9
PLATEAU, PLATEAU_GAIN = 15, 0.01  # generations; of the error
LARGE_ERROR = 0.1  # most of a larger error is overlap or noise that no subset can remove


class AucJudge(Judge):
    def __call__(self, svm: Svm) -> Verdict:
        problem = self.reference.problem
        margins, weights = problem.margins(svm, problem.rows), problem.weights[problem.rows]
        auc = macro_auc(margins, problem.labels[problem.rows], weights) or 0.0
        return Verdict(1 - auc, 1 - auc, 1 - float(np.average(problem.loss.errors(margins), weights=weights)), auc)


@dataclass(frozen=True, eq=False)
class Published:
    problem: Problem
    method: Method
    settings: Settings
    candidates: list[Array]  # by class
    max_size: int | None

    def leader(self, state: State) -> Individual:
        return state.population[0]

    def best(self, state: State) -> Individual:
        """The smallest that is as good as the fittest."""
        least = state.frontier[-1].verdict.bound
        return next(one for one in state.frontier if one.verdict.bound <= least + REAL_GAIN * min(least, LARGE_ERROR))

    def breed(self, state: State, rng: np.random.Generator) -> list[Child]:
        if not state.population:
            first = START_PER_CLASS if self.method.growth != "none" else self.max_size or FIXED_PER_CLASS
            state.limit, state.is_local = min(first * self.problem.n_classes, self._ceiling), self.method.pool
        elif state.stalls == 0 and not state.is_local and _has_lost_diversity(state.population):
            del state.population[1:]
        else:
            n_super = int(SUPER_SHARE * self.method.population) if self.method.pool else 0
            broods = [self._offspring(state, rng) for _ in range(self.method.population - n_super)]
            # Super individuals are drawn from the pool alone, even if that leaves them small.
            broods += [genetics.fill([self._by_class(state.pool)], self._quotas(state), rng) for _ in range(n_super)]
            return [Child(rows, self.settings) for rows in broods]
        count = max(1, self.method.population - len(state.population))
        return [Child(self._drawn(state, [], rng), self.settings) for _ in range(count)]

    def adapt(self, state: State, newcomers: list[Individual]) -> None:
        """On a stall go from local to global; on a stall there, grow and go local."""
        state.population = tools.selBest(state.population + newcomers, self.method.population)
        error = state.population[0].verdict.bound
        state.stalls = 0 if error < (1 - REAL_GAIN) * state.record else state.stalls + 1
        state.record = error if state.stalls == 0 else state.record
        if state.stalls >= STALLS:
            if not state.is_local:
                state.limit = min(self._ceiling, math.ceil(state.limit * self._growth(state.population)))
            state.is_local, state.stalls = self.method.pool and not state.is_local, 0

    def has_converged(self, state: State) -> bool:
        """A lucky small subset may stand for several sizes, so there is more patience while the size can grow."""
        can_grow = self.method.growth != "none" and state.limit < self._ceiling
        errors, window = state.logbook.select("error"), PLATEAU * (1 + can_grow)
        return len(errors) > window and errors[-1 - window] - errors[-1] <= PLATEAU_GAIN * min(errors[-1], LARGE_ERROR)

    @property
    def _ceiling(self) -> int:
        return min(self.max_size or max(MOST_ROWS, self.problem.n_classes), len(self.problem.rows))

    def _offspring(self, state: State, rng: np.random.Generator) -> Array:
        """Mix without duplicates and top up from the candidates; educate by what the parents' SVMs showed; mutate."""
        first, second = (one.svm for one in genetics.select_parents(state.population, state.is_local, rng))
        rows, labels = self._drawn(state, [np.union1d(first.rows, second.rows)], rng), self.problem.labels
        if self.method.pool:
            support = np.union1d(first.support().rows, second.support().rows)
            rows = genetics.educate_from_pool(rows, support, labels, self._by_class(state.pool), rng)
        return genetics.mutate(rows, labels, self.problem.groups, rng)

    def _growth(self, population: list[Individual]) -> float:
        shares = [len(one.svm.support()) / len(one) for one in population]
        if self.method.growth == "best":
            return 1 + max(0, shares[0] - MASVM_THRESHOLD) / (1 - MASVM_THRESHOLD)
        return 1 + float(np.mean(shares)) if self.method.growth == "population" else 1

    def _drawn(self, state: State, first_choices: list[Array], rng: np.random.Generator) -> Array:
        sources = [*map(self._by_class, first_choices), self.candidates, self.problem.groups]
        return genetics.fill(sources, self._quotas(state), rng)

    def _quotas(self, state: State) -> Array:
        return genetics.balanced_quotas(np.array([len(group) for group in self.problem.groups]), state.limit)

    def _by_class(self, rows: Array) -> list[Array]:
        return group_by_class(rows, self.problem.labels, self.problem.n_classes)


def _has_lost_diversity(population: list[Individual]) -> bool:
    """Whether every individual holds nearly the best one's rows."""
    best = population[0].svm.rows
    alike = (np.isin(other.svm.rows, best).sum() > SAME_ROWS * max(len(other), len(best)) for other in population)
    return len(population) > 1 and all(alike)
