import json
import pickle
from functools import partial

import numpy as np
import pytest
from sklearn.metrics import (
    average_precision_score,
    f1_score,
    fbeta_score,
    get_scorer,
    make_scorer,
    mean_absolute_error,
    mean_squared_error,
    recall_score,
)
from sklearn.svm import SVC, SVR

from memetic import InputError, MemeticSelector, MemeticSVR, compare_methods, load, select_subset, take_point
from memetic.assess.gap import estimate_gap
from memetic.data.features import as_rows
from memetic.problem.metric import resolve_metric
from memetic.problem.task import Answers, task_of
from memetic.report.verdict import evidence, score_table

select = partial(select_subset, random_state=0, n_jobs=1)


def overlapping(count, seed):
    """One row in ten is positive, and the most accurate rule hardly ever says so."""
    rng = np.random.default_rng(seed)
    y = (rng.random(count) < 0.1).astype(int)
    return rng.normal(size=(count, 2)) + 0.8 * y[:, None], y


def curve(count, seed):
    rng = np.random.default_rng(seed)
    X = rng.uniform(-2, 2, (count, 2))
    return X, 100 + 30 * np.sin(2 * X[:, 0]) * X[:, 1] + rng.normal(size=count)


def stock_of(selection):
    svm = SVC if len(selection.classes) else SVR
    return svm(**selection.params).fit(selection.transform(selection.subset_X), selection.subset_y)


TRAIN, TEST = overlapping(2500, 0), overlapping(6000, 1)


@pytest.fixture(scope="module")
def for_f1():
    return select(*TRAIN, metric=f1_score, test=TEST)


def test_rows_chosen_for_f1_have_a_far_better_f1(for_f1):
    plain = select(*TRAIN, report=False)
    ours, theirs = (f1_score(TEST[1], stock_of(one).predict(one.transform(TEST[0]))) for one in (for_f1, plain))
    assert ours > max(0.33, theirs + 0.1)
    assert for_f1.report.metric["subset"] == pytest.approx(ours, abs=1e-3)


def test_the_gap_and_the_frontier_are_in_the_metric(for_f1):
    report = for_f1.report
    assert report.gap.points == pytest.approx(100 * (report.metric["full"] - report.metric["subset"]))
    assert for_f1.frontier[-1].accuracy == pytest.approx(report.metric["full"], abs=0.15)
    assert score_table(for_f1, report)[0][-2] == "f1_score"
    assert "points of f1_score" in evidence(for_f1)[0]


def test_a_stored_result_names_its_metric_and_asks_for_the_function_again(for_f1, tmp_path):
    for_f1.save(tmp_path / "result")
    record, stored = json.loads((tmp_path / "result/selection.json").read_text()), load(tmp_path / "result")
    assert record["options"]["metric"] == "f1_score()"
    assert stored.report.metric == for_f1.report.metric
    size = len(stored.frontier[-1].indices)
    with pytest.raises(InputError, match="pass it as metric="):
        take_point(stored, *TRAIN, max_size=size)
    point = take_point(stored, *TRAIN, max_size=size, metric=f1_score, test=TEST)
    assert point.params["class_weight"] == for_f1.params["class_weight"]
    assert point.report.metric["subset"] == pytest.approx(for_f1.report.metric["full"], abs=0.01)


def test_a_scorers_name_takes_the_rarer_of_two_words_for_positive():
    words = np.array(["sound", "fraud"])
    selection = select(TRAIN[0], words[TRAIN[1]], metric="average_precision", test=(TEST[0], words[TEST[1]]))
    decisions = -stock_of(selection).decision_function(selection.transform(TEST[0]))
    assert selection.report.metric["subset"] == pytest.approx(average_precision_score(TEST[1], decisions), abs=1e-3)
    assert selection.params["class_weight"] is None  # a ranking has no threshold to move


def test_a_lambda_reaches_workers_in_other_processes():
    metric = resolve_metric(lambda true, predicted: np.mean(true == predicted), np.arange(2), TRAIN[1], np.ones(2500))
    assert pickle.loads(pickle.dumps(metric))(np.array([0, 1]), np.ones(2), np.ones(2)) == 0.5


def test_a_published_methods_frontier_is_in_the_metric_too():
    selection = select(*TRAIN, metric="f1", method="gasvm", max_size=8, gamma=0.5, report=False)
    assert all(point.accuracy < 0.5 for point in selection.frontier)


def test_a_given_svm_gains_no_class_weights():
    selector = MemeticSelector(SVC(gamma=0.5), metric="f1", max_size=20, random_state=0, n_jobs=1).fit(*TRAIN)
    assert selector.selection_.params["class_weight"] is None


