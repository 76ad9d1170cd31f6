"""Columns that only count the rows."""

from typing import Any

import numpy as np
from scipy import sparse

from memetic.data.arrays import as_matrix
from memetic.data.schema import Schema
from memetic.data.types import Array, Matrix

FEWEST_ROWS = 10
SHORTEST_RUN = 32  # on average; shorter runs are positions within something, such as a month or a visit

_LOOK = 200  # rows, which rule out nearly every column


def counts_rows(values: Array, may_restart: bool = True) -> bool:
    """Whether whole numbers give each row the next free one, in any order, or count on in a few runs from one start."""
    if len(values) < FEWEST_ROWS:
        return False
    if np.ptp(values) < 1.1 * len(values) and len(np.unique(values)) == len(values):
        return True
    steps = np.diff(values)
    starts = values[1:][steps <= 0]
    has_long_runs = SHORTEST_RUN * (len(starts) + 1) <= len(values) and np.mean(steps == 1) > 0.8
    return bool(may_restart and has_long_runs and len(starts) and np.median(starts) in (0, 1))


def find_counters(X: Matrix) -> tuple[int, ...]:
    """Return the columns of a sparse matrix that count its rows, unless it has no others."""
    # A counter is zero only where it starts, so one of the first two rows has it.
    candidates = np.unique(X.indices[: X.indptr[min(2, X.shape[0])]])
    if not len(candidates):
        return ()
    look = X[:_LOOK]
    owners = np.searchsorted(candidates, look.indices).clip(max=len(candidates) - 1)
    is_whole = (look.data == np.rint(look.data)) & (look.data > 0) & np.isin(look.indices, candidates)
    candidates = candidates[np.bincount(owners[is_whole], minlength=len(candidates)) > 0.9 * look.shape[0]]
    found = [at for at in candidates.tolist() if _may_count(column_of(look, at)) and counts_rows(column_of(X, at))]
    return () if np.isin(look.indices, found).all() else tuple(found)


def without_counters(X: Any, schema: Schema) -> Any:
    """Return `X` with zeros in the columns that counted the training rows."""
    if not schema.counters or (X := as_matrix(X)).shape[1] != schema.width:
        return X
    X = X.copy()
    if sparse.issparse(X):
        X.data[np.isin(X.indices, schema.counters)] = 0
        X.eliminate_zeros()
    else:
        X[:, schema.counters] = 0
    return X


def _may_count(first_values: Array) -> bool:
    return len(np.unique(first_values)) == len(first_values) or bool(np.mean(np.diff(first_values) == 1) > 0.8)


def column_of(X: Matrix, at: int) -> Array:
    """SciPy's own column indexing allocates for the full width."""
    entries, values = np.flatnonzero(X.indices == at), np.zeros(X.shape[0])
    values[np.searchsorted(X.indptr, entries, side="right") - 1] = X.data[entries]
    return values
