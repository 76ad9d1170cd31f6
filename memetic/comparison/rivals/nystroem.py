"""Nyström features on k-means centres, under a one-against-one linear SVM or a ridge regression.

The linear SVM is that of `LinearSVC`, by Newton's method, which is quick enough on dense features to be tuned.
"""

import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations

import numpy as np

from memetic.comparison.entry import Entry, Unaffordable, svc_params
from memetic.comparison.rivals.geometric import kmeans_centres, survey
from memetic.comparison.tuning import tune
from memetic.data.rows import Rows
from memetic.data.types import Array, Matrix
from memetic.problem.task import Task
from memetic.svm.kernel import Points
from memetic.svm.machine import members_by_class
from memetic.svm.scores import examine_pairs
from memetic.svm.settings import Settings

MAX_FEATURE_VALUES = 150_000_000  # 1.2 GB; past this the linear SVM is fitted on a sample
LEAST_ROWS_PER_CENTRE = 10  # in such a sample
TUNING_ROWS = 20_000
CHUNK_ROWS = 2000
COLD_ROWS = 200
MAX_STEPS = 50
HALVINGS = 0.5 ** np.arange(30)


@dataclass(frozen=True, eq=False)
class Nystroem:
    centres: Points
    weights: Array  # (centres, pairs), with the features' whitening folded in
    bias: Array
    classes: Array

    def examine(self, X: Matrix, labels: Array) -> tuple[Array, Array]:
        runs = (kernel_values @ self.weights + self.bias for kernel_values in _kernel_runs(self.centres, X))
        if not len(self.classes):
            return (values := np.concatenate(list(runs))), values[:, 0]
        return examine_pairs(runs, len(self.classes), labels)


def nystroem(rows: Rows, task: Task, size: int, rng: np.random.Generator) -> Entry:
    """A model of `size` basis vectors, whose coefficients are fitted on all rows."""
    fitted = rows.only(rows.draw(MAX_FEATURE_VALUES // size, rng))
    if len(fitted) < min(len(rows), LEAST_ROWS_PER_CENTRE * size):
        raise Unaffordable(f"the features of {size:,} centres would take too much memory")
    centres = kmeans_centres(rows.X[survey(rows, size, rng)], size, rng)
    learner = partial(fit_nystroem, centres)
    settings = replace(tune(rows, task, fitted.draw(TUNING_ROWS, rng), rng, learner), epsilon=0)
    started = time.perf_counter()
    voter = learner(fitted.copied(), task, settings)
    seconds = time.perf_counter() - started
    parameters = int((centres != 0).sum()) + voter.weights.size + voter.bias.size
    return Entry(voter, size, size, seconds, parameters, svc_params(settings))


def fit_nystroem(centres: Array, rows: Rows, task: Task, settings: Settings) -> Nystroem:
    basis = settings.embed(centres, exact=True)
    values, vectors = np.linalg.eigh(basis.gram(basis))
    kept = values > 1e-11 * values[-1]
    whitening = vectors[:, kept] / np.sqrt(values[kept])
    features = np.ones((len(rows), kept.sum() + 1))
    for run, kernel_values in enumerate(_kernel_runs(basis, rows.X)):
        features[run * CHUNK_ROWS : (run + 1) * CHUNK_ROWS, :-1] = kernel_values @ whitening
    weights = {"classification": _fit_pairs, "regression": _fit_values}[task.name](features, rows.truth, settings.C)
    return Nystroem(basis, whitening @ weights[:-1], weights[-1], task.classes)


def _fit_pairs(features: Array, labels: Array, C: float) -> Array:
    groups, solutions = members_by_class(labels, int(labels.max()) + 1), []
    for a, b in combinations(range(len(groups)), 2):
        rows = slice(None) if len(groups) == 2 else np.concatenate([groups[a], groups[b]])
        solutions.append(fit_linear_svm(features[rows], np.where(labels[rows] == a, 1.0, -1.0), C))
    return np.transpose(solutions)


def _fit_values(features: Array, targets: Array, C: float) -> Array:
    weights = ridge(features, targets - targets.mean(), (targets.std() or 1) / (2 * C))
    weights[-1] += targets.mean()
    return weights[:, None]


def _kernel_runs(centres: Points, X: Matrix) -> Iterator[Array]:
    """In float64, because whitening magnifies rounding."""
    for start in range(0, X.shape[0], CHUNK_ROWS):
        points = centres.kernel.embed(X[start : start + CHUNK_ROWS], exact=True)
        yield centres.kernel.of_dots(points.values @ centres.values.T, points.half_norms[:, None], centres.half_norms)


def fit_linear_svm(features: Array, signs: Array, C: float) -> Array:
    """The `w` that minimizes `w·w / 2 + C Σ max(0, 1 - sign features·w)²`. A column of ones serves for the bias."""
    # After a start on every fourth row, few rows are inside the margin, and only those cost much.
    w = fit_linear_svm(features[::4], signs[::4], C) if len(signs) > COLD_ROWS else np.zeros(features.shape[1])
    margins = signs * (features @ w)
    cost = _cost(w, margins, C)
    for _ in range(MAX_STEPS):
        inside = margins < 1
        step = ridge(features[inside], signs[inside], 1 / (2 * C)) - w
        change = signs * (features @ step)
        length = next((t for t in HALVINGS if _cost(w + t * step, margins + t * change, C) < cost), 0.0)
        w, margins = w + length * step, margins + length * change
        before, cost = cost, _cost(w, margins, C)
        if cost > before * (1 - 1e-6) or (length == 1 and np.array_equal(inside, margins < 1)):
            break
    return w


def _cost(w: Array, margins: Array, C: float) -> float:
    return float(w @ w / 2 + C * (np.maximum(1 - margins, 0) ** 2).sum())


def ridge(A: Array, targets: Array, penalty: float) -> Array:
    """Ridge regression, through the smaller of its two systems."""
    if len(A) < A.shape[1]:
        return A.T @ np.linalg.solve(A @ A.T + penalty * np.eye(len(A)), targets)
    return np.linalg.solve(A.T @ A + penalty * np.eye(A.shape[1]), A.T @ targets)
