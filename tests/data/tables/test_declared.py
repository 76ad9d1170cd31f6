"""What a type declares is obeyed, and no row or class is dropped or merged unsaid."""

import io

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from memetic.data.schema import Schema
from memetic.data.tables.frames import encode_frame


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
