import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import spearmanr

from memetic.evolution.operators import moves
from memetic.evolution.operators.moves import Forecast, choose_moves, forecast_moves

class_sizes = st.lists(st.integers(1, 60), min_size=1, max_size=4)
generators = st.integers(0, 1000).map(np.random.default_rng)
NONE = np.empty(0, np.int64)


@settings(derandomize=True, deadline=None, max_examples=30, database=None)
@given(class_sizes, st.integers(0, 25), st.integers(-10, 10), st.integers(1, 20), generators)
def test_chosen_moves_are_distinct_and_admissible_and_keep_every_class(
    blob_problem, draw_draft, sizes, spare, room, batch, rng
):
    draft = draw_draft(blob_problem(sizes), len(sizes) + spare, rng)
    limit = max(len(sizes), len(draft) + room)
    moves = choose_moves(draft, forecast_moves(draft, NONE, NONE, rng), batch, limit)
    assert len(set(moves)) == len(moves)
    assert draft.pulls[np.setdiff1d(moves, draft.members)].all()
    assert set(draft.working.labels[np.setxor1d(draft.members, moves)]) == set(range(len(sizes)))


@pytest.mark.parametrize("room", [-6, 0, 3])
def test_removals_make_the_room_that_the_limit_needs(blob_problem, draw_draft, room):
    rng = np.random.default_rng(0)
    draft = draw_draft(blob_problem([100, 100, 100]), 40, rng)
    moves = choose_moves(draft, forecast_moves(draft, NONE, NONE, rng), 12, len(draft) + room)
    assert len(moves)
    assert len(np.setxor1d(draft.members, moves)) <= len(draft) + room


@pytest.mark.parametrize("sizes", [[300], [150, 150], [100, 100, 100]])
def test_a_forecast_ranks_moves_much_as_retraining_does(blob_problem, draw_draft, sizes):
    rng = np.random.default_rng(0)
    draft = draw_draft(blob_problem(sizes), 40, rng)
    forecast = forecast_moves(draft, NONE, NONE, rng)
    losses = [draft.after([row]).total_loss for row in forecast.rows]
    assert spearmanr(forecast.gains, draft.total_loss - np.array(losses)).statistic > 0.5


def test_barred_rows_do_not_move(blob_problem, draw_draft):
    rng = np.random.default_rng(0)
    draft = draw_draft(blob_problem([150, 150]), 12, rng)
    favourites = choose_moves(draft, forecast_moves(draft, NONE, NONE, rng), 5, 30)
    others = choose_moves(draft, forecast_moves(draft, NONE, favourites, rng), 5, 30)
    assert len(favourites)
    assert len(others)
    assert not set(favourites) & set(others)


def test_of_two_rows_with_one_effect_only_the_better_enters_and_none_that_does_harm(blob_problem, draw_draft):
    draft = draw_draft(blob_problem([50, 50]), 10, np.random.default_rng(0))
    rows = np.flatnonzero(draft.pulls)[:4]
    effects = 2 * np.eye(3)[[0, 0, 1, 2]]
    forecast = Forecast(rows, np.ones(4, bool), np.array([3, 4, 2, -0.5]), [(np.arange(4), effects, np.ones(3))])
    assert choose_moves(draft, forecast, 4, 100).tolist() == rows[[1, 2]].tolist()


def test_small_regions_share_out_the_members_and_entrants(blob_problem, draw_draft, monkeypatch):
    monkeypatch.setattr(moves, "REGION_ROWS", 8)
    rng = np.random.default_rng(0)
    draft = draw_draft(blob_problem([200, 200]), 150, rng)
    entrants = np.flatnonzero(draft.pulls)
    cut = list(moves.cut_regions(draft, entrants, np.ones(draft.margins.shape, bool), rng))
    assert len(cut) > 1
    assert max(len(region.members) for region in cut) <= 8
    assert sorted(np.concatenate([region.members for region in cut])) == list(range(len(draft)))
    assert sorted(np.concatenate([region.entrants for region in cut])) == entrants.tolist()
