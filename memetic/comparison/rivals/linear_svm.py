"""The model of `LinearSVC`, by Newton's method, which is quick enough on dense features to be tuned properly."""

import numpy as np

from memetic.data.types import Array

COLD_ROWS = 200
MAX_STEPS = 50
HALVINGS = 0.5 ** np.arange(30)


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
