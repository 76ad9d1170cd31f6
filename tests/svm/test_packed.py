import numpy as np
import pytest
from scipy import sparse

from memetic.data.arrays import dense
from memetic.data.bends import follow_quantiles
from memetic.data.scaler import Scaler
from memetic.svm.packed.golomb import LARGEST, Codes, as_words, fitted, zigzag
from memetic.svm.packed.probes import rows_between, unscaled


def read_codes(words, orders):
    """Bit by bit."""
    bits = (word >> place & 1 for word in words.tolist() for place in range(32))
    for order in orders:
        zeros = 0
        while not next(bits):
            zeros += 1
        yield sum(next(bits) << place for place in range(zeros + order)) + 2 ** (zeros + order) - 2**order


def test_codes_read_back_up_to_the_largest_difference():
    rng = np.random.default_rng(0)
    numbers = zigzag(np.r_[0, 2 * LARGEST, -2 * LARGEST, rng.integers(LARGEST, size=300) >> rng.integers(29, size=300)])
    orders = np.r_[0, 0, 31, rng.integers(31, size=300)]
    assert list(read_codes(as_words(Codes(numbers, orders)), orders.tolist())) == numbers.tolist()


def test_each_column_gets_the_order_of_its_numbers():
    assert fitted(np.array([[0, 200], [0, 255], [1, 130]])).orders.tolist() == [0, 8]


def test_rows_between_stay_among_near_vectors():
    rows = rows_between(np.r_[np.arange(20.0), 1000 + np.arange(20.0)][:, None], 500)
    assert (rows % 1000 <= 19).all() and np.mean(rows % 1 > 0) > 0.4


@pytest.mark.parametrize("stored", [np.asarray, sparse.csr_array])
def test_unscaled_undoes_a_scaler(stored):
    rng = np.random.default_rng(0)
    X = rng.lognormal(size=(50, 20)) * (rng.random((50, 20)) < 0.3)
    scaler = Scaler(20, np.arange(20), np.eye(20)[3], rng.random(20) + 1, (follow_quantiles(3, np.sort(X[:, 3])),))
    np.testing.assert_allclose(dense(unscaled(scaler.apply(stored(X)), scaler)), X, atol=1e-9)
