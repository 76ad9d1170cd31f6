"""pandas and polars frames in memory, as tables."""

from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from memetic.data.arrays import is_frame, refuse_lazy
from memetic.data.errors import InputError
from memetic.data.roles import Roles
from memetic.data.rows import Features
from memetic.data.schema import Column, TableLayout
from memetic.data.tables.dates import typed_seconds
from memetic.data.tables.encoding import align, encode
from memetic.data.tables.table import Table, are_renamed, distinct_names, with_plain_text
from memetic.data.tables.text import tidy
from memetic.data.tables.ties import ties_of
from memetic.data.tables.training import learn_features
from memetic.data.types import Array, Matrix


def encode_frame(frame: Any, layout: TableLayout) -> Matrix:
    """Return the features of a frame under the layout of a training table (`Schema.table`)."""
    return encode(_later_table(frame, layout), layout)[0]


def frame_features(
    frame: Any, y: Any, roles: Roles, layout: TableLayout | None, weights: Array | None = None
) -> Features:
    """Of training rows with the labels `y`, under `layout` or one that is learned."""
    if layout is None:
        found = learn_features(table := replace(as_table(frame), weights=weights), None, y, roles)
        assert found.layout is not None
        label = tidy(y.name) if table.has_header and isinstance(getattr(y, "name", None), str) else None
        if label and label not in table.columns:  # so that a later file's labels are scored
            found = found._replace(layout=replace(found.layout, names=(*table.columns, label), label=label))
    else:
        X, repairs = encode(table := _later_table(frame, layout), layout)
        found = Features(X, layout, *ties_of(table, layout), tuple(repairs))
    index = getattr(frame, "index", None)
    is_dated = isinstance(index, pd.DatetimeIndex) and (index.is_monotonic_increasing or index.is_monotonic_decreasing)
    if found.times is None and is_dated and roles.split != "random":
        times = typed_seconds(_as_cells(pd.Series(index)))
        return found._replace(times=times, notices=(*found.notices, "Time axis: the frame's index."))
    return found


def plain_layout(frame: Any) -> TableLayout | None:
    """Return the layout that takes every column as it is, if all hold numbers or booleans and have no gaps."""
    table, columns = as_table(frame), []
    for name, cells in table.columns.items():
        is_flag = pa.types.is_boolean(cells.type)
        if cells.null_count or not (is_flag or pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type)):
            return None
        values = cells.to_numpy().astype(np.float64)
        if not np.isfinite(values).all():
            return None
        columns.append(Column(name, "flag" if is_flag else "number", float(np.median(values))))
    return TableLayout(tuple(table.columns), None, tuple(columns), table.has_header, is_renamed=table.is_renamed)


def as_table(frame: Any, layout: TableLayout | None = None) -> Table:
    """`frame` may be anything that pandas makes one of. `layout` is that of the training table, for a later one."""
    refuse_lazy(frame)
    if not is_frame(frame):
        if not isinstance(frame, dict) and np.ndim(np.asarray(frame, dtype=object)) != 2:
            raise InputError("X must be a frame, or rows with a cell for each column")
        frame = pd.DataFrame(frame)
    names = list(frame.columns)
    if not names or not len(frame):
        raise InputError("the frame has no rows or no columns")
    if isinstance(frame, pd.DataFrame):
        columns = [_as_cells(series) for _, series in frame.items()]
    else:
        columns = [
            pa.chunked_array([(series.cast(float) if str(series.dtype).endswith("Int128") else series).to_arrow()])
            for series in frame.get_columns()
        ]
    if layout and not layout.has_header and all(isinstance(name, Integral) for name in names):
        columns, names = [columns[at] for at in np.argsort(names)], list(range(len(names)))
    has_header = names != list(range(len(names)))
    tidied = distinct_names(names if has_header else range(1, len(names) + 1))
    named = dict(zip(tidied, map(with_plain_text, columns), strict=True))
    return Table(named, has_header=has_header, is_typed=True, is_renamed=has_header and are_renamed(names))


def _later_table(frame: Any, layout: TableLayout) -> Table:
    """Under the training names, and with the levels back that `pandas.read_csv` has turned into gaps."""
    table = align(as_table(frame, layout), layout)
    for column in layout.columns if isinstance(frame, pd.DataFrame | np.ndarray) else ():
        if (
            column.pandas_gap
            and (cells := table.columns[column.name]).null_count
            and not pa.types.is_nested(cells.type)
        ):
            table.columns[column.name] = cells.cast(pa.large_string()).fill_null(column.pandas_gap)
    return table


def _as_cells(series: pd.Series) -> pa.ChunkedArray:
    if isinstance(series.dtype, pd.SparseDtype):
        series = series.sparse.to_dense()
    elif isinstance(series.dtype, pd.PeriodDtype):
        series = series.dt.to_timestamp()
    elif isinstance(series.dtype, pd.CategoricalDtype) and series.cat.categories.dtype.kind == "O":
        series = series.astype(object).astype("string").astype("category")  # such as the intervals of `pandas.cut`
    try:
        cells = pa.array(series, from_pandas=True)
    except (pa.ArrowException, TypeError, OverflowError):  # numbers and words in one column
        cells = pa.array(series.astype(object).astype("string"), from_pandas=True)
    return cells if isinstance(cells, pa.ChunkedArray) else pa.chunked_array([cells])
