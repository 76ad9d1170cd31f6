"""How the published methods and the guided one make children. Each fills the loop's toolbox."""

from dataclasses import dataclass, replace

import numpy as np

from memetic.data.sampling import group_by_class
from memetic.data.types import Array
from memetic.evolution import operators
from memetic.evolution.adaptation import has_lost_diversity
from memetic.evolution.individual import Child, Individual
from memetic.evolution.methods import Method
from memetic.evolution.problem import Problem
from memetic.evolution.scout import Scout
from memetic.evolution.state import State
from memetic.evolution.stopping import Deadline, is_on_plateau
from memetic.svm.settings import Settings

SUPER_SHARE = 0.2
LARGE_ROWS = 1000  # past this size a guided generation has two children, as each costs much
MANY_CLASSES = 8  # and likewise
C_STEP, GAMMA_STEP = 3.0, 1.5
SCOUT_ROWS = 400
KICK = 0.2
BOLD = (2, 4)


@dataclass(frozen=True, eq=False)
class Breeder:
    """The published methods: subsets of balanced classes, under fixed settings."""

    problem: Problem
    method: Method
    settings: Settings
    candidates: list[Array]  # by class

    def brood_size(self, state: State) -> int:
        return self.method.population - self._n_super()

    def populate(self, state: State, count: int, rng: np.random.Generator) -> list[Child]:
        return [self._drawn(state, [], rng) for _ in range(count)]

    def regenerates(self, state: State) -> bool:
        return state.stalls == 0 and not state.is_local and has_lost_diversity(state.population)

    def regenerate(self, state: State, rng: np.random.Generator) -> list[Child]:
        """Keep the best, and start the others anew."""
        del state.population[1:]
        return self.populate(state, self.method.population - 1, rng)

    def mate(self, state: State, first: Individual, second: Individual, rng: np.random.Generator) -> Child:
        """Mix without duplicates and top up from the candidates; then educate by what the parents' SVMs showed."""
        child = self._drawn(state, [np.union1d(first.rows, second.rows)], rng)
        if not self.method.pool:
            return child
        support, pool = np.union1d(first.support, second.support), self._by_class(state.pool)
        return replace(child, rows=operators.educate_from_pool(child.rows, support, self.problem.labels, pool, rng))

    def mutate(self, state: State, child: Child, number: int, rng: np.random.Generator) -> Child:
        return replace(child, rows=operators.mutate(child.rows, self.problem.labels, self.problem.groups, rng))

    def super_individuals(self, state: State, rng: np.random.Generator) -> list[Child]:
        """Drawn from the pool alone, even if that leaves them small."""
        quotas, pool = operators.balanced_quotas(self.problem.class_sizes, state.limit), self._by_class(state.pool)
        return [Child(operators.fill([pool], quotas, rng), self.settings) for _ in range(self._n_super())]

    def _n_super(self) -> int:
        return int(SUPER_SHARE * self.method.population) if self.method.pool else 0

    def _drawn(self, state: State, first_choices: list[Array], rng: np.random.Generator) -> Child:
        sources = [*map(self._by_class, first_choices), self.candidates, self.problem.groups]
        quotas = operators.balanced_quotas(self.problem.class_sizes, state.limit)
        return Child(operators.fill(sources, quotas, rng), self.settings)

    def _by_class(self, rows: Array) -> list[Array]:
        return group_by_class(rows, self.problem.labels, self.problem.n_classes)


