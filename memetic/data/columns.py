"""Taking columns out of a matrix, and their statistics."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from memetic.data.arrays import dense, spans
from memetic.data.types import Array, Matrix

WIDE = 1000  # columns; past this, mostly-zero data is never made dense


class Statistics(NamedTuple):
    mean: Array
    deviation: Array
    low: Array
    high: Array
    filled: Array  # share of non-zero values
    is_flag: Array  # holds only 0 and 1


def columns_worth_keeping(X: Matrix, rows: Array) -> Array:
    if sparse.issparse(X) and X.shape[1] > WIDE:
        used = np.unique(np.concatenate([np.unique(X[rows[span]].indices) for span in spans(X, len(rows))]))
        if len(used) < X.shape[1] / 2:
            return used.astype(np.int64) if len(used) else np.arange(1)
    return np.arange(X.shape[1])


def keep_columns(X: Matrix, columns: Array) -> Matrix:
    if len(columns) == X.shape[1]:
        return X
    if not sparse.issparse(X):
        return X[:, columns]
    # SciPy's own column indexing allocates for the full width.
    place = np.minimum(np.searchsorted(columns, X.indices), len(columns) - 1)
    kept = columns[place] == X.indices
    starts = np.concatenate([[0], np.cumsum(kept)])[X.indptr]
    return sparse.csr_array((X.data[kept], place[kept], starts), shape=(X.shape[0], len(columns)))


def describe(X: Matrix, rows: Array, columns: Array) -> Statistics:
    """Of the given rows. A deviation that overflows is infinite."""
    count = len(columns)
    # Sums are taken around the first row, or a large offset would cancel the variance.
    origin = dense(keep_columns(X[rows[:1]], columns))[0].astype(np.float64)
    total, squares, filled, ones = np.zeros((4, count))
    low, high = np.full(count, np.inf), np.full(count, -np.inf)
    for span in spans(X, len(rows)):
        part = keep_columns(X[rows[span]], columns)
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
    has_zero = filled < len(rows)
    low, high = np.where(has_zero, np.minimum(low, 0), low), np.where(has_zero, np.maximum(high, 0), high)
    shift = total / len(rows)
    deviation = np.sqrt(np.maximum(squares / len(rows) - shift**2, 0))
    deviation[~np.isfinite(deviation)] = np.inf
    return Statistics(origin + shift, deviation, low, high, filled / len(rows), ones == filled)
