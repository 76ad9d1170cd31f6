import numpy as np
import pytest
from scipy import sparse
from scipy.special import logsumexp
from sklearn.metrics.pairwise import rbf_kernel

from memetic.problem.feature_weights import _gradient, learn_feature_weights
from memetic.problem.losses import AIM_SHARPNESS
from memetic.problem.patches import Patches


def ridge_loss(X, y, theta):
    """Of the rows from 40 on, under kernel ridge regression on those before; and its factor against the slopes."""
    is_regression = y.dtype.kind == "f"
    Y, Z = y[:, None] if is_regression else np.eye(3)[y], X * np.exp(theta[:-1])
    K, mean = rbf_kernel(Z, Z[:40], gamma=1), Y[:40].mean(axis=0)
    predicted = K[40:] @ np.linalg.solve(K[:40] + np.exp(theta[-1]) * np.eye(40), Y[:40] - mean) + mean
    if is_regression:
        return np.mean((predicted - Y[40:]) ** 2) / 2
    return np.mean(logsumexp(AIM_SHARPNESS * predicted, axis=1) / AIM_SHARPNESS - (predicted * Y[40:]).sum(axis=1))


@pytest.mark.parametrize("is_sparse", [False, True])
@pytest.mark.parametrize("is_regression", [False, True])
def test_the_gradient_is_that_of_finite_differences(problem_of, is_regression, is_sparse):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(70, 4))
    y = X[:, 0] * X[:, 1] if is_regression else np.digitize(X[:, 0], [-0.5, 0.5])
    if is_sparse:
        X = sparse.hstack([X, sparse.random_array((70, 1500), density=0.01, rng=0)], format="csr")
    problem = problem_of(X, y)
    X = sparse.csr_array(problem.data[problem.rows]).toarray().astype(np.float64)
    theta = np.log(rng.uniform(0.2, 0.6, X.shape[1] + 1))
    slopes = np.append(*_gradient(problem, np.arange(40), np.arange(40, 70), np.exp(theta[:-1]), np.exp(theta[-1])))
    for at in [*np.argsort(-np.abs(slopes))[:12], -1]:
        step = 1e-5 * (np.arange(len(theta)) == at % len(theta))
        expected = (ridge_loss(X, y, theta + step) - ridge_loss(X, y, theta - step)) / 2e-5
        assert slopes[at] == pytest.approx(expected, rel=0.01, abs=1e-5)


def learned(problem, is_over=bool):
    is_test = problem.rows % 3 == 0
    patches = Patches(problem, np.ones(len(problem.rows)))
    return learn_feature_weights(patches, [(~is_test, is_test)], 0.1, is_over, np.random.default_rng(0))[0]


@pytest.mark.parametrize("kind", [int, float], ids=["classes", "regression"])
def test_columns_that_matter_only_together_gain_weight_and_the_total_variance_stays(problem_of, kind):
    X = np.random.default_rng(0).normal(size=(450, 8))
    weights = learned(problem_of(X, (X[:, 0] * X[:, 1] > 0).astype(kind)))
    assert weights[:2].min() > 2 * weights[2:].max()
    assert (X * weights).var(axis=0).sum() == pytest.approx(X.var(axis=0).sum(), rel=0.01)


def test_with_no_time_the_weights_are_even(blob_problem):
    assert learned(blob_problem([50, 50]), lambda: True) == pytest.approx(1)


@pytest.mark.parametrize("X", [np.zeros((30, 3)), np.repeat(np.eye(3), 10, axis=0)], ids=["constant", "copies"])
def test_degenerate_rows_give_finite_weights(problem_of, X):
    assert np.isfinite(learned(problem_of(X, np.arange(30) % 2))).all()
