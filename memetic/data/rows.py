"""The scaled rows as the search reads them."""

import numpy as np
from scipy import sparse

from memetic.data.arrays import dense, spans, stack
from memetic.data.scaling import WIDE, Scaler
from memetic.data.types import Array, Matrix

HELD_VALUES = 1 << 25  # a larger dense input is scaled piece by piece and never copied whole
SPARSE_BELOW = 0.2  # share of non-zeros under which sparse products are the faster


class ScaledRows:
    """Serves scaled float32 rows by position, dense or sparse, whichever multiplies faster.

    With `centre`, dense rows are also moved to the origin, where float32 is most exact. That is only for kernels
    whose SVM does not depend on the origin.
    """

    def __init__(self, X: Matrix, scaler: Scaler, rows: Array, centre: bool) -> None:
        self.scaler = scaler
        self.n_columns = len(scaler.columns)
        look = scaler.apply(X[rows[:: 1 + len(rows) // 1000]])
        filled = look.count_nonzero() if sparse.issparse(look) else np.count_nonzero(look)
        stays_sparse = sparse.issparse(look) and self.n_columns > WIDE
        near_origin = abs(look).max() < 100
        self.is_sparse = stays_sparse or (near_origin and filled < SPARSE_BELOW * look.shape[0] * self.n_columns)
        self._origin = dense(look).mean(axis=0) if centre and not self.is_sparse else 0.0
        self._is_held = sparse.issparse(X) or X.size <= HELD_VALUES
        self._values = stack([self._scale(X[span]) for span in spans(X, X.shape[0])]) if self._is_held else X

    def __getitem__(self, rows: Array) -> Matrix:
        values = self._values[rows] if sparse.issparse(self._values) else self._values.take(rows, axis=0)
        return values if self._is_held else self._scale(values)

    def _scale(self, part: Matrix) -> Matrix:
        scaled = self.scaler.apply(part)
        if self.is_sparse:
            return sparse.csr_array(scaled).astype(np.float32)
        return np.ascontiguousarray(dense(scaled) - self._origin, dtype=np.float32)
