import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import pdist

from memetic.data.arrays import dense
from memetic.data.scaled_rows import ScaledRows
from memetic.data.scaling import fit_scaler

NORMAL = np.random.default_rng(0).normal(size=(200, 20))
WORDS = sparse.random_array((200, 2000), density=0.01, format="csr", rng=0)
KINDS = {"dense": NORMAL, "stored sparsely": sparse.csr_array(NORMAL), "flags": 1.0 * (NORMAL > 1.5), "words": WORDS}
SOME = np.array([150, 3, 3, 199, 0])


def serve(X, scaling="auto", centre=True):
    return ScaledRows(X, fit_scaler(X, np.arange(200), scaling), np.arange(200), centre)


@pytest.mark.parametrize("held_values", [1 << 25, 0], ids=["scaled at once", "scaled in pieces"])
@pytest.mark.parametrize("X", KINDS.values(), ids=KINDS)
def test_rows_are_the_scalers_in_the_order_asked(monkeypatch, X, held_values):
    monkeypatch.setattr("memetic.data.scaled_rows.HELD_VALUES", held_values)
    data = serve(X)
    expected = dense(data.scaler.transform(X))[SOME]
    np.testing.assert_array_equal(dense(data.unrounded(SOME)), expected)
    np.testing.assert_array_equal(dense(data[SOME]), expected.astype(np.float32), strict=True)


def test_wide_sparse_rows_are_never_made_dense():
    assert sparse.issparse(serve(WORDS)[SOME])


def test_far_rows_keep_their_distances_in_float32():
    np.testing.assert_allclose(pdist(serve(NORMAL + 1.7e9, "none")[SOME]), pdist(NORMAL[SOME]), atol=1e-4)


def test_far_rows_are_not_moved_for_a_kernel_that_would_notice():
    np.testing.assert_array_equal(serve(NORMAL + 1e4, "none", centre=False).unrounded(SOME), NORMAL[SOME] + 1e4)
