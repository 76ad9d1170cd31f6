import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from memetic.data.sampling import (
    RARE_CLASS,
    deal_folds,
    draw_stratified,
    fingerprints,
    group_by_class,
    set_aside,
    share_out,
)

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


@seeded
@given(SIZES, st.floats(0, 0.25))
def test_setting_aside_splits_the_rows_and_spares_rare_classes(sizes, share):
    labels, rows = np.repeat(shuffled_labels(sizes), 2), np.arange(0, 2 * sum(sizes), 2)
    kept, aside = set_aside(rows, labels, int(share * len(rows)), np.random.default_rng(0))
    assert sorted([*kept, *aside]) == rows.tolist()
    assert len(aside) <= share * len(rows)
    assert set(labels[kept]) == set(labels)
    assert all(sizes[label] >= RARE_CLASS for label in labels[aside])


@seeded
@given(SIZES, st.integers(2, 6))
def test_folds_share_each_class_evenly_and_leave_it_in_training(sizes, n_folds):
    labels = shuffled_labels(sizes)
    folds = deal_folds(labels, n_folds, np.random.default_rng(0))
    assert all(set(labels[folds != fold]) == set(labels) for fold in range(n_folds))
    for label, size in enumerate(sizes):
        theirs = folds[labels == label]
        assert theirs.tolist() == [-1] if size == 1 else np.ptp(np.bincount(theirs, minlength=n_folds)) <= 1


def test_fingerprints_match_exactly_where_rows_do():
    X = np.random.default_rng(0).integers(-1, 3, (3000, 5)).astype(float)
    hashes, kinds = fingerprints(X, np.arange(len(X))), np.unique(X, axis=0, return_inverse=True)[1]
    assert len(set(hashes)) == len(set(kinds)) == len(set(zip(hashes, kinds, strict=True)))


@pytest.mark.parametrize("convert", [sparse.csr_array, np.float32, np.asfortranarray, lambda X: np.where(X, X, -0.0)])
def test_fingerprints_do_not_depend_on_how_rows_are_stored(convert):
    X, rows = np.random.default_rng(0).integers(-1, 2, (100, 3)) / 2, np.arange(0, 100, 2)
    np.testing.assert_array_equal(fingerprints(convert(X), rows), fingerprints(X, rows))
