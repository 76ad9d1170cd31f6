"""The scaled rows as the search reads them."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from scipy import sparse

from memetic.data.arrays import dense, spans, stack
from memetic.data.columns import WIDE
from memetic.data.scaler import Scaler
from memetic.data.types import Array, Matrix

HELD_VALUES = 1 << 25  # a larger dense input is scaled piece by piece and never copied whole
PACKED_COLUMNS = 84  # dense rows that are wider multiply faster through BLAS
SPARSE_BELOW = 0.4  # or as sparse ones, under this share of non-zeros


class ScaledRows:
    """Serves scaled float32 rows by position, dense or sparse, whichever multiplies faster.

    With `centre`, dense rows that lie far out are moved to the origin, where float32 is most exact. Only the RBF
    kernel is blind to that.
    """

    def __init__(self, X: Matrix, scaler: Scaler, rows: Array, centre: bool) -> None:
        self.scaler = scaler
        self.n_columns = len(scaler.columns)
        look = scaler.apply(X[rows[:: 1 + len(rows) // 1000]])
        filled = look.count_nonzero() if sparse.issparse(look) else np.count_nonzero(look)
        stays_sparse = sparse.issparse(look) and self.n_columns > WIDE
        self._origin = look.mean(axis=0)
        near_origin = abs(self._origin).max() < 100
        self.is_sparse = stays_sparse or (
            near_origin and self.n_columns > PACKED_COLUMNS and filled < SPARSE_BELOW * look.shape[0] * self.n_columns
        )
        self.is_centred = centre and not near_origin and not self.is_sparse
        self.X, self._share_stored = X, filled / np.prod(look.shape) if self.is_sparse else 1

    @cached_property
    def _held(self) -> Matrix | None:
        X = self.X
        if not sparse.issparse(X) and self._share_stored * X.size > HELD_VALUES:
            return None
        return stack([self.unrounded(span).astype(np.float32) for span in spans(X, X.shape[0])])

    def __getitem__(self, rows: Array) -> Matrix:
        if self._held is None:
            return self.unrounded(rows).astype(np.float32)
        return self._held[rows] if self.is_sparse else self._held.take(rows, axis=0)

    def unrounded(self, rows: Array | slice) -> Matrix:
        """The same rows in float64."""
        scaled = self.scaler.apply(self.X[rows])
        if self.is_sparse:
            return sparse.csr_array(scaled)
        return np.ascontiguousarray(dense(scaled) - self._origin if self.is_centred else dense(scaled))

    def batches(self, rows: Array) -> Iterator[Array]:
        """`rows` in runs whose scaled values take a few megabytes."""
        return (rows[span] for span in spans(self.X if self._held is None else self._held, len(rows)))
