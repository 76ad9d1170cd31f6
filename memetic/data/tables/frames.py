"""The encoding of table files, for pandas and polars frames in memory."""

from typing import Any

import pandas as pd
import pyarrow as pa

from memetic.data.errors import InputError
from memetic.data.schema import TableLayout
from memetic.data.tables.encoding import align, encode
from memetic.data.tables.table import Table, distinct_names
from memetic.data.types import Matrix


def encode_frame(frame: Any, layout: TableLayout) -> Matrix:
    """Return the features of a frame under the layout of a training table (`Schema.table`)."""
    return encode(align(_as_table(frame), layout), layout)[0]


def _as_table(frame: Any) -> Table:
    if isinstance(frame, pd.DataFrame):
        columns = [_as_cells(series) for _, series in frame.items()]
    else:
        columns = [pa.chunked_array([series.to_arrow()]) for series in frame.get_columns()]
    if not columns or not len(frame):
        raise InputError("the frame has no rows or no columns")
    has_header = list(frame.columns) != list(range(len(columns)))
    return Table(dict(zip(distinct_names(list(frame.columns)), columns, strict=True)), has_header=has_header)


def _as_cells(series: pd.Series) -> pa.ChunkedArray:
    try:
        cells = pa.array(series, from_pandas=True)
    except (pa.ArrowException, TypeError, OverflowError):  # numbers and words in one column
        cells = pa.array(series.astype(object).astype("string"), from_pandas=True)
    return cells if isinstance(cells, pa.ChunkedArray) else pa.chunked_array([cells])
