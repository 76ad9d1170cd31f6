from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from memetic import InputError, load, select_subset, take_point

select = partial(select_subset, n_jobs=1)


def ring(count, seed):
    """Two columns decide, and a third is noise."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(count, 3)) * [1, 1, 50]
    return X, (np.hypot(X[:, 0], X[:, 1]) + rng.normal(0, 0.1, count) > 1.2).astype(int)


X, Y = ring(2750, 0)
OLD = 2500
TEST = ring(5000, 1)


def accuracy(selection, X=TEST[0], y=TEST[1]):
    return np.mean(selection.predict(X) == y)


@pytest.fixture(scope="module")
def earlier():
    return select(X[:OLD], Y[:OLD], max_size=40, random_state=3)


@pytest.fixture(scope="module")
def grown(earlier):
    return select(X, Y, start=earlier)


def test_grown_data_keeps_the_options_scaling_and_settings_and_needs_no_search(earlier, grown):
    assert grown.options == earlier.options and grown.params == earlier.params
    assert grown.transform(X) == pytest.approx(earlier.transform(X))
    assert len(grown.history) == 1 and len(grown.indices) <= 40
    assert accuracy(grown) > accuracy(earlier) - 0.005


def test_the_changes_are_counted(earlier, grown):
    update, before, after = grown.update, set(earlier.indices), set(grown.indices)
    assert (update.new_rows, update.gone_rows, update.retuned) == (250, 0, None)
    assert update.old_score == pytest.approx(accuracy(earlier, X[OLD:], Y[OLD:]))
    assert (update.kept, update.dropped, update.added) == tuple(
        map(len, (before & after, before - after, after - before))
    )


def test_scores_are_of_rows_that_neither_run_learned_from(earlier, grown):
    assert set(grown.held_out[grown.held_out < OLD]) <= set(earlier.held_out)
    assert grown.report.n_rows == pytest.approx(275, abs=3)
    assert np.sum(grown.held_out >= OLD) == pytest.approx(25, abs=3)


def test_rows_are_known_again_after_shuffling_deleting_and_editing(earlier, tmp_path):
    earlier.save(tmp_path / "earlier")
    order, y = np.random.default_rng(0).permutation(np.arange(100, len(Y))), Y.copy()
    y[100:105] = 1 - y[100:105]
    updated = select(sparse.csr_array(X[order]), y[order], start=tmp_path / "earlier")
    assert (updated.update.new_rows, updated.update.gone_rows) == (255, 105)
    assert set(order[updated.held_out]) <= {*earlier.held_out, *range(100, 105), *range(OLD, len(Y))}
    assert accuracy(updated) > accuracy(earlier) - 0.01


def test_an_update_is_stored_and_its_frontier_can_be_taken(grown, tmp_path):
    grown.save(tmp_path / "grown")
    stored = load(tmp_path / "grown")
    assert stored.update == grown.update
    sizes = [len(point.indices) for point in stored.frontier]
    assert sizes == sorted(set(sizes)) and len(sizes) > 2
    for point in stored.frontier[-2:]:
        assert accuracy(take_point(stored, X, Y, max_size=len(point.indices))) > 0.9


def test_a_new_class_is_learned_though_only_an_ignored_column_shows_it(earlier):
    moved, y = X.copy(), Y.copy()
    moved[OLD:, 2], y[OLD:] = X[OLD:, 2] + 500, 2
    updated = select(moved, y, start=earlier)
    assert (updated.update.old_score, updated.update.retuned) == (0, "the classes have changed")
    assert accuracy(updated, TEST[0] + [0, 0, 500], 2) > 0.98 and accuracy(updated) > 0.92


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"y": np.r_[Y[:OLD], X[OLD:, 2] > 0]}, "worse on the new rows"),
        ({"X": np.c_[X, 3 * Y]}, "the columns have changed"),
        ({"X": X[1200:], "y": Y[1200:], "report": False}, "so many rows"),
        ({"gamma": 0.5}, "the options have changed"),
    ],
)
def test_settings_that_may_no_longer_hold_are_tuned_again(earlier, change, cause):
    assert cause in select(**{"X": X, "y": Y, "time_limit": 0.01} | change, start=earlier).update.retuned


def test_small_changes_add_up_to_a_new_tuning(grown):
    stale = replace(grown, update=replace(grown.update, untuned_rows=1300))
    assert "so many rows" in select(X[100:], Y[100:], start=stale, time_limit=0.01).update.retuned


def test_another_ceiling_is_searched_for_under_the_stored_settings(earlier):
    updated = select(X, Y, start=earlier, max_size=8)
    assert len(updated.indices) <= 8 and updated.update.retuned is None and accuracy(updated) > 0.9


def test_a_regression_on_a_frame_takes_in_a_new_category_and_keeps_its_groups_whole():
    rng = np.random.default_rng(0)
    kind = np.r_[rng.choice(["b", "c"], OLD), rng.choice(["a", "b", "c"], 250)]
    wards = np.r_[rng.permutation(OLD), rng.permutation(250)] % 250  # each grows by a tenth, as the held-out rows do
    frame = pd.DataFrame({"kind": kind, "x": X[:, 0], "ward": wards})
    y = np.sin(2 * X[:, 0]) + (kind == "c") - 2 * (kind == "a") + rng.normal(0, 0.1, len(Y))
    earlier = select(frame[:OLD], y[:OLD], groups="ward", max_size=30, random_state=0)
    updated = select(frame, y, start=earlier)
    assert np.abs(updated.predict(frame) - y)[kind == "a"].mean() < 0.25
    assert set(frame.ward[updated.held_out]) <= set(frame.ward[earlier.held_out])
    assert updated.report.split == "group" and updated.report.n_rows > 200


def test_a_start_that_does_not_fit_is_refused(earlier):
    with pytest.raises(InputError, match="2 columns, but the earlier result's data had 3"):
        select(X[:, :2], Y, start=earlier)
    with pytest.raises(InputError, match="is no regression"):
        select(X, X[:, 0], start=earlier, task="regression")
    with pytest.raises(InputError, match="a Selection or its folder"):
        select(X, Y, start=earlier.indices)
