import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from memetic.data.scaled_rows import ScaledRows
from memetic.data.scaling import fit_scaler
from memetic.data.splits import find_split
from memetic.data.splitter import Splitter


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def split(X, labels, groups=None, times=None, is_random=False, rows=None):
    rows = np.arange(len(labels)) if rows is None else rows
    scaled = ScaledRows(X, fit_scaler(X, rows, "auto"), rows, centre=True)
    return find_split(scaled, labels, rows, groups, times, is_random, np.random.default_rng(0))


def noisy(rng, n_rows, width=10):
    X = rng.normal(size=(n_rows, width))
    return X, (X[:, 0] + rng.normal(size=n_rows) > 0).astype(int)


def aside_of(splitter, count, seed=0):
    return splitter.hold_out(np.arange(len(splitter.labels)), count, np.random.default_rng(seed))


def leak(origin, kept, aside):
    return np.isin(origin[aside], origin[kept]).mean()


COPIED = {
    "exact": (np.full(600, 5), 10, 0),
    "twice": (np.full(1000, 2), 10, 0.01),
    "twice in a plane": (np.full(1000, 2), 2, 0.001),
    "five visits": (np.full(600, 5), 10, 0.2),
    "visits of half the rows": (1 + 4 * (np.arange(2400) < 400), 10, 0.2),
    "one to eight visits": (np.arange(800) % 8 + 1, 10, 0.1),
    "a twentieth of the rows": (1 + (np.arange(3000) < 150), 10, 0.02),
    "forty times": (np.full(60, 40), 10, 0.05),
    "wide": (np.full(500, 3), 100, 0.2),
    "a few rows oversampled": (1 + 99 * (np.arange(1000) < 20), 10, 0),
}


