"""A slope and an offset for each feature."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from memetic.data.arrays import as_matrix, dense, scale_columns, spans
from memetic.data.errors import InputError
from memetic.data.types import Array, Matrix

SCALINGS = ("auto", "standard", "minmax", "none")
WIDE = 1000  # columns; past this, mostly-zero data is never made dense
LEAST, MOST = 1e-15, 1e15  # for the largest scaled value, or sums of squares leave the range of float32


@dataclass(frozen=True, eq=False)
class Scaler:
    """Maps input column `columns[j]` to feature `j` as `(x - offset[j]) * slope[j]`.

    `columns` is every one of the `width` input columns, except in wide data whose columns are mostly unused.
    """

    width: int
    columns: Array
    offset: Array
    slope: Array

    def transform(self, X: Any) -> Matrix:
        """Scale rows of the input's width. Sparse rows stay sparse unless the offsets would fill them."""
        X = as_matrix(X)
        if X.shape[1] != self.width:
            raise InputError(f"X has {X.shape[1]} columns, but the training data had {self.width}")
        return self.apply(X)

    def apply(self, X: Matrix) -> Matrix:
        """`transform` for a matrix that has been checked already."""
        X = _keep_columns(X, self.columns)
        shifted = np.count_nonzero(self.offset)
        if not sparse.issparse(X) or (shifted and (X.shape[1] <= WIDE or shifted > X.shape[1] / 10)):
            scaled = dense(X) - self.offset
            scaled *= self.slope
            return scaled
        if shifted:
            X = X - sparse.csr_array(np.ones((X.shape[0], 1))) @ sparse.csr_array(self.offset[None])
        X = scale_columns(X, self.slope)
        # SVC refuses 64-bit indices.
        return sparse.csr_array((X.data, X.indices.astype(np.int32), X.indptr.astype(np.int32)), shape=X.shape)

    def weighted(self, feature_weights: Array | None) -> "Scaler":
        return self if feature_weights is None else replace(self, slope=self.slope * feature_weights)


class _Columns(NamedTuple):
    mean: Array
    deviation: Array
    low: Array
    high: Array
    filled: Array  # share of non-zero values
    is_flag: Array  # holds only 0 and 1


def fit_scaler(X: Matrix, rows: Array, scaling: str) -> Scaler:
    """Fit one of `SCALINGS` to the given rows.

    "auto" standardizes all but 0/1 columns. Wide sparse data keeps its zeros, and under "auto" also its own term
    weights: a column is only brought within ±1, unless it has no zeros to keep.
    """
    width = X.shape[1]
    columns = _columns_worth_keeping(X, rows)
    count = len(columns)
    if scaling == "none":
        _require_in_range(max(abs(X[rows[span]]).max() for span in spans(X, len(rows))))
        return Scaler(width, columns, np.zeros(count), np.ones(count))
    stats = _describe(X, rows, columns)
    keeps_zeros = (stats.filled < 1) & (count > WIDE and stats.filled.mean() < 0.1)
    offset, spread = (stats.low, stats.high - stats.low) if scaling == "minmax" else (stats.mean, stats.deviation)
    if scaling == "auto":
        as_given = stats.is_flag | keeps_zeros
        offset = np.where(as_given, 0, offset)
        spread = np.where(as_given, np.maximum(1, np.maximum(stats.high, -stats.low)), spread)
    varies = (stats.high > stats.low) & (spread > 0)
    slope = np.divide(1, spread, out=np.zeros(count), where=varies)
    _require_in_range(((stats.high - stats.low) * slope).max())
    return Scaler(width, columns, np.where(varies & ~keeps_zeros, offset, 0), slope)


def _require_in_range(largest: float) -> None:
    if largest > MOST or 0 < largest < LEAST:
        size = "large" if largest > MOST else "small"
        raise InputError(f"values of up to {largest:.0e} are too {size} to use as they are: set scale to 'standard'")


def _columns_worth_keeping(X: Matrix, rows: Array) -> Array:
    if sparse.issparse(X) and X.shape[1] > WIDE:
        used = np.unique(np.concatenate([np.unique(X[rows[span]].indices) for span in spans(X, len(rows))]))
        if len(used) < X.shape[1] / 2:
            return used.astype(np.int64) if len(used) else np.arange(1)
    return np.arange(X.shape[1])


def _keep_columns(X: Matrix, columns: Array) -> Matrix:
    if len(columns) == X.shape[1]:
        return X
    if not sparse.issparse(X):
        return X[:, columns]
    # SciPy's own column indexing allocates for the full width.
    place = np.minimum(np.searchsorted(columns, X.indices), len(columns) - 1)
    kept = columns[place] == X.indices
    starts = np.concatenate([[0], np.cumsum(kept)])[X.indptr]
    return sparse.csr_array((X.data[kept], place[kept], starts), shape=(X.shape[0], len(columns)))


def _describe(X: Matrix, rows: Array, columns: Array) -> _Columns:
    count = len(columns)
    # Sums are taken around the first row, or a large offset would cancel the variance.
    origin = dense(_keep_columns(X[rows[:1]], columns))[0].astype(np.float64)
    total, squares, filled, ones = np.zeros((4, count))
    low, high = np.full(count, np.inf), np.full(count, -np.inf)
    for span in spans(X, len(rows)):
        part = _keep_columns(X[rows[span]], columns)
        if sparse.issparse(part):
            at, values = part.indices, part.data.astype(np.float64)
            absent = part.shape[0] - np.bincount(at, minlength=count)
            total += np.bincount(at, values - origin[at], count) - absent * origin
            squares += np.bincount(at, (values - origin[at]) ** 2, count) + absent * origin**2
            filled += np.bincount(at, values != 0, count)
            ones += np.bincount(at, values == 1, count)
            np.minimum.at(low, at, values)
            np.maximum.at(high, at, values)
        else:
            centred = part - origin
            total += np.einsum("ij->j", centred)
            squares += np.einsum("ij,ij->j", centred, centred)
            filled += np.count_nonzero(part, axis=0)
            ones += np.count_nonzero(part == 1, axis=0)
            low, high = np.minimum(low, part.min(axis=0)), np.maximum(high, part.max(axis=0))
    if not np.isfinite(squares).all():
        raise InputError(f"column {columns[~np.isfinite(squares)][0]} (from 0) holds values too large to scale")
    has_zero = filled < len(rows)
    low, high = np.where(has_zero, np.minimum(low, 0), low), np.where(has_zero, np.maximum(high, 0), high)
    shift = total / len(rows)
    deviation = np.sqrt(np.maximum(squares / len(rows) - shift**2, 0))
    return _Columns(origin + shift, deviation, low, high, filled / len(rows), ones == filled)
