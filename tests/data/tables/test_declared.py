"""What a type declares is obeyed, and no row or class is dropped or merged unsaid."""

import io
from dataclasses import replace

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from memetic.data.roles import Roles
from memetic.data.schema import Column, Schema
from memetic.data.tables.frames import encode_frame, frame_features


def parquet(**columns):
    file = io.BytesIO()
    pq.write_table(pa.table(columns), file)
    return file.getvalue()


@pytest.mark.parametrize(
    "levels", [["Na", "K", "null"], ["1.1", "1.10", "1.2"], ["01", "1", "2"], ["yes", "Yes", "no"]]
)
@pytest.mark.parametrize("kind", [pa.string(), pa.string_view(), pa.dictionary(pa.int8(), pa.string())])
def test_every_spelling_of_declared_text_is_a_class_or_a_category(read, levels, kind, tmp_path):
    cells = pa.array(levels * 2, kind)
    data = read(parquet(c=cells, y=cells), "train")
    assert data.y.tolist() == levels * 2
    assert [data.schema.feature_names[at] for at in data.X.argmax(axis=1)] == [f"c={level}" for level in levels * 2]
    schema = Schema.from_json(data.schema.to_json())
    later = read("c,y\n" + "".join(f"{level},{level}\n" for level in levels), schema=schema)
    assert (later.X.tolist(), later.y.tolist(), schema.format) == (data.X[:3].tolist(), levels, 2)
    data.write_subset([1], tmp_path / "out")
    assert pq.read_table(tmp_path / "out")["y"].to_pylist() == levels[1:2]


def test_a_schema_that_needs_nothing_new_is_stored_in_format_1(read):
    schema = read("size,city,y\n1.5,Oslo,a\n2,,b\n").schema
    assert schema.format == 1
    assert set(schema.to_json()["table"]) == {"names", "label", "columns", "has_header", "decimal_mark"}
    assert set(schema.to_json()["table"]["columns"][1]) == {"name", "kind", "fill", "categories", "date_format"}


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("zip,y\n02101,a\n94101,b\n02101,a\n", {}),
        ("zip,y\n2101,a\n94101,b\n2101,a\n", {"categorical": ["zip"]}),
        (parquet(zip=["2101", "94101", "2101"], y=["a", "b", "a"]), {}),
    ],
)
def test_codes_in_digits_are_categories_even_once_their_zeros_are_lost(read, content, options):
    data = read(content, **options)
    assert data.X.tolist() == [[1, 0], [0, 1], [1, 0]]
    for frame in (pd.DataFrame({"zip": [94101, 2101]}), pl.DataFrame({"zip": [94101.0, 2101.0]})):
        assert encode_frame(frame, data.schema.table).tolist() == [[0, 1], [1, 0]]


def test_numbers_that_a_gap_made_text_stay_numbers(read):
    assert read(parquet(x=["1", "?", "3", " "], y=[0, 1, 0, 1])).X.ravel().tolist() == [1, 2, 3, 2]


def test_classes_in_csv_that_look_like_gaps_or_like_one_number(read, refusal):
    assert read("x,y\n1,Na\n2,K\n3,Null\n4,\n").schema.classes == ("K", "Na", "Null")
    assert any(notice.startswith("Taken as no label: 'null'") for notice in read("x,y\n1,a\n2,b\n3,null\n").notices)
    assert "Labels read as one class: '1.0 as 1'." in read("x,y\n1,1\n2,0\n3,1.0\n").notices
    text = "x,y\n" + "1,1.1\n2,1.10\n3,1.2\n" * 3
    assert "'1.10' is nearly '1.1'" in refusal(text)
    assert read(text, categorical=["y"]).schema.classes == ("1.1", "1.10", "1.2")


def test_a_label_keeps_its_line_break(read):
    text = 'x,y\n1,"two\nlines"\n2,b\n'
    schema = read(text, "train").schema
    assert schema.spell_all(read(text, schema=schema).y) == ["two\nlines", "b"]


@pytest.mark.parametrize("columns", [["a", "b"], ["a"]])
@pytest.mark.parametrize("row", [0, 1, 3])
@pytest.mark.parametrize("options", [{}, {"sep": "\t"}, {"header": False}])
def test_a_row_of_empty_cells_is_a_row(read, columns, row, options):
    frame = pd.DataFrame({"a": [1.0, 2, 2, 9], "b": [5.0, 6, 6, 8], "y": [0, 1, 0, 1]})
    schema = read(frame[[*columns, "y"]].to_csv(index=False), "train").schema
    frame.iloc[row] = np.nan
    X = read(frame[columns].to_csv(index=False, **options), schema=schema).X
    assert X.tolist() == frame[columns].fillna({"a": 2, "b": 6}).to_numpy().tolist()
    assert row not in read(frame.to_csv(index=False, **options)).positions