@pytest.mark.parametrize(("counts", "width", "jitter"), COPIED.values(), ids=COPIED)
def test_copies_stay_on_one_side_and_do_not_chain(rng, counts, width, jitter):
    X, labels = noisy(rng, len(counts), width)
    origin = rng.permutation(np.repeat(np.arange(len(counts)), counts))
    splitter = split(X[origin] + jitter * rng.normal(size=(len(origin), width)), labels[origin])
    kept, aside = aside_of(splitter, len(origin) // 4)
    assert leak(origin, kept, aside) <= 0.25 * jitter + 0.003
    assert len(aside) == pytest.approx(len(origin) / 4, rel=0.1)
    assert np.bincount(splitter.copies).max() <= 4 * counts.max()
    assert ("Near copies" if jitter else "Exact copies") in splitter.notes[0]


ORDINARY = {
    "line": lambda rng: rng.normal(size=(3000, 1)),
    "plane": lambda rng: rng.random((3000, 2)),
    "few rows": lambda rng: rng.normal(size=(40, 2)),
    "heavy tails": lambda rng: np.exp(2 * rng.normal(size=(3000, 3))),
    "clusters": lambda rng: 30 * rng.normal(size=(12, 4))[rng.integers(12, size=3000)] + rng.normal(size=(3000, 4)),
    "long grid": lambda rng: 1.0 * rng.permutation(np.indices((700, 4)).reshape(2, -1).T),
    "lattice": lambda rng: 1.0 * rng.integers(6, size=(3000, 6)),
    "flags": lambda rng: 1.0 * (rng.random((3000, 40)) < 0.1),
    "one-hot": lambda rng: sparse.csr_array(
        np.c_[rng.normal(size=(2000, 2)), np.eye(600)[rng.integers(600, size=2000)]]
    ),
}


@pytest.mark.parametrize("make", ORDINARY.values(), ids=ORDINARY)
def test_ordinary_data_has_no_near_copies_and_no_order(rng, make):
    X = make(rng)
    splitter = split(X, rng.integers(2, size=X.shape[0]))
    assert not any("Near" in note for note in splitter.notes)
    assert (splitter.kind, splitter.is_ordered) == ("random", False)


def test_the_few_rows_that_coarse_columns_allow_are_not_copies(rng):
    place = rng.integers(12, size=1200)
    assert len(set(split(np.eye(12)[place], place % 2).units)) == 1200


def test_a_draw_is_stratified_and_spares_rare_classes(rng):
    labels = rng.permutation(np.repeat([0, 1, 2], [900, 100, 19]))
    kept, aside = aside_of(split(rng.normal(size=(1019, 5)), labels), 200)
    assert np.bincount(labels[aside], minlength=3) == pytest.approx([180, 20, 0], abs=1)
    assert np.union1d(kept, aside).tolist() == list(range(1019))


@pytest.mark.parametrize(
    ("sizes", "expected"), [([10] * 100, 200), ([500] * 2, 500), ([800] + [20] * 10, 200), ([990, 10], 10)]
)
def test_whole_groups_are_held_out(rng, sizes, expected):
    groups = rng.permutation(np.repeat([f"g{number}" for number in range(len(sizes))], sizes))
    splitter = split(*noisy(rng, 1000), groups)
    kept, aside = aside_of(splitter, 200)
    assert (splitter.kind, leak(groups, kept, aside), len(aside)) == ("group", 0, expected)
    folds = splitter.folds(np.arange(1000), 5, rng)
    assert [leak(groups, *fold) for fold in folds] == [0] * min(5, len(sizes))


@pytest.mark.parametrize("seed", range(6))
def test_a_group_that_holds_a_whole_class_is_passed_over_for_another(rng, seed):
    (X, labels), groups = noisy(rng, 300), np.arange(300) // 100
    labels[:50] = 2
    assert set(groups[aside_of(split(X, labels, groups), 60, seed)[1]]) in ({1}, {2})


def test_groups_that_are_the_classes_cannot_be_held_out_and_a_note_says_so(rng):
    X, labels = noisy(rng, 300)
    splitter = split(X, labels, labels)
    assert splitter.kind == "random" and "known groups only" in splitter.notes[-1]


def test_groups_that_share_a_row_are_joined_unless_all_do(rng):
    (X, labels), groups = noisy(rng, 1000), np.arange(1000) // 10
    X[10] = X[0]
    assert len(set(split(X, labels, groups).units)) == 99
    X[::10], labels[::10] = X[0], 0
    assert len(set(split(X, labels, groups).units)) == 100


@pytest.mark.parametrize("kind", [float, "datetime64[D]"])
def test_the_latest_rows_are_held_out_and_folds_are_contiguous(rng, kind):
    days = rng.permutation(1000) // 10
    splitter = split(*noisy(rng, 1000), times=days.astype(kind))
    assert splitter.kind == "time"
    assert aside_of(splitter, 203)[1].tolist() == np.flatnonzero(days >= 80).tolist()
    assert [set(days[test] // 25) for _, test in splitter.folds(np.arange(1000), 4, rng)] == [{0}, {1}, {2}, {3}]


def test_a_class_that_only_the_latest_rows_have_is_still_learned(rng):
    X, labels = noisy(rng, 1000)
    labels[-60:] = 2
    assert aside_of(split(X, labels, times=np.arange(1000)), 200)[1].tolist() == [*range(800, 940), *range(970, 1000)]


def test_with_groups_and_times_the_latest_groups_are_held_out(rng):
    splitter = split(*noisy(rng, 1000), np.arange(1000) // 10, np.arange(1000.0))
    assert aside_of(splitter, 200)[1].tolist() == list(range(800, 1000))


def test_a_random_split_ties_exact_copies_only(rng):
    X, labels = noisy(rng, 200)
    X[1] = X[0]
    splitter = split(X, labels, np.arange(200) // 10, np.arange(200), is_random=True)
    assert (splitter.kind, len(set(splitter.units))) == ("random", 199)


def test_drifting_rows_are_ordered_and_can_be_held_out_in_stretches(rng):
    X, labels = noisy(rng, 2000)
    splitter = split(X.cumsum(axis=0) + X, labels)
    assert splitter.is_ordered
    kept, aside = aside_of(splitter.in_stretches(), 400)
    assert (len(aside), leak(np.arange(2000) // 100, kept, aside)) == (400, 0)


def test_sorting_by_label_is_no_order(rng):
    labels = np.arange(2000) // 400
    assert not split(rng.normal(size=(2000, 5)) + 10 * labels[:, None], labels).is_ordered


def test_absent_rows_are_tied_to_nothing(rng):
    X, labels = noisy(rng, 100)
    assert len(set(split(np.r_[X, X], np.r_[labels, labels], rows=np.arange(100, 200)).units)) == 200


@settings(derandomize=True, deadline=None)
@given(
    st.lists(st.tuples(st.integers(0, 12), st.integers(0, 3), st.sampled_from([1, 25])), min_size=1, max_size=30),
    st.sampled_from(["group", "time"]),
    st.integers(0, 300),
)
def test_every_class_is_always_trained_on_and_units_are_never_parted(runs, kind, count):
    keys, labels = np.repeat(np.array(runs)[:, :2], np.array(runs)[:, 2], axis=0).T
    splitter, rows = Splitter(kind, labels, keys, keys, keys if kind == "time" else None), np.arange(len(keys))
    for kept, aside in [aside_of(splitter, count), *splitter.folds(rows, 4, np.random.default_rng(0))]:
        assert set(labels[kept]) == set(labels)
        assert sorted([*kept, *aside]) == rows.tolist()
        assert kind == "time" or not set(keys[kept]) & set(keys[aside])


def test_over_time_a_run_of_rows_is_one_piece_of_evidence(rng):
    times = rng.permutation(900).astype(float)
    X, labels = rng.normal(size=(900, 5)), rng.integers(2, size=900)
    assert split(X, labels, times=times).evidence.tolist() == (times // 30).tolist()
    assert len(set(split(X, labels).evidence)) == 900


def test_a_time_with_many_rows_is_several_pieces_of_evidence(rng):
    X, labels, rows = rng.normal(size=(900, 5)), rng.integers(2, size=900), np.arange(900)
    assert split(X, labels, times=rows // 180 * 1.0).evidence.tolist() == (rows // 30).tolist()
    assert split(X, labels, times=rows // 20 * 1.0).evidence.tolist() == (rows // 20 * 20 // 30).tolist()


@pytest.mark.parametrize("is_copied", [False, True])
def test_repeats_are_observations_only_where_chance_explains_them(rng, is_copied):
    levels = rng.integers([60, 60, 60] if is_copied else [20, 12, 1], size=(1000 if is_copied else 5000, 3))
    X = np.c_[np.eye(60)[levels[:, 0]], levels[:, 1:], 2.5 * levels[:, 1]].repeat(5 if is_copied else 1, axis=0)
    n_units = len(set(split(X, X[:, -1].astype(int) % 2).units))
    assert n_units <= 1000 if is_copied else n_units == 5000


def test_under_time_each_turn_learns_only_from_its_past(rng):
    turns = split(*noisy(rng, 800), times=np.arange(800.0)).turns(np.arange(800), 4, rng)
    assert [(len(train), test[0], test[-1]) for train, test in turns] == [(n, n, n + 99) for n in (400, 500, 600, 700)]


@pytest.mark.parametrize(("levels", "columns", "times"), [(5, 5, 2), (5, 5, 8), (2, 12, 2), (4, 5, 2)])
def test_a_survey_that_was_appended_to_itself_is_copies(rng, levels, columns, times):
    X = np.tile(1.0 * rng.integers(levels, size=(1200, columns)), (times, 1))
    assert len(set(split(X, X[:, 0].astype(int) % 2).units)) <= 1200


@pytest.mark.parametrize(("levels", "columns"), [(5, 5), (2, 11), (60, 2)])
def test_a_survey_whose_answers_mostly_recur_is_observations(rng, levels, columns):
    X = 1.0 * rng.integers(levels, size=(6000, columns))
    assert len(set(split(X, X[:, 0].astype(int) % 2).units)) == 6000
