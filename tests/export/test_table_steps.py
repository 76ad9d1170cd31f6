import io
import pickle
from datetime import time
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest

from memetic.data.arrays import dense
from memetic.data.dataset import read_dataset
from memetic.data.roles import Roles
from memetic.data.schema import WEEKDAYS, Column, TableLayout
from memetic.data.tables.frames import encode_frame, frame_features
from memetic.export.probe_frame import probe_frame
from memetic.export.table_steps import table_encoder

pytestmark = pytest.mark.filterwarnings("error")

TEXT = """id,size,ok,town,grade,zip,born,seen,kind
1,2.5,true,Paris,a,7,31/01/1990,2024-01-01 06:30,x
2, ,false, ROME ,A,12,,2024-03-09 23:00,y
3,-1,,,b,,01/02/2001,,x
4,?,true,Oslo,a,99,15/07/1965,1969-12-30 12:00,y
"""
COLUMNS = (
    Column("size", "number", 3.5),
    Column("ok", "flag", 1),
    Column("town", "category", categories=("", "Paris", "Rome")),
    Column("grade", "category", categories=("A", "a")),
    Column("zip", "category", categories=("12", "7", "")),
    Column("born", "date", 5e8, date_format="%d/%m/%Y"),
    Column("seen", "hour sine", date_format="ISO8601"),
    Column("seen", "hour cosine", date_format="ISO8601"),
    Column("seen", "weekday", categories=WEEKDAYS, date_format="ISO8601"),
)
LAYOUT = TableLayout(tuple(TEXT.split()[0].split(",")), "kind", COLUMNS)


@pytest.mark.parametrize("options", [{}, {"parse_dates": ["seen"]}, {"dtype_backend": "numpy_nullable"}])
def test_a_frame_is_encoded_as_predict_encodes_it_in_any_order_of_columns(options):
    frame, pickled = pd.read_csv(io.StringIO(TEXT), **options), pickle.dumps(table_encoder(LAYOUT))
    assert b"memetic" not in pickled
    for given in (frame, frame.iloc[:, :0:-1], frame[2:3]):
        np.testing.assert_allclose(
            dense(pickle.loads(pickled).transform(given)), encode_frame(given, LAYOUT), atol=1e-9
        )


def test_a_table_without_a_header_is_taken_by_position():
    layout = TableLayout(("1", "2", "3"), "1", (Column("3", "number", 9.0),), has_header=False)
    assert table_encoder(layout).transform(np.array([[1, 2], [3, np.nan]])).tolist() == [[2], [9]]


def test_a_cell_that_pandas_left_as_text_is_an_error():
    with pytest.raises(ValueError, match="2,5"):
        table_encoder(LAYOUT).transform(pd.read_csv(io.StringIO(TEXT.replace("2.5", '"2,5"'))))


DAYS = pd.to_datetime(["1952-03-25", "2003-12-31", "1985-07-14"])
OWN_COLUMNS = {
    "odd spaces": ["Red\u00a0brick", "Red  tile", " Zu\u0308rich"],
    "levels that tidying would merge": ["a b", "a  b", "A b"],
    "levels named like gaps": ["None", "nan", None],
    "categories of dates": pd.Categorical(DAYS),
    "categories of zoned times": pd.Categorical(DAYS.tz_localize("Asia/Tokyo") + pd.Timedelta("1.5s")),
    "categories of float32": pd.Categorical(np.array([0.1, 1e-7, 3], np.float32)),
    "categories of durations": pd.Categorical(pd.to_timedelta([1, 86_400, None], "s")),
    "categories of booleans": pd.Categorical([True, False, None]),
    "categories of intervals": pd.cut([1, 5, 9], 3),
    "categories of times": pd.Categorical([time(1), time(2, 30), None]),
    "codes": ["02101", "94101", "007"],
    "durations": pd.to_timedelta([-5, 90_000.5, None], "s"),
    "durations as text": ["0 days 01:20:38", "2 days", "?"],
    "times of day": [time(1), time(2, 30, 0, 500), None],
    "times of day as text": ["1:05 PM", "11:30 AM", None],
    "true and false": ["true", "FALSE", None],
    "booleans with gaps": pd.array([True, False, None]),
    "integers with gaps": pd.array([1, 5, None]),
    "decimals": [Decimal("1.25"), Decimal(3), None],
    "amounts": [" $1,234.5 ", "12 %", "?"],
    "padded dates": [" 02/21/2024", "03/01/2024 ", ""],
    "dates": [*DAYS.date[:2], None],
    "zoned dates": DAYS.tz_localize("Asia/Tokyo"),
    "the year 9999": np.array(["9999-12-31", "2020-01-01", "NaT"], "datetime64[us]"),
    "months": DAYS.to_period("M"),
    "two-digit years": DAYS.strftime("%d/%m/%y"),
}


def assert_encodes_alike(frame, layout):
    encoder = pickle.loads(pickled := pickle.dumps(table_encoder(layout)))
    assert b"memetic" not in pickled
    for rows in (frame, frame[2:3]):
        np.testing.assert_allclose(dense(encoder.transform(rows)), encode_frame(rows, layout), rtol=1e-12, atol=1e-6)


@pytest.mark.parametrize("kind", OWN_COLUMNS)
def test_a_frame_is_encoded_as_it_was_for_training(kind):
    frame = pd.concat([pd.DataFrame({"c": OWN_COLUMNS[kind], "x": 1.5})] * 3)
    layout = frame_features(frame, None, Roles(), None)[1]
    assert layout.columns[0].name == "c"
    assert_encodes_alike(frame, layout)
    assert_encodes_alike(probe_frame(encode_frame(frame, layout), layout), layout)


def test_a_polars_frame_is_matched_by_name():
    frame = pl.DataFrame({"x": [1.5, None, 2], "n": [1, 2, None], "day": DAYS.date.tolist(), "c": ["a", None, "b"]})
    assert_encodes_alike(frame[::-1].select(frame.columns[::-1]), frame_features(frame, None, Roles(), None)[1])


@pytest.mark.parametrize("options", [{}, {"skipinitialspace": True}, {"keep_default_na": False}])
@pytest.mark.parametrize("last", ["Stone", ""])
def test_what_read_csv_makes_of_a_file_is_encoded_as_the_file_is(options, last, tmp_path):
    rows = [f"None, {at}.5K, {'pending' if at == 3 else at / 4}, a\n" for at in range(20)]
    (path := tmp_path / "t.csv").write_text("".join(["veneer, volume, x ,y\n", *rows, f"Stone,1,1,b\n{last},2,2,b\n"]))
    data, frame = read_dataset(path), pd.read_csv(path, **options)
    assert_encodes_alike(frame, data.schema.table)
    for rows in (frame, frame.to_numpy()[:, :3]):
        np.testing.assert_allclose(dense(table_encoder(data.schema.table).transform(rows))[:-1], data.X[:-1])


@pytest.mark.parametrize("names", [[1, 2, 3], [400.5, 410.0, 0.5], ["a", 0, 7], list(DAYS)])
def test_names_that_are_no_text_are_matched(names):
    frame = pd.DataFrame(np.arange(12).reshape(4, 3) / 7, columns=names)
    assert_encodes_alike(frame.iloc[:, ::-1], frame_features(frame, None, Roles(), None)[1])
