"""A frame takes the same way as the same table in a file, in every function and estimator."""

import json
import uuid

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.svm import SVC

import memetic
from memetic.data.dataset import read_dataset
from memetic.data.features import as_rows
from memetic.report.plots import plot_subset

QUICK = {"max_size": 20, "random_state": 0, "n_jobs": 1}


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    size, city = rng.normal(size=300).round(3), rng.choice(["Oslo", "Rome", "Bern"], 300)
    columns = {
        "customer_id": rng.integers(100, size=300),
        "when": pd.date_range("2024-01-01", periods=300, freq="5h").astype(str),
        "size": np.where(np.arange(300) % 25, size, np.nan),
        "city": city,
        "won": np.where(size + 2 * (city == "Oslo") > 0.5, "yes", "no"),
    }
    return pd.DataFrame(columns)


@pytest.fixture(scope="module")
def X(table):
    return table.drop(columns="won")


@pytest.fixture(scope="module")
def selection(X, table):
    return memetic.select_subset(X, table.won, test=(X.iloc[:, ::-1], table.won), **QUICK)


@pytest.mark.parametrize("load", [pd.read_csv, pl.read_csv, lambda path: pl.read_csv(path, try_parse_dates=True)])
def test_a_frame_gives_the_features_groups_and_times_of_its_file(table, load, tmp_path):
    table.to_csv(tmp_path / "table.csv", index=False)
    file, frame = read_dataset(tmp_path / "table.csv"), load(tmp_path / "table.csv")
    data = as_rows(frame[list(table.columns[:-1])], frame["won"])
    for name in ("X", "groups", "times"):
        np.testing.assert_array_equal(getattr(data, name), getattr(file, name))
    np.testing.assert_array_equal(data.groups, pd.factorize(table.customer_id)[0])
    assert set(np.diff(data.times)) == {5 * 3600}
    assert set(data.notices) >= {notice for notice in file.notices if notice.startswith(("Group", "Time"))} != set()


def test_groups_and_times_may_be_arrays_names_or_switched_off(X, table):
    given = as_rows(X, table.won, groups=X.city.to_numpy(), times=pd.to_datetime(X.when)[::-1])
    assert (given.groups.max(), set(np.diff(given.times))) == (2, {-5 * 3600})
    assert "customer_id" not in {column.name for column in given.schema.table.columns}
    named = as_rows(X, table.won, groups="city", times="size")
    assert (named.groups.max(), named.times[1]) == (2, X["size"][1])
    mixed = as_rows(X, table.won, groups=X.city, split="random")
    assert (mixed.groups, mixed.times, mixed.schema.table.feature_names[0]) == (None, None, "when")


def test_a_dated_index_is_the_time_axis(X, table):
    dated = X[["size", "city"]].set_axis(pd.to_datetime(X.when))
    assert set(np.diff(as_rows(dated, table.won).times)) == {5 * 3600}


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"groups": [1, 2]}, "shape"), ({"groups": "city"}, "no frame"), ({"times": ["a", "b"] * 2}, "neither dates")],
)
def test_groups_and_times_that_do_not_fit_are_refused(options, cause):
    with pytest.raises(memetic.InputError, match=cause):
        as_rows(np.eye(4), [0, 1, 0, 1], **options)


def test_columns_are_matched_by_name(selection, X, table):
    assert selection.report.model.accuracy > 0.85
    np.testing.assert_array_equal(selection.predict(pl.from_pandas(X.iloc[:, :0:-1])), selection.predict(X))
    rows = selection.indices
    svc = SVC(**selection.svc_params).fit(selection.transform(X.iloc[rows]), table.won[rows])
    assert svc.score(selection.transform(X), table.won) == pytest.approx(selection.report.subset.accuracy, abs=0.01)


def test_numbered_columns_are_matched_by_number():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 3)))
    selection = memetic.select_subset(frame, frame[0] > 0, report=False, **QUICK)
    np.testing.assert_array_equal(selection.encode(frame[[2, 0, 1]]), frame)


def test_the_encoding_is_saved(selection, X, tmp_path):
    selection.save(tmp_path)
    stored = memetic.load(tmp_path)
    assert (stored.layout, stored.layout.label) == (selection.layout, "won")
    assert json.loads((tmp_path / "selection.json").read_text())["format"] == 2
    np.testing.assert_array_equal(stored.predict(X.iloc[:, ::-1]), selection.predict(X))


