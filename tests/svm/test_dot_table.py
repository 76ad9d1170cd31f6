"""The table's products, against those of rows that are multiplied out in float64."""

import numpy as np
import pytest
from scipy import sparse

from memetic.data.arrays import dense
from memetic.svm.dot_table import STRIP_ROWS, tabulate
from memetic.svm.kernel import KERNELS, Kernel

RNG = np.random.default_rng(0)
X = (RNG.normal(size=(STRIP_ROWS + 70, 100)) * (RNG.random((STRIP_ROWS + 70, 100)) < 0.2)).astype(np.float32)
NAMES = 5 + 3 * np.arange(len(X))


@pytest.mark.parametrize("weights", [None, RNG.uniform(0, 2, 100)], ids=["plain", "weighted"])
@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array], ids=["dense", "sparse"])
@pytest.mark.parametrize("name", KERNELS)
def test_products_equal_those_of_the_rows(name, layout, weights):
    rng, kernel = np.random.default_rng(1), Kernel(name, 0.02, 2, 0.5)
    tabled = tabulate(layout(X), NAMES, weights, bool).embed(kernel, NAMES)
    plain = kernel.embed(X, weights, exact=True)
    few, many = rng.integers(len(X), size=40), rng.permutation(len(X))
    for left, right in ((few, many), (many, few)):
        expected, coefficients = plain[left].gram(plain[right]), rng.normal(size=(len(left), 2))
        np.testing.assert_allclose(tabled[left].gram(tabled[right]), expected, atol=1e-4)
        sums = tabled[left].combine(coefficients, tabled[right])
        np.testing.assert_allclose(sums, coefficients.T @ expected, atol=2e-3)
    np.testing.assert_allclose(tabled.diagonal(), plain.diagonal(), rtol=1e-5)
    np.testing.assert_allclose(dense(tabled[few].values), plain[few].values, rtol=1e-5)


def test_a_table_is_given_up_once_time_is_up():
    assert tabulate(X, NAMES, None, lambda: True) is None
