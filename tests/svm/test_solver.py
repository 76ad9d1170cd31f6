"""The solver, against a stock `SVC` and `SVR`."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from sklearn.svm import SVC, SVR

from memetic.data.errors import InputError
from memetic.svm import solver
from memetic.svm.kernel import Kernel
from memetic.svm.smo import make_feasible, slopes
from memetic.svm.solver import Effort, train, train_regression

RBF = Kernel("rbf", 0.5)
KERNELS = [RBF, Kernel("linear"), Kernel("poly", 0.3, 3, 1.0), Kernel("sigmoid", 0.02, 3, -0.5)]


def blobs(n_rows, n_classes, rng):
    labels = rng.permutation(n_rows) % n_classes
    return rng.normal(size=(n_rows, 4)) + rng.normal(size=(n_classes, 4))[labels], labels


def assert_is_stock(machine, kernel, X, labels, cost):
    options = {"gamma": kernel.gamma, "degree": kernel.degree, "coef0": kernel.coef0}
    stock = SVC(kernel=kernel.name, tol=1e-5, decision_function_shape="ovo", **options).fit(X, labels, cost)
    expected, points = stock.decision_function(X), kernel.embed(X, exact=True)
    assert machine.converged
    np.testing.assert_allclose(
        machine.decisions(points, points), expected if expected.ndim == 2 else -expected[:, None], 0.005, 0.005
    )


@pytest.fixture(params=[1200, 100, 40], ids=["whole", "in bundles or a pair at a time", "in blocks, with shrinking"])
def way(request, monkeypatch):
    monkeypatch.setattr(solver, "BLOCK_ROWS", request.param)


def test_classes_of_all_sizes_give_the_stock_solution(way):
    rng, sizes = np.random.default_rng(0), [3, 150, 1, 30, 12, 60, 25, 2, 35]
    labels = rng.permutation(np.repeat(np.arange(9), sizes))
    X, cost = rng.normal(size=(len(labels), 4)) + rng.normal(size=(9, 4))[labels], np.full(len(labels), 2.0)
    assert_is_stock(train(RBF.embed(X), labels, 9, cost, effort=Effort(1e-4, 3000)), RBF, X, labels, cost)


@pytest.mark.parametrize("is_warm", [False, True])
@pytest.mark.parametrize("epsilon", [0, 0.2, 50])
@pytest.mark.parametrize("kernel", KERNELS[:2], ids=lambda kernel: kernel.name)
def test_a_weighted_regression_is_the_stock_one(way, kernel, epsilon, is_warm):
    rng = np.random.default_rng(0)
    X, cost, start = (
        rng.normal(size=(240, 3)),
        rng.uniform(0.2, 3, 240),
        rng.normal(0, 3, (240, 1)) if is_warm else None,
    )
    targets, points = 2 + np.sin(2 * X[:, 0]) + X[:, 1] + 0.2 * rng.normal(size=240), kernel.embed(X, exact=True)
    machine = train_regression(points, targets, epsilon, cost, start, Effort(1e-4, 3000))
    stock = SVR(kernel=kernel.name, gamma=kernel.gamma, epsilon=epsilon, tol=1e-5).fit(X, targets, cost)
    assert machine.converged
    np.testing.assert_allclose(machine.decisions(points, points)[:, 0], stock.predict(X), atol=0.005)


def test_a_solve_whose_time_is_up_says_so(way):
    X, labels = blobs(240, 3, np.random.default_rng(0))
    assert not train(RBF.embed(X), labels, 3, np.ones(240), effort=Effort(is_over=lambda: True)).converged


@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize("kernel", KERNELS, ids=lambda kernel: kernel.name)
def test_a_cold_weighted_solve_is_the_stock_one(way, kernel, n_classes):
    rng = np.random.default_rng(0)
    (X, labels), cost = blobs(240, n_classes, rng), rng.uniform(0.2, 5, 240)
    assert_is_stock(train(kernel.embed(X), labels, n_classes, cost, None, Effort(1e-4, 3000)), kernel, X, labels, cost)


@pytest.mark.parametrize("n_classes", [2, 4])
def test_an_infeasible_warm_start_reaches_the_same_solution_and_is_not_changed(way, n_classes):
    rng = np.random.default_rng(1)
    (X, labels), cost = blobs(240, n_classes, rng), np.full(240, 2.0)
    start = rng.uniform(0, 5, (240, n_classes - 1))
    start.flags.writeable = False
    assert_is_stock(train(RBF.embed(X), labels, n_classes, cost, start, Effort(1e-4)), RBF, X, labels, cost)


@pytest.mark.parametrize("exact", [False, True])
def test_sparse_rows_give_the_stock_solution(way, exact):
    X, labels = blobs(240, 3, np.random.default_rng(2))
    X, cost = sparse.csr_array(np.maximum(X, 0)), np.full(240, 2.0)
    assert_is_stock(train(RBF.embed(X, exact=exact), labels, 3, cost, effort=Effort(1e-4)), RBF, X, labels, cost)


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.integers(2, 4), st.integers(0, 12), st.sampled_from([0.03, 0.3633, 30]), st.booleans(), st.integers(0, 2**32))
def test_tiny_problems_give_the_stock_solution(n_classes, extra_rows, C, is_warm, seed):
    """With every coefficient at a bound, the bias is a matter of LIBSVM's convention."""
    rng = np.random.default_rng(seed)
    X, labels = blobs(n_classes + extra_rows, n_classes, rng)
    cost, start = np.full(len(X), C), C * rng.random((len(X), n_classes - 1)) if is_warm else None
    assert_is_stock(train(RBF.embed(X, exact=True), labels, n_classes, cost, start, Effort(1e-5)), RBF, X, labels, cost)


