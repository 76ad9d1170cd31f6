"""The generation loop that all methods share."""

from collections.abc import Callable

import numpy as np

from memetic.evolution.state import State
from memetic.evolution.strategy import Strategy
from memetic.evolution.workers import Workers
from memetic.problem.deadline import Deadline


def evolve(
    state: State, strategy: Strategy, workers: Workers, deadline: Deadline, seed: int, observe: Callable[[State], None]
) -> None:
    """Run generations until they gain no more, or time is up. `observe` must log the state."""
    while not (state.generation and _is_finished(state, strategy)):
        rng = np.random.default_rng([seed, state.generation])
        children = strategy.breed(state, rng)
        if state.generation:  # the founders stay the method's own, so that one of them fits the ceiling
            children = [strategy.method.applied_to(child) for child in children]
        newcomers = workers.develop(children, deadline, rng)
        state.admit(newcomers)
        strategy.adapt(state, newcomers)
        observe(state)
        if deadline():
            break


def _is_finished(state: State, strategy: Strategy) -> bool:
    if strategy.method.stop is None:
        return strategy.has_converged(state)
    if strategy.has_converged(state):
        state.stalls = 0  # a strategy that has given up breeds no more
    return bool(strategy.method.stop([dict(entry) for entry in state.logbook]))
