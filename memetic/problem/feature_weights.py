"""The one learner of feature weights: Adam steps on how well kernel ridge regression predicts within patches."""

from collections.abc import Callable

import numpy as np
from scipy import sparse
from scipy.linalg import cho_factor, cho_solve

from memetic.data.arrays import dense, scale_columns
from memetic.data.types import Array, Matrix
from memetic.problem.patches import Patches
from memetic.problem.problem import Problem
from memetic.svm.kernel import Kernel

STEPS, RATE = 80, 0.15
PATCH = (400, 160)  # rows to fit, and to predict
LEAST_RIDGE = 1e-3
MOST_SPREAD = 1e6  # of one weighted column; past it, float32 cannot tell near rows apart


def learn_feature_weights(
    patches: Patches,
    folds: list[tuple[Array, Array]],
    gamma: float,
    is_over: Callable[[], bool],
    rng: np.random.Generator,
) -> tuple[Array, float]:
    """Weights that keep the total variance, and the gamma that went with them. `folds` are masks."""
    problem = patches.problem
    variance = column_variances(problem.data[problem.draw(2000, rng)]) + 1e-12
    # The logarithms of each weight, of a factor on them all, and of the ridge.
    theta = np.append(np.zeros(len(variance)), np.log([gamma**0.5, 0.3]))
    tested = [np.flatnonzero(is_test) for _, is_test in folds]
    momentum, power = np.zeros((2, len(theta)))
    for step in range(1, STEPS + 1):
        if is_over():
            break
        weights = np.exp(theta[:-2] + theta[-2])
        is_train, is_test = folds[step % len(folds)]
        train, test = patches.cut(patches.centre(tested[step % len(folds)], rng), is_train, is_test, PATCH, weights)
        ridge = float(np.exp(theta[-1]))
        by_weight, by_ridge = _gradient(problem, problem.rows[train], problem.rows[test], weights, ridge)
        slope = np.append(by_weight, [by_weight.sum(), by_ridge])
        momentum += 0.2 * (slope - momentum)
        power += 0.05 * (slope**2 - power)
        # Half of the scale is shared, or columns that are mere noise would drift as fast as those that matter.
        scale = np.append((power[:-2] + power[:-2].mean()) / 2, power[-2:]) / (1 - 0.95**step)
        theta -= RATE * min(1, 3 * (1 - step / STEPS)) * momentum / (1 - 0.8**step) / (np.sqrt(scale) + 1e-12)
        theta[:-2] = np.minimum(theta[:-2], np.log(MOST_SPREAD / variance) / 2 - theta[-2])
        theta[-1] = max(theta[-1], np.log(LEAST_RIDGE))
    weights = np.exp(theta[:-2] + theta[-2])
    gamma = float(variance @ weights**2 / variance.sum())
    return weights / np.sqrt(gamma), gamma


def column_variances(X: Matrix) -> Array:
    if not sparse.issparse(X):
        return X.var(axis=0, dtype=np.float64)
    X = X.astype(np.float64)
    return np.maximum((X * X).mean(axis=0) - X.mean(axis=0) ** 2, 0)


def _gradient(problem: Problem, train: Array, test: Array, weights: Array, ridge: float) -> tuple[Array, float]:
    """Of the test rows' loss, in the logarithms of the weights and of the ridge."""
    rows, n = np.concatenate([train, test]), len(train)
    Z = scale_columns(problem.data[rows], weights.astype(np.float32))
    if not sparse.issparse(Z) or Z.shape[1] < len(rows):
        Z = dense(Z) - Z.mean(axis=0)
    points = Kernel().embed(Z)
    K = points.gram(points[:n])
    system = K[:n].astype(np.float64)
    system[np.diag_indices(n)] = 1 + ridge
    try:
        factor = cho_factor(system, overwrite_a=True, check_finite=False)
    except np.linalg.LinAlgError:  # rounding outweighs the ridge
        return np.zeros(len(weights)), -1.0
    Y = problem.loss.ridge_targets(problem.y[rows])
    mean = Y[:n].mean(axis=0)
    alpha = cho_solve(factor, Y[:n] - mean, check_finite=False)
    slopes = problem.loss.ridge_slopes(K[n:] @ alpha + mean, Y[n:]) * problem.weights[test, None] / len(test)
    back = cho_solve(factor, K[n:].T @ slopes, check_finite=False)
    # The loss's derivative by each log-kernel value, summed against the squared differences of its two rows.
    K *= np.vstack([-back, slopes]).astype(np.float32) @ alpha.T.astype(np.float32)
    totals = K.sum(axis=1) + np.append(K.sum(axis=0), np.zeros(len(test), np.float32))
    return -2 * (totals @ (Z * Z) - 2 * _crossed(K, Z)), -ridge * float((back * alpha).sum())


def _crossed(K: Array, Z: Matrix) -> Array:
    """`Σ_ij K[i, j] Z[i] Z[j]` for each column."""
    if not sparse.issparse(Z):
        return (Z * (K @ Z[: K.shape[1]])).sum(axis=0)
    used, crossed = np.flatnonzero(np.bincount(Z.indices, minlength=Z.shape[1]) > 1), np.zeros(Z.shape[1])
    part = Z[:, used]
    crossed[used] = (part * (K @ part[: K.shape[1]])).sum(axis=0)
    return crossed