def test_a_solved_start_needs_fewer_steps_than_a_cold_one():
    X, labels = blobs(200, 3, np.random.default_rng(0))
    points, cost = RBF.embed(X), np.full(200, 1000.0)
    start = train(points, labels, 3, cost, effort=Effort(1e-4)).alpha
    assert train(points, labels, 3, cost, start, effort=Effort(steps=1)).converged
    assert not train(points, labels, 3, cost, effort=Effort(steps=1)).converged


def test_a_capped_solve_says_so_and_is_feasible(way):
    rng = np.random.default_rng(0)
    labels, points = np.arange(200) % 2, Kernel("linear").embed(100 * rng.normal(size=(200, 3)))
    machine = train(points, labels, 2, np.full(200, 1e4), effort=Effort(steps=5))
    assert not machine.converged
    assert 0 <= machine.alpha.min() < machine.alpha.max() <= 1e4
    assert machine.alpha[labels == 0].sum() == pytest.approx(machine.alpha[labels == 1].sum())


def test_kernel_values_past_float32_are_refused():
    with pytest.raises(InputError, match="overflow"):
        train(Kernel("poly", 1e6, 7).embed(10 * np.eye(2), exact=True), np.arange(2), 2, np.ones(2))


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.integers(1, 20), st.integers(0, 2**32))
def test_any_start_is_made_feasible(n_rows, seed):
    bound, beta = np.random.default_rng(seed).normal(size=(2, n_rows))
    low, high = np.minimum(bound, 0), np.maximum(bound, 0)
    make_feasible(low, high, beta)
    assert ((low <= beta) & (beta <= high)).all()
    assert beta.sum() == pytest.approx(0, abs=1e-12)


def test_a_coefficient_left_by_rounding_does_not_set_the_bias():
    low, high, gradient = np.array([0.0, -1, 0]), np.array([1.0, 0, 1]), np.array([0.5, -0.5, 0.1])
    assert slopes(low, high, 0.0, np.array([1, -1, 1e-16]), gradient)[2] == pytest.approx(0.3)
