from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import (
    accuracy_score,
    balanced_accuracy_score,
    mean_absolute_error,
    r2_score,
    recall_score,
    root_mean_squared_error,
)

from memetic.svm.scores import macro_auc, roc_curve, score, score_regression


def auc_by_comparing_all_rows(margins, labels, weights):
    areas = []
    for a, b in combinations(np.unique(labels), 2):
        for_a, against_a = margins[labels == a, b - 1], -margins[labels == b, a]
        wins = (np.sign(for_a[:, None] - against_a) + 1) / 2
        areas.append(np.average(wins, weights=np.outer(weights[labels == a], weights[labels == b])))
    return np.mean(areas) if areas else None


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.integers(2, 5), st.integers(1, 60), st.integers(0, 4), st.integers(0, 2**32))
def test_auc_is_the_weighted_share_of_rightly_ordered_pairs(n_classes, n_rows, decimals, seed):
    """Few decimals make ties, and few rows leave classes out."""
    rng = np.random.default_rng(seed)
    margins = rng.normal(0.5, 1, (n_rows, n_classes - 1)).round(decimals).astype(np.float32)
    labels, weights = rng.integers(n_classes, size=n_rows), rng.uniform(0.1, 3, n_rows)
    assert macro_auc(margins, labels, weights) == pytest.approx(auc_by_comparing_all_rows(margins, labels, weights))


def test_scores_are_scikit_learns_and_an_absent_class_has_no_recall():
    rng = np.random.default_rng(0)
    (labels, predicted), weights = rng.integers(3, size=(2, 200)), rng.random(200)
    scores = score(rng.normal(size=(200, 3)), predicted == labels, labels, weights)
    assert scores.accuracy == pytest.approx(accuracy_score(labels, predicted, sample_weight=weights))
    assert scores.balanced == pytest.approx(balanced_accuracy_score(labels, predicted, sample_weight=weights))
    assert scores.recall[:3] == pytest.approx(recall_score(labels, predicted, average=None, sample_weight=weights))
    assert scores.recall[3] is None


@pytest.mark.parametrize("n_classes", [2, 4])
def test_the_roc_curve_rises_and_encloses_the_auc(n_classes):
    rng = np.random.default_rng(0)
    rows = rng.normal(0.7, 1, (2000, n_classes - 1)), rng.integers(n_classes, size=2000), rng.random(2000)
    false_rates, true_rates = roc_curve(*rows)
    assert (np.diff(true_rates) >= 0).all()
    assert np.trapezoid(true_rates, false_rates) == pytest.approx(macro_auc(*rows), abs=0.002)


def test_regression_scores_are_scikit_learns():
    (targets, misses), weights = np.random.default_rng(0).normal(size=(2, 200)), np.linspace(0.1, 3, 200)
    metrics = r2_score, root_mean_squared_error, mean_absolute_error
    expected = [metric(targets, targets + misses / 2, sample_weight=weights) for metric in metrics]
    assert list(vars(score_regression(targets + misses / 2, targets, weights)).values()) == pytest.approx(expected)
