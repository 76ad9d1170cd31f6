"""Checking the arrays that callers pass, without changing or copying them where that can be avoided."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse

from memetic.data.errors import InputError
from memetic.data.types import Array, Matrix

CHUNK_VALUES = 1 << 21


def is_frame(X: Any) -> bool:
    """Whether `X` is a pandas or polars frame, without importing either."""
    return any(
        kind.__name__ == "DataFrame" and kind.__module__.startswith(("pandas", "polars")) for kind in type(X).__mro__
    )


def is_dask(X: Any) -> bool:
    return hasattr(X, "__dask_graph__") and hasattr(X, "to_delayed")


def as_matrix(X: Any) -> Matrix:
    """Return `X` as a finite float matrix. A float array, memory-mapped or not, is used in place."""
    refuse_lazy(X)
    if sparse.issparse(X):
        X = sparse.csr_array(X)
        if not X.has_canonical_format:
            X = X.copy()
            X.sum_duplicates()
    try:
        X = X if sparse.issparse(X) else np.asarray(X)
        if X.dtype.kind == "c":
            raise ValueError("complex values")
        if X.dtype not in (np.float32, np.float64):
            X = X.astype(np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"X must hold real numbers only; encode or impute the rest first ({error})") from None
    if X.ndim != 2 or 0 in X.shape:
        raise InputError(f"X must have at least one row and one column, but its shape is {X.shape}")
    for span in spans(X, X.shape[0]):
        part = X[span]
        if not np.isfinite(part.data if sparse.issparse(part) else part).all():
            entries = sparse.coo_array(part)
            first = np.flatnonzero(~np.isfinite(entries.data))[0]
            raise InputError(
                f"X holds NaN or infinity at row {span.start + entries.row[first]}, column {entries.col[first]}"
            )
    return X


def refuse_lazy(rows: Any) -> None:
    if type(rows).__name__ == "LazyFrame":
        raise InputError("a polars LazyFrame holds no rows yet; call its collect() first")
    if hasattr(rows, "__dask_graph__") and shuffles_in(rows.__dask_graph__()):
        raise InputError(
            "these rows are needed in memory, and Dask would shuffle each argument into another order; "
            "compute() the whole frame first, and take X and y from that"
        )


def shuffles_in(graph: Any) -> set[Any]:
    """The tasks of a Dask graph's shuffles, unless all keep the rows in order. Those that do not have a barrier."""
    tasks = {key for key in graph if re.search("shuffle|barrier|hash-?join", str(key))}
    return tasks if any("barrier" in str(key) for key in tasks) else set()


def as_weights(sample_weight: Any, n_rows: int) -> Array:
    """Return one finite, non-negative weight for each row. No weights cost no memory."""
    if sample_weight is None:
        return np.broadcast_to(1.0, n_rows)
    try:
        weights = np.asarray(sample_weight, dtype=np.float64)
    except (TypeError, ValueError):
        raise InputError("sample_weight must hold numbers") from None
    if weights.shape != (n_rows,):
        raise InputError(f"sample_weight has shape {weights.shape}, but X has {n_rows} rows")
    if not np.isfinite(weights).all() or (weights < 0).any():
        raise InputError("sample_weight must be finite and not negative")
    if not weights.any():
        raise InputError("sample_weight is zero for every row; at least one weight must be non-zero")
    return weights


def spans(X: Matrix, n_rows: int) -> Iterator[slice]:
    """Cut `n_rows` rows like those of `X` into runs of a few million stored values."""
    per_row = X.nnz // X.shape[0] if sparse.issparse(X) else X.shape[1]
    step = max(1, CHUNK_VALUES // max(1, per_row))
    return (slice(start, start + step) for start in range(0, n_rows, step))


def dense(X: Matrix) -> Array:
    return X.toarray() if sparse.issparse(X) else X


def stack(parts: list[Matrix]) -> Matrix:
    return sparse.vstack(parts, format="csr") if sparse.issparse(parts[0]) else np.concatenate(parts)


def scale_columns(X: Matrix, factors: Array) -> Matrix:
    """Multiply each column by its factor. The result has the factors' type, or a wider one."""
    if sparse.issparse(X):
        return sparse.csr_array((X.data * factors[X.indices], X.indices, X.indptr), shape=X.shape)
    return X * factors
