from datetime import UTC, datetime, timedelta

import numpy as np
import pandas as pd
import pytest

from memetic.data.tables import encoding
from memetic.data.tables.frames import encode_frame

MOMENTS = [datetime(2024, 1, 5, tzinfo=UTC) + timedelta(days=9 * row) for row in range(30)]
NUMBERS = [f"{row * 7 % 30}.5" for row in range(30)]


def table(cells, name="c"):
    """A table with this column, a constant one and a label."""
    return f"{name},x,y\n" + "".join(f'"{cell}",1,{"ab"[row % 2]}\n' for row, cell in enumerate(cells))


def says(data, start):
    return next(notice for notice in data.notices if notice.startswith(start))


def test_text_is_one_hot_encoded_and_missing_text_is_a_category(read):
    data = read(table(["red", "?", "blue", "", "red"]))
    assert data.schema.feature_names == ("c=?", "c=blue", "c=red", "x")
    assert data.X[:, :3].argmax(axis=1).tolist() == [2, 0, 1, 0, 2]


def test_short_codes_keep_their_case(read):
    assert read(table(["Aa", "aa", "AA", "aa"])).X.shape[1] == 4


def test_missing_numbers_get_the_training_median(read):
    data = read(table(["1", "?", "2", "", "9", "NaN", "#N/A"]), "train")
    assert data.X[:, 0].tolist() == [1, 2, 2, 2, 9, 2, 2]
    assert ": 4 (first at line 3, column 'c'" in says(data, "Missing values")
    assert read(table(["100", ""]), schema=data.schema).X[:, 0].tolist() == [100, 2]


def test_a_stray_word_leaves_a_column_numeric_and_is_reported(read):
    data = read(table([*NUMBERS, "pending"]))
    assert data.schema.feature_names == ("c", "x")
    assert "line 32, column 'c': 'pending'" in says(data, "Words among numbers")


@pytest.mark.parametrize("cell", ["about 12", "12 kg", "1,5", "inf"])
def test_a_number_that_cannot_be_read_is_refused(refusal, cell):
    assert refusal(table([*NUMBERS, cell])).startswith(f"line 32, column 'c': {cell!r} is not a")


def test_levels_that_mix_numbers_and_words_are_categories(read):
    data = read(table(["0", "1", "2", "3+"] * 5))
    assert data.schema.feature_names == ("c=0", "c=1", "c=2", "c=3+", "x")
    assert "'c'" in says(data, "One-hot encoded, as they mix")


@pytest.mark.parametrize(
    "form",
    [
        *["%Y-%m-%d", "%Y-%m-%dT%H:%M:%SZ", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%m/%d/%y", "%d.%m.%Y %H:%M"],
        *["%d %b %Y", "%B %d, %Y", "%d-%b-%y", "%m/%d/%Y %I:%M:%S %p"],
    ],
)
def test_dates_become_seconds_however_they_are_written(read, form):
    text = table([moment.strftime(form) for moment in MOMENTS])
    data = read(text, "train", split="random")
    assert data.X[:, 0].tolist() == [moment.timestamp() for moment in MOMENTS]
    assert "'c'" in says(data, "Dates or times, used as numbers")
    iso = read(table([moment.date() for moment in MOMENTS]), "iso", split="random")
    assert np.array_equal(read(text, schema=iso.schema).X, data.X)
    assert np.array_equal(read(table([MOMENTS[0].strftime(form)]), schema=data.schema).X, data.X[:1])


def test_times_of_day_become_seconds(read):
    assert read(table(["00:01", "13:30", "", "9:00"])).X[:, 0].tolist() == [60, 48_600, 32_400, 32_400]


def test_dates_that_can_be_read_two_ways_are_not_guessed(read, refusal):
    text = table(["01/02/2024", "03/04/2024"])
    assert "'c'" in says(read(text), "Left out as dates that may have the day or the month first")
    assert "line 2, column 'c'" in refusal(text, schema=read(table(["2024-01-02", "2024-03-04"]), "train").schema)


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("n", range(1, 31)),
        ("n", [row * 7 % 30 for row in range(30)]),
        ("PassengerId", [row * 977 % 1009 for row in range(30)]),
        ("customer_id", [row * 977 % 1009 for row in range(30)]),
        ("email", [f"user{row}@example.com" for row in range(30)]),
    ],
)
def test_ids_are_left_out_and_not_needed_later(read, name, cells):
    data = read(table(cells, name), "train")
    assert data.schema.feature_names == ("x",)
    assert repr(name) in says(data, "Left out as ids")
    assert read("x\n4\n", schema=data.schema).X.tolist() == [[4]]


