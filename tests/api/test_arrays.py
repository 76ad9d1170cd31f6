"""`select_subset` on the arrays that users bring."""

import threading
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config
from scipy import sparse
from sklearn.datasets import load_iris, make_blobs, make_moons
from sklearn.svm import SVC

from memetic import InputError, MemeticSelector, select_subset, take_point

X, y = make_moons(500, noise=0.2, random_state=0)
X_new, y_new = make_moons(1000, noise=0.2, random_state=1)
X_large, y_large = make_moons(2400, noise=0.25, random_state=2)  # enough for rows to be held out, and for workers
CENTRES = [[0, 0], [2.5, 0], [1.2, 2.2]]
X_three, y_three = make_blobs(600, centers=CENTRES, random_state=0)


def select(X, y, **options):
    return select_subset(X, y, **{"max_size": 16, "report": False, "random_state": 0, "n_jobs": 1} | options)


def accuracy(selection, X, y):
    return np.mean(selection.predict(X) == y)


def stock_svc(selection, X, y, sample_weight=None):
    rows = selection.indices
    weights = None if sample_weight is None else sample_weight[rows]
    return SVC(**selection.svc_params).fit(selection.scaler.transform(X[rows]), y[rows], weights)


def assert_sound(selection, y, max_size=16):
    rows = selection.indices
    assert (np.diff(rows) > 0).all()
    assert len(rows) <= max_size
    assert set(y[rows]) == set(y)
    assert set(selection.support) <= set(rows)


def assert_keeps_the_promise(selection, X, y, sample_weight=None):
    """Two solvers that stop at a tolerance of 0.001 differ a little, and so may the votes on a border."""
    stock, scaled = stock_svc(selection, X, y, sample_weight), selection.scaler.transform(X)
    expected = stock.set_params(decision_function_shape="ovo").decision_function(scaled)
    expected = -expected[:, None] if expected.ndim == 1 else expected
    decisions = np.concatenate(list(selection.model.pair_decisions(scaled)))
    np.testing.assert_allclose(decisions, expected, atol=0.03, rtol=0.03)
    assert np.mean(stock.predict(scaled) == selection.predict(X)) > 0.99


@pytest.fixture(scope="module")
def plain():
    return select(X, y)


@pytest.fixture(scope="module")
def large():
    return select(X_large, y_large, report=True)


# Labels and containers


@pytest.mark.parametrize(
    "labels",
    [
        np.array(["no", "yes"])[y],
        np.array(["no", "yes"])[y].tolist(),
        y == 1,
        2 * y - 1,
        y + 1,
        y + 1.0,
        pd.Series(y + 1, dtype="Int64"),
        pd.Series(np.array(["no", "yes"])[y], dtype="category"),
    ],
    ids=["strings", "list", "booleans", "-1/+1", "1/2", "floats", "Int64", "category"],
)
def test_any_spelling_of_the_labels_gives_the_same_rows_and_comes_back(plain, labels):
    selection = select(X, labels)
    originals = np.unique(np.asarray(labels)).tolist()
    np.testing.assert_array_equal(selection.indices, plain.indices)
    assert list(map(repr, selection.predict(X_new).tolist())) == [repr(originals[c]) for c in plain.predict(X_new)]


def test_a_frames_rows_are_named_by_position_not_by_its_index(plain):
    index = np.arange(len(y))[::-1] + 1000
    np.testing.assert_array_equal(select(pd.DataFrame(X, index), pd.Series(y, index)).indices, plain.indices)


def test_a_frame_survives_resampling():
    frame = pd.DataFrame({"a": X[:, 0].astype("float32"), "b": (3 * X[:, 1]).astype("int8")}, np.arange(len(y)) * 7)
    selector = MemeticSelector(SVC(gamma=1), max_size=16, random_state=0, n_jobs=1)
    pd.testing.assert_frame_equal(selector.fit_resample(frame, y)[0], frame.iloc[selector.sample_indices_])


