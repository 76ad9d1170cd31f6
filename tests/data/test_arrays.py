import numpy as np
import pytest
from scipy import sparse

from memetic.data import arrays
from memetic.data.arrays import as_matrix, as_weights, dense, scale_columns, spans, stack
from memetic.data.errors import InputError

LAYOUTS = pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array], ids=["dense", "sparse"])


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_memory_mapped_float_array_is_used_in_place(tmp_path, dtype):
    np.save(tmp_path / "X.npy", np.ones((4, 3), dtype))
    mapped = np.load(tmp_path / "X.npy", mmap_mode="r")
    assert np.shares_memory(as_matrix(mapped), mapped)


@pytest.mark.parametrize("dtype", [bool, np.uint8, np.int64, np.float16, object, ">f8"])
def test_other_numbers_become_float64(dtype):
    X = as_matrix(np.eye(2).astype(dtype))
    assert (X.dtype, X.tolist()) == (np.float64, [[1, 0], [0, 1]])


def test_unsorted_and_repeated_entries_are_mended_in_a_copy():
    given = sparse.csr_matrix(([1.0, 2, 3], [2, 0, 2], [0, 3]), shape=(1, 3))
    X = as_matrix(given)
    assert (X.indices.tolist(), X.data.tolist()) == ([0, 2], [2, 4])
    assert (given.indices.tolist(), given.data.tolist()) == ([2, 0, 2], [1, 2, 3])


@LAYOUTS
@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
def test_the_first_value_that_is_not_finite_is_located(monkeypatch, layout, value):
    monkeypatch.setattr(arrays, "CHUNK_VALUES", 12)
    X = np.ones((20, 3))
    X[13, 2] = X[17, 0] = value
    with pytest.raises(InputError, match="row 13, column 2"):
        as_matrix(layout(X))


@pytest.mark.parametrize(
    "X", [[["a"]], [[1j]], [[1], [1, 2]], [[None]], [1, 2], np.ones((0, 2)), np.ones((2, 0)), None]
)
def test_what_is_no_matrix_of_numbers_is_refused(X):
    with pytest.raises(InputError, match=r"^X "):
        as_matrix(X)


def test_no_weights_are_ones_that_cost_no_memory():
    weights = as_weights(None, 10**9)
    assert (weights[-1], weights.strides) == (1, (0,))


@pytest.mark.parametrize("weights", [[1], [[1, 1]], [1, -1], [1, np.nan], [0, 0], ["a", "b"]])
def test_bad_weights_are_refused(weights):
    with pytest.raises(InputError, match="sample_weight"):
        as_weights(weights, 2)


@LAYOUTS
@pytest.mark.parametrize("chunk", [1, 7, 1000])
def test_spans_stack_up_to_the_whole(monkeypatch, layout, chunk):
    monkeypatch.setattr(arrays, "CHUNK_VALUES", chunk)
    X = np.arange(33.0).reshape(11, 3)
    np.testing.assert_array_equal(dense(stack([layout(X)[span] for span in spans(layout(X), 11)])), X)


@LAYOUTS
def test_columns_are_scaled_in_a_copy(layout):
    X = layout(np.array([[1.0, 0], [2, 3]]))
    assert dense(scale_columns(X, np.array([2.0, -1]))).tolist() == [[2, 0], [4, -3]]
    assert dense(X).tolist() == [[1, 0], [2, 3]]
