import re
from threading import Event

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy import sparse
from sklearn.metrics import r2_score
from sklearn.svm import SVR

from memetic import InputError, load, select_subset, take_point
from memetic.fit import run
from memetic.report import plots

QUICK = {"max_size": 80, "report": False, "random_state": 0, "n_jobs": 1}


def waves(n_rows, seed=0):
    """The best R² is 0.952."""
    rng = np.random.default_rng(seed)
    X = rng.uniform(-2, 2, (n_rows, 3))
    return X, np.sin(2 * X[:, 0]) + X[:, 1] ** 2 / 2 + rng.normal(0, 0.2, n_rows)


X, y = waves(1000)
X_new, y_new = waves(4000, 1)


def stock_r2(selection, X, y):
    svr = SVR(**selection.svr_params).fit(selection.transform(selection.subset_X), selection.subset_y)
    return r2_score(y, svr.predict(selection.transform(X)))


def coverage(selection, share):
    X, y = waves(20_000, 1)
    low, high = selection.predict_interval(X, share).T
    return np.mean((low <= y) & (y <= high))


@pytest.fixture(scope="module")
def selection():
    return select_subset(*waves(3000), tolerance=1, random_state=0, n_jobs=1)


@pytest.fixture(scope="module")
def plentiful():
    """With so many validation rows, chance moves an interval's share by less than a point."""
    return select_subset(*waves(15_000), C=3, gamma=0.3, epsilon=0.3, **QUICK)


def test_a_stock_svr_on_a_few_rows_is_as_good_as_reported(selection):
    assert selection.options["task"] == "regression"
    assert len(selection.indices) < selection.report.full.support_vectors / 5
    assert stock_r2(selection, X_new, y_new) > 0.94
    assert selection.report.subset.r2 == pytest.approx(stock_r2(selection, X_new, y_new), abs=0.02)


@pytest.mark.parametrize("share", [0.5, 0.9])
def test_intervals_hold_their_share_of_unseen_targets(plentiful, share):
    assert coverage(plentiful, share) == pytest.approx(share, abs=0.04)


def test_intervals_widen_where_the_errors_grow():
    rng = np.random.default_rng(0)
    X = rng.uniform(0, 3, (9000, 1))
    y = np.exp(X[:, 0]) * rng.normal(1, 0.1, 9000)
    low, high = select_subset(X[:3000], y[:3000], **QUICK).predict_interval(X[3000:]).T
    is_held, thirds = (low <= y[3000:]) & (y[3000:] <= high), X[3000:, 0].astype(int)
    assert np.bincount(thirds, is_held) / np.bincount(thirds) == pytest.approx([0.9] * 3, abs=0.07)


def test_intervals_hold_on_too_few_rows_to_set_any_aside():
    shares = [coverage(select_subset(*waves(100, seed), **QUICK | {"max_size": None}), 0.9) for seed in range(2, 6)]
    assert 0.87 < np.mean(shares) < 0.97


@pytest.mark.parametrize(("unit", "origin"), [(1e6, 0), (1e-6, 0), (1, 1e9)])
def test_the_targets_unit_does_not_matter(unit, origin):
    assert stock_r2(select_subset(X, y * unit + origin, **QUICK), X_new, y_new * unit + origin) > 0.93


def test_a_heavy_tail_is_learned_with_the_rest():
    def incomes(X, y):
        return np.exp(1.5 * X[:, 0] + y / 4)

    found = select_subset(X, incomes(X, y), **QUICK)
    assert stock_r2(found, X_new, incomes(X_new, y_new)) > 0.95
    assert not found.warnings


@pytest.mark.parametrize("wrong", [[-9999.0] * 40, [1e5, -3e4, 7e6]])
def test_wild_targets_are_left_out_and_lead_the_suspects(wrong):
    found = select_subset(X, np.r_[wrong, y[len(wrong) :]], **QUICK)
    assert stock_r2(found, X_new, y_new) > 0.93
    assert set(found.suspects.indices[: len(wrong)]) == set(range(len(wrong)))
    assert sum(int(re.search(r"(\d+) rows?\) are left out", line)[1]) for line in found.warnings) == len(wrong)


def test_suspects_are_the_rows_with_the_least_believable_targets():
    suspects = select_subset(X, y + 3 * (np.arange(len(y)) < 10), **QUICK).suspects
    assert set(suspects.indices[:10]) == set(range(10))
    np.testing.assert_allclose(suspects.suggested[:10], y[suspects.indices[:10]], atol=0.8)


def test_sample_weights_say_which_rows_to_follow():
    is_off = np.arange(len(y)) % 2 == 0
    for weight in (0, 0.001):
        weights = np.where(is_off, weight, 1)
        found = select_subset(X, y + 2 * is_off, sample_weight=weights, **QUICK)
        assert abs(np.mean(found.predict(X_new) - y_new)) < 0.1


def test_sparse_rows_serve_as_dense_ones():
    assert r2_score(y_new, select_subset(sparse.csr_array(X), y, **QUICK).predict(sparse.csr_array(X_new))) > 0.93


