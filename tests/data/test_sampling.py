import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from memetic.data.sampling import draw_stratified, fingerprints, group_by_class, share_out

seeded = settings(max_examples=100, derandomize=True, deadline=None)
SIZES = st.lists(st.integers(1, 200), min_size=2, max_size=8)


def shuffled_labels(sizes):
    return np.random.default_rng(0).permutation(np.repeat(np.arange(len(sizes)), sizes))


@seeded
@given(SIZES, st.integers(0, 1000), st.integers(0, 10))
def test_shares_add_up_and_respect_both_bounds(sizes, total, least):
    shares = share_out(np.array(sizes), total, least)
    assert shares.sum() == min(total, sum(sizes))
    assert (shares <= sizes).all()
    if least * len(sizes) <= min(total, sum(sizes)):
        assert (shares >= np.minimum(sizes, least)).all()


@seeded
@given(SIZES, st.floats(0, 1))
def test_shares_are_within_a_row_of_proportional(sizes, share):
    total = int(share * sum(sizes))
    assert np.abs(share_out(np.array(sizes), total, 0) - np.array(sizes) * total / sum(sizes)).max() < 1


@seeded
@given(SIZES, st.integers(8, 1000))
def test_a_draw_is_ascending_and_has_every_class(sizes, total):
    labels = shuffled_labels(sizes)
    rows = draw_stratified(group_by_class(np.arange(len(labels)), labels, len(sizes)), total, np.random.default_rng(0))
    assert len(rows) == min(total, len(labels))
    assert (np.diff(rows) > 0).all()
    assert set(labels[rows]) == set(labels)


def test_fingerprints_match_exactly_where_rows_do():
    X = np.random.default_rng(0).integers(-1, 3, (3000, 5)).astype(float)
    hashes, kinds = fingerprints(X, np.arange(len(X))), np.unique(X, axis=0, return_inverse=True)[1]
    assert len(set(hashes)) == len(set(kinds)) == len(set(zip(hashes, kinds, strict=True)))


@pytest.mark.parametrize("convert", [sparse.csr_array, np.float32, np.asfortranarray, lambda X: np.where(X, X, -0.0)])
def test_fingerprints_do_not_depend_on_how_rows_are_stored(convert):
    X, rows = np.random.default_rng(0).integers(-1, 2, (100, 3)) / 2, np.arange(0, 100, 2)
    np.testing.assert_array_equal(fingerprints(convert(X), rows), fingerprints(X, rows))
