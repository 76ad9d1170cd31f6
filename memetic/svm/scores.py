"""AUC, accuracy and recall of a one-against-one model."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import Any, Protocol

import numpy as np

from memetic.data.compiled import compiled
from memetic.data.types import Array, Matrix
from memetic.svm.machine import count_votes, members_by_class, rival_in
from memetic.svm.model import SIGN_ROUNDING


class Voter(Protocol):
    """The part of `Model` that scoring uses."""

    @property
    def classes(self) -> Array: ...

    def pair_decisions(self, X: Any, tolerance: float, /) -> Iterator[Array]:
        """As `Model.pair_decisions`. A voter that always works in float64 meets any tolerance."""


@dataclass(frozen=True)
class Scores:
    """`auc` is None unless the rows hold two classes, and a `recall` is None for a class that they lack."""

    auc: float | None
    accuracy: float
    balanced: float
    recall: tuple[float | None, ...]


@compiled
def _area(values: Array, positive: Array, negative: Array) -> float:
    """The weight of rightly ordered pairs, ties counting half, over ascending `values`."""
    area, below, tied_positive, tied_negative = 0.0, 0.0, 0.0, 0.0
    for t in range(len(values)):
        tied_positive += positive[t]
        tied_negative += negative[t]
        if t + 1 == len(values) or values[t + 1] != values[t]:
            area += tied_positive * (below + tied_negative / 2)
            below += tied_negative
            tied_positive, tied_negative = 0.0, 0.0
    return area


def macro_auc(margins: Array, labels: Array, weights: Array) -> float | None:
    """The mean over class pairs of the AUC of that pair's decision on that pair's rows (Hand and Till, 2001)."""
    groups = members_by_class(labels, margins.shape[1] + 1)
    present = [(c, margins[rows].T, weights[rows], weights[rows].sum()) for c, rows in enumerate(groups) if len(rows)]
    areas = []
    for (a, margins_a, weights_a, total_a), (b, margins_b, weights_b, total_b) in combinations(present, 2):
        values = np.concatenate([margins_a[b - 1], -margins_b[a]], dtype=np.float64)
        order = values.argsort()
        mass = np.concatenate([weights_a, weights_b], dtype=np.float64)[order]
        positive = mass * (order < len(weights_a))
        areas.append(_area(values[order], positive, mass - positive) / (total_a * total_b))
    return float(np.mean(areas)) if areas else None


def score(margins: Array, is_right: Array, labels: Array, weights: Array) -> Scores:
    n_classes = margins.shape[1] + 1
    totals, hits = np.bincount(labels, weights, n_classes), np.bincount(labels, weights * is_right, n_classes)
    recall = tuple(float(hit / total) if total else None for hit, total in zip(hits, totals, strict=True))
    balanced = float(np.mean([value for value in recall if value is not None]))
    return Scores(macro_auc(margins, labels, weights), float(hits.sum() / totals.sum()), balanced, recall)


def margins_and_votes(model: Voter, X: Matrix, labels: Array) -> tuple[Array, Array]:
    """`Machine.margins` of the scaled rows `X`, and the class predicted for each. `labels` count from 0."""
    n_classes = len(model.classes)
    pair_of = np.zeros((n_classes, n_classes), np.int64)
    pair_of[np.triu_indices(n_classes, 1)] = np.arange(n_classes * (n_classes - 1) // 2)
    pair_of += pair_of.T
    margins, predicted, start = [], [], 0
    for decisions in model.pair_decisions(X, SIGN_ROUNDING):
        own = labels[start : start + len(decisions), None]
        rivals = rival_in(np.arange(n_classes - 1), own)
        margins.append(np.take_along_axis(decisions, pair_of[own, rivals], axis=1) * np.sign(rivals - own))
        predicted.append(count_votes(decisions, n_classes).argmax(axis=1))
        start += len(decisions)
    return np.concatenate(margins), np.concatenate(predicted)


def score_model(model: Voter, X: Matrix, labels: Array, weights: Array) -> Scores:
    margins, predicted = margins_and_votes(model, X, labels)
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
