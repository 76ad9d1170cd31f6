import io
import pickle

import numpy as np
import pandas as pd
import pytest

from memetic.data.arrays import dense
from memetic.data.schema import WEEKDAYS, Column, TableLayout
from memetic.data.tables.frames import encode_frame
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