def test_unsorted_read_only_sparse_rows_with_64_bit_indices_work_and_are_not_changed():
    parts = X[:, ::-1].ravel(), np.tile([1, 0], len(X)), np.arange(0, X.size + 1, 2)
    rows = sparse.csr_array(X)
    rows.data, rows.indices, rows.indptr = (part.copy() for part in parts)
    rows.has_sorted_indices = rows.has_canonical_format = False
    for part in (rows.data, rows.indices, rows.indptr):
        part.flags.writeable = False
    selection = select(rows, y)
    np.testing.assert_array_equal(selection.indices, select(sparse.csr_array(X), y).indices)
    assert accuracy(selection, rows, y) > 0.93
    for kept, given in zip((rows.data, rows.indices, rows.indptr), parts, strict=True):
        np.testing.assert_array_equal(kept, given)


@pytest.mark.parametrize("convert", [sparse.coo_matrix, sparse.csc_array, np.asfortranarray, np.ndarray.tolist])
def test_other_layouts_work(convert):
    assert accuracy(select(convert(X), y), convert(X_new), y_new) > 0.93


@pytest.mark.parametrize("held_values", [1 << 25, 0], ids=["scaled at once", "scaled in pieces"])
def test_memory_mapped_float32_gives_the_rows_of_the_same_array_in_memory(tmp_path, monkeypatch, held_values):
    expected = select(X.astype(np.float32), y).indices
    np.save(tmp_path / "X.npy", X.astype(np.float32))
    monkeypatch.setattr("memetic.data.scaled_rows.HELD_VALUES", held_values)
    np.testing.assert_array_equal(select(np.load(tmp_path / "X.npy", mmap_mode="r"), y).indices, expected)


# Awkward data


@pytest.mark.parametrize("method", ["guided", "pca2ma", "masvm", "gasvm"])
def test_a_class_of_one_row_is_in_every_subset(method):
    labels = np.where(np.arange(len(y)) == 7, 2, y)
    selection = select(X, labels, method=method)
    assert_sound(selection, labels)
    assert all(7 in point.indices for point in selection.frontier)


@pytest.mark.parametrize("method", ["guided", "pca2ma", "masvm", "gasvm"])
def test_a_ceiling_of_the_class_count_gives_a_row_of_each(method):
    assert sorted(y_three[select(X_three, y_three, max_size=3, method=method).indices]) == [0, 1, 2]


def test_duplicates_contradictions_and_constant_columns_do_no_harm():
    rows = np.column_stack([np.vstack([X, X, X[:20]]), np.full(1020, 7.0), np.zeros(1020)])
    labels = np.concatenate([y, y, 1 - y[:20]])
    selection = select(rows, labels)
    assert_sound(selection, labels)
    assert accuracy(selection, np.column_stack([X_new, np.full(1000, 7.0), np.zeros(1000)]), y_new) > 0.92


@pytest.mark.parametrize("scale", ["auto", "none"])
def test_a_column_far_from_zero_is_as_good_as_the_centred_one(scale):
    offset = np.array([1.7e9, 0])
    centred, far = select(30 * X, y, scale=scale), select(30 * X + offset, y, scale=scale)
    assert accuracy(far, 30 * X_new + offset, y_new) > accuracy(centred, 30 * X_new, y_new) - 0.02


ALTERNATING = np.arange(60) % 2
DEGENERATE = {
    "two rows": (np.array([[0.0], [1.0]]), np.array([0, 1])),
    "two identical rows": (np.ones((2, 3)), np.array([0, 1])),
    "a row for each class": (np.eye(5), np.arange(5)),
    "all rows identical": (np.tile([1.0, 2.0, 3.0], (60, 1)), ALTERNATING),
    "all columns zero": (np.zeros((60, 3)), np.arange(60) % 3),
    "no stored value": (sparse.csr_array((60, 3)), ALTERNATING),
    "wide with no stored value": (sparse.csr_array((60, 5000)), ALTERNATING),
    "one class of empty rows": (sparse.diags_array(ALTERNATING, shape=(60, 2000), dtype=float).tocsr(), ALTERNATING),
    "many identical rows": (np.ones((2400, 2)), np.arange(2400) % 2),
}


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("method", ["guided", "pca2ma"])
@pytest.mark.parametrize(("rows", "labels"), DEGENERATE.values(), ids=DEGENERATE)
def test_degenerate_data_gives_a_sound_subset_and_finite_decisions(rows, labels, method):
    selection = select(rows, labels, method=method, report=True)
    assert_sound(selection, labels)
    assert np.isfinite(selection.decision_function(rows)).all()
    np.testing.assert_allclose(selection.predict_proba(rows).sum(axis=1), 1)
    assert set(stock_svc(selection, rows, labels).classes_) == set(labels)


