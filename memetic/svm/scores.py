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
def _mean_area(values: Array, weights: Array, starts: Array) -> float:
    """The mean share of rightly ordered weight, ties counting half.

    There is a line for each slot of the margins. On it, those of class `c` ascend over `starts[c] : starts[c + 1]`.
    """
    total, count = 0.0, 0
    for b in range(len(starts) - 1):
        for a in range(b):
            area, own, below, level, theirs = 0.0, 0.0, 0.0, 0.0, 0.0
            i = j = starts[b + 1] - 1  # a margin of b against a is the negative of a's, so these are read backwards
            for t in range(starts[a], starts[a + 1]):
                while i >= starts[b] and -values[a, i] < values[b - 1, t]:
                    below, i = below + weights[a, i], i - 1
                while j >= starts[b] and -values[a, j] <= values[b - 1, t]:
                    level, j = level + weights[a, j], j - 1
                area, own = area + weights[b - 1, t] * (below + level) / 2, own + weights[b - 1, t]
            for t in range(starts[b + 1] - 1, starts[b] - 1, -1):
                theirs += weights[a, t]
            if own > 0 and theirs > 0:
                total, count = total + area / (own * theirs), count + 1
    return total / count


def macro_auc(margins: Array, labels: Array, weights: Array) -> float | None:
    """The mean over class pairs of the AUC of that pair's decision on that pair's rows (Hand and Till, 2001)."""
    if not np.ptp(labels):
        return None
    groups = members_by_class(labels, margins.shape[1] + 1)
    order = np.concatenate([rows[margins[rows].T.argsort()] for rows in groups], axis=1)
    values, mass = np.take_along_axis(margins.T, order, axis=1), weights[order]
    starts = np.cumsum([0, *map(len, groups)])
    return float(_mean_area(*(np.ascontiguousarray(part, np.float64) for part in (values, mass)), starts))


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
