"""A caller's arrays and frames, as features. A frame takes the same way as a table in a file."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from memetic.data.arrays import as_matrix
from memetic.data.errors import InputError
from memetic.data.roles import Roles, as_groups, as_times
from memetic.data.schema import TableLayout
from memetic.data.types import Array, Matrix


class Features(NamedTuple):
    X: Matrix
    layout: TableLayout | None = None  # of a table
    groups: Array | None = None
    times: Array | None = None
    notices: tuple[str, ...] = ()


def is_frame(X: Any) -> bool:
    """Whether `X` is a pandas or polars frame, without importing either."""
    return any(
        kind.__name__ == "DataFrame" and kind.__module__.startswith(("pandas", "polars")) for kind in type(X).__mro__
    )


def is_dask(X: Any) -> bool:
    return hasattr(X, "__dask_graph__") and hasattr(X, "to_delayed")


def training_features(
    X: Any, y: Any, groups: Any, times: Any, split: str, layout: TableLayout | None = None
) -> Features:
    """Encode training rows under `layout`, or under one that is learned from a frame.

    `groups` and `times` are each a value for every row, the name of a frame's column, or None to look for one.
    """
    group, time = (given if isinstance(given, str) else None for given in (groups, times))
    if is_frame(X):
        from memetic.data.tables.frames import frame_features  # imports pandas and pyarrow, which are slow to load

        roles = Roles(group=group, time=time, split=split, finds_group=groups is None)
        found = frame_features(X, getattr(y, "name", None), roles, layout)
        groups, times = None if group else groups, None if time else times
    else:
        found = Features(as_matrix(later_features(X, layout)), layout)
    if split == "random":
        return found._replace(groups=None, times=None)
    n_rows = found.X.shape[0]
    return found._replace(
        groups=found.groups if groups is None else as_groups(groups, n_rows),
        times=found.times if times is None else as_times(times, n_rows),
    )


def later_features(X: Any, layout: TableLayout | None) -> Any:
    """Encode a frame, or rows of cells, as the training table was. A matrix of its features passes unchanged."""
    if layout is None:
        return X
    is_as_wide = (isinstance(X, np.ndarray) or sparse.issparse(X)) and X.shape[1:] == (layout.width,)
    if is_as_wide and (sparse.issparse(X) or (X.dtype.kind in "biuf" and not np.isnan(X).any())):
        if layout.is_ambiguous:
            raise InputError(
                f"an array of {layout.width} columns may hold the table's own or its encoded features; "
                "pass a frame, or give the features to scaler.transform and model"
            )
        return X
    from memetic.data.tables.frames import encode_frame

    return X if sparse.issparse(X) else encode_frame(X, layout)
