"""The generation loop that all methods share."""

from collections.abc import Callable
from typing import Protocol

import numpy as np

from memetic.evolution.individual import Child, Individual
from memetic.evolution.state import State
from memetic.evolution.workers import Workers
from memetic.problem.deadline import Deadline


class Strategy(Protocol):
    """What sets one method apart."""

    def breed(self, state: State, rng: np.random.Generator) -> list[Child]:
        """Select parents, and mate and mutate them."""

    def adapt(self, state: State, newcomers: list[Individual]) -> None:
        """Choose the survivors, and set the course of the next generation."""

    def has_converged(self, state: State) -> bool: ...

    def leader(self, state: State) -> Individual:
        """The fittest that was bred."""

    def best(self, state: State) -> Individual:
        """The result, if the search ended now."""


def evolve(
    state: State, strategy: Strategy, workers: Workers, deadline: Deadline, seed: int, observe: Callable[[State], None]
) -> None:
    """Run generations until they gain no more, or time is up. `observe` must log the state."""
    while not (state.generation and strategy.has_converged(state)):
        rng = np.random.default_rng([seed, state.generation])
        newcomers = workers.develop(strategy.breed(state, rng), deadline, rng)
        state.admit(newcomers)
        strategy.adapt(state, newcomers)
        observe(state)
        if deadline():
            break
