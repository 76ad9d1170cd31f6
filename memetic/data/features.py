"""A caller's arrays and frames, as rows. A frame takes the same way as a table in a file."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from memetic.data.arrays import as_matrix, as_weights, is_frame, refuse_lazy
from memetic.data.errors import InputError
from memetic.data.labels import as_vector, encode_labels, find_among, name_some
from memetic.data.quantities import as_targets, is_regression
from memetic.data.roles import Roles
from memetic.data.rows import Features, Rows, schema_of
from memetic.data.schema import TableLayout
from memetic.data.types import Array


def as_rows(
    X: Any,
    y: Any,
    sample_weight: Any = None,
    stands_for: Any = None,
    groups: Any = None,
    times: Any = None,
    *,
    split: str = "auto",
    task: str = "auto",
    numeric: Sequence[str] = (),
    categorical: Sequence[str] = (),
    counters: Sequence[str] = (),
    layout: TableLayout | None = None,
    positions: Array | None = None,
) -> Rows:
    """A caller's training rows. A frame is encoded under `layout`, or else under one that is learned from it.

    Rows that a scan has drawn come with their `positions`, and the names of the `counters` that it has seen.
    """
    roles = Roles(
        categorical=as_names(categorical), split=split, task=task, numeric=as_names(numeric), counters=counters
    )
    weights = None if sample_weight is None else as_weights(sample_weight, len(as_vector(y)))
    X, layout, groups, times, found, warnings = training_features(X, y, groups, times, roles, layout, weights)
    count, notices = _count_labels(y, X.shape[0]), list(found)
    classes, truth = (np.empty(0), as_targets(y)) if is_regression(X, y, task, weights) else encode_labels(y)
    if stands_for is not None:
        stands_for = np.asarray(stands_for, np.float64)
        if stands_for.shape != truth.shape or not (np.isfinite(stands_for) & (stands_for > 0)).all():
            raise InputError("stands_for must hold a positive number for each row")
        notices.append(f"The search saw a working set of {count:,} rows; its scores weigh each by those it stands for.")
    by_row = {"weights": weights, "stands_for": stands_for, "groups": groups, "times": times}
    by_row |= {} if positions is None else {"positions": positions}
    return Rows.of(X, truth, classes, schema_of(X, classes, layout), notices=notices, warnings=list(warnings), **by_row)


def as_test_rows(test: Sequence[Any], training: Rows) -> Rows:
    """A caller's test rows, labels and perhaps groups, encoded as the `training` rows were."""
    if len(test) not in (2, 3):
        raise InputError("test must be (X_test, y_test), or (X_test, y_test, groups)")
    (X, y, groups), layout = (*test, None)[:3], training.schema.table
    refuse_lazy(y)
    if groups is None and layout and layout.group and is_frame(X):
        from memetic.data.tables.frames import frame_features  # imports pandas and pyarrow, which are slow to load

        X, _, groups, *_ = frame_features(X, y, Roles(), layout)
    else:
        X = as_matrix(later_features(X, layout))
    given, classes = np.asarray(y).ravel(), training.classes
    if X.shape != (len(given), training.X.shape[1]):
        raise InputError(
            f"the test rows have shape {X.shape}, for {len(given)} labels and {training.X.shape[1]} columns"
        )
    rows = Rows.of(X, _places(given, classes) if len(classes) else as_targets(y), classes, training.schema)
    if groups is None:
        return rows
    return replace(rows, splitter=replace(rows.splitter, kind="group", units=as_groups(groups, len(given))))


def training_features(
    X: Any,
    y: Any,
    groups: Any,
    times: Any,
    roles: Roles,
    layout: TableLayout | None = None,
    weights: Array | None = None,
) -> Features:
    """Encode training rows under `layout`, or under one that is learned from a frame.

    `groups` and `times` are each a value for every row, the name of a frame's column, or None to look for one.
    """
    group, time = (given if isinstance(given, str) else None for given in (groups, times))
    if is_frame(X):
        from memetic.data.tables.frames import frame_features  # imports pandas and pyarrow, which are slow to load

        _count_labels(y, len(X))
        found = frame_features(
            X, y, replace(roles, group=group, time=time, finds_group=groups is None), layout, weights
        )
        groups, times = None if group else groups, None if time else times
    elif roles.numeric or roles.categorical:
        raise InputError("numeric and categorical name a frame's columns, but X is no frame")
    else:
        found = Features(as_matrix(later_features(X, layout)), layout)
    if roles.split == "random":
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


def as_names(columns: Any) -> list[str]:
    """Of one column, of several, or of none."""
    return (
        []
        if columns is None
        else list(map(str, columns if np.ndim(columns) or isinstance(columns, set) else [columns]))
    )


def _count_labels(y: Any, n_rows: int) -> int:
    if (count := len(as_vector(y))) != n_rows:
        raise InputError(f"X has {n_rows} rows, but y has {count} labels")
    return count


def _one_for_each_row(name: str, values: Any, n_rows: int) -> Array:
    if isinstance(values, str):
        raise InputError(f"{name}={values!r} names a column, but X is no frame; pass a value for each row")
    vector = np.asarray(values)
    if vector.shape not in ((n_rows,), (n_rows, 1)):
        raise InputError(f"{name} has shape {vector.shape}, but X has {n_rows} rows")
    return vector.ravel()


def _places(labels: Array, classes: Array) -> Array:
    places = find_among(classes, labels)
    if unknown := list(dict.fromkeys(labels[places < 0].tolist())):
        raise InputError(f"the test labels {name_some(unknown)} are not among the classes {name_some(classes)}")
    return places
