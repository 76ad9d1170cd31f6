import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import spearmanr

from memetic.evolution import patches
from memetic.evolution.moves import Forecast, choose_moves, forecast_moves

class_sizes = st.lists(st.integers(1, 60), min_size=2, max_size=4)
generators = st.integers(0, 1000).map(np.random.default_rng)
NONE = np.empty(0, np.int64)


@settings(derandomize=True, deadline=None, max_examples=30, database=None)
@given(class_sizes, st.integers(0, 25), st.integers(-10, 10), st.integers(1, 20), st.floats(0, 50), generators)
def test_chosen_moves_are_distinct_and_admissible_and_keep_every_class(
    pose, draw_pupil, sizes, spare, room, batch, price, rng
):
    pupil = draw_pupil(pose(sizes), len(sizes) + spare, rng)
    limit = max(len(sizes), len(pupil) + room)
    moves = choose_moves(pupil, forecast_moves(pupil, NONE, rng), price, batch, limit)
    assert len(set(moves)) == len(moves)
    assert pupil.admissible[np.setdiff1d(moves, pupil.members)].all()
    assert set(pupil.lesson.labels[np.setxor1d(pupil.members, moves)]) == set(range(len(sizes)))


@pytest.mark.parametrize("room", [-6, 0, 3])
def test_removals_make_the_room_that_the_limit_needs(pose, draw_pupil, room):
    rng = np.random.default_rng(0)
    pupil = draw_pupil(pose([100, 100, 100]), 40, rng)
    moves = choose_moves(pupil, forecast_moves(pupil, NONE, rng), 0.0, 12, len(pupil) + room)
    assert len(moves)
    assert len(np.setxor1d(pupil.members, moves)) <= len(pupil) + room


@pytest.mark.parametrize("sizes", [[150, 150], [100, 100, 100]])
def test_a_forecast_ranks_moves_much_as_retraining_does(pose, draw_pupil, sizes):
    rng = np.random.default_rng(0)
    pupil = draw_pupil(pose(sizes), 40, rng)
    forecast = forecast_moves(pupil, NONE, rng)
    losses = [pupil.lesson.weights @ pupil.loss.of_rows(pupil.after([row]).margins) for row in forecast.rows]
    assert spearmanr(forecast.gains, pupil.total_loss - np.array(losses)).statistic > 0.5


def test_barred_rows_do_not_move(pose, draw_pupil):
    rng = np.random.default_rng(0)
    pupil = draw_pupil(pose([150, 150]), 12, rng)
    favourites = choose_moves(pupil, forecast_moves(pupil, NONE, rng), 0.3, 5, 30)
    others = choose_moves(pupil, forecast_moves(pupil, favourites, rng), 0.3, 5, 30)
    assert len(favourites)
    assert len(others)
    assert not set(favourites) & set(others)


def test_of_two_rows_with_one_effect_only_the_better_enters_and_none_under_the_price(pose, draw_pupil):
    pupil = draw_pupil(pose([50, 50]), 10, np.random.default_rng(0))
    rows = np.flatnonzero(pupil.admissible)[:4]
    effects = 2 * np.eye(3)[[0, 0, 1, 2]]
    forecast = Forecast(rows, np.ones(4, bool), np.array([3, 4, 2, 0.5]), [(np.arange(4), effects, np.ones(3))])
    assert choose_moves(pupil, forecast, 1.0, 4, 100).tolist() == rows[[1, 2]].tolist()


def test_small_patches_share_out_the_members_and_entrants(pose, draw_pupil, monkeypatch):
    monkeypatch.setattr(patches, "PATCH_ROWS", 8)
    monkeypatch.setattr(patches, "CUT_PATCH_ROWS", 8)
    rng = np.random.default_rng(0)
    pupil = draw_pupil(pose([200, 200]), 150, rng)
    entrants = np.flatnonzero(pupil.admissible)
    cut = list(patches.cut_patches(pupil, entrants, np.ones(pupil.margins.shape, bool), rng))
    assert len(cut) > 1
    assert max(len(patch.members) for patch in cut) <= 8
    assert sorted(np.concatenate([patch.members for patch in cut])) == list(range(len(pupil)))
    assert sorted(np.concatenate([patch.entrants for patch in cut])) == entrants.tolist()
