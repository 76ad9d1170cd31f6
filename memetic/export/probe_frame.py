"""A frame on which to try an export that takes a table's cells."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from memetic.data.schema import Column, TableLayout
from memetic.data.tables.dates import DAY, ISO
from memetic.data.types import Array, Matrix

GAP_EVERY = 97  # rows


def probe_frame(features: Matrix, layout: TableLayout) -> pd.DataFrame:
    """Its numbers and dates are those of the `features`. Levels and hours take turns, and every column has gaps."""
    features, turns = sparse.csc_array(features), np.arange(features.shape[0])
    cells: dict[str, Any] = {name: np.full(len(turns), np.nan) for name in layout.names if name != layout.label}
    place = 0
    for number, column in enumerate(layout.columns):
        written = pd.Series(_cells(column, features[:, [place]].toarray()[:, 0], turns))
        cells[column.name] = written.mask(turns % GAP_EVERY == number % GAP_EVERY)
        place += len(column.categories) or 1
    frame = pd.DataFrame(cells)
    return frame if layout.has_header else frame.set_axis(range(len(cells)), axis=1)


def _cells(column: Column, values: Array, turns: Array) -> Any:
    if column.kind == "number":
        return values
    if column.kind == "flag":
        return np.where(values > 0.5, "true", "false")
    if column.kind == "category":
        return np.array(column.categories, object)[turns % len(column.categories)]
    if column.kind == "duration":
        return values.astype("timedelta64[s]")
    seconds = values if column.kind == "date" else 20_000 * DAY + 12_345 * turns
    moments = pd.DatetimeIndex(seconds.astype("datetime64[s]"), tz="UTC")
    return moments if column.date_format in (ISO, "") else moments.strftime(column.date_format)
