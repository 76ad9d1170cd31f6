"""Ids, row numbers, groups and the time axis."""

import numpy as np
import pandas as pd
import pytest

ROWS = np.arange(240)
RNG = np.random.default_rng(0)
VISITS = RNG.permutation(np.repeat(np.arange(60), 4))
HOURS = pd.date_range("2024-01-01", periods=240, freq="3h")  # from a Monday
NOISE = RNG.normal(size=240).round(3)


def table(**columns):
    return pd.DataFrame({**columns, "x": NOISE, "y": ROWS % 2}).to_csv(index=False)


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("customer_id", 1000 + 7 * VISITS),
        ("PatientID", [f"p{visit}" for visit in VISITS]),
        ("USERID", VISITS),
        ("subject#", VISITS),
        ("id", ROWS % 60),
        ("ref", [f"C{visit:05}" for visit in VISITS]),
        ("from", [f"user{visit}@example.com" for visit in VISITS]),
    ],
)
def test_an_id_that_repeats_gives_the_groups_and_no_feature(read, name, cells):
    data = read(table(**{name: cells}))
    assert data.schema.feature_names == ("x",)
    assert data.groups.tolist() == pd.factorize(pd.Series(cells))[0].tolist()
    assert f"Group column: {name!r} (60 groups); it is no feature." in data.notices
    mixed = read(table(**{name: cells}), split="random")
    assert (mixed.groups, mixed.schema.feature_names) == (None, ("x",))


def test_of_several_ids_the_individual_is_the_group_and_the_others_are_categories(read):
    data = read(table(shop_id=ROWS % 12, customer_id=VISITS, kind_id=ROWS % 3))
    assert (data.schema.table.group, data.X.shape[1]) == ("customer_id", 12 + 3 + 1)


def test_rows_without_an_id_are_groups_of_their_own(read):
    assert read(table(customer_id=np.where(VISITS, VISITS, np.nan))).groups.max() + 1 == 59 + 4


def test_the_user_may_name_the_group_the_time_and_categories(read, refusal):
    text = table(farm=VISITS, age=NOISE * 2, user_id=ROWS % 20)
    data = read(text, group="farm", time="2", categorical=["user_id"])
    assert (data.groups.max(), data.times.tolist(), data.X.shape[1]) == (59, (NOISE * 2).tolist(), 21)
    assert "is the label" in refusal(text, group="y", label="y")
    assert "cannot be the time" in refusal(table(city=["a", "b"] * 120), time="city")


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("", RNG.permutation(np.r_[:200, :40])),
        ("No.", np.r_[1:121, 1:121]),
        ("index", np.r_[:400:2, :40]),
        ("Column1", np.r_[:100, :90, :50]),
    ],
)
def test_an_index_that_restarts_is_left_out(read, name, cells):
    data = read(table(**{name: cells}))
    assert (data.schema.feature_names, data.groups) == (("x",), None)


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("minute", [f"{row % 60:02}" for row in ROWS]),
        ("c", ROWS % 24),
        ("dose", np.r_[1:121, 1:121]),
        ("PAID", VISITS * 991 + ROWS),
        ("VALID", VISITS),
    ],
)
def test_cycles_and_amounts_are_no_ids(read, name, cells):
    assert read(table(**{name: cells})).schema.feature_names == (name, "x")


@pytest.mark.parametrize("order", [ROWS, ROWS[::-1], np.argsort(ROWS + 5 * NOISE), np.r_[0:240:2, 1:240:2]])
def test_a_date_that_the_rows_follow_is_the_time_and_gives_its_hour_and_weekday(read, order):
    times = HOURS[order]
    data = read(table(when=times), "train")
    assert data.times.tolist() == [time.timestamp() for time in times]
    np.testing.assert_allclose(data.X[:, 0], np.sin(2 * np.pi * times.hour / 24), atol=1e-9)
    assert data.X[:, 2:9].argmax(axis=1).tolist() == times.day_of_week.tolist()
    assert "Time column: 'when'; only its hour and weekday are learned from." in data.notices
    next_year = read(table(when=times + pd.Timedelta(weeks=52)), schema=data.schema)
    np.testing.assert_allclose(next_year.X, data.X, atol=1e-9)


@pytest.mark.parametrize(("cells", "split"), [(RNG.permutation(HOURS), "auto"), (HOURS, "random")])
def test_another_date_is_a_number(read, cells, split):
    data = read(table(when=cells), split=split)
    assert (data.times, data.schema.feature_names) == (None, ("when", "x"))


def test_a_timestamp_in_numbers_is_the_time_and_later_dates_are_no_features(read):
    data = read(table(timestamp=1.7e9 + 60 * ROWS))
    assert (data.times[1], data.schema.feature_names) == (1.7e9 + 60, ("x",))
    shipped = read(table(ordered=HOURS, shipped=HOURS + pd.Timedelta(days=1)))
    assert {column.name for column in shipped.schema.table.columns} == {"ordered", "x"}


@pytest.mark.parametrize("counter", [ROWS + 1, np.r_[:200, :40]])
@pytest.mark.parametrize("index", [0, 1, 9])
def test_a_libsvm_column_that_counts_the_rows_is_read_as_zero(read, counter, index):
    text = "".join(f"{row % 2} {index}:{count} 5:{x}\n" for row, count, x in zip(ROWS, counter, NOISE, strict=True))
    data = read(text, "train")
    assert data.notices == [f"Left out as row numbers: index {index}."]
    assert (data.X.toarray().sum(axis=1).tolist(), data.file.svm_scale_reads) == (NOISE.tolist(), False)
    assert read(f"1 {index}:7 5:2\n", schema=data.schema).X.data.tolist() == [2]