@dataclass(frozen=True, eq=False)
class GuidedBreeder(Breeder):
    """Mixing two educated subsets blindly ruins both, so here rows are offered to education, which takes what helps."""

    tunes_C: bool
    tunes_gamma: bool
    scout: Scout | None
    ceiling: int
    deadline: Deadline

    def brood_size(self, state: State) -> int:
        return (
            self.method.population
            if len(state.best) < LARGE_ROWS and self.problem.n_classes <= MANY_CLASSES
            else min(2, self.method.population)
        )

    def populate(self, state: State, count: int, rng: np.random.Generator) -> list[Child]:
        children = super().populate(state, count, rng)
        return [replace(child, settings=self._varied(child.settings, 0, n, rng)) for n, child in enumerate(children)]

    def regenerates(self, state: State) -> bool:
        """Once, if there is room and a vote of near rows errs less: at the end, or as soon as it errs far less."""
        best = state.best
        is_end = is_on_plateau(state, True)
        if state.has_scouted or self.ceiling < 1.5 * len(best):
            return False
        if self._is_nearly_right(best):
            return is_end or not state.is_local
        if self.scout is None or not (is_end or len(best) >= SCOUT_ROWS):
            return False
        error = 1 - np.average(best.unseen_hits, weights=self.problem.weigh(self.problem.validation).weights)
        return bool(self.scout.first_look.error < error * 0.85)

    def regenerate(self, state: State, rng: np.random.Generator) -> list[Child]:
        state.has_scouted = True
        if self.scout is None or self._is_nearly_right(state.best):
            child = replace(state.best.as_child(), is_pioneer=True)
            variants = [
                child.settings.scaled(C**self.tunes_C, gamma**self.tunes_gamma)
                for C, gamma in ((10, 1), (3, 3), (1000, 1 / 20))
            ]
            variants.append(replace(variants[0], feature_weights=None))
            return [replace(child, settings=settings) for settings in variants]
        size = min(self.ceiling, max(len(state.best), self.problem.n_classes))
        fine = self.scout.fine_settings(self.deadline)[-self.method.population :]
        return [Child(self.problem.draw(size, rng).rows, settings, is_pioneer=True) for settings in fine]

    def mate(self, state: State, first: Individual, second: Individual, rng: np.random.Generator) -> Child:
        """The better parent, offered the other's rows and some from the pool and the candidates."""
        sources = (
            [state.pool, np.concatenate(self.candidates)] if self.method.pool else [np.concatenate(self.candidates)]
        )
        drawn = [rng.choice(rows, min(len(rows), len(first)), replace=False) for rows in sources]
        if len(first) < 0.8 * len(state.best) or len(first) > LARGE_ROWS:
            first, second = state.best, (second if first is state.best else first)
        return replace(first.as_child(), offered=np.unique(np.concatenate([second.rows, *drawn])))

    def mutate(self, state: State, child: Child, number: int, rng: np.random.Generator) -> Child:
        """Vary the settings. In global mode, also drop some rows, to leave a local optimum.

        A subset that cannot use the rows that it is allowed has too wide a kernel, so one child narrows it boldly.
        """
        if number == self.brood_size(state) - 1 and len(child.rows) < 0.5 * state.limit and self.tunes_gamma:
            return replace(child, settings=child.settings.scaled(gamma=rng.uniform(*BOLD)))
        child = replace(child, settings=self._varied(child.settings, state.generation, number, rng))
        return child if state.is_local or len(child.rows) > LARGE_ROWS else self._thinned(child, KICK, rng)

    def super_individuals(self, state: State, rng: np.random.Generator) -> list[Child]:
        return []

    def _is_nearly_right(self, individual: Individual) -> bool:
        """Whether it would stay small with all the rows that it gets wrong."""
        return (1 - individual.accuracy) * self.problem.n_rows <= min(2 * len(individual), SCOUT_ROWS / 2)

    def _varied(self, settings: Settings, generation: int, number: int, rng: np.random.Generator) -> Settings:
        """Siblings take different directions, and the first keeps its parent's settings."""
        if number == 0 and self.method.population > 1:
            return settings
        C_step, gamma_step = [(0, 1), (1, -1), (-1, 0), (1, 1), (0, -1), (1, 0), (-1, 1)][
            (3 * generation + number - 1) % 7
        ]
        reach = rng.uniform(0.6, 1.2)
        return settings.scaled(
            C_STEP ** (reach * C_step * self.tunes_C), GAMMA_STEP ** (reach * gamma_step * self.tunes_gamma)
        )

    def _thinned(self, child: Child, share: float, rng: np.random.Generator) -> Child:
        kept = rng.random(len(child.rows)) >= share
        kept[np.unique(self.problem.labels[child.rows], return_index=True)[1]] = True
        return replace(child, rows=child.rows[kept], start=None if child.start is None else child.start[kept])
