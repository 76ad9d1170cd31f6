import numpy as np

from memetic.evolution.state import State


def test_the_frontier_is_those_that_none_beats_in_both_size_and_fitness(blob_problem, reference_for, draw_individual):
    reference, rng, state = reference_for(blob_problem([200, 200], aside=100)), np.random.default_rng(0), State()
    everyone = [draw_individual(reference, size, rng) for size in (4, 8, 8, 8, 16, 16, 40, 100, 6, 12, 200)]
    state.admit(everyone[:8])
    state.admit(everyone[8:])
    marks = sorted((len(one), one.verdict.bound) for one in everyone)
    unbeaten = [mark for at, mark in enumerate(marks) if all(bound > mark[1] for _, bound in marks[:at])]
    assert [(len(one), one.verdict.bound) for one in state.frontier] == unbeaten
    assert 1 < len(unbeaten) < len(everyone)
    assert set(state.pool) == {row for one in everyone for row in one.svm.support().rows}
