"""The subset against the full SVM and against random rows, by stock SVMs on many new rows."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.svm import SVC

from memetic import select_subset, take_point
from memetic.evolution.guided import Guided
from memetic.fit import preparation
from memetic.problem.judge import Judge
from memetic.svm.solver import Effort


def rings(count, n_classes, seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(count, 3))
    radii = np.linalg.norm(X, axis=1) + 0.5 * np.sin(2 * X[:, 0]) * X[:, 1]
    return X, np.digitize(radii + rng.normal(0, 0.15, count), [1.3, 1.9][: n_classes - 1])


@pytest.fixture(scope="module", params=[2, 3], ids=["two", "three"])
def data(request):
    return rings(3000, request.param, 0), rings(10_000, request.param, 1)


def select(data, **options):
    return select_subset(*data[0], **{"test": data[1], "scale": "standard", "random_state": 0, "n_jobs": 1} | options)


@pytest.fixture(scope="module")
def default(data):
    return select(data)


def stock_accuracy(selection, data, rows, params):
    (X, y), (X_new, y_new) = data
    return SVC(**params).fit(selection.transform(X[rows]), y[rows]).score(selection.transform(X_new), y_new)


def test_a_few_rows_are_within_half_a_point_of_the_full_svm(default):
    assert default.tolerance == 0.5
    assert default.report.gap.points < 0.5 and default.report.auc_gap.points < 0.5
    assert len(default.indices) < default.report.full.support_vectors / 2


def test_the_stated_gap_is_that_between_stock_svms(default, data):
    full = stock_accuracy(default, data, slice(None), default.frontier[-1].svc_params)
    gap, report = full - stock_accuracy(default, data, default.indices, default.svc_params), default.report
    assert report.full.exact and report.full.accuracy == pytest.approx(full, abs=0.002)
    assert report.gap.points == pytest.approx(100 * (report.full.accuracy - report.subset.accuracy))
    assert report.gap.low < 100 * gap < report.gap.high < report.gap.low + 1.5


def test_a_few_points_of_tolerance_buy_fewer_rows(default, data):
    loose = select(data, tolerance=4)
    assert len(loose.indices) < len(default.indices)
    assert loose.report.gap.points < loose.tolerance == pytest.approx(4)


def test_the_frontier_runs_from_a_few_rows_to_the_full_svm_without_a_gap(default):
    *points, full = default.frontier
    sizes, bounds = [len(point.indices) for point in default.frontier], [point.bound for point in points]
    assert sizes == sorted(set(sizes)) and sizes[0] <= 30 and len(default.indices) in sizes
    short = [bound for bound in bounds if bound > 0.5]
    assert short == sorted(short, reverse=True) and max(np.divide(sizes[1:], sizes[:-1])) < 4
    assert (full.full, sizes[-1]) == ("exact", default.report.full.support_vectors)
    assert all(point.bound <= 0.5 for point in points if len(point.indices) >= len(default.indices))
    assert all(point.bound > 0.4 for point in points if 50 < len(point.indices) < len(default.indices))


def test_the_full_svm_can_be_taken_from_past_a_ceiling(data):
    small = select(data, max_size=10, C=10.0, gamma=0.3)
    full = take_point(small, *data[0], max_size=3000, test=data[1], n_jobs=1)
    assert len(small.indices) <= 10 < len(full.indices) == small.report.full.support_vectors
    assert full.report.subset.accuracy == pytest.approx(small.report.full.accuracy, abs=0.002)


@pytest.mark.parametrize("max_size", [4, 15, 100])
def test_a_subset_is_never_worse_than_random_rows(data, max_size):
    report = select(data, max_size=max_size, gamma=0.3).report
    assert report.subset.accuracy >= report.random.accuracy


def test_with_too_few_rows_to_show_that_fewer_suffice_the_full_svm_is_kept():
    X, y = rings(120, 2, 0)
    selection = select_subset(X, y, C=10.0, gamma=0.3, report=False, random_state=0)
    assert selection.frontier[-1].full == "exact"
    assert np.array_equal(selection.indices, selection.frontier[-1].indices)


def test_a_stand_in_is_named_until_it_is_verified(data, monkeypatch):
    monkeypatch.setattr(preparation, "MOST_ROWS", 1200)
    guessed, verified = (select(data, C=10.0, gamma=0.3, verify=verify) for verify in (False, True))
    assert np.array_equal(guessed.indices, verified.indices)
    assert (guessed.report.full.exact, verified.report.full.exact) == (False, True)
    assert guessed.frontier[-1].full == "stand-in"
    expected = stock_accuracy(verified, data, slice(None), verified.svc_params)
    assert verified.report.full.accuracy == pytest.approx(expected, abs=0.002)


@pytest.mark.parametrize(
    "options",
    [{}, {"metric": "balanced"}, {"class_weight": "balanced"}, {"class_weight": {1: 20}}, {"method": "pca2ma"}],
    ids=str,
)
def test_probabilities_are_true_whatever_is_protected(options):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(24_000, 2))
    truth = 1 / (1 + np.exp(2.5 - 2 * X[:, 0]))
    y = (rng.random(24_000) < truth).astype(int)
    selection = select_subset(X[::2], y[::2], gamma=0.05, report=False, random_state=0, n_jobs=1, **options)
    chances = selection.predict_proba(X[1::2])[:, 1]
    assert chances.mean() == pytest.approx(truth[1::2].mean(), abs=0.025)
    assert np.abs(chances - truth[1::2]).mean() < 0.05


def test_the_balanced_metric_serves_a_rare_class():
    rng = np.random.default_rng(0)
    y = (rng.random(8000) < 0.08).astype(int)
    X = rng.normal(size=(8000, 2)) + y[:, None]
    report = select(((X[:2000], y[:2000]), (X[2000:], y[2000:])), metric="balanced", gamma=0.1).report
    assert min(report.subset.recall) > 0.65
    assert report.gap.points == pytest.approx(100 * (report.full.balanced - report.subset.balanced))


def test_the_full_svm_taken_from_the_frontier_is_calibrated_as_if_it_had_been_chosen():
    rng, y = np.random.default_rng(0), np.arange(400) % 2
    X, options = rng.normal(size=(400, 6)) + y[:, None], {"C": 10, "gamma": 1, "report": False, "random_state": 0}
    taken = take_point(select_subset(X, y, max_size=4, scale="none", **options), X, y, max_size=400)
    chosen = select_subset(X, y, tolerance=0, scale="none", **options)
    assert taken.indices.tolist() == chosen.indices.tolist()
    np.testing.assert_allclose(taken.predict_proba(X / 2), chosen.predict_proba(X / 2), atol=0.03)


def test_a_subset_that_grows_as_large_as_the_full_svm_gives_way_to_it(monkeypatch):
    def all_rows(_self, chosen, whole, *_):
        return whole.problem.fit(whole.problem.rows, chosen.svm.settings, Effort())

    monkeypatch.setattr(Guided, "complete", all_rows)
    X, y = rings(600, 2, 0)
    selection = select_subset(X, y, C=3, gamma=1, tolerance=5, report=False, random_state=0)
    last = selection.frontier[-1]
    assert last.full == "exact" and last.indices.tolist() == selection.indices.tolist()
    assert len(selection.indices) < 400


def saddle(count, _, seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(count, 4))
    return X, (X[:, 0] * X[:, 1] + 0.6 * X[:, 2] + 0.4 * rng.normal(size=count) > 0).astype(int)


def test_the_tolerance_is_seldom_missed_in_accuracy_or_auc():
    """If one run in ten missed, five of twenty would do so less than one time in twenty."""
    reports = [
        select((make(2500, 2, seed), make(20_000, 2, 100 + seed)), random_state=seed).report
        for make in (rings, saddle)
        for seed in range(10)
    ]
    assert sum(max(report.gap.points, report.auc_gap.points) > 0.5 for report in reports) < 5
    assert np.mean([report.gap.points for report in reports]) < 0.3
    assert np.median([report.sizes["subset"] / report.sizes["full"] for report in reports]) < 0.2


@pytest.mark.parametrize("seed", range(2))
def test_a_rare_class_that_the_full_svm_overlooks_is_still_ranked(seed):
    rng = np.random.default_rng(seed)
    y = rng.random(40_000) < 0.02
    X = rng.normal(size=(40_000, 4)) + np.outer(y, [1, 0.6, 0, 0])  # the best AUC is .795
    selection = select(((X[:8000], y[:8000]), (X[8000:], y[8000:])), random_state=seed)
    assert selection.report.full.auc < 0.72 and selection.report.subset.auc > 0.76
    assert selection.report.gap.points < 0.5


def test_a_subset_that_has_grown_is_judged_again(monkeypatch):
    X, y = rings(1500, 2, 0)
    options = {"max_size": 30, "C": 3, "gamma": 0.5, "report": False, "random_state": 0}
    sound = select_subset(X, y, **options)
    monkeypatch.setattr(
        Guided,
        "complete",
        lambda _, one, whole, *__: whole.problem.fit(
            whole.problem.draw(6, np.random.default_rng(0)), one.svm.settings, Effort()
        ),
    )
    assert select_subset(X, y, **options).chosen_point.bound > sound.chosen_point.bound + 5


@pytest.mark.parametrize(("allowance", "gives_way"), [(0.0, True), (0.5, False)])
def test_a_subset_that_drifts_gives_way_only_past_what_its_bound_allowed_for(monkeypatch, allowance, gives_way):
    monkeypatch.setattr(Judge, "again", lambda _, verdict, *__: replace(verdict, bound=verdict.bound + 0.2))
    monkeypatch.setattr(Judge, "allowance", lambda *_: allowance)
    selection = select_subset(*rings(1500, 2, 0), C=3, gamma=0.5, tolerance=5, report=False, random_state=0)
    assert bool(selection.chosen_point.full) == gives_way and selection.chosen_point.bound <= 5