def test_two_distinct_rows_are_both_learned():
    assert select([[0.0], [1.0]], ["a", "b"]).predict([[-0.1], [1.1]]).tolist() == ["a", "b"]


def test_a_column_index_of_two_to_the_32_costs_nothing():
    def spread(X):
        parts = X.ravel(), np.tile([5, 2**32], len(X)), np.arange(0, X.size + 1, 2)
        return sparse.csr_array(parts, shape=(len(X), 2**32 + 1))

    selection = select(spread(X), y, refit=False, test=(spread(X_new), y_new), report=True)
    assert selection.report.subset.accuracy > 0.93
    assert_keeps_the_promise(selection, spread(X), y)


@pytest.mark.parametrize("rows", [600, 2400], ids=["cross-validated", "held out"])
def test_random_labels_are_reported_near_chance(rows):
    rng = np.random.default_rng(0)
    report = select(rng.normal(size=(rows, 10)), rng.integers(2, size=rows), max_size=30, report=True).report
    assert abs(report.model.accuracy - 0.5) < 1.7 / np.sqrt(report.n_rows)
    assert abs(report.subset.auc - 0.5) < 2 / np.sqrt(report.n_rows)


def test_settings_that_hang_a_stock_solver_end():
    rows, labels = load_iris(return_X_y=True)
    selection = select(rows, labels, kernel="poly", degree=7, gamma=4000, max_size=None)
    assert_sound(selection, labels, len(labels))
    assert np.isfinite(selection.decision_function(rows)).all()


@pytest.mark.filterwarnings("ignore:overflow")
def test_kernel_values_past_what_libsvm_can_hold_are_refused():
    with pytest.raises(InputError, match="overflow"):
        select(*load_iris(return_X_y=True), kernel="poly", degree=7, gamma=4000, scale="none")


# Weights


def test_rows_of_weight_zero_are_absent_whatever_they_hold():
    weights = np.arange(len(y)) % 3
    spoilt = select(np.where(weights[:, None], X, 1e6), np.where(weights, y, 1 - y), sample_weight=weights)
    np.testing.assert_array_equal(spoilt.indices, select(X, y, sample_weight=weights).indices)
    assert weights[spoilt.indices].all()
    assert accuracy(spoilt, X_new, y_new) > 0.92


@pytest.mark.parametrize("absent", [0, 1, 2])
def test_a_class_of_weight_zero_is_absent(absent):
    selection = select(X_three, y_three, sample_weight=y_three != absent, report=True)
    present = [label for label in range(3) if label != absent]
    assert selection.classes.tolist() == present == sorted(set(y_three[selection.indices]))
    assert selection.report.subset.accuracy > 0.8


def test_sample_weights_follow_their_rows_and_weigh_the_fitness():
    weights = np.where(y_three == 1, 20, 1) * np.random.default_rng(0).uniform(0.5, 2, len(y_three))
    weighted, even = select(X_three, y_three, sample_weight=weights, refit=False), select(X_three, y_three)
    assert_keeps_the_promise(weighted, X_three, y_three, weights)
    heavy = X_three[y_three == 1]
    assert accuracy(weighted, heavy, 1) > accuracy(even, heavy, 1) + 0.05


