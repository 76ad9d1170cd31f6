import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from memetic.evolution.margin_rule import margin_moves, weakest_members

seeded = settings(derandomize=True, deadline=None, max_examples=30, database=None)
class_sizes = st.lists(st.integers(1, 60), min_size=2, max_size=5)
generators = st.integers(0, 1000).map(np.random.default_rng)


@seeded
@given(class_sizes, st.integers(0, 30), st.integers(0, 10), st.integers(1, 30), generators)
def test_moves_admit_only_doubtful_rows_and_leave_a_sound_subset(
    pose, draw_pupil, assert_sound, sizes, spare, room, batch, rng
):
    problem = pose(sizes)
    pupil = draw_pupil(problem, len(sizes) + spare, rng)
    moves = margin_moves(pupil, batch, len(pupil) + room, 0.5, rng)
    entrants = np.setdiff1d(moves, pupil.members)
    assert len(set(moves)) == len(moves)
    assert len(entrants) <= batch
    assert (pupil.margins[entrants].min(axis=1) < 0.5).all()
    assert_sound(pupil.lesson.rows[np.setxor1d(pupil.members, moves)], problem, len(pupil) + room)


@seeded
@given(class_sizes, st.integers(0, 30), generators)
def test_members_leave_weakest_first_until_one_of_each_class_is_left(pose, draw_pupil, sizes, spare, rng):
    pupil = draw_pupil(pose(sizes), len(sizes) + spare, rng)
    leavers = weakest_members(pupil, len(pupil))
    assert (np.diff(pupil.machine.alpha.sum(axis=1)[np.searchsorted(pupil.members, leavers)]) >= 0).all()
    assert sorted(pupil.lesson.labels[np.setdiff1d(pupil.members, leavers)]) == list(range(len(sizes)))


def test_misclassified_rows_enter_first(pose, draw_pupil):
    rng = np.random.default_rng(0)
    pupil = draw_pupil(pose([300, 300]), 10, rng)
    moves = margin_moves(pupil, 10, 100, 0.9, rng)
    assert len(moves) == 10
    assert (pupil.margins[moves] < 0).all()
