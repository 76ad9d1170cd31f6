from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memetic.evolution import guided
from memetic.evolution.fitness import evaluate
from memetic.evolution.guided import Course, complete, educate

seeded = settings(derandomize=True, deadline=None, max_examples=20, database=None)
class_sizes = st.lists(st.integers(1, 80), min_size=2, max_size=4)
generators = st.integers(0, 1000).map(np.random.default_rng)


def never():
    return False


@seeded
@given(class_sizes, st.integers(0, 15), st.integers(0, 15), generators)
def test_an_educated_child_is_sound(pose, draw_child, assert_sound, sizes, spare, room, rng):
    problem, limit = pose(sizes), len(sizes) + spare + room
    child = replace(draw_child(problem, len(sizes) + spare, rng), offered=draw_child(problem, 10, rng).rows)
    educated = educate(problem, child, Course(limit, is_sparing=False), rng, never)
    assert_sound(educated.rows, problem, limit)
    assert educated.start.shape == (len(educated.rows), len(sizes) - 1)
    assert educated.settings is child.settings


@seeded
@given(class_sizes, st.integers(0, 15), st.integers(0, 30), generators)
def test_the_margin_rule_alone_keeps_a_subset_sound(pose, draw_pupil, assert_sound, sizes, spare, room, rng):
    problem, limit = pose(sizes), len(sizes) + spare + room
    pupil = complete(draw_pupil(problem, len(sizes) + spare, rng), limit, Course(limit, False), rng, never)
    assert_sound(pupil.lesson.rows[pupil.members], problem, limit)


@seeded
@given(class_sizes, st.integers(0, 25), st.integers(0, 12), generators)
def test_a_pioneer_is_pruned_to_its_reach_whenever_time_runs_out(
    pose, draw_child, assert_sound, sizes, spare, looks, rng
):
    problem, reach, clock = pose(sizes), len(sizes) + spare, iter([False] * looks)
    pioneer = replace(draw_child(problem, len(sizes), rng), reach=reach)
    educated = educate(problem, pioneer, Course(len(sizes), False), rng, lambda: next(clock, True))
    assert_sound(educated.rows, problem, reach)


@pytest.mark.parametrize(("bound", "value"), [("MAX_PAIRS", 2), ("CHEAP_ROWS", 5)])
def test_the_cheaper_educations_keep_a_subset_sound(pose, draw_child, assert_sound, monkeypatch, bound, value):
    monkeypatch.setattr(guided, bound, value)
    problem, rng = pose([150, 150, 1]), np.random.default_rng(0)
    child = draw_child(problem, 10, rng)
    educated = educate(problem, child, Course(30, False), rng, never)
    assert_sound(educated.rows, problem, 30)
    assert set(educated.rows) - set(child.rows)


@pytest.mark.parametrize("sizes", [[300, 300], [200, 200, 200]])
def test_an_educated_subset_beats_twenty_random_ones_of_its_limit(pose, draw_child, sizes):
    problem, rng = pose(sizes), np.random.default_rng(0)
    children = [draw_child(problem, 20, rng) for _ in range(20)]
    educated = educate(problem, children[0], Course(20, False), rng, never)
    assert evaluate(problem, educated, True).loss < min(evaluate(problem, child, True).loss for child in children)


def test_with_no_time_a_child_only_sheds_its_idle_rows(pose, draw_child):
    problem, rng = pose([200, 200]), np.random.default_rng(0)
    child = draw_child(problem, 40, rng)
    educated = educate(problem, child, Course(60, False), rng, lambda: True)
    assert np.array_equal(educated.rows, evaluate(problem, child, True).support)
