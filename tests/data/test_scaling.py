import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from memetic.data import arrays
from memetic.data.arrays import dense
from memetic.data.errors import InputError
from memetic.data.scaled_rows import ScaledRows
from memetic.data.scaling import SCALINGS, fit_scaler, propose_scalers

LAYOUTS = pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array], ids=["dense", "sparse"])


def fit(X, scaling="auto"):
    return fit_scaler(X, np.arange(X.shape[0]), scaling)


def propose(X, scaling="auto"):
    return list(propose_scalers(X, np.arange(X.shape[0]), scaling))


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


def spoilt(share, value, make=lambda rng: rng.normal(size=(6000, 3))):
    """Clean columns, a copy with `value` in that share of the first column's cells, and which rows are untouched."""
    rng = np.random.default_rng(0)
    clean = make(rng)
    X, is_hit = clean.copy(), rng.permutation(len(clean)) < share * len(clean)
    X[is_hit, 0] = np.resize(value, is_hit.sum())
    return clean, X, ~is_hit


SPOILT = {
    "one huge cell": spoilt(1e-4, 1e6),
    "huge cells of all sizes": spoilt(0.005, np.geomspace(10, 1e12, 30) * np.resize([1, -1], 30)),
    "a sentinel below": spoilt(0.02, -9999),
    "a common sentinel above": spoilt(0.15, 999),
    "sentinels on both sides": spoilt(0.08, [-999, 9999]),
    "the largest float": spoilt(0.02, np.finfo(float).max),
    "99 on a scale of five": spoilt(0.1, 99, lambda rng: 1.0 * rng.integers(1, 6, (6000, 3))),
    "a sentinel among flags": spoilt(0.05, -9999, lambda rng: 1.0 * rng.integers(2, size=(6000, 3))),
    "mostly zeros": spoilt(0.01, 1e7, lambda rng: rng.random((6000, 3)) * (rng.random((6000, 3)) < 0.2)),
}


@LAYOUTS
@pytest.mark.parametrize(("clean", "X", "is_clean"), SPOILT.values(), ids=SPOILT)
def test_outliers_are_clipped_and_ordinary_values_keep_their_spread(layout, clean, X, is_clean):
    scaler = fit(layout(X))
    scaled = dense(scaler.transform(layout(X)))[:, 0]
    assert scaler.bent_columns() == {"clipped": [0]}
    assert scaled[is_clean].std() > 0.4 and np.corrcoef(scaled[is_clean], clean[is_clean, 0])[0, 1] > 0.999
    assert not np.isin(scaled[~is_clean], scaled[is_clean]).any()


def test_plain_columns_and_far_clusters_get_one_straight_scaler():
    rng = np.random.default_rng(0)
    X = np.c_[rng.normal(size=3000), rng.random(3000), rng.integers(4, size=3000), rng.random(3000) < 0.01]
    assert [scaler.bends for scaler in propose(X)] == [()]
    assert not fit(rng.normal(size=(3000, 1)) + 1000 * (rng.random((3000, 1)) < 0.1)).bends


def test_skewed_columns_are_also_offered_as_ranks_unless_the_scaling_is_linear():
    normal = np.random.default_rng(0).normal(size=(6000, 2))
    X = np.c_[normal[:, 0], np.exp(2 * normal[:, 1])]
    ranked = propose(X)[1]
    assert ranked.bent_columns() == {"ranked": [1]}
    assert ranked.transform(X).std(axis=0) == pytest.approx(1, abs=0.03)
    assert np.corrcoef(ranked.transform(X)[:, 1], normal[:, 1])[0, 1] > 0.99
    assert [scaler.bends for scaler in propose(X, "linear")] == [()]


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.floats(-1e300, 1e300) | st.floats(-9, 9) | st.just(0.0), min_size=2, max_size=80))
def test_every_proposal_keeps_the_order_even_beside_a_knot(values):
    X = np.r_[values, np.linspace(-1, 2, 2000) ** 5][:, None]
    for scaler in propose(X):
        x = np.concatenate([X[:, 0], *(bend.knots for bend in scaler.bends)])
        scaled = scaler.transform(np.sort(np.r_[x, np.nextafter(x, -np.inf)])[:, None])[:, 0]
        assert np.isfinite(scaled).all() and (np.diff(scaled) >= 0).all()


def pixels(rng):
    return np.clip(rng.normal(np.linspace(-300, 100, 64), 150, (2000, 64)), 0, 255).round()


def embeddings(rng):
    X = rng.normal(size=(2000, 64)) * np.linspace(1, 4, 64)
    return X / np.linalg.norm(X, axis=1, keepdims=True)


def spectra(rng):
    return 20 + rng.normal(size=(2000, 64)).cumsum(axis=1)


@pytest.mark.parametrize("make", [pixels, embeddings, spectra])
def test_columns_of_one_kind_share_a_scale_even_with_a_huge_cell(make):
    X = make(np.random.default_rng(0))
    X[0, 40] = 1e9
    ratios = fit(X).transform(X[1:]).std(axis=0) / X[1:].std(axis=0)
    assert ratios == pytest.approx(np.median(ratios), rel=0.01)


def test_under_one_scale_a_full_column_is_centred_while_the_mostly_zero_ones_keep_their_zeros():
    X = pixels(np.random.default_rng(0))
    X[:, -1] = X[:, -1].clip(200)
    scaled = fit(X).transform(X)
    assert scaled[:, -1].mean() == pytest.approx(0, abs=1e-6)
    assert np.array_equal(scaled[:, :-1] == 0, X[:, :-1] == 0)


def test_columns_in_unlike_units_never_share_a_scale():
    assert len(propose(np.random.default_rng(0).normal(size=(500, 40)) * np.geomspace(1, 1e4, 40))) == 1


@pytest.mark.parametrize("levels", [300, 3000])
def test_a_table_of_many_categories_stays_sparse_and_its_numbers_are_scaled(levels):
    rng = np.random.default_rng(0)
    numbers = np.c_[rng.normal(50, 9, 4000), rng.poisson(2, 4000), np.exp(2 * rng.normal(size=4000))]
    numbers[0, 0] = 1e9
    X = sparse.hstack([numbers, sparse.eye_array(levels, format="csr")[np.arange(4000) % levels]], format="csr")
    for scaler in propose(X):
        scaled = ScaledRows(X, scaler, np.arange(4000), centre=True)[np.arange(4000)]
        assert scaled.nnz <= 4 * 4000
        assert scaled[:, :2].toarray().std(axis=0) == pytest.approx(1, abs=0.05)
        np.testing.assert_allclose(scaled[:50].toarray(), scaler.transform(X[:50].toarray()), atol=1e-5)
