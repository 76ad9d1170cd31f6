import numpy as np
import pytest
from scipy.optimize import approx_fprime
from sklearn.metrics.pairwise import rbf_kernel

from memetic.geometry.feature_weights import FLOOR, _gradient, learn_feature_weights
from memetic.svm.kernel import Kernel

X = np.random.default_rng(0).normal(size=(800, 6)).astype(np.float32)
LABELS = (X[:, 0] * X[:, 1] > 0).astype(int)  # neither column says anything alone


def learn(X, is_over=lambda: False):
    return learn_feature_weights(X, LABELS, np.random.default_rng(0), is_over)


def test_the_gradient_is_that_of_the_leave_one_out_vote():
    queries, weights = np.arange(0, 100, 3), np.linspace(0.5, 1.5, 6)

    def loss(log_weights):
        affinity = (rbf_kernel(X * np.exp(log_weights), gamma=0.4) * (1 - np.eye(len(X))))[queries]
        vote = (affinity * (LABELS[queries, None] == LABELS)).sum(axis=1) / affinity.sum(axis=1)
        return -np.log(vote + FLOOR).mean()

    gradient = _gradient(Kernel("rbf", 0.4), X, LABELS, weights, queries)
    np.testing.assert_allclose(gradient, approx_fprime(np.log(weights), loss, 1e-6), atol=1e-4)


def test_the_columns_that_matter_gain_weight_and_the_total_variance_stays():
    weights = learn(X)
    assert weights[:2].min() > 3 * weights[2:].max()
    assert (X * weights).var(axis=0).sum() == pytest.approx(X.var(axis=0).sum(), rel=1e-4)


def test_with_no_time_the_weights_are_even():
    np.testing.assert_allclose(learn(X, lambda: True), 1, rtol=1e-5)


@pytest.mark.parametrize("rows", [0 * X, np.vstack([X[:-1], 1e3 * X[-1:]])], ids=["constant", "an outlier"])
def test_degenerate_rows_give_finite_weights(rows):
    assert np.isfinite(learn(rows)).all()
