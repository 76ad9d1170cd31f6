import numpy as np
import pytest
from sklearn.metrics import roc_auc_score
from sklearn.svm import SVC

from memetic import api, select_subset
from memetic.fit import search

rng = np.random.default_rng(0)
X = rng.normal(size=(2400, 3))
y = (X[:, 0] * X[:, 1] + 0.2 * rng.normal(size=len(X)) > 0).astype(int)
OPTIONS = {"max_size": 16, "random_state": 0, "n_jobs": 1}


def record(patch, module, name):
    """Collect the first argument of each call of a function."""
    firsts, function = [], getattr(module, name)
    patch.setattr(module, name, lambda first, *rest: firsts.append(first) or function(first, *rest))
    return firsts


@pytest.fixture(scope="module")
def held_out():
    """A selection, and the rows of its report."""
    selection = select_subset(X, y, **OPTIONS)
    return selection, selection.held_out


def test_a_stratified_tenth_is_held_out_and_never_chosen(held_out):
    selection, rows = held_out
    assert (selection.report.source, selection.report.n_rows) == ("held-out rows", 240)
    assert np.bincount(y[rows]) == pytest.approx(np.bincount(y) / 10, abs=1)
    for point in [selection, *selection.frontier]:
        assert not np.isin(point.indices, rows).any()


def test_what_the_held_out_rows_hold_changes_nothing_but_the_scores(monkeypatch):
    """Under time, since a random draw of rows goes by what they hold; and before they are learned from."""
    monkeypatch.setattr(api, "with_latest_rows", lambda scored, *_: scored)
    spoiled = np.vstack([X[:-240], 500 + 50 * X[-240:, ::-1]])
    selection, other = (select_subset(rows, y, times=np.arange(len(y)), **OPTIONS) for rows in (X, spoiled))
    assert np.array_equal(other.indices, selection.indices)
    assert other.svc_params == selection.svc_params
    assert np.array_equal(other.predict_proba(X), selection.predict_proba(X))
    assert other.report.subset.accuracy < 0.7 < selection.report.subset.accuracy


def test_the_scores_are_those_of_a_stock_svc_and_of_the_model(held_out):
    (selection, rows), scaled = held_out, held_out[0].scaler.transform(X)
    svc = SVC(**selection.svc_params).fit(scaled[selection.indices], y[selection.indices])
    for scores, model in ((selection.report.subset, svc), (selection.report.model, selection.model)):
        assert scores.accuracy == pytest.approx((model.predict(scaled[rows]) == y[rows]).mean(), abs=0.005)
        assert scores.auc == pytest.approx(roc_auc_score(y[rows], model.decision_function(scaled[rows])), abs=0.001)


def test_each_roc_curve_encloses_its_auc(held_out):
    report = held_out[0].report
    for name in ("subset", "model", "random", "full"):
        area = np.diff(report.roc["false_rate"]) @ report.roc[name][1:]
        assert area == pytest.approx(getattr(report, name).auc, abs=0.01)


def test_small_data_is_selected_from_again_without_each_fold(monkeypatch):
    searched, judged = record(monkeypatch, search, "formulate"), record(monkeypatch, api, "examine")
    report = select_subset(X[:80], np.append(2, y[1:80]), **OPTIONS).report
    assert (report.source, report.n_rows, report.subset.recall[2]) == ("cross-validation", 79, None)
    assert sorted(np.concatenate([fold.unseen.active for fold in judged[0]])) == list(range(1, 80))
    for rest, fold in zip(searched[1:], judged[0], strict=True):
        assert sorted([*rest.active, *fold.unseen.active]) == list(range(80))


def test_too_few_rows_get_no_score():
    assert select_subset(X[:8], np.arange(8) % 2, **OPTIONS).report is None


def test_the_random_subset_is_as_good_under_tiny_weights(documents):
    words, topics = documents(np.arange(1200) % 3 % 2)
    X, options = words / 6, {"max_size": 30, "random_state": 0, "n_jobs": 1}
    weights, test = np.full(600, 1e-5), (X[600:], topics[600:])
    assert (
        select_subset(X[:600], topics[:600], sample_weight=weights, test=test, **options).report.random.accuracy > 0.8
    )
