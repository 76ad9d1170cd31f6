"""The columns that tie rows together: an id that repeats, and a time that the rows follow."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from memetic.data.errors import InputError
from memetic.data.labels import name_some
from memetic.data.schema import WEEKDAYS, Column, TableLayout
from memetic.data.tables.columns import LeftOut, learn_column, levels_of
from memetic.data.tables.dates import DAY
from memetic.data.tables.encoding import read_values
from memetic.data.tables.ids import names_a_time
from memetic.data.tables.table import Table
from memetic.data.types import Array

FEWEST_ROWS, FEWEST_TIMES = 20, 3  # fewer may be in order by chance
IN_ORDER = 0.95  # as a rank correlation with the rows' positions, or as a share of the steps from row to row


def ties_of(table: Table, layout: TableLayout) -> tuple[Array | None, Array | None]:
    """Return each row's group and time, as far as the table has the layout's columns for them."""
    group, time = layout.group, layout.time
    return (
        group_codes(table, group) if group is not None and group in table.columns else None,
        row_times(table, time) if time is not None and time.name in table.columns else None,
    )


def group_codes(table: Table, name: str) -> Array:
    """Number the groups by their first rows. A row without an id is a group of its own."""
    try:
        texts = levels_of(table, name)
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError) as error:
        raise InputError(f"the group column {name_some([name])} holds neither numbers nor text") from error
    alone = np.array([not text for text in texts.values])[texts.codes]
    return np.asarray(pd.factorize(np.where(alone, -1 - np.arange(len(alone)), texts.codes))[0])


def time_column(table: Table, name: str) -> Column:
    """Return how to read a column that the user gave as the time."""
    try:
        column = learn_column(table, name, may_be_id=False)[0]
    except LeftOut as reason:
        raise InputError(f"column {name_some([name])} cannot be the time. {reason}") from None
    if column.kind not in ("date", "duration", "number"):
        raise InputError(f"column {name_some([name])} cannot be the time: it holds neither dates nor numbers")
    return column


def row_times(table: Table, column: Column) -> Array:
    """NaN for a row without one."""
    return read_values(table, column)[0]


def is_time_axis(table: Table, column: Column) -> bool:
    """Whether the rows follow this date or time, forwards or backwards. Dates may start again, as for each shop."""
    is_date = column.kind == "date"
    if not is_date and not (column.kind == "number" and names_a_time(column.name)):
        return False
    times = row_times(table, column)
    times = times[np.isfinite(times)]
    if len(times) < max(FEWEST_ROWS, len(table) / 2) or len(np.unique(times)) < FEWEST_TIMES:
        return False
    steps = np.diff(times)
    forwards = np.mean(steps[steps != 0] > 0)
    if max(forwards, 1 - forwards) >= (IN_ORDER if is_date and np.ptp(times) > DAY else 1):
        return True
    return bool(abs(np.corrcoef(pd.Series(times).rank(), np.arange(len(times)))[0, 1]) >= IN_ORDER)


def calendar_columns(table: Table, column: Column) -> list[Column]:
    """Return the hour and the weekday of a time axis, each if it varies and has come round at least twice."""
    if column.kind != "date":
        return []
    times = row_times(table, column)
    times = times[np.isfinite(times)]
    parts = []
    if np.ptp(times) >= 2 * DAY and len(np.unique(times % DAY // 3600)) > 2:  # summer time alone makes two
        parts += [replace(column, kind="hour sine", fill=0.0), replace(column, kind="hour cosine", fill=0.0)]
    days = np.unique(times // DAY)
    if np.ptp(days) >= 14 and np.median(np.diff(days)) < 7:
        parts.append(replace(column, kind="weekday", fill=0.0, categories=WEEKDAYS))
    return parts