def test_another_point_and_a_plot_take_the_frame(selection, X, table):
    size = len(selection.frontier[0].indices)
    taken = memetic.take_point(selection, X.iloc[:, ::-1], table.won, max_size=size, n_jobs=1)
    assert (len(taken.indices), taken.feature_names) == (size, selection.feature_names)
    assert plot_subset(taken, X, table.won).get_xlabel() == "first principal axis"


def test_the_estimators_take_the_frame(X, table):
    classifier = memetic.MemeticSVC(**QUICK).fit(X, table.won, groups="customer_id")
    assert classifier.score(X.iloc[:, ::-1], table.won) > 0.85
    selector = memetic.MemeticSelector(SVC(C=10, gamma=0.2), **QUICK)
    pd.testing.assert_frame_equal(selector.fit_resample(X, table.won)[0], X.iloc[selector.sample_indices_])


def test_a_comparison_takes_the_frame(X, table):
    comparison = memetic.compare_methods(X, table.won, methods=["guided"], repeats=1, **QUICK)
    assert comparison.outcomes[0].accuracy > 0.8
    assert comparison.notices[0].startswith("Group column: 'customer_id'")


def test_uuids_that_repeat_are_the_groups(X, table):
    keys = [uuid.UUID(int=int(number)) for number in X.customer_id]
    data = as_rows(X.drop(columns="customer_id").assign(key=keys), table.won)
    np.testing.assert_array_equal(data.groups, pd.factorize(X.customer_id)[0])


def test_a_selector_keeps_every_column_that_its_svc_will_see():
    frame = pd.DataFrame({"id": range(60), "x": np.arange(60) % 7 / 2})
    selector = memetic.MemeticSelector(SVC(gamma=0.1), **QUICK).fit(frame, frame.x > 1)
    assert selector.selection_.feature_names == ("id", "x")


def test_a_missing_label_is_refused_with_its_row(X, table):
    with pytest.raises(memetic.InputError, match="first at row 7"):
        memetic.select_subset(X, table.won.mask(table.index == 7))


@pytest.fixture(scope="module")
def as_wide_as_its_features():
    """The id is left out, and `sex` makes two features."""
    rng = np.random.default_rng(0)
    columns = {"id": range(200), "a": rng.normal(size=200), "sex": pd.Categorical(rng.integers(2, size=200))}
    return pd.DataFrame(columns), columns["a"] > 0


def test_an_array_holds_the_frames_own_columns_for_an_estimator(as_wide_as_its_features):
    frame, y = as_wide_as_its_features
    classifier = memetic.MemeticSVC(gamma=0.3, **QUICK).fit(frame, y)
    for rows in (frame.to_numpy(float), frame.to_numpy(object), frame.to_numpy().tolist()):
        np.testing.assert_array_equal(classifier.predict_proba(rows), classifier.predict_proba(frame))
        assert classifier.score(rows, y) > 0.9


def test_an_array_that_may_hold_cells_or_features_is_refused(as_wide_as_its_features, command, tmp_path):
    frame, y = as_wide_as_its_features
    selection = memetic.select_subset(frame, y, gamma=0.3, report=False, **QUICK)
    with pytest.raises(memetic.InputError, match="the table's own or its encoded features"):
        selection.predict(frame.to_numpy(float))
    frame.assign(y=y).to_parquet(data := tmp_path / "rows.parquet")
    assert command("select", data, "-o", tmp_path / "a", "-g", "0.3", "--max-size", "20").status == 0
    assert command("select", data, "-o", tmp_path / "b", "--from", tmp_path / "a", "--max-size", "20").status == 0


def test_an_array_of_numbers_can_only_be_the_features_of_a_table_with_words(as_wide_as_its_features):
    frame, y = as_wide_as_its_features
    frame = frame.assign(sex=frame.sex.cat.rename_categories(["f", "m"]))
    selection = memetic.select_subset(frame, y, gamma=0.3, report=False, **QUICK)
    for rows in (selection.encode(frame), frame.to_numpy()):
        np.testing.assert_array_equal(selection.predict(rows), selection.predict(frame))


def test_a_lazy_frame_is_refused_by_name(selection, X, table):
    lazy, classifier = pl.from_pandas(X).lazy(), memetic.MemeticSVC(**QUICK)
    for call in (memetic.select_subset, memetic.compare_methods, classifier.fit, memetic.MemeticSelector(SVC()).fit):
        with pytest.raises(memetic.InputError, match=r"LazyFrame.*collect"):
            call(lazy, table.won)
    for call in (selection.predict, lambda y: memetic.select_subset(X, y)):
        with pytest.raises(memetic.InputError, match=r"LazyFrame.*collect"):
            call(lazy)
