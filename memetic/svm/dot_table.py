"""The dot products of all pairs of some rows, computed once.

A search asks for the same pairs again and again, and every kernel is a function of their dot product. For long rows,
looking one up is many times cheaper than multiplying it out.
"""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from memetic.data.arrays import scale_columns
from memetic.data.compiled import compiled
from memetic.data.types import Array, Matrix
from memetic.svm.kernel import Kernel, Points

STRIP_ROWS = 512


@dataclass(frozen=True, eq=False)
class DotTable:
    rows: Array  # ascending
    feature_weights: Array | None
    X: Matrix  # those rows, under those weights
    dots: Array

    def holds_for(self, feature_weights: Array | None) -> bool:
        own, other = self.feature_weights, feature_weights
        return own is other or (own is not None and other is not None and np.array_equal(own, other))

    def embed(self, kernel: Kernel, rows: Array) -> Points:
        """As `kernel.embed` under the table's weights. Such points can only be multiplied with each other."""
        places = np.searchsorted(self.rows, rows)
        return _TabledPoints(kernel, self, places, self.dots[places, places] * (kernel.dot_factor / 2), self.X.shape[1])


def tabulate(
    X: Matrix, rows: Array, feature_weights: Array | None, is_late: Callable[[float], bool]
) -> DotTable | None:
    """For the float32 matrix `X`, whose rows go by the numbers `rows`. None once `is_late(seconds still needed)`."""
    X = X if feature_weights is None else scale_columns(X, feature_weights.astype(np.float32))
    points, dots = Kernel("linear").embed(X), np.empty((len(rows), len(rows)), np.float32)
    began = time.perf_counter()
    for start in range(0, len(rows), STRIP_ROWS):
        left = (1 - start / len(rows)) ** 2  # the share of the pairs
        if is_late((time.perf_counter() - began) * left / (1 - left) if start else 0):
            return None
        strip = slice(start, start + STRIP_ROWS)
        dots[start:, strip] = part = points[start:].gram(points[strip])
        dots[strip, start:] = part.T
    return DotTable(rows, feature_weights, X, dots)


class _TabledPoints(Points):
    source: DotTable

    @cached_property
    def values(self) -> Matrix:
        return self.source.X[self.rows] * self.kernel.dot_factor**0.5

    def _dots(self, points: Points) -> Array:
        """The table is symmetric, so it is read along as few of its rows as can be."""
        table, factor = self.source.dots, np.float32(self.kernel.dot_factor)
        if len(self) <= len(points):
            return _look_up(table, self.rows, points.rows, factor)
        return _look_up(table, points.rows, self.rows, factor).T


@compiled
def _look_up(table: Array, rows: Array, columns: Array, factor: float) -> Array:
    out = np.empty((len(rows), len(columns)), np.float32)
    for i in range(len(rows)):
        line = table[rows[i]]
        for j in range(len(columns)):
            out[i, j] = factor * line[np.uint64(columns[j])]
    return out
