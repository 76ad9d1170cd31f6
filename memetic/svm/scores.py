"""AUC, accuracy and recall of a one-against-one model."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import combinations
from typing import Protocol

import numpy as np

from memetic.data.compiled import compiled
from memetic.data.evidence import standard_error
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
def _add_placements(values: Array, weights: Array, rows: Array, starts: Array, sums: Array) -> None:
    """For each row and each other class, add the share of that one's weight that the row is rightly ordered against.

    There is a line for each slot of the margins. On it, those of class `c` ascend over `starts[c] : starts[c + 1]`.
    """
    for b in range(len(starts) - 1):
        theirs = 0.0
        for t in range(starts[b], starts[b + 1]):
            theirs += weights[rows[0, t]]
        for a in range(len(starts) - 1 if theirs > 0 else 0):
            if a == b:
                continue
            own, other, below, level = b - (b > a), a - (a > b), 0.0, 0.0
            i = j = starts[b + 1] - 1  # a margin of b against a is the negative of a's, so these are read backwards
            for t in range(starts[a], starts[a + 1]):
                while i >= starts[b] and -values[other, i] < values[own, t]:
                    below, i = below + weights[rows[other, i]], i - 1
                while j >= starts[b] and -values[other, j] <= values[own, t]:
                    level, j = level + weights[rows[other, j]], j - 1
                sums[rows[own, t]] += (below + level) / (2 * theirs)


def placements(margins: Array, labels: Array, weights: Array) -> Array:
    """Each row's share of rightly ordered pairs with rows of the other classes, ties counting half (DeLong, 1988)."""
    groups = members_by_class(labels, margins.shape[1] + 1)
    order = np.concatenate([rows[margins[rows].T.argsort()] for rows in groups], axis=1)
    values, starts = np.take_along_axis(margins.T, order, axis=1), np.cumsum([0, *map(len, groups)])
    values, weights = (np.ascontiguousarray(part, np.float64) for part in (values, weights))
    _add_placements(values, weights.copy(), np.ascontiguousarray(order), starts, sums := np.zeros(len(labels)))
    return np.asarray(sums / max(1, int(np.count_nonzero(np.bincount(labels, weights))) - 1))


def class_mean(values: Array, labels: Array, weights: Array) -> float:
    """In which every class has the same say."""
    return float(np.average(values, weights=balanced(labels, weights)))


def balanced(labels: Array, weights: Array) -> Array:
    """The weights, such that every class has as much, and their mean is 1."""
    totals = np.bincount(labels, weights)
    return np.asarray(weights / np.where(totals, totals, 1)[labels] * len(labels) / np.count_nonzero(totals))


def macro_auc(margins: Array, labels: Array, weights: Array) -> float | None:
    """The mean over class pairs of the AUC of that pair's decision on that pair's rows (Hand and Till, 2001)."""
    return class_mean(placements(margins, labels, weights), labels, weights) if np.ptp(labels) else None


def auc_lag(own: Array, others: Array, labels: Array, weights: Array, units: Array) -> tuple[float, float]:
    """How far the AUC of some `placements` is behind that of `others` of the same rows, and the standard error."""
    lags = others - own
    means = np.bincount(labels, weights * lags)[labels] / np.maximum(np.bincount(labels, weights)[labels], 1e-300)
    # Each pair has two rows, so a row moves the AUC by twice its share.
    return class_mean(lags, labels, weights), standard_error(2 * balanced(labels, weights) * (lags - means), units)


def score(margins: Array, is_right: Array, labels: Array, weights: Array) -> Scores:
    n_classes = margins.shape[1] + 1
    totals, hits = np.bincount(labels, weights, n_classes), np.bincount(labels, weights * is_right, n_classes)
    recall = tuple(float(hit / total) if total else None for hit, total in zip(hits, totals, strict=True))
    mean_recall = float(np.mean([value for value in recall if value is not None]))
    return Scores(macro_auc(margins, labels, weights), float(hits.sum() / totals.sum()), mean_recall, recall)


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
