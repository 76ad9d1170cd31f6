"""A result claims only what was measured."""

import json

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from memetic import InputError, load, select_subset
from memetic.report.verdict import evidence, score_table
from memetic.svm.scores import auc_lag, placements

OPTIONS = {"random_state": 0, "n_jobs": 1}


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize("share", [0.1, 0.5, None], ids=["rare", "even", "regression"])
def test_a_model_of_noise_is_warned_of_and_the_warning_is_stored(rng, tmp_path, share):
    X, y = rng.normal(size=(2000, 3)), rng.normal(size=2000) if share is None else rng.random(2000) < share
    selection = select_subset(X, y, max_size=20, **OPTIONS)
    assert "better than always predicting" in selection.warnings[0] and not selection.report.beats_constant
    selection.save(tmp_path / "out")
    record, stored = json.loads((tmp_path / "out" / "selection.json").read_text()), load(tmp_path / "out")
    assert record["warnings"] == stored.warnings == selection.warnings and stored.report == selection.report
    if share is None:
        assert -0.05 < record["scores"]["constant"]["r2"] <= 0
    else:
        assert record["scores"]["constant"]["accuracy"] == pytest.approx(max(y.mean(), 1 - y.mean()), abs=0.01)


@pytest.mark.parametrize(("distance", "flipped"), [(0.7, 0), (1.5, 0), (5, 0.05)])
def test_overlap_is_no_wrong_label_and_a_few_flips_are(rng, distance, flipped):
    y, is_flipped = rng.integers(2, size=4000), rng.random(4000) < flipped
    X = rng.normal(size=(4000, 2)) + np.outer(y, [distance, 0])
    selection = select_subset(X, y ^ is_flipped, report=False, **OPTIONS)
    assert selection.label_noise == pytest.approx(flipped, rel=0.3)
    assert len(selection.suspects.indices) == pytest.approx(is_flipped.sum(), rel=0.2, abs=2)


def test_few_groups_take_turns_and_the_interval_counts_them(rng):
    person = np.arange(2400) // 400
    X = rng.normal(size=(2400, 2)) + rng.normal(size=(6, 2))[person]
    y = X[:, 0] + rng.normal(size=6)[person] + 0.1 * rng.normal(size=2400)
    options = OPTIONS | {"max_size": 20, "C": 1, "gamma": 0.1}
    report = select_subset(X, y, groups=person, **options).report
    assert (report.source, report.split, report.n_rows) == ("cross-validation", "group", 2400)
    by_rows, by_groups = (
        select_subset(X[:1200], y[:1200], test=(X[1200:], y[1200:], *groups), **options).report.constant_gap
        for groups in ([], [person[1200:]])
    )
    assert by_groups.high - by_groups.low > 5 * (by_rows.high - by_rows.low)


def test_the_few_rows_of_a_class_all_take_turns(rng):
    y = np.arange(3000) < 60
    report = select_subset(
        rng.normal(size=(3000, 2)) + 4 * y[:, None], y, max_size=10, C=1, gamma=0.5, **OPTIONS
    ).report
    assert (report.source, report.n_rows) == ("cross-validation", 3000)


def test_the_standard_error_of_a_difference_in_auc_is_its_spread_over_samples(rng):
    labels, weights, outcomes = (np.arange(400) < 40).astype(int), np.ones(400), []
    for _ in range(300):
        scores = labels + rng.normal(size=400) + 0.5 * rng.normal(size=(2, 400))
        own, other = (placements((each * (2 * labels - 1))[:, None], labels, weights) for each in scores)
        outcomes.append(auc_lag(own, other, labels, weights, np.arange(400)))
    lags, errors = np.transpose(outcomes)
    assert lags[-1] == pytest.approx(roc_auc_score(labels, scores[1]) - roc_auc_score(labels, scores[0]))
    assert errors.mean() == pytest.approx(lags.std(), rel=0.15)


@pytest.fixture(scope="module")
def amounts():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(24_000, 3))
    y = np.exp(3 + 0.9 * X[:, 0] + 0.9 * rng.normal(size=24_000))
    return select_subset(X[:4000], y[:4000], max_size=30, report=False, **OPTIONS), X[4000:], y[4000:]