def test_class_weights_have_the_effect_that_they_have_in_svc():
    rows, labels = make_blobs(12_000, centers=CENTRES, random_state=0)
    training, (X_test, y_test) = (rows[:3000], labels[:3000]), (rows[3000:], labels[3000:])
    settings = {"C": 1.0, "gamma": 0.3, "class_weight": {0: 1, 1: 50, 2: 0.05}}
    selection = select(*training, max_size=60, scale="none", refit=False, **settings)
    assert selection.svc_params["class_weight"] == settings["class_weight"]
    assert_keeps_the_promise(selection, *training)
    predicted, weights = selection.predict(X_test), np.array([1, 50, 0.05])[y_test]
    full = SVC(**settings).fit(*training).score(X_test, y_test, weights)
    assert np.average(predicted == y_test, weights=weights) > full - 0.005
    assert np.sum(predicted == 1) > np.sum(predicted == 0) > np.sum(predicted == 2)


def test_balanced_weights_are_resolved_on_all_rows():
    rows, labels = make_moons((400, 100), noise=0.2, random_state=0)
    assert select(rows, labels, class_weight="balanced").svc_params["class_weight"] == {0: 0.625, 1: 2.5}


def test_balanced_weights_count_the_sample_weights_as_svc_does():
    weights = np.random.default_rng(0).uniform(0.1, 1, len(y)) * (1 + 4 * y)
    found = select(X, y, class_weight="balanced", sample_weight=weights, C=1.0, gamma=1.0).svc_params["class_weight"]
    assert list(found.values()) == pytest.approx(SVC(class_weight="balanced").fit(X, y, weights).class_weight_)


# Kernels and methods


def widened(X):
    """The same rows beside many rare words, so that they stay sparse."""
    words = sparse.random_array((len(X), 1200), density=0.003, rng=0)
    return sparse.hstack([sparse.csr_array(X), 0.1 * words], format="csr")


SHAPES = {
    "two dense": (X, y),
    "two sparse": (widened(X), y),
    "three dense": (X_three, y_three),
    "three sparse": (widened(X_three), y_three),
}


@pytest.mark.parametrize(("rows", "labels"), SHAPES.values(), ids=SHAPES)
@pytest.mark.parametrize("kernel", ["rbf", "linear", "poly", "sigmoid"])
def test_a_stock_svc_on_the_subset_is_the_model(kernel, rows, labels):
    selection = select(rows, labels, kernel=kernel, refit=False)
    assert_sound(selection, labels)
    assert (selection.svc_params["kernel"], selection.adjustment) == (kernel, None)
    assert accuracy(selection, rows, labels) > 0.75
    if kernel != "sigmoid":  # its problem is not convex, so two solvers may stop at different optima
        assert_keeps_the_promise(selection, rows, labels)
    assert stock_svc(selection, rows, labels).score(selection.scaler.transform(rows), labels) > 0.75


@pytest.mark.parametrize(("rows", "labels"), SHAPES.values(), ids=SHAPES)
@pytest.mark.parametrize("method", ["pca2ma", "masvm", "gasvm"])
def test_the_papers_methods_learn(method, rows, labels):
    selection = select(rows, labels, method=method, C=4.0, gamma=0.5)
    assert_sound(selection, labels)
    assert accuracy(selection, rows, labels) > 0.75


def test_the_reports_subset_score_is_a_stock_svcs():
    selection = select(X, y, test=(X_new, y_new), report=True)
    expected = stock_svc(selection, X, y).score(selection.scaler.transform(X_new), y_new)
    assert selection.report.subset.accuracy == pytest.approx(expected, abs=0.003)
    assert selection.report.model.accuracy == pytest.approx(accuracy(selection, X_new, y_new))


def test_test_rows_do_not_steer_the_search(plain):
    np.testing.assert_array_equal(select(X, y, test=(X_new, 1 - y_new), report=True).indices, plain.indices)


# Running


@pytest.mark.parametrize("backend", ["threading", "loky"])
def test_all_cores_on_small_data_give_the_rows_of_one(plain, backend):
    with parallel_config(backend=backend):
        np.testing.assert_array_equal(select(X, y, n_jobs=-1).indices, plain.indices)


@pytest.mark.parametrize("backend", ["threading", "loky"])
def test_two_jobs_give_the_result_of_one(large, backend):
    with parallel_config(backend=backend):
        selection = select(X_large, y_large, report=True, n_jobs=2)
    np.testing.assert_array_equal(selection.indices, large.indices)
    assert selection.report == large.report


