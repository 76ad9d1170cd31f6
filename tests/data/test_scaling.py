import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from memetic.data import arrays
from memetic.data.arrays import dense
from memetic.data.errors import InputError
from memetic.data.scaling import SCALINGS, fit_scaler

LAYOUTS = pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array], ids=["dense", "sparse"])


def fit(X, scaling="auto"):
    return fit_scaler(X, np.arange(X.shape[0]), scaling)


@LAYOUTS
@pytest.mark.parametrize(("scaling", "twin"), [("standard", StandardScaler), ("minmax", MinMaxScaler)])
@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.integers(1, 40), st.sampled_from([0.2, 1]), st.sampled_from([-5, 0, 1.7e9]), st.integers(0, 2**32))
def test_scaling_is_scikit_learns_on_the_given_rows(layout, scaling, twin, n_rows, density, offset, seed):
    rng = np.random.default_rng(seed)
    X = (100 * rng.normal(size=(50, 4)) + offset) * (rng.random((50, 4)) < density)
    rows = np.sort(rng.choice(50, n_rows, replace=False))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(arrays, "CHUNK_VALUES", 30)
        scaled = dense(fit_scaler(layout(X), rows, scaling).transform(layout(X[rows])))
    np.testing.assert_allclose(scaled, twin().fit_transform(X[rows]), atol=1e-5)


@LAYOUTS
def test_auto_keeps_flags_standardizes_the_rest_and_silences_constants(layout):
    scaler = fit(layout(np.array([[0.0, 10, 7], [1, 30, 7]])))
    assert dense(scaler.transform(layout(np.array([[1.0, 40, 99]])))).tolist() == [[1, 2, 0]]


@LAYOUTS
def test_none_changes_nothing(layout):
    X = np.array([[0.0, 10, 7], [1, 30, 7]])
    np.testing.assert_array_equal(dense(fit(layout(X), "none").transform(layout(X))), X)


@pytest.mark.parametrize("scaling", SCALINGS)
def test_wide_sparse_rows_keep_their_zeros_and_scale_like_their_dense_copy(scaling):
    words = sparse.random_array((100, 1500), density=0.02, rng=0)
    X = sparse.hstack([sparse.csr_array(np.arange(1e6, 1e6 + 100)[:, None]), words], format="csr")
    scaled = fit(X, scaling).transform(X)
    assert scaled.nnz <= X.nnz
    assert scaled.indices.dtype == np.int32
    np.testing.assert_allclose(scaled.toarray(), fit(X.toarray(), scaling).transform(X.toarray()), atol=1e-9)


def test_unused_columns_of_a_huge_width_are_dropped():
    def rows(columns):
        return sparse.csr_array(([1.0, 1, 1], columns, [0, 1, 3]), shape=(2, 2**32 + 2))

    scaler = fit(rows([7, 3, 2**32]), "none")
    assert scaler.columns.tolist() == [3, 7, 2**32]
    assert scaler.transform(rows([2**32 + 1, 5, 7])).toarray().tolist() == [[0, 0, 0], [0, 1, 0]]


def test_feature_weights_multiply_the_scaled_columns():
    X, weights = np.random.default_rng(0).normal(5, 2, (10, 2)), np.array([3.0, 0.5])
    np.testing.assert_allclose(fit(X).weighted(weights).transform(X), fit(X).transform(X) * weights)


def test_another_width_is_refused():
    with pytest.raises(InputError, match="3 columns, but the training data had 2"):
        fit(np.eye(2)).transform(np.eye(3))


@pytest.mark.filterwarnings("ignore:overflow")
def test_values_too_large_to_scale_are_refused():
    with pytest.raises(InputError, match="column 1"):
        fit(np.array([[0, 1e200], [1, -1e200]]))
