"""No step is taken twice."""

import gc

import numpy as np
import pytest
from sklearn.datasets import make_moons

from memetic import api, select_subset
from memetic.data import scaling
from memetic.data.scaled_rows import ScaledRows
from memetic.evolution.guided import Guided
from memetic.fit import preparation, search

OPTIONS = {"gamma": 1.0, "random_state": 0, "n_jobs": 1}


@pytest.fixture
def calls(monkeypatch):
    """Return a list that gets an item for each call of a function."""

    def count(module, name):
        made, function = [], getattr(module, name)
        monkeypatch.setattr(module, name, lambda *arguments: made.append(name) or function(*arguments))
        return made

    return count


@pytest.mark.parametrize(("report", "n_scalers"), [(False, 1), (True, 2)])
def test_scalings_are_proposed_once_and_held_out_rows_cost_one_more_scaler(calls, report, n_scalers):
    described, ranked = calls(scaling, "describe"), calls(scaling, "_ranks")
    select_subset(*make_moons(2100, noise=0.2, random_state=0), report=report, **OPTIONS)
    assert (len(described), len(ranked)) == (n_scalers, 1)


def test_the_latest_rows_are_learned_from_without_looking_for_ties_or_suspects_again(calls):
    ties, suspects = calls(preparation, "find_split"), calls(api, "find_suspects")
    selection = select_subset(*make_moons(2100, noise=0.2, random_state=0), times=np.arange(2100), **OPTIONS)
    assert (selection.report.split, len(selection.held_out), len(ties), len(suspects)) == ("time", 0, 1, 1)


def test_folds_too_small_to_vouch_for_a_subset_are_not_searched_and_score_the_same(calls, monkeypatch):
    X, y = make_moons(300, noise=0.25, random_state=0)
    searches = calls(search, "evolve")
    selection = select_subset(X, y, **OPTIONS)
    assert len(searches) == 1 and len(selection.frontier) > 1
    monkeypatch.setattr(Guided, "is_futile", lambda _: False)
    assert select_subset(X, y, **OPTIONS).report == selection.report
    assert len(searches) == 1 + 5


@pytest.mark.parametrize("wish", [{"max_size": 12}, {"tolerance": 20}])
def test_small_folds_are_searched_where_that_can_succeed(calls, wish):
    searches = calls(search, "evolve")
    select_subset(*make_moons(300, noise=0.25, random_state=0), **wish, **OPTIONS)
    assert len(searches) == 5


@pytest.mark.parametrize("is_update", [False, True])
def test_the_search_holds_one_scaled_copy_of_the_rows(is_update):
    X, y = make_moons(2100, noise=0.2, random_state=0)
    X[:, 0] = np.exp(3 * X[:, 0])  # so that there is another scaling to try
    start, held = select_subset(X, y, report=False, **OPTIONS) if is_update else None, []

    def look(phase):
        if phase == "search":
            held.append(sum(type(each) is ScaledRows and each.X is X for each in gc.get_objects()))

    gc.collect()
    select_subset(X, y, start=start, report=False, on_phase=look, **OPTIONS)
    assert held == [1]
