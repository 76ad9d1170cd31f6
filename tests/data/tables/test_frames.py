"""Typed columns: Parquet files, and frames in memory."""

import io

import pandas as pd
import polars as pl
import pytest

from memetic.data.errors import InputError
from memetic.data.tables.frames import encode_frame

CSV = "size,city,member,day,y\n1,Oslo,true,1970-01-02,a\n,,false,1970-01-04,b\n4,Rome,true,,a\n"
X = [[1, 0, 1, 0, 1, 86_400], [2.5, 1, 0, 0, 0, 259_200], [4, 0, 0, 1, 1, 172_800]]


@pytest.fixture
def frame():
    return pd.read_csv(io.StringIO(CSV), parse_dates=["day"]).set_axis([7, 3, 5])


def test_parquet_gives_what_the_same_table_gives_as_csv(read, frame):
    data = read(frame.to_parquet(), "data.parquet")
    assert data.X.tolist() == read(CSV).X.tolist() == X
    assert data.y.tolist() == ["a", "b", "a"]


def test_a_parquet_subset_keeps_its_types(read, frame, tmp_path):
    data = read(frame.to_parquet())
    data.write_subset([2, 0], tmp_path / data.subset_name)
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "subset.parquet"), frame.iloc[[0, 2]])


def test_lists_are_left_out_as_features_and_refused_as_labels(read, refusal, frame):
    content = frame.assign(tags=[[1], [2, 3], []]).to_parquet()
    assert "Left out as neither numbers nor text: 'tags'." in read(content, label="y").notices
    assert "multilabel" in refusal(content)


@pytest.mark.parametrize(
    "load",
    [
        pd.read_csv,
        lambda text: pd.read_csv(text, parse_dates=["day"]).convert_dtypes().iloc[:, ::-1],
        lambda text: pd.read_csv(text, dtype="category").drop(columns="y"),
        lambda text: pd.read_csv(text, header=None, skiprows=1),
        lambda text: pl.read_csv(text, try_parse_dates=True, schema_overrides={"city": pl.Categorical}),
    ],
)
def test_a_frame_is_encoded_as_the_training_file_was(read, load):
    assert encode_frame(load(io.StringIO(CSV)), read(CSV).schema.table).tolist() == X


def test_a_column_of_numbers_and_words_is_encoded_without_changing_the_frame(read, frame):
    mixed = frame.assign(size=[1, "?", 4.0])
    before = mixed.copy()
    assert encode_frame(mixed, read(CSV).schema.table).tolist() == X
    pd.testing.assert_frame_equal(mixed, before)


def test_a_categorical_column_of_numbers_is_one_hot_encoded(read, frame):
    data = read(frame.assign(grade=pd.Categorical(["2", "1", "2"])).to_parquet(), label="y")
    assert data.schema.feature_names[-2:] == ("grade=1", "grade=2")


def test_a_frame_that_lacks_a_column_is_refused(read, frame):
    with pytest.raises(InputError, match="'city'"):
        encode_frame(frame.drop(columns="city"), read(CSV).schema.table)


def test_damaged_parquet_is_refused(refusal, frame):
    content = frame.to_parquet()
    assert "Parquet" in refusal(content[:4] + bytes(40) + content[44:])