def test_two_digit_years_keep_their_order(read):
    years = [1985, 1952, 2003, 1968, 1969]
    text = "born,y\n" + "".join(f"25/03/{year % 100:02},{year % 2}\n" for year in years)
    data = read(text, "train")
    assert pd.to_datetime(data.X[:, 0], unit="s").year.tolist() == years
    assert read("born\n25/03/52\n", schema=data.schema).X[0] == data.X[1]


def test_placeholders_for_labels_give_rows_without_labels(read, refusal):
    for train, later in ("1 1:1\n2 1:2\n", "unknown 1:3\n? 1:4\n"), ("x,y\n1,1\n2,2\n", "x,y\n3,unknown\n4,?\n"):
        data = read(later, schema=read(train, "train").schema)
        assert (data.X.sum(), data.y) == (7, None)
    assert refusal("1 1:1\n? 1:4\n") == "line 2: the label '?' is not a finite number"


@pytest.mark.parametrize(
    "levels", [[30, 10, 20], [0.5, 1.5, 2.5], pd.to_datetime(["2024-01-01", "2024-02-01", "2025-01-01"])]
)
def test_parquet_keeps_categories_that_are_no_text(read, levels):
    frame = pd.DataFrame({"c": pd.Categorical(list(levels) * 10), "y": pd.Categorical(np.arange(30) // 2 * 1.5)})
    for content in (frame.to_parquet(), parquet(c=pa.array(frame.c), y=pa.array(frame.y))):
        data = read(content, "train")
        assert data.X.shape == (30, 3) and (data.X.sum(axis=0) == 10).all() and len(data.schema.classes) == 15
        assert (read(frame.to_csv(index=False), schema=data.schema).X == data.X).all()
        assert (encode_frame(frame, data.schema.table) == data.X).all()


def test_row_groups_may_have_other_categories(read, tmp_path):
    kind = pa.dictionary(pa.int8(), pa.string())
    with pq.ParquetWriter(file := io.BytesIO(), pa.schema([("c", kind), ("y", pa.int64())])) as writer:
        for part in "pq":
            writer.write(pa.table({"c": pa.array([f"{part}{at % 100}" for at in range(300)], kind), "y": [0, 1] * 150}))
    read(file.getvalue()).write_subset([5, 399], tmp_path / "out")
    assert pq.read_table(tmp_path / "out")["c"].to_pylist() == ["p5", "q99"]


def test_sparks_timestamps_reach_the_year_9999(read, tmp_path):
    ends = np.array(["9999-12-31", "2020-01-01T00:00:00.5", "0001-01-01"], "datetime64[us]")
    table, file = pa.table({"end": ends, "y": [0, 1, 0]}), io.BytesIO()
    pq.write_table(table, file, use_deprecated_int96_timestamps=True, store_schema=False)
    data = read(file.getvalue())
    assert data.X[:, 0].tolist() == (ends.astype(np.int64) / 1e6).tolist()
    data.write_subset([0, 1, 2], tmp_path / "out")
    assert pq.read_table(tmp_path / "out") == table


def test_categories_of_durations_are_matched_in_any_unit(read):
    lengths = pd.to_timedelta([1, 1000, 1], "s")
    layout = frame_features(pd.DataFrame({"c": pd.Categorical(lengths.as_unit("s"))}), None, Roles(), None)[1]
    ticks = replace(layout, columns=(Column("c", "category", categories=("1000", "1000000")),))  # as format 2 has them
    for each in (layout, ticks):
        assert encode_frame(pd.DataFrame({"c": pd.Categorical(lengths.as_unit("ms"))}), each).tolist() == [
            [1, 0],
            [0, 1],
            [1, 0],
        ]


@pytest.mark.parametrize("gaps", ["", ",b\n" * 2, "?,b\n" * 9])
def test_the_level_that_read_csv_turns_into_a_gap_is_found_again(read, gaps):
    text = "veneer,y\n" + "None,a\nStone,b\n" * 5 + gaps
    data = read(text)
    layout = Schema.from_json(data.schema.to_json()).table
    assert (encode_frame(pd.read_csv(io.StringIO(text)), layout)[:10] == data.X[:10]).all()
    for frame in (pd.read_csv(io.StringIO(text), keep_default_na=False), pl.read_csv(text.encode())):
        assert (encode_frame(frame, layout) == data.X).all()


def test_what_format_2_made_of_sparks_timestamps_and_of_durations_as_classes_still_holds(read):
    moments = pa.array(1_700_000_000_000_000_000 + 123_457_000 * np.arange(50) ** 2, pa.timestamp("ns"))
    table, file = pa.table({"at": moments, "y": pa.array([1, 2] * 25, pa.duration("s"))}), io.BytesIO()
    pq.write_table(table, file, use_deprecated_int96_timestamps=True)
    schema = read(file.getvalue(), "train", split="random").schema
    data = read(file.getvalue(), schema=replace(schema, classes=(1, 2), spellings=()))
    assert data.X[:, 0].tolist() == (moments.cast(pa.int64()).to_numpy() / 1e9).tolist()
    assert data.y.tolist() == [1, 2] * 25
