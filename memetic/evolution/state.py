"""All that a search carries from one generation to the next."""

from dataclasses import dataclass, field

import numpy as np
from deap import tools

from memetic.data.types import Array
from memetic.evolution.individual import Individual


@dataclass(eq=False)
class State:
    """It holds no generator: each generation seeds its own from the seed and its number."""

    limit: int  # the rows allowed for now
    has_scouted: bool = False  # whether a guided search has made its fresh start at a fine scale
    is_local: bool = True  # whether parents come from the same half of the ranking
    stalls: int = 0  # generations since the last real gain or change of course
    record: float = np.inf  # the error that a real gain must beat
    is_whole: bool = True  # whether the last generation ran to its end
    population: list[Individual] = field(default_factory=list)  # best first
    pool: Array = field(default_factory=lambda: np.empty(0, np.int64))  # every row that has been a support vector
    frontier: tools.ParetoFront = field(default_factory=lambda: tools.ParetoFront(similar=lambda a, b: True))
    logbook: tools.Logbook = field(default_factory=tools.Logbook)

    @property
    def generation(self) -> int:
        return len(self.logbook)

    @property
    def best(self) -> Individual:
        return self.population[0]

    def admit(self, newcomers: list[Individual], population_size: int) -> None:
        """The fittest of old and new survive."""
        self.population = tools.selBest(self.population + newcomers, population_size)
        self.pool = np.unique(np.concatenate([self.pool, *(individual.support for individual in newcomers)]))
        self.frontier.update(newcomers)

    def log(self, seconds: float) -> None:
        best = self.best
        self.logbook.record(
            generation=self.generation,
            seconds=seconds,
            limit=self.limit,
            mode="local" if self.is_local else "global",
            size=len(best),
            support=len(best.support),
            auc=best.auc,
            accuracy=best.accuracy,
            loss=best.loss,
            error=best.error,
            C=best.settings.C,
            gamma=best.settings.kernel.gamma,
        )