def test_a_run_is_silent_and_leaves_the_global_generator_alone(capfd):
    before = np.random.get_state()[1:3]  # noqa: NPY002
    selection = select(X, y, random_state=None)
    np.testing.assert_equal(np.random.get_state()[1:3], before)  # noqa: NPY002
    assert capfd.readouterr() == ("", "")
    np.testing.assert_array_equal(
        select(X, y, random_state=selection.options["random_state"]).indices, selection.indices
    )


def test_a_point_of_the_frontier_is_taken_without_a_search(large):
    point = large.frontier[0]
    taken = take_point(large, X_large, y_large, max_size=len(point.indices), n_jobs=1)
    np.testing.assert_array_equal(taken.indices, point.indices)
    assert taken.svc_params == point.svc_params
    assert (taken.report.source, taken.report.n_rows) == (large.report.source, large.report.n_rows)


def test_taking_the_chosen_point_gives_the_same_settings_and_model(large):
    taken = take_point(large, X_large, y_large, max_size=len(large.indices), n_jobs=1)
    assert taken.svc_params == large.svc_params
    np.testing.assert_array_equal(taken.predict_proba(X_new), large.predict_proba(X_new))


def test_the_chosen_point_keeps_its_calibration_when_taken_by_way_of_another():
    X = np.random.default_rng(0).uniform(size=(2400, 2))
    y = np.floor(4 * X).sum(axis=1) % 2  # a chequerboard, which the first few rows cannot draw
    first = select(X, y, max_size=80, refit=False)
    smaller = take_point(first, X, y, max_size=len(first.frontier[0].indices), n_jobs=1)
    again = take_point(smaller, X, y, max_size=len(first.indices), n_jobs=1)
    assert len(smaller.indices) < len(again.indices)
    assert again.model.calibration == first.model.calibration != smaller.model.calibration


@pytest.mark.parametrize("adjustment", ["refit", None])
def test_the_chosen_point_is_refitted_as_its_search_decided(large, adjustment):
    chosen = next(point for point in large.frontier if point.calibration)
    assert chosen.adjustment == large.adjustment
    elsewhere = replace(large, indices=large.indices[1:], frontier=[replace(chosen, adjustment=adjustment)])
    assert take_point(elsewhere, X_large, y_large, max_size=len(large.indices), n_jobs=1).adjustment == adjustment


@pytest.mark.parametrize(("factor", "size"), [(1e20, "large"), (1e-25, "small")])
def test_unscaled_values_beyond_single_precision_are_refused(factor, size):
    with pytest.raises(InputError, match=f"too {size} .* 'standard'"):
        select(factor * X, y, scale="none")
    assert accuracy(select(factor * X, y, scale="standard"), factor * X_new, y_new) > 0.9


def test_tiny_terms_are_refused_since_they_are_not_scaled_up():
    with pytest.raises(InputError, match="too small"):
        select(1e-25 * sparse.random_array((len(y), 1500), density=0.02, rng=0), y)


def test_a_larger_point_of_the_frontier_is_better_than_the_chosen_one_or_good_itself(large):
    chosen, *larger = (point for point in large.frontier if len(point.indices) >= len(large.indices))
    assert chosen.svc_params == large.svc_params
    assert all(point.bound < chosen.bound or point.bound <= 0.5 for point in larger)


@pytest.mark.parametrize(("winners", "copies"), [(180, 10), (60, 1)])
def test_a_few_dissenting_copies_do_not_outvote_the_many(winners, copies):
    values = np.r_[np.zeros(winners + 1), np.repeat(np.arange(1, 100), copies), 2, 4].reshape(-1, 1)
    labels = np.r_[np.ones(winners), np.zeros(1 + 99 * copies), 1, 1]
    assert accuracy(select(values, labels, max_size=None), values, labels) > 0.93


