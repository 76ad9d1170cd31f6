import numpy as np
import pytest
from scipy import sparse

from memetic.geometry.term_weights import POWER, learn_term_weights

RNG = np.random.default_rng(0)
LABELS = np.repeat([0, 1, 2], [200, 80, 20])
X = RNG.random((300, 30)) * (RNG.random((300, 30)) < 0.2)
X[:, 0], X[:, 1], X[:, 2] = LABELS == 2, 0.5, 0
ONES = np.ones(300)


def learn(X, labels=LABELS, row_weights=ONES):
    return learn_term_weights(sparse.csr_array(X), labels, row_weights)


def test_weights_follow_the_chi_square_statistic_of_the_class_means():
    means = np.array([X[:, 3:][label == LABELS].mean(axis=0) for label in range(3)])
    expected, weights = (means.var(axis=0) / means.mean(axis=0)) ** POWER, learn(X)[3:]
    np.testing.assert_allclose(weights / weights[0], expected / expected[0], rtol=1e-6)


def test_a_rare_classs_own_term_leads_and_no_term_is_dropped():
    weights = learn(X)
    assert weights.argmax() == 0
    assert 0 < weights[1] == weights[2] == weights.min()


def test_rows_keep_their_mean_squared_length():
    assert ((X * learn(X)) ** 2).sum() == pytest.approx((X**2).sum())


def test_the_sign_of_a_column_does_not_matter():
    np.testing.assert_allclose(learn(X * np.where(np.arange(30) % 2, -1, 1)), learn(X))


def test_a_row_of_double_weight_counts_as_two():
    counts = 1 + np.arange(300) % 2
    weighted, repeated = learn(X, row_weights=counts), learn(X.repeat(counts, 0), LABELS.repeat(counts), np.ones(450))
    np.testing.assert_allclose(weighted[3:] / weighted[0], repeated[3:] / repeated[0])


def test_empty_rows_give_equal_weights():
    assert learn(np.zeros((300, 4))).tolist() == [1, 1, 1, 1]