def test_each_side_of_a_skewed_interval_holds(amounts):
    selection, X, y = amounts
    low, high = selection.predict_interval(X, 0.9).T
    assert low.min() >= 0 and [np.mean(y < low), np.mean(y > high)] == pytest.approx([0.05, 0.05], abs=0.025)


def test_a_coverage_that_the_rows_cannot_vouch_for_is_refused(amounts):
    selection, X, y = amounts
    with pytest.raises(InputError, match=r"800 rows .* at most 0.9975"):
        selection.predict_interval(X, 0.999)
    low, high = selection.predict_interval(X, 0.9975).T
    assert np.mean((low <= y) & (y <= high)) > 0.99


@pytest.mark.parametrize("shift", [0, -1])
def test_values_stop_at_zero_if_no_target_is_negative(rng, tmp_path, shift):
    onnxruntime = pytest.importorskip("onnxruntime")
    X = rng.uniform(-2, 2, (900, 2))
    y = np.maximum(0, X[:, 0] + 0.2 * rng.normal(size=900)) + shift
    selection = select_subset(X[:600], y[:600], kernel="linear", max_size=20, test=(X[600:], y[600:]), **OPTIONS)
    selection.save(tmp_path / "out")
    selection.export(tmp_path / "model.onnx")
    exported = onnxruntime.InferenceSession(tmp_path / "model.onnx").run(None, {"features": X.astype(np.float32)})[0]
    values = selection.predict(X)
    assert values.min() == 0 if shift == 0 else values.min() < -1
    for others in (load(tmp_path / "out").predict(X), selection.to_sklearn().predict(X), exported):
        np.testing.assert_allclose(others, values, atol=1e-3)
    assert selection.report.model.mae == pytest.approx(np.abs(values - y)[600:].mean())


def test_an_update_scores_the_new_model_on_the_new_rows(rng):
    X = rng.normal(size=(4000, 2))
    y = (X[:, 0] > 0) ^ ((np.arange(4000) >= 3000) & (rng.random(4000) < 0.4))
    updated = select_subset(X, y, start=select_subset(X[:3000], y[:3000], max_size=20, **OPTIONS), n_jobs=1)
    new = updated.held_out[updated.held_out >= 3000]
    assert (updated.update.scored_new, updated.update.scored_rows) == pytest.approx(
        (np.mean(updated.predict(X[new]) == y[new]), len(new))
    )
    assert updated.update.scored_new < 0.75 < 0.85 < updated.report.model.accuracy
    assert f"{updated.update.scored_new:.4f}" in evidence(updated)[-1]


def test_with_test_rows_nothing_is_said_to_be_held_out_for_the_scores(rng):
    X = rng.normal(size=(600, 2))
    notices = select_subset(X[:300], X[:300, 0] > 0, test=(X[300:], X[300:, 0] > 0), max_size=8, **OPTIONS).notices
    assert notices == ("For the search, rows are held out at random.",)


def test_the_score_on_stretches_is_against_their_own_mean(rng):
    X, y = rng.normal(size=(2400, 3)).cumsum(axis=0), rng.pareto(1.5, 2400)
    assert select_subset(X, y, C=0.1, gamma=0.1, max_size=10, **OPTIONS).report.on_stretches < 0.02


def test_one_test_group_gives_no_interval_but_shows_that_the_model_is_of_use(rng):
    X = rng.normal(size=(1000, 2))
    selection = select_subset(
        X[:500], X[:500, 0] > 0, test=(X[500:], X[500:, 0] > 0, np.ones(500, int)), max_size=8, **OPTIONS
    )
    assert selection.report.beats_constant and score_table(selection, selection.report)[2][-1].endswith("(no interval)")


def test_an_update_without_a_search_claims_no_smaller_gap(rng):
    X = rng.normal(size=(3000, 2))
    y = np.sin(2 * X[:, 0]) + X[:, 1] + 0.3 * rng.normal(size=3000)
    earlier = select_subset(X[:2600], y[:2600], report=False, **OPTIONS)
    updated = select_subset(X, y, start=earlier, report=False, n_jobs=1)
    assert updated.update.retuned is None and updated.chosen_point.bound >= earlier.chosen_point.bound - 1e-9 > 0
