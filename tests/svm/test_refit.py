from itertools import combinations

import numpy as np
import pytest
from scipy.optimize import minimize
from sklearn.datasets import make_blobs
from sklearn.metrics.pairwise import rbf_kernel

from memetic.svm.kernel import Kernel
from memetic.svm.refit import Refit
from memetic.svm.solver import train

KERNEL, BASIS, RIDGE = Kernel("rbf", 0.5), 24, 0.3


def prepare(n_classes):
    X, labels = make_blobs(600, centers=n_classes, center_box=(-2, 2), random_state=0)
    points = KERNEL.embed(X)
    machine = train(points[:BASIS], labels[:BASIS], n_classes, np.ones(BASIS))
    return X, labels, machine, Refit(machine, points[:BASIS], points, labels)


def excess(refitted, machine, X, labels, weights, a, b):
    """The objective that one pair reached, over the least that a general-purpose minimizer finds."""
    slots = np.where(machine.labels == a, b - 1, a)
    used = np.flatnonzero(np.isin(machine.labels, (a, b)) & (machine.alpha[np.arange(BASIS), slots] != 0))
    rows = np.isin(labels, (a, b))
    K, inner, targets = rbf_kernel(X[rows], X[used], 0.5), rbf_kernel(X[used], gamma=0.5), 2 * (labels[rows] == a) - 1

    def objective(theta):
        shortfall = np.maximum(0, 1 - targets * (K @ theta[:-1] + theta[-1]))
        return weights[rows] @ shortfall**2 + RIDGE * theta[:-1] @ inner @ theta[:-1]

    coefficients = refitted.alpha[used, slots[used]] * np.where(machine.labels[used] == a, 1, -1)
    return objective(np.append(coefficients, refitted.bias[a, b])) / minimize(objective, np.zeros(len(used) + 1)).fun


@pytest.mark.parametrize("is_continued", [False, True])
@pytest.mark.parametrize("n_classes", [2, 3])
def test_each_pair_reaches_the_least_squared_hinge_on_its_own_support_vectors(n_classes, is_continued):
    X, labels, machine, refit = prepare(n_classes)
    weights = np.random.default_rng(0).integers(4, size=len(X)).astype(float)
    if is_continued:
        refit.solve(3 - weights, 10 * RIDGE, lambda: False)
    refitted = refit.solve(weights, RIDGE, lambda: False)
    assert not refitted.alpha[machine.alpha == 0].any()
    np.testing.assert_array_equal(refitted.bias, -refitted.bias.T)
    for a, b in combinations(range(n_classes), 2):
        assert excess(refitted, machine, X, labels, weights, a, b) == pytest.approx(1, abs=0.02)


def test_a_refit_with_no_time_gives_the_machine_back():
    X, _, machine, refit = prepare(3)
    refitted = refit.solve(np.ones(len(X)), RIDGE, lambda: True)
    np.testing.assert_allclose(refitted.alpha, machine.alpha)
    np.testing.assert_allclose(refitted.bias, machine.bias)
