"""AUC, accuracy and recall of a one-against-one model."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import combinations
from typing import Protocol

import numpy as np

from memetic.data.compiled import compiled
from memetic.data.types import Array, Matrix
from memetic.svm.machine import count_votes, members_by_class, rival_in


class Voter(Protocol):
    """The part of `Model` that scoring uses."""

    def examine(self, X: Matrix, labels: Array) -> tuple[Array, Array]: ...


@dataclass(frozen=True)
class RegressionScores:
    r2: float
    rmse: float
    mae: float


@dataclass(frozen=True)
class Scores:
    """`auc` is None unless the rows hold two classes, and a `recall` is None for a class that they lack."""

    auc: float | None
    accuracy: float
    balanced: float
    recall: tuple[float | None, ...]


@compiled
def _mean_area(pairs: Array, values: Array, positive: Array, negative: Array) -> float:
    """The mean share of rightly ordered weight, ties counting half. `values` ascend within each run of `pairs`."""
    total, count = 0.0, 0
    area, below, above, tied_positive, tied_negative = 0.0, 0.0, 0.0, 0.0, 0.0
    for t in range(len(values)):
        tied_positive += positive[t]
        tied_negative += negative[t]
        ends_pair = t + 1 == len(values) or pairs[t + 1] != pairs[t]
        if ends_pair or values[t + 1] != values[t]:
            area += tied_positive * (below + tied_negative / 2)
            below, above = below + tied_negative, above + tied_positive
            tied_positive, tied_negative = 0.0, 0.0
        if ends_pair:
            if above > 0 and below > 0:
                total, count = total + area / (above * below), count + 1
            area, below, above = 0.0, 0.0, 0.0
    return total / count


def macro_auc(margins: Array, labels: Array, weights: Array) -> float | None:
    """The mean over class pairs of the AUC of that pair's decision on that pair's rows (Hand and Till, 2001)."""
    if not np.ptp(labels):
        return None
    own = labels[:, None].astype(np.int64)
    rivals = rival_in(np.arange(margins.shape[1]), own)
    is_first = (own < rivals).ravel()
    pairs = (np.minimum(own, rivals) * (margins.shape[1] + 1) + np.maximum(own, rivals)).ravel()
    values = np.where(is_first, margins.ravel(), -margins.ravel()).astype(np.float64)
    order = values.argsort()
    order = order[np.sort(pairs[order] * len(order) + np.arange(len(order))) % len(order)]
    mass = np.asarray(weights, np.float64)[order // margins.shape[1]]
    return float(_mean_area(pairs[order], values[order], mass * is_first[order], mass * ~is_first[order]))


def score(margins: Array, is_right: Array, labels: Array, weights: Array) -> Scores:
    n_classes = margins.shape[1] + 1
    totals, hits = np.bincount(labels, weights, n_classes), np.bincount(labels, weights * is_right, n_classes)
    recall = tuple(float(hit / total) if total else None for hit, total in zip(hits, totals, strict=True))
    balanced = float(np.mean([value for value in recall if value is not None]))
    return Scores(macro_auc(margins, labels, weights), float(hits.sum() / totals.sum()), balanced, recall)


def score_regression(predicted: Array, targets: Array, weights: Array) -> RegressionScores:
    misses = predicted - targets
    squared = float(np.average(misses**2, weights=weights))
    variance = float(np.average((targets - np.average(targets, weights=weights)) ** 2, weights=weights))
    r2 = 1 - squared / variance if variance else float(not squared)
    return RegressionScores(r2, squared**0.5, float(np.average(np.abs(misses), weights=weights)))


def examine_pairs(runs: Iterable[Array], n_classes: int, labels: Array) -> tuple[Array, Array]:
    """As `Model.examine`, from the decisions of all pairs for one run of rows after another."""
    pair_of = np.zeros((n_classes, n_classes), np.int64)
    pair_of[np.triu_indices(n_classes, 1)] = np.arange(n_classes * (n_classes - 1) // 2)
    pair_of += pair_of.T
    margins, predicted, start = [], [], 0
    for decisions in runs:
        own = labels[start : start + len(decisions), None]
        rivals = rival_in(np.arange(n_classes - 1), own)
        margins.append(np.take_along_axis(decisions, pair_of[own, rivals], axis=1) * np.sign(rivals - own))
        predicted.append(count_votes(decisions, n_classes).argmax(axis=1))
        start += len(decisions)
    return np.concatenate(margins), np.concatenate(predicted)


def score_model(model: Voter, X: Matrix, labels: Array, weights: Array) -> Scores:
    margins, predicted = model.examine(X, labels)
    return score(margins, predicted == labels, labels, weights)


def roc_curve(margins: Array, labels: Array, weights: Array, points: int = 201) -> tuple[Array, Array]:
    """False and true positive rates for the later class of each pair, averaged over the pairs that `labels` hold."""
    false_rates = np.linspace(0, 1, points) ** 2  # denser where the curve bends
    groups = [(c, rows) for c, rows in enumerate(members_by_class(labels, margins.shape[1] + 1)) if len(rows)]
    curves = []
    for (a, negatives), (b, positives) in combinations(groups, 2):
        rows = np.concatenate([negatives, positives])
        _, rank = np.unique(np.concatenate([margins[negatives, b - 1], -margins[positives, a]]), return_inverse=True)
        false, true = (np.cumsum([0, *np.bincount(rank, weights[rows] * (labels[rows] == c))]) for c in (a, b))
        curves.append(np.interp(false_rates, false / false[-1], true / true[-1]))
    return false_rates, np.mean(curves, axis=0)
