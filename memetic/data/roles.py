"""What a user says about a table's columns, and the groups and times that tie rows together."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from memetic.data.errors import InputError
from memetic.data.types import Array

SPLITS = ("auto", "random")
TASKS = ("auto", "classification", "regression")


@dataclass(frozen=True)
class Roles:
    """Each column is given by its name, or by its number from 1. What is left out is found."""

    label: str | None = None
    drop: Sequence[str] = ()
    categorical: Sequence[str] = ()
    group: str | None = None
    time: str | None = None
    split: str = "auto"  # under "random", no column ties rows together
    task: str = "auto"
    finds_group: bool = True  # False where the groups come from elsewhere

    @property
    def names_columns(self) -> bool:
        return bool(self.drop or self.categorical or {self.label, self.group, self.time} - {None})


def as_groups(groups: Any, n_rows: int) -> Array:
    """Return an integer code for each row's group. A row without one is a group of its own."""
    values = _one_for_each_row("groups", groups, n_rows)
    if values.dtype.kind in "biu":
        return np.unique(values, return_inverse=True)[1]
    from memetic.data.tables.frames import as_table  # imports pandas and pyarrow, which are slow to load
    from memetic.data.tables.ties import group_codes

    return group_codes(as_table({"groups": values}), "groups")


def as_times(times: Any, n_rows: int) -> Array:
    """Return a float for each row's time: a number as it is, a date as seconds, a gap as NaN."""
    values = _one_for_each_row("times", times, n_rows)
    if values.dtype.kind in "iuf" and np.isfinite(values).all():
        return values.astype(np.float64, copy=False)
    from memetic.data.tables.frames import as_table
    from memetic.data.tables.ties import row_times, time_column

    table = as_table({"times": values})
    return row_times(table, time_column(table, "times"))


def _one_for_each_row(name: str, values: Any, n_rows: int) -> Array:
    if isinstance(values, str):
        raise InputError(f"{name}={values!r} names a column, but X is no frame; pass a value for each row")
    vector = np.asarray(values)
    if vector.shape not in ((n_rows,), (n_rows, 1)):
        raise InputError(f"{name} has shape {vector.shape}, but X has {n_rows} rows")
    return vector.ravel()
