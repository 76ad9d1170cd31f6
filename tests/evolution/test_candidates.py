import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from sklearn.decomposition import PCA

from memetic.evolution.candidates import INTERVALS, interval_codes, pick_candidates, principal_coordinates

seeded = settings(max_examples=40, derandomize=True, deadline=None)


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array], ids=["dense", "sparse"])
def test_the_coordinates_are_those_of_an_exact_pca_up_to_sign(layout):
    rng = np.random.default_rng(0)
    X = (rng.normal(size=(400, 30)) * 0.7 ** np.arange(30)) @ np.linalg.qr(rng.normal(size=(30, 30)))[0] + 3
    coordinates = principal_coordinates(layout(X.astype(np.float32)), 4, rng)
    np.testing.assert_allclose(np.abs(coordinates), np.abs(PCA(4).fit_transform(X)), atol=1e-3)


@seeded
@given(st.integers(1, 200), st.integers(1, 20), st.integers(0, 2**32))
def test_intervals_are_in_order_and_hold_equally_many_rows(n_rows, n_intervals, seed):
    coordinates = np.random.default_rng(seed).exponential(size=(n_rows, 2))
    for values, codes in zip(coordinates.T, interval_codes(coordinates, n_intervals).T, strict=True):
        assert (np.diff(codes[values.argsort()]) >= 0).all()
        assert np.ptp(np.bincount(codes, minlength=n_intervals)) <= 1


@seeded
@given(st.lists(st.integers(1, 60), min_size=2, max_size=5), st.integers(1, 12), st.integers(1, 30), st.booleans())
def test_each_class_gives_its_count_of_distinct_rows(sizes, n_columns, per_class, is_constant):
    rng = np.random.default_rng(0)
    labels = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    rows = pick_candidates(rng.normal(size=(len(labels), n_columns)) * (not is_constant), labels, per_class, rng)
    assert (np.diff(rows) > 0).all()
    assert np.bincount(labels[rows]).tolist() == [min(size, per_class) for size in sizes]


def test_candidates_cover_the_intervals_more_evenly_than_any_of_many_random_draws():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(2000, 3)) * [4, 2, 1]
    codes = interval_codes(PCA().fit_transform(X))

    def unevenness(rows):
        return np.std([np.bincount(axis, minlength=INTERVALS) for axis in codes[rows].T])

    best_by_chance = min(unevenness(rng.choice(2000, 64, replace=False)) for _ in range(50))
    assert unevenness(pick_candidates(X, np.zeros(2000, int), 64, rng)) < best_by_chance
