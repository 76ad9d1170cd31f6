from dataclasses import replace

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from memetic.evolution.guided_breeding import GuidedBreeder
from memetic.evolution.methods import METHODS
from memetic.evolution.stopping import Deadline

seeded = settings(derandomize=True, deadline=None, max_examples=25, database=None)
class_sizes = st.lists(st.integers(1, 40), min_size=2, max_size=5)
generators = st.integers(0, 1000).map(np.random.default_rng)


def breeder_for(problem, state, tunes_C=True, tunes_gamma=True, ceiling=1000):
    parts = (problem, METHODS["guided"], state.best.settings, [group[::2] for group in problem.groups])
    return GuidedBreeder(*parts, tunes_C, tunes_gamma, None, ceiling, Deadline())


def brood(breeder, state, rng):
    mated = breeder.mate(state, *state.population[:2], rng)
    return [breeder.mutate(state, mated, number, rng) for number in range(breeder.brood_size(state))]


@seeded
@given(class_sizes, st.integers(0, 40), st.booleans(), generators)
def test_children_are_sound_and_carry_a_warm_start_for_each_row(
    pose, draw_state, assert_sound, sizes, spare, is_local, rng
):
    problem = pose(sizes)
    state = draw_state(problem, len(sizes) + spare, rng, count=2)
    state.is_local, (first, second) = is_local, state.population
    for child in brood(breeder_for(problem, state), state, rng):
        assert_sound(child.rows, problem, state.limit)
        assert np.array_equal(child.start, first.machine.alpha[np.isin(first.rows, child.rows)])
        assert set(second.rows) <= set(child.offered)
        assert len(child.rows) == len(first) or not is_local


@seeded
@given(st.booleans(), st.booleans(), st.integers(0, 7), st.sampled_from([12, 100]), generators)
def test_only_the_settings_left_open_ever_vary(pose, draw_state, tunes_C, tunes_gamma, generations, limit, rng):
    problem = pose([40, 40])
    state = draw_state(problem, 12, rng, count=2)
    state.limit = limit
    for _ in range(generations):
        state.log(0.0)
    breeder, start = breeder_for(problem, state, tunes_C, tunes_gamma), state.best.settings
    children = breeder.populate(state, 4, rng) + brood(breeder, state, rng) + breeder.regenerate(state, rng)
    assert not any(child.reshapes for child in children)
    assert any(child.settings.C != start.C for child in children) == tunes_C
    assert any(child.settings.kernel != start.kernel for child in children) == tunes_gamma


def test_the_best_breeds_alone_until_it_stops_gaining(pose, draw_state):
    problem, rng = pose([40, 40]), np.random.default_rng(0)
    state = draw_state(problem, 12, rng)
    breeder = breeder_for(problem, state)
    assert breeder.brood_size(state) == 1
    assert breeder.mate(state, *state.population[-2:], rng).rows is state.best.rows
    state.log(0.0)
    assert breeder.brood_size(state) == 2
    assert breeder.mate(state, *state.population[-2:], rng).rows is state.population[-2].rows


def test_siblings_take_opposite_steps_and_then_one_keeps_its_settings_while_the_other_reshapes(pose, draw_state):
    problem, rng = replace(pose([150, 150]), fits_weights=True), np.random.default_rng(0)
    state = draw_state(problem, 12, rng)
    breeder, gamma = breeder_for(problem, state, tunes_C=False), state.best.settings.kernel.gamma
    state.log(0.0)
    kept, reshaping = brood(breeder, state, rng)
    assert (kept.settings, kept.reshapes, reshaping.reshapes) == (state.best.settings, False, True)
    for _ in range(3):
        state.log(0.0)
    low, high = sorted(child.settings.kernel.gamma for child in brood(breeder, state, rng))
    assert low < gamma < high


def test_a_C_that_binds_no_row_comes_down_to_the_coefficients(pose, draw_state):
    problem, rng = pose([40, 40]), np.random.default_rng(0)
    state = draw_state(problem, 12, rng)
    state.population[0] = replace(state.best, settings=replace(state.best.settings, C=1e6))
    assert all(child.settings.C < 1000 for child in brood(breeder_for(problem, state), state, rng))


def test_a_nearly_faultless_subset_that_stalls_sends_pioneers_once_if_there_is_room(pose, draw_state):
    problem, rng = pose([40, 40]), np.random.default_rng(0)
    state = draw_state(problem, 12, rng)
    state.population[0], breeder = replace(state.best, accuracy=0.996), breeder_for(problem, state, ceiling=30)
    assert not breeder.regenerates(state)
    state.is_local = False
    assert breeder.regenerates(state)
    assert not replace(breeder, ceiling=13).regenerates(state)
    assert {pioneer.reach for pioneer in breeder.regenerate(state, rng)} == {30}
    assert not breeder.regenerates(state)