def test_a_loss_needs_no_minus_sign():
    X, y = curve(700, 0)
    by_function, by_name = (
        MemeticSVR(metric=metric, random_state=0, n_jobs=1).fit(X, y).selection_
        for metric in (mean_absolute_error, "neg_mean_absolute_error")
    )
    assert by_function.indices.tolist() == by_name.indices.tolist()
    assert by_function.frontier[-1].accuracy == -by_name.frontier[-1].accuracy == pytest.approx(1, abs=0.4)


def test_the_points_of_a_squared_error_are_those_of_r2():
    y, ones = curve(400, 0)[1], np.ones(400)
    near, far = y + np.random.default_rng(1).normal(size=(2, 400)) * [[1], [3]]
    rows, answers = as_rows(ones[:, None], y), [Answers((each - y)[:, None], each) for each in (far, near)]
    squared, r2, plain = (
        estimate_gap(*answers, rows, task_of(rows, metric), False) for metric in (mean_squared_error, "r2", "auc")
    )
    assert squared.points == pytest.approx(r2.points) == pytest.approx(plain.points)
    error = 100 * np.std((far - y) ** 2 - (near - y) ** 2) / y.var() / 20
    spread = (squared.high - squared.points) / 1.9675  # it allows for one more row, of 100 / 400 points
    assert (spread**2 - 0.25**2) ** 0.5 == pytest.approx(error, rel=0.4)


@pytest.mark.parametrize(
    ("metric", "ratio"),
    [
        ("balanced_accuracy", 9),
        (get_scorer("accuracy"), 1),
        (f1_score, 3),  # (2 - F) / F
        (make_scorer(fbeta_score, beta=2), 9),  # (5 - F) / F
        (lambda true, predicted: np.sum((true != predicted) * (1 + 4 * true)), 5),
    ],
)
def test_an_errors_price_is_the_metrics_slope(metric, ratio):
    truth, ones = np.repeat([0, 0, 1, 1], [850, 50, 50, 50]), np.ones(1000)
    outputs = np.repeat([-1.0, 1, -1, 1], [850, 50, 50, 50])
    costs = resolve_metric(metric, np.arange(2), truth, ones).error_costs(
        truth, outputs, ones, np.random.default_rng(0)
    )
    assert costs[1] / costs[0] == pytest.approx(ratio, rel=0.08)


def test_many_classes_and_sample_weights_reach_the_metric():
    rng = np.random.default_rng(0)
    y = rng.choice(3, 2600, p=[0.8, 0.15, 0.05])
    X, weights = rng.normal(size=(2600, 2)) + 1.5 * np.eye(3)[y, :2], rng.uniform(0.5, 2, 2600)
    metric = partial(recall_score, average="macro")
    selection = select(X, y, metric=metric, sample_weight=weights, max_size=30)
    assert selection.report.metric["subset"] == pytest.approx(selection.report.subset.balanced)
    assert selection.params["class_weight"][2] > 10 * selection.params["class_weight"][0]


@pytest.mark.parametrize(
    ("metric", "cause"),
    [
        ("f11", "not 'f11'"),
        (3, "a name or a function"),
        ("neg_log_loss", "it needs predict_proba"),
        (lambda true, predicted: np.nan, "it gave nan"),
        (partial(f1_score, pos_label="yes"), "pos_label"),
    ],
)
def test_an_unfit_metric_is_refused_before_the_search(metric, cause):
    with pytest.raises(InputError, match=cause):
        select(*TRAIN, metric=metric, on_phase=pytest.fail)


def test_a_comparison_is_decided_by_the_metric_and_its_rivals_get_the_same_class_weights():
    words, keywords = np.array(["no", "yes"]), {"max_size": 20, "repeats": 1, "random_state": 0, "n_jobs": 1}
    data = {"X": TRAIN[0], "y": words[TRAIN[1]], "test": (TEST[0], words[TEST[1]])}
    comparison = compare_methods(**data, methods=["guided", "linear"], metric="f1", **keywords | {"repeats": 3})
    assert comparison.score == "metric" and "metric" in comparison.fields
    best = max(f1_score(TEST[1], TEST[0].sum(axis=1) > border) for border in np.arange(1, 3, 0.25))
    medians = [np.median(comparison.values(name, "metric")) for name in comparison.methods]
    assert medians == pytest.approx([best] * 2, abs=0.04)
    losses = compare_methods(*curve(300, 0), methods=["guided"], metric=mean_absolute_error, **keywords)
    assert losses.values("guided", "metric") == pytest.approx(-losses.values("guided", "mae"))
