"""How the selection mode and the subset size follow the search, with nothing to tune."""

import math
from dataclasses import dataclass

import numpy as np

from memetic.evolution.individual import Individual
from memetic.evolution.methods import Method
from memetic.evolution.state import State

START_PER_CLASS = 8
FIXED_PER_CLASS = 64  # for a method that never grows and is given no size
REAL_GAIN = 0.005  # of the error left
MASVM_THRESHOLD = 0.3
GUIDED_GROWTH = 1.6
SAME_ROWS = 0.9


@dataclass(frozen=True)
class Adaptation:
    method: Method
    ceiling: int

    def first_state(self, n_classes: int, is_size_given: bool) -> State:
        limit = START_PER_CLASS * n_classes
        if self.method.growth == "none":
            limit = self.ceiling if is_size_given else FIXED_PER_CLASS * n_classes
        return State(min(limit, self.ceiling), is_local=self.method.pool)

    def __call__(self, state: State) -> None:
        """On a stall go from local to global; on a stall there, grow and go local.

        Guided education does most of what it can for a size in one generation, so it grows in each.
        """
        error = state.best.error
        state.stalls = 0 if error < (1 - REAL_GAIN) * state.record else state.stalls + 1
        state.record = error if state.stalls == 0 else state.record
        is_stalled = state.stalls >= (1 if self.method.guided else 2)
        if self.method.guided:
            state.limit = min(
                self.ceiling,
                max(state.limit, min(math.ceil(GUIDED_GROWTH * state.limit), 4 * len(state.best)), len(state.best)),
            )
        elif is_stalled and not state.is_local:
            state.limit = min(self.ceiling, math.ceil(state.limit * self._growth(state.population)))
        if is_stalled:
            state.is_local, state.stalls = self.method.pool and not state.is_local, 0

    def _growth(self, population: list[Individual]) -> float:
        shares = [len(individual.support) / len(individual) for individual in population]
        if self.method.growth == "best":
            return 1 + max(0, shares[0] - MASVM_THRESHOLD) / (1 - MASVM_THRESHOLD)
        return 1 + float(np.mean(shares)) if self.method.growth == "population" else 1


def has_lost_diversity(population: list[Individual]) -> bool:
    """Whether every individual holds nearly the best one's rows."""
    best = population[0].rows
    alike = (np.isin(other.rows, best).sum() > SAME_ROWS * max(len(other), len(best)) for other in population)
    return len(population) > 1 and all(alike)