@pytest.mark.parametrize(
    ("name", "cells"),
    [("yearID", [1990 + row * 7 % 12 for row in range(30)]), ("paid", [row * 977 % 1009 for row in range(30)])],
)
def test_measurements_are_not_taken_for_ids(read, name, cells):
    assert read(table(cells, name)).schema.feature_names == (name, "x")


def test_an_empty_column_is_left_out(read):
    assert says(read(table(["", "?"])), "Left out") == "Left out as empty: 'c'."


def test_an_unseen_category_sets_no_feature(read):
    data = read(table(["green", "RED"]), schema=read(table(["red", "blue"]), "train").schema)
    assert data.X.tolist() == [[0, 0, 1], [0, 1, 1]]
    assert "'green'" in says(data, "Cells with a category")


def test_words_where_training_had_numbers_are_refused(read, refusal):
    assert "'low' is not a number" in refusal(table(["low", "high"]), schema=read(table(NUMBERS), "train").schema)


def test_a_large_table_of_many_categories_is_sparse(read, monkeypatch):
    text = table([f"city {row % 20}" for row in range(60)])
    dense = read(text).X
    monkeypatch.setattr(encoding, "_SMALL", 100)
    sparse = read(text).X
    assert np.array_equal(sparse.toarray(), dense)
    assert sparse.has_canonical_format


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("221.74K", 221_740),
        ("1.11M", 1_110_000),
        ("$2.0B", 2e9),
        ("-1.5k", -1500),
        ("(0.3T)", -3e11),
        ("1,250K", 1.25e6),
    ],
)
def test_a_suffix_scales_its_number(read, cell, value):
    data = read(table([cell, *NUMBERS]), "train")
    assert data.X[0, 0] == read(table([cell]), schema=data.schema).X[0, 0] == value


@pytest.mark.parametrize("others", [["7", "12"], ["1.2K", "3M"], ["14A", "2C"]])
def test_whole_numbers_before_a_b_are_codes(read, others):
    assert read(table([*(f"{at}B" for at in range(15)), *others] * 3)).schema.table.columns[0].kind == "category"


def test_a_suffix_means_nothing_in_a_header_a_class_or_a_few_levels(read):
    data = read("1M,3M,stage,y\n" + "0.5,0.7,2,5K\n0.1,0.2,2B,10K\n0.2,0.1,3,5K\n" * 4)
    assert (data.schema.feature_names, data.schema.classes) == (
        ("1M", "3M", "stage=2", "stage=2B", "stage=3"),
        ("10K", "5K"),
    )


@pytest.mark.parametrize(
    "spell",
    [str, lambda length: str(length.to_pytimedelta()), pd.Timedelta.isoformat],
    ids=["pandas", "Python", "ISO 8601"],
)
def test_durations_are_seconds(read, spell):
    seconds = [4838, 0, 3 * 86_400, 90_061.5, 59]
    lengths = pd.to_timedelta(seconds, "s")
    data = read(table([*map(spell, lengths), ""]), "train")
    assert (data.X[:, 0].tolist(), data.schema.format) == ([*seconds, 4838], 3)
    assert encode_frame(pd.DataFrame({"c": lengths, "x": 1}), data.schema.table)[:, 0].tolist() == seconds
    assert read(table(["-1 days +23:00:00", "36:00:00", "2 days"]), schema=data.schema).X[:, 0].tolist() == [
        -3600,
        129_600,
        172_800,
    ]


@pytest.mark.parametrize("cells", [["3 days", "2 weeks", "1 day"], ["3 days", "never", "1 day"], ["none", "unknown"]])
def test_levels_that_resemble_durations_or_gaps_are_categories(read, cells):
    assert read(table(cells * 5)).schema.feature_names[:-1] == tuple(f"c={cell}" for cell in sorted(cells))


@pytest.mark.parametrize("name", ["__null_dask_index__", "__index_level_0__"])
def test_an_index_that_dask_or_arrow_wrote_is_neither_a_feature_nor_the_label(read, name):
    frame = pd.DataFrame({"x": np.arange(30) % 7 / 2, "y": np.arange(30) // 15, name: np.arange(30) ** 2})
    for content in (frame.to_parquet(), frame.set_index(name).to_parquet(), frame.set_index(name).to_csv()):
        schema = read(content).schema
        assert (schema.feature_names, schema.table.label) == (("x",), "y")
