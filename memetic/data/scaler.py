"""A fitted scaling: a rising function for each feature."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse

from memetic.data.arrays import as_matrix, dense, scale_columns
from memetic.data.bends import Bend
from memetic.data.columns import keep_columns
from memetic.data.errors import InputError
from memetic.data.types import Array, Matrix

MOST_SHIFTED = 0.1  # of the columns; offsets fill their columns, so more of them make sparse rows dense


@dataclass(frozen=True, eq=False)
class Scaler:
    """Maps input column `columns[j]` to feature `j` as `(x - offset[j]) * slope[j]`, after its bend if it has one.

    `columns` is every one of the `width` input columns, except in wide data whose columns are mostly unused.
    """

    width: int
    columns: Array
    offset: Array
    slope: Array
    bends: tuple[Bend, ...] = ()

    def transform(self, X: Any) -> Matrix:
        """Scale rows of the input's width. Sparse rows stay sparse unless the offsets would fill them."""
        X = as_matrix(X)
        if X.shape[1] != self.width:
            raise InputError(f"X has {X.shape[1]} columns, but the training data had {self.width}")
        return self.apply(X)

    def apply(self, X: Matrix) -> Matrix:
        """`transform` for a matrix that has been checked already."""
        X = keep_columns(X, self.columns)
        shifted = np.count_nonzero(self.offset)
        if not sparse.issparse(X) or shifted > MOST_SHIFTED * X.shape[1]:
            X = dense(X)
            scaled = X - self.offset
            for bend in self.bends:
                scaled[:, bend.feature] = bend(X[:, bend.feature]) - self.offset[bend.feature]
            scaled *= self.slope
            return scaled
        if self.bends:
            X = X.tocsc().astype(np.float64)
            for bend in self.bends:
                stored = slice(*X.indptr[bend.feature : bend.feature + 2])
                X.data[stored] = bend(X.data[stored])
            X = X.tocsr()
        if shifted:
            X = X - sparse.csr_array(np.ones((X.shape[0], 1))) @ sparse.csr_array(self.offset[None])
            X.sort_indices()
        X = scale_columns(X, self.slope)
        # SVC refuses 64-bit indices.
        return sparse.csr_array((X.data, X.indices.astype(np.int32), X.indptr.astype(np.int32)), shape=X.shape)

    def weighted(self, feature_weights: Array | None) -> "Scaler":
        return self if feature_weights is None else replace(self, slope=self.slope * feature_weights)

    def bent_columns(self) -> dict[str, list[int]]:
        """The input columns under each kind of bend: "clipped" for outliers, "ranked" for skewed values."""
        kinds = sorted({bend.kind for bend in self.bends})
        return {kind: [int(self.columns[b.feature]) for b in self.bends if b.kind == kind] for kind in kinds}
