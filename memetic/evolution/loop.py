"""The generation loop that all methods share."""

from collections.abc import Callable

import numpy as np
from deap import base

from memetic.evolution.individual import Child
from memetic.evolution.state import State


def evolve(state: State, toolbox: base.Toolbox, size: int, seed: int, observe: Callable[[State], None]) -> str:
    """Run a population of `size` until `toolbox.stop` gives a reason, and return that. `observe` must log the state."""
    while True:
        rng = np.random.default_rng([seed, state.generation])
        if not state.population:
            children = toolbox.populate(state, size, rng)
        elif toolbox.regenerates(state):
            children = toolbox.regenerate(state, rng)
        else:
            children = _breed(state, toolbox, rng)
        state.admit(toolbox.develop(state, children, rng), size)
        toolbox.adapt(state)
        observe(state)
        if reason := toolbox.stop(state):
            return str(reason)


def _breed(state: State, toolbox: base.Toolbox, rng: np.random.Generator) -> list[Child]:
    children = []
    for number in range(toolbox.brood_size(state)):
        first, second = toolbox.select(state.population, state.is_local, rng)
        children.append(toolbox.mutate(state, toolbox.mate(state, first, second, rng), number, rng))
    return children + toolbox.super_individuals(state, rng)