def test_whole_groups_are_held_out():
    X, y = waves(2400)
    groups = np.arange(2400) // 12
    found = select_subset(X, y, groups=groups, **QUICK | {"report": True})
    assert found.report.split == "group"
    assert set(np.bincount(groups[found.held_out])) == {0, 12}


def test_a_frames_latest_rows_are_held_out_though_the_target_rises_with_them(tmp_path):
    X, y = waves(2400)
    frame = pd.DataFrame({"day": pd.date_range("2020", periods=2400), "a": X[:, 0], "kind": np.where(y > 1, "p", "q")})
    target = pd.Series(y + np.arange(2400) / 10, name="level")
    found = select_subset(frame, target, **QUICK | {"report": True})
    assert found.report.split == "time" and found.report.predictions["target"] == target[2160:].tolist()
    found.save(tmp_path / "out")
    np.testing.assert_allclose(load(tmp_path / "out").predict(frame[["kind", "a", "day"]]), found.predict(frame))


def test_a_resumed_search_reaches_the_rows_of_an_unbroken_one(tmp_path, monkeypatch):
    monkeypatch.setattr(run, "CHECKPOINT_SECONDS", 0)
    stop, seen, options = Event(), [], QUICK | {"checkpoint": tmp_path / "checkpoint"}
    assert select_subset(X, y, interrupt=stop, callback=lambda _: stop.set(), **options).stop_reason == "interrupted"
    resumed, whole = select_subset(X, y, callback=seen.append, **options), select_subset(X, y, **QUICK)
    assert (resumed.indices.tolist(), resumed.svr_params) == (whole.indices.tolist(), whole.svr_params)
    assert len(seen) < len(whole.history)


def test_a_saved_selection_opens_whole(selection, tmp_path):
    selection.save(tmp_path / "out")
    stored = load(tmp_path / "out")
    assert (stored.svr_params, stored.report) == (selection.svr_params, selection.report)
    np.testing.assert_allclose(stored.predict_interval(X_new), selection.predict_interval(X_new), atol=1e-6)
    np.testing.assert_array_equal(stored.suspects.suggested, selection.suspects.suggested)
    np.testing.assert_allclose(stored.to_sklearn().predict(X_new), selection.predict(X_new), atol=1e-6)


def test_its_plots_show_the_unseen_rows(selection):
    for plot in (plots.plot_predictions, plots.plot_residuals):
        ax = plot(selection, Figure().subplots())
        drawn = [len(dots.get_offsets()) for dots in ax.collections] + [len(line.get_xdata()) for line in ax.lines]
        assert selection.report.n_rows in drawn


def test_a_smaller_point_of_the_frontier_has_intervals_of_its_own(plentiful):
    smaller = take_point(plentiful, *waves(15_000), max_size=len(plentiful.frontier[0].indices))
    assert len(smaller.indices) < len(plentiful.indices)
    assert coverage(smaller, 0.9) == pytest.approx(0.9, abs=0.04)


@pytest.mark.parametrize("options", [{"max_size": 1}, {"epsilon": 0}, {"epsilon": 50}, {"C": 3, "gamma": 0.2}])
def test_given_settings_are_kept_however_odd(options):
    found = select_subset(X[:400], y[:400], **QUICK | options)
    assert (found.svr_params | {"max_size": len(found.indices)}).items() >= options.items()


@pytest.mark.parametrize(
    ("target", "options", "cause"),
    [
        (y, {"class_weight": "balanced"}, "class_weight is for classes, and this is a regression"),
        (y, {"class_weight": {1: 2}}, "class_weight is for classes"),
        (y, {"metric": "balanced"}, "the metric 'balanced' is for classes"),
        (y, {"method": "pca2ma"}, "the method 'pca2ma' is for classes"),
        (y, {"epsilon": -1}, "epsilon must be"),
        (y, {"task": "ranking"}, "task must be one of"),
        (y, {"task": "classification"}, "continuous"),
        (y, {"test": (X[:2], [1.5, np.nan])}, "missing targets"),
        (y, {"sample_weight": np.arange(1000) == 3}, "targets that differ"),
        (y[1:], {}, "1000 rows, but y has 999"),
        (np.r_[y[1:], np.nan], {}, "first at row 999"),
        (np.full(1000, 2.5), {"task": "regression"}, "every row has the target 2.5"),
        (y > 0, {"epsilon": 0.1}, "epsilon is for regression"),
    ],
)
def test_what_does_not_fit_the_task_is_refused(target, options, cause):
    with pytest.raises(InputError, match=cause):
        select_subset(X, target, **options)


def test_a_regression_has_no_probabilities_and_an_interval_needs_a_share(selection):
    with pytest.raises(InputError, match="predict_proba is for classes"):
        selection.predict_proba(X)
    with pytest.raises(InputError, match="between 0 and 1"):
        selection.predict_interval(X, 90)
