from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import approx_fprime, minimize
from scipy.spatial.distance import cdist

from memetic.data.rows import ScaledRows
from memetic.data.scaling import fit_scaler
from memetic.evolution.fitness import evaluate
from memetic.evolution.guided import Course, educate
from memetic.evolution.reshaping import RIDGE, Network, can_reshape
from memetic.evolution.stopping import Deadline
from memetic.svm.kernel import Kernel
from memetic.svm.settings import Settings

SETTINGS = Settings(Kernel("rbf", 0.5), 0.1)


def test_the_gradient_is_that_of_the_best_logistic_fit():
    rng = np.random.default_rng(0)
    X, weights = rng.normal(size=(300, 3)), rng.uniform(0.5, 2, 300)
    signs, basis = np.sign(X[:, 0] * X[:, 1] + rng.normal(0, 0.5, 300)), X[:8]

    def best_loss(log_weights):
        kernel, within = (
            np.exp(-0.5 * cdist(basis, rows, "sqeuclidean", w=np.exp(2 * log_weights))) for rows in (X, basis)
        )

        def loss(theta):
            beta = theta[:-1]
            penalty = RIDGE / SETTINGS.C * beta @ within @ beta / 2
            return weights @ np.logaddexp(0, -signs * (beta @ kernel + theta[-1])) + penalty

        return minimize(loss, np.zeros(9), tol=1e-9).fun

    network = Network(*(v.astype(np.float32) for v in (basis, X, signs, weights, np.zeros(300))))
    at = np.array([0.2, -0.1, -0.4])
    gradient = [network.gradient(SETTINGS, np.exp(at)) for _ in range(12)][-1]
    np.testing.assert_allclose(gradient, approx_fprime(at, best_loss, 1e-4), rtol=0.02, atol=0.02)


def test_education_mutes_columns_of_noise_and_so_lowers_the_loss(pose, draw_child):
    problem, rng = pose([1000, 1000]), np.random.default_rng(0)
    rows = np.arange(2000)
    X = np.column_stack([problem.data[rows], rng.normal(size=(2000, 4))])
    problem = replace(problem, data=ScaledRows(X, fit_scaler(X, rows, "none"), rows, centre=True))
    child = draw_child(problem, 20, rng)
    plain, reshaped = (
        educate(problem, replace(child, reshapes=reshapes), Course(20, False), rng, Deadline())
        for reshapes in (False, True)
    )
    assert plain.settings.feature_weights is None
    assert reshaped.settings.feature_weights[0] > 1.3 * reshaped.settings.feature_weights[2:].max()
    assert evaluate(problem, reshaped, by_loss=True).loss < evaluate(problem, plain, by_loss=True).loss


@pytest.mark.parametrize(
    ("sizes", "kernel", "members", "expected"),
    [
        ([150, 150], "rbf", 20, True),
        ([40, 40], "rbf", 20, False),
        ([150, 150, 150], "rbf", 20, False),
        ([150, 150], "poly", 20, False),
        ([150, 150], "rbf", 2000, False),
    ],
)
def test_it_takes_two_classes_enough_rows_and_a_small_rbf_subset(pose, sizes, kernel, members, expected):
    assert can_reshape(replace(pose(sizes), fits_weights=True), Settings(Kernel(kernel), 1.0), members) == expected
