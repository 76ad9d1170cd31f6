"""How the published methods make children."""

from dataclasses import dataclass, replace

import numpy as np

from memetic.data.sampling import group_by_class
from memetic.data.types import Array
from memetic.evolution import operators
from memetic.evolution.adaptation import has_lost_diversity
from memetic.evolution.individual import Child, Individual
from memetic.evolution.methods import Method
from memetic.evolution.problem import Problem
from memetic.evolution.state import State
from memetic.svm.settings import Settings

SUPER_SHARE = 0.2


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
