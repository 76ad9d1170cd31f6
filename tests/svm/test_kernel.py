"""The kernel products, against scikit-learn's plain float64 kernels."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from sklearn.metrics.pairwise import pairwise_kernels

from memetic.svm.kernel import KERNELS, Kernel

SIZES = st.sampled_from([1, 2, 15, 16, 17, 63, 64, 65, 127, 128, 129, 256, 300])  # around the edges of tiles


def twin(kernel, A, B):
    options = {"gamma": kernel.gamma, "degree": kernel.degree, "coef0": kernel.coef0}
    return pairwise_kernels(A, B, kernel.name, filter_params=True, **options)


@pytest.mark.parametrize("exact", [False, True], ids=["float32", "float64"])
@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array], ids=["dense", "sparse"])
@pytest.mark.parametrize("name", KERNELS)
@settings(max_examples=25, derandomize=True, deadline=None)
@given(SIZES, SIZES, SIZES, st.sampled_from([0, 0.05, 1]), st.integers(1, 5), st.integers(0, 2**32))
def test_products_equal_the_plain_kernels(name, layout, exact, n_basis, n_points, n_columns, density, count, seed):
    rng = np.random.default_rng(seed)
    A, B = (rng.normal(size=(n, n_columns)) * (rng.random((n, n_columns)) < density) for n in (n_basis, n_points))
    kernel, factors = Kernel(name, 0.5 / n_columns, count, rng.uniform(-1, 1)), rng.uniform(0, 2, n_columns)
    weights = rng.normal(size=(n_basis, count)) * (rng.random((n_basis, count)) < 0.7)
    basis, points = (kernel.embed(layout(rows), factors, exact) for rows in (A, B))
    expected = twin(kernel, A * factors, B * factors)
    tolerance = (1e-11 if exact else 3e-5) * max(1, np.abs(expected).max())

    np.testing.assert_allclose(basis.gram(points), expected, atol=tolerance)
    np.testing.assert_allclose(basis.combine(weights, points), weights.T @ expected, atol=tolerance * n_basis**0.5)
    np.testing.assert_allclose(basis.diagonal(), twin(kernel, A * factors, A * factors).diagonal(), 1e-4, 1e-5)
    some, others = rng.integers(n_basis, size=5), rng.permutation(n_points)
    np.testing.assert_allclose(basis[some].gram(points[others]), expected[some][:, others], atol=tolerance)


def test_wide_sparse_rows_that_share_few_columns_are_right():
    X, kernel = sparse.random_array((300, 50_000), density=0.001, format="csr", rng=0), Kernel("rbf", 0.05)
    np.testing.assert_allclose(kernel.embed(X).gram(kernel.embed(X)), twin(kernel, X, X), atol=1e-5)


@pytest.mark.parametrize("name", ["rbf", "sigmoid"])
def test_far_points_saturate(name):
    X, kernel = np.array([[-20.0], [0], [20]]), Kernel(name)
    np.testing.assert_allclose(kernel.embed(X).gram(kernel.embed(X)), twin(kernel, X, X), atol=1e-3)


def test_an_empty_basis_sums_to_zero():
    points = Kernel().embed(np.ones((5, 2)))
    np.testing.assert_array_equal(points[:0].combine(np.empty((0, 2)), points), np.zeros((2, 5)))


@pytest.mark.parametrize("name", KERNELS)
def test_the_rounding_estimate_is_of_the_size_of_the_error(name):
    X, kernel = np.random.default_rng(0).normal(size=(100, 10)) + 10, Kernel(name, 0.1)
    points = kernel.embed(X)
    assert np.abs(points.gram(points) - twin(kernel, X, X)).max() < 10 * points.rounding().max()


@pytest.mark.parametrize("n_columns", [1, 5, 40])
def test_columns_that_are_stretched_far_keep_the_precision_of_float64(n_columns):
    rng, kernel = np.random.default_rng(0), Kernel("rbf", 0.1)
    X = (np.repeat(rng.normal(size=(20, n_columns)), 10, axis=0) + rng.normal(0, 0.003, (200, n_columns))).astype("f")
    factors, weights = np.where(np.arange(n_columns) % 4 == 0, 300.0, 1.0), rng.normal(size=(200, 2))
    points, expected = kernel.embed(X, factors), twin(kernel, X * factors, X * factors)
    np.testing.assert_allclose(points.gram(points), expected, atol=1e-4)
    np.testing.assert_allclose(points.combine(weights, points), weights.T @ expected, atol=1e-3)
