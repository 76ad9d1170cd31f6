"""The default method: a population of all sizes, bred where the answer lies and wherever the frontier has a gap."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from deap import tools

from memetic.data.sampling import draw_from_each
from memetic.data.types import Array
from memetic.evolution.individual import Child, Individual, Operator
from memetic.evolution.methods import Method
from memetic.evolution.operators import OPERATORS
from memetic.evolution.state import State
from memetic.evolution.workers import bring_up
from memetic.problem.deadline import Deadline
from memetic.problem.judge import Judge
from memetic.problem.problem import Svm
from memetic.problem.reference import Reference
from memetic.problem.tuning import Freedom
from memetic.svm import cores

RECIPES = (
    ("mutate_settings", "educate"),
    ("mutate_settings", "restart", "condense", "educate"),
    ("crossover", "condense", "educate"),
    ("mutate_settings", "restart", "condense"),
    ("mutate_settings", "condense", "educate"),
    ("mutate_rows", "educate"),
)
FILLING, FILLING_GENERATIONS = ("crossover", "condense", "educate"), 4
COMPLETIONS = (("educate",), ("condense",), ())
FOUNDERS = ((0.7, 0.7), (1.3, 0.35))  # the bar, and the factor on the full SVM's gamma
HARDER = 10  # a founder's factor on its C
BROOD = 2
REACH, GAP = 1.5, 2.5  # ratios of sizes: on the way; of neighbours
REAL_GAIN = 0.07
PATIENCE, PATIENT_ROWS = 4, 3000


@dataclass(frozen=True, eq=False)
class Guided:
    reference: Reference
    full: Individual
    method: Method
    freedom: Freedom
    candidates: list[Array]  # by class
    ceiling: int
    tolerance: float | None  # without one, the best that fits is sought

    def best(self, state: State) -> Individual:
        return self._best_of([self.leader(state)] + [self.full] * (len(self.full) <= self.ceiling))

    def breed(self, state: State, rng: np.random.Generator) -> list[Child]:
        if not state.generation:
            return self._founders(rng)
        count = min(BROOD, self.method.population)
        turns = range(count * (state.generation - 1), count * state.generation)
        children = [] if self._is_stalled(state) else [self._near_the_answer(state, turn, rng) for turn in turns]
        for low, high in self._gaps(state):
            children.append(self._child(state, low, high, int((len(low) * len(high)) ** 0.5), FILLING, rng))
        return sorted(children, key=lambda child: -child.size)

    def adapt(self, state: State, newcomers: list[Individual]) -> None:
        """Within the tolerance, fewer rows are a gain; short of it, a smaller gap is."""
        leader = self.leader(state)
        if self.method.population == 1:
            state.population = [leader]
        else:
            state.population = sorted(tools.selNSGA2(state.frontier, self.method.population), key=len)
        bound = leader.verdict.bound
        error = (
            np.log(len(leader) / len(self.reference.problem.labels)) - 10
            if self._is_met(leader)
            else np.log(max(bound, 0) + 0.002)
        )
        state.stalls = 0 if error < state.record - REAL_GAIN else state.stalls + 1
        state.record = state.record if state.stalls else float(error)
        # A gap falls about as the square of the size, at first.
        factor = (max(bound, 0) / self.tolerance) ** 0.5 if self.tolerance else np.inf
        factor = np.clip(factor, 0.5, 0.8) if self._is_met(leader) else np.clip(factor, 1.15, 2.5)
        aim = factor * max(len(leader), state.limit * (self.tolerance is None and bound > 0.005))
        state.limit = int(np.clip(aim, self.reference.problem.n_classes, self._largest))

    def complete(self, chosen: Individual, whole: Reference, deadline: Deadline, rng: np.random.Generator) -> Svm:
        """Let the chosen subset grow as the full SVM did with the validation rows, if that brings it nearer to it."""
        svm, judge = chosen.svm, Judge(whole, protects_auc=False)
        size = min(self.ceiling, max(len(svm), len(svm) * len(whole.svm) // len(self.reference.svm)))
        offered, reach = np.setdiff1d(whole.svm.rows, self.reference.problem.rows), min(self.ceiling, int(1.1 * size))

        def grown(task: tuple[tuple[str, ...], np.random.Generator]) -> tuple[float, Svm]:
            child = Child(
                svm.rows, svm.settings, svm, chosen.subset.bar, self._operators(task[0]), size, reach, None, offered
            )
            own = bring_up(whole, child, self.freedom, task[1], deadline).svm if task[0] else svm
            return judge(own).bound if len(own) <= self.ceiling else np.inf, own

        tasks = list(zip(COMPLETIONS, rng.spawn(len(COMPLETIONS)), strict=True))
        return min(cores.each(grown, tasks), key=lambda found: found[0])[1]

    def has_converged(self, state: State) -> bool:
        return self._is_stalled(state) and not self._gaps(state)

    @property
    def _largest(self) -> int:
        """A subset that is nearly the full SVM is not worth a search."""
        return min(self.ceiling, max(self.reference.problem.n_classes, int(0.85 * len(self.full))))

    def leader(self, state: State) -> Individual:
        """The best but for the full SVM itself."""
        return self._best_of([one for one in state.frontier if len(one) <= self.ceiling])

    def _best_of(self, members: list[Individual]) -> Individual:
        return min(members, key=lambda one: (-np.inf if self._is_met(one) else one.verdict.bound, len(one)))

    def _is_met(self, one: Individual) -> bool:
        return self.tolerance is not None and one.verdict.bound <= self.tolerance

    def _is_stalled(self, state: State) -> bool:
        """The dearer a generation, the less patience."""
        return state.stalls >= min(PATIENCE, 1 + PATIENT_ROWS // state.limit)

    def _founders(self, rng: np.random.Generator) -> list[Child]:
        """Education from the candidates, for the small end, and condensation to whatever size its bar takes."""
        problem, settings = self.reference.problem, self.reference.svm.settings
        size = min(self.ceiling, max(16, 4 * problem.n_classes))
        quotas = np.full(problem.n_classes, max(1, size // (2 * problem.n_classes)))
        rows = draw_from_each(self.candidates, quotas, rng)
        wide = self.freedom.move(settings, HARDER**2, FOUNDERS[-1][1], 0.3)
        children = [Child(rows, wide, None, FOUNDERS[0][0], self._operators(("educate",)), size, size)]
        for bar, gamma in FOUNDERS[: self.method.population]:
            sure = self.reference.are_sure(bar)
            groups = [group[sure[np.searchsorted(problem.rows, group)]] for group in problem.groups]
            moved, reach = (
                self.freedom.move(settings, HARDER / gamma, gamma, 0.3),
                min(2 * self.ceiling, len(self.full)),
            )
            children.append(
                Child(
                    draw_from_each(groups, quotas, rng), moved, None, bar, self._operators(("condense",)), size, reach
                )
            )
        if self.ceiling < len(self.full):
            children.append(Child(problem.draw(self.ceiling, rng), self.freedom.move(settings, gamma=FOUNDERS[0][1])))
        return children

    def _near_the_answer(self, state: State, turn: int, rng: np.random.Generator) -> Child:
        """The parent is the neighbour on either side of the size aimed at, or the nearer if the other is far."""
        size = min(self._largest, round(state.limit * rng.uniform(1, 1.15)))
        distances = np.log([len(one) / size for one in state.population])
        order = np.argsort(np.abs(distances) * rng.uniform(0.5, 1.5, len(distances)) * np.where(distances > 0, 0.6, 1))
        first = state.population[order[0]]
        others = [*(state.population[at] for at in order[1:]), self.full]
        second = next((one for one in others if (len(one) > size) != (len(first) > size)), others[0])
        return self._child(state, first, second, size, RECIPES[turn % len(RECIPES)], rng)

    def _gaps(self, state: State) -> list[tuple[Individual, Individual]]:
        """Neighbours that are far apart both in size and in quality."""
        members = [*(one for one in state.frontier if len(one) < len(self.full)), self.full]
        pairs = [(a, b) for a, b in pairwise(members) if len(b) > GAP * len(a) and a.verdict.bound > 0.003]
        return pairs if self.method.population > 1 and state.generation <= FILLING_GENERATIONS else []

    def _child(
        self,
        state: State,
        first: Individual,
        second: Individual,
        size: int,
        recipe: tuple[str, ...],
        rng: np.random.Generator,
    ) -> Child:
        """Mixing two subsets blindly ruins both, so the mate only offers rows, and education takes what helps."""
        sources = [np.concatenate(self.candidates)] + [state.pool] * self.method.pool
        sources += [second.svm.rows] * ("crossover" not in self.method.without and second is not self.full)
        drawn = [rng.choice(rows, min(len(rows), size), replace=False) for rows in sources]
        svm, offered = first.svm, np.unique(np.concatenate([state.pool[:0], *drawn]))
        reach = int(REACH * size) if recipe[-1] == "educate" else min(self.ceiling, int(REACH * size))
        return Child(
            svm.rows, svm.settings, svm, first.subset.bar, self._operators(recipe), size, reach, second.subset, offered
        )

    def _operators(self, recipe: tuple[str, ...]) -> tuple[Operator, ...]:
        return tuple(OPERATORS[name] for name in recipe if name not in self.method.without)
