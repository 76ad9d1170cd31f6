import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from memetic.evolution.breeding import Breeder
from memetic.evolution.methods import METHODS

class_sizes = st.lists(st.integers(1, 40), min_size=2, max_size=5)
generators = st.integers(0, 1000).map(np.random.default_rng)


def breeder_for(problem, state, method="pca2ma"):
    return Breeder(problem, METHODS[method], state.best.settings, [group[::2] for group in problem.groups])


@settings(derandomize=True, deadline=None, max_examples=30, database=None)
@given(class_sizes, st.integers(0, 40), st.sampled_from(["pca2ma", "masvm", "gasvm"]), generators)
def test_every_kind_of_child_is_sound(pose, draw_state, assert_sound, sizes, spare, method, rng):
    problem = pose(sizes)
    state = draw_state(problem, len(sizes) + spare, rng, count=2)
    breeder = breeder_for(problem, state, method)
    mated = breeder.mate(state, *state.population, rng)
    children = [mated, breeder.mutate(state, mated, 0, rng), *breeder.populate(state, 2, rng)]
    for child in children + breeder.super_individuals(state, rng):
        assert_sound(child.rows, problem, state.limit)
        assert child.settings is breeder.settings


def test_the_first_generation_is_balanced_and_drawn_from_the_candidates(pose, draw_state):
    problem, rng = pose([200, 40]), np.random.default_rng(0)
    state = draw_state(problem, 16, rng)
    breeder = breeder_for(problem, state)
    for child in breeder.populate(state, 5, rng):
        assert np.bincount(problem.labels[child.rows]).tolist() == [8, 8]
        assert set(child.rows) <= set(np.concatenate(breeder.candidates))


def test_crossover_takes_from_both_parents_and_tops_up_only_after_growth(pose, draw_state):
    problem, rng = pose([100, 100]), np.random.default_rng(0)
    state = draw_state(problem, 16, rng, count=2)
    breeder, (first, second) = breeder_for(problem, state, "gasvm"), state.population
    rows, inherited = set(breeder.mate(state, first, second, rng).rows), {*first.rows, *second.rows}
    assert rows <= inherited
    assert rows - set(first.rows)
    assert rows - set(second.rows)
    state.limit = 60
    rows = set(breeder.mate(state, first, second, rng).rows)
    assert len(rows) == 60
    assert inherited <= rows


def test_a_fifth_of_a_generation_comes_from_the_pool_alone(pose, draw_state):
    problem, rng = pose([100, 100]), np.random.default_rng(0)
    state = draw_state(problem, 16, rng)
    breeder = breeder_for(problem, state)
    supers = breeder.super_individuals(state, rng)
    assert (len(supers), breeder.brood_size(state)) == (2, 8)
    assert all(set(child.rows) <= set(state.pool) for child in supers)
    assert breeder_for(problem, state, "gasvm").super_individuals(state, rng) == []


def test_a_population_of_twins_is_regenerated_around_its_best(pose, draw_state):
    problem, rng = pose([100, 100]), np.random.default_rng(0)
    state = draw_state(problem, 16, rng)
    breeder, best, state.is_local = breeder_for(problem, state), state.best, False
    assert not breeder.regenerates(state)
    state.population = [best] * 10
    assert breeder.regenerates(state)
    assert len(breeder.regenerate(state, rng)) == 9
    assert state.population == [best]