@pytest.mark.parametrize("weight", [1e-7, 1e7])
def test_the_unit_of_the_sample_weights_does_not_matter(weight):
    weights = np.full(len(y_large), weight)
    selection = select(X_large, y_large, sample_weight=weights)
    svc = stock_svc(selection, X_large, y_large, weights)
    assert svc.score(selection.scaler.transform(X_new), y_new) > 0.94


def test_a_point_needs_the_same_data_and_a_size_that_exists(large):
    with pytest.raises(InputError, match="not the data"):
        take_point(large, X_large, 1 - y_large, max_size=16)
    with pytest.raises(InputError, match="smallest point"):
        take_point(large, X_large, y_large, max_size=1)


@pytest.mark.parametrize("method", ["guided", "pca2ma"])
def test_an_interrupt_gives_the_best_subset_so_far(method):
    interrupt = threading.Event()
    selection = select(X_large, y_large, method=method, interrupt=interrupt, callback=lambda _: interrupt.set())
    assert (selection.stop_reason, len(selection.history)) == ("interrupted", 1)
    assert_sound(selection, y_large)
    assert accuracy(selection, X_new, y_new) > 0.8


def test_a_time_limit_that_has_passed_still_gives_a_subset():
    selection = select(X_large, y_large, time_limit=1e-9, report=True)
    assert selection.stop_reason == "time limit"
    assert_sound(selection, y_large)


# Refusals


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"max_size": 1}, "each of the 2 classes"),
        ({"max_size": 0}, "max_size"),
        ({"max_size": 2.5}, "max_size"),
        ({"method": "best"}, "method"),
        ({"scale": True}, "scale"),
        ({"kernel": "precomputed"}, "kernel"),
        ({"metric": "f11"}, "metric"),
        ({"C": 0}, "C must"),
        ({"C": np.nan}, "C must"),
        ({"gamma": "scale"}, "gamma"),
        ({"gamma": -1}, "gamma"),
        ({"degree": 1.5}, "degree"),
        ({"degree": None}, "degree"),
        ({"coef0": np.inf}, "coef0"),
        ({"tolerance": -1}, "tolerance"),
        ({"tolerance": np.nan}, "tolerance"),
        ({"tol": 0}, "tol"),
        ({"tol": None}, "tol"),
        ({"time_limit": -1}, "time_limit"),
        ({"random_state": -1}, "seed"),
        ({"n_jobs": 0}, "n_jobs"),
        ({"class_weight": "auto"}, "class_weight"),
        ({"class_weight": [1, 2]}, "class_weight"),
        ({"class_weight": {5: 2}}, "weight is given for 5"),
        ({"class_weight": {1: -2}}, "weight of class 1"),
        ({"class_weight": {1: None}}, "weight of class 1"),
        ({"sample_weight": np.ones(3)}, "sample_weight"),
        ({"sample_weight": -np.ones(500)}, "negative"),
        ({"sample_weight": np.zeros(500)}, "zero"),
        ({"sample_weight": y}, "class"),
        ({"test": (X_new[:, :1], y_new)}, "test rows"),
        ({"test": (X_new, y_new + 1)}, "test labels 2"),
    ],
    ids=lambda value: value if isinstance(value, str) else next(iter(value)),
)
def test_a_bad_option_is_refused_in_one_line(options, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        select(X, y, **options)
    assert "\n" not in str(refusal.value)


@pytest.mark.parametrize(
    ("rows", "labels", "cause"),
    [
        (np.where(np.arange(500)[:, None] == 3, np.nan, X), y, "NaN or infinity at row 3"),
        (sparse.csr_array([[0, 1], [np.inf, 0]]), [0, 1], "row 1, column 0"),
        (X[:, 0], y, "shape"),
        (X[:0], y[:0], "at least one row"),
        ([["a"], ["b"]], [0, 1], "real numbers"),
        (X, y[:-1], "499 labels"),
        (X, np.zeros(500), "class"),
        (X, X[:, 0], "classification"),
        (X, np.eye(2)[y], "shape"),
        (X, np.where(y, 1, np.nan), "missing"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_data_is_refused_in_one_line(rows, labels, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        select(rows, labels, task="classification")
    assert "\n" not in str(refusal.value)
