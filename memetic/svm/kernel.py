"""The four LIBSVM kernels, over dense or sparse rows."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from memetic.data.arrays import scale_columns
from memetic.data.scaled_rows import PACKED_COLUMNS
from memetic.data.types import Array, Matrix
from memetic.svm.cores import share
from memetic.svm.lanes import LANES
from memetic.svm.locality import REACH, Packed, by_column, spatial_order, within_reach
from memetic.svm.tiles import exponentiate, linear_sums, pack_dense, products

KERNELS = ("linear", "poly", "rbf", "sigmoid")  # in the order of svm-train's -t
STRETCHED = 8.0  # a column's factor, past which its differences are taken before they are squared
BLAS_ENTRIES = 1 << 19  # of one tile there


@dataclass(frozen=True)
class Kernel:
    name: str = "rbf"
    gamma: float = 1.0
    degree: int = 3
    coef0: float = 0.0

    @property
    def dot_factor(self) -> float:
        """What embedding multiplies the dot product of two rows by."""
        return {"linear": 1, "rbf": 2 * self.gamma}.get(self.name, self.gamma)

    def embed(self, X: Matrix, feature_weights: Array | None = None, exact: bool = False) -> "Points":
        """Fold gamma and any feature weights into the rows: in float32, or in float64 if `exact`."""
        dtype: Any = np.float64 if exact else np.float32
        factors = np.sqrt(self.dot_factor) * (np.ones(X.shape[1]) if feature_weights is None else feature_weights)
        X, factors, rows = X.astype(dtype, copy=False), factors.astype(dtype), np.arange(X.shape[0])
        if sparse.issparse(X):
            X = scale_columns(X, factors)
            norms = sparse.csr_array((X.data**2, X.indices, X.indptr), X.shape) @ np.ones(X.shape[1])
            source = X if exact else (X.data, X.indices.astype(np.uint32), X.indptr.astype(np.int64))
            return Points(self, source, rows, norms.astype(dtype) / 2, X.shape[1])
        if exact or X.shape[1] > PACKED_COLUMNS:
            X = X * factors
            return Points(self, X, rows, np.einsum("ij,ij->i", X, X) / 2, X.shape[1])
        is_stretched = (factors > STRETCHED) & (self.name == "rbf")
        order, count = np.argsort(~is_stretched, kind="stable"), int(is_stretched.sum())
        X, look = np.require(X, requirements=["C", "W"]), X[:: 1 + len(X) // 64] * factors
        is_local = self.name == "rbf" and len(X) > LANES and 2 * float(look.var(axis=0, dtype=float).sum()) > REACH
        laid = rows.copy()
        if is_local:
            spatial_order(X, factors, laid)
        packed, half_norms = pack_dense(X, laid, factors, order, count)
        rows[laid] = rows.copy()
        return Points(self, packed, rows, half_norms[rows], X.shape[1], count, is_local)

    def of_dots(self, dots: Array, half_norms: Array, other_half_norms: Array) -> Array:
        """Kernel values from the dot products of embedded rows."""
        if self.name == "rbf":
            dots = dots - half_norms
            dots -= other_half_norms
            return np.exp(np.clip(dots, -30, 0, out=dots), out=dots)
        if self.name == "poly":
            return (dots + self.coef0) ** self.degree
        return np.tanh(dots + self.coef0) if self.name == "sigmoid" else dots


@dataclass(frozen=True, eq=False)
class Points:
    """Some `rows` of a `source` that was embedded for one kernel. Indexing copies none of it.

    A packed source takes the compiled tiles. A float64 or wide dense one is a plain matrix, and takes NumPy.
    """

    kernel: Kernel
    source: Packed | Matrix
    rows: Array
    half_norms: Array
    n_columns: int
    n_stretched: int = 0
    is_local: bool = False  # most rows are out of each other's reach, and the source has near ones together

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, rows: Array | slice) -> "Points":
        shape = self.n_columns, self.n_stretched, self.is_local
        taken, norms = map(np.ascontiguousarray, (self.rows[rows], self.half_norms[rows]))  # a stride compiles anew
        return type(self)(self.kernel, self.source, taken, norms, *shape)

    @cached_property
    def values(self) -> Matrix:
        """The embedded rows as a matrix."""
        if not self._is_packed:
            return self.source[self.rows]
        values, columns, starts = self.source
        lengths = starts[self.rows + 1] - starts[self.rows]
        ends = np.cumsum(lengths)
        entries = np.arange(lengths.sum()) + np.repeat(starts[self.rows] + lengths - ends, lengths)
        return sparse.csr_array((values[entries], columns[entries], np.append(0, ends)), (len(self), self.n_columns))

    @property
    def _is_packed(self) -> bool:
        return isinstance(self.source, tuple)

    @property
    def is_exact(self) -> bool:
        return self.half_norms.dtype == np.float64

    def near(self, points: "Points") -> Array:
        """The positions of those of these rows that may have a kernel value with one of `points`."""
        return within_reach(self._by_column, points.source, points.rows) if points.is_local else np.arange(len(self))

    @cached_property
    def _by_column(self) -> Array:
        return by_column(self.source, self.rows, self.n_columns)

    def diagonal(self) -> Array:
        """Each point's kernel with itself."""
        return self.kernel.of_dots(2 * self.half_norms, self.half_norms, self.half_norms)

    def rounding(self) -> Array:
        """For each point, about how far float32 is off in the kernel values that involve it."""
        half_norms = self.half_norms.astype(np.float64)
        if self.kernel.name == "poly":
            return 1e-7 * self.kernel.degree * (2 * half_norms + abs(self.kernel.coef0)) ** self.kernel.degree
        return 1e-7 * (2 * half_norms + (self.kernel.name != "linear"))

    def gram(self, points: "Points", as_float32: bool = False) -> Array:
        """The kernel of each of these rows with each of `points`: shape (len(self), len(points))."""
        out = np.empty((len(self), len(points)), np.float32 if as_float32 else self.half_norms.dtype)

        def fill(run: slice) -> None:
            if self._is_packed:
                self[run]._products(points, np.empty((0, 1)), out[run])
            else:
                for span in _spans(run, step):
                    self[span]._plain_gram(points, out[span])

        step = self._step(len(points))
        share(fill, len(self), len(self) * len(points), step)
        return out

    def combine(self, weights: Array, points: "Points") -> Array:
        """`weights.T @ self.gram(points)` for `weights` of shape (len(self), c), never holding the whole kernel."""
        if self._is_packed and self.kernel.name == "linear" and weights.shape[1] == 1:
            coefficients = np.array(weights[:, 0], np.float64)
            return linear_sums(self.source, self.rows, coefficients, points.source, points.rows, self.n_columns)[None]
        out = np.zeros((weights.shape[1], len(points)), self.half_norms.dtype)
        order = np.argsort(points.rows, kind="stable") if points.is_local else np.arange(len(points))

        def fill(run: slice) -> None:
            if self._is_packed:
                part = np.empty((len(out), run.stop - run.start), np.float32)
                self._products(points[order[run]], weights, part)
                out[:, order[run]] = part
            else:
                for span in _spans(run, step):
                    out[:, span] = weights.T.astype(out.dtype) @ self._plain_gram(points[span])

        step = self._step(len(self))
        if len(self):
            share(fill, len(points), len(self) * len(points), step)
        return out

    def _step(self, other_length: int) -> int:
        """The rows of one tile. Work is cut only between tiles, so that rounding never depends on the cuts."""
        return LANES if self._is_packed else max(192, BLAS_ENTRIES // max(1, other_length))

    def _plain_gram(self, points: "Points", out: Array | None = None) -> Array:
        out = np.empty((len(self), len(points)), self.half_norms.dtype) if out is None else out
        if self.kernel.name == "rbf" and not self.is_exact:
            return exponentiate(self._dots(points, out), self.half_norms, points.half_norms)
        dots = self._dots(points, np.empty_like(out, self.half_norms.dtype))
        out[:] = self.kernel.of_dots(dots, self.half_norms[:, None], points.half_norms)
        return out

    def _dots(self, points: "Points", out: Array) -> Array:
        if sparse.issparse(self.source):
            return (self.values @ points.values.T).toarray(out=out)
        return np.matmul(self.values, points.values.T, out=out)

    def _products(self, points: "Points", weights: Array, out: Array) -> None:
        shape = (KERNELS.index(self.kernel.name), int(self.kernel.degree), float(self.kernel.coef0), self.n_stretched)
        as_given = np.arange(len(weights)), np.ones(weights.shape[1], np.float32), np.arange(weights.shape[1]), 0
        packed_weights, _ = pack_dense(np.array(weights, np.float32, order="C"), *as_given)
        sides = (self.source, self.rows, self.half_norms, points.source, points.rows, points.half_norms)
        reach = self._by_column if points.is_local and len(weights) else np.empty((0, 0), np.float32)
        products(*sides, self.n_columns, shape, packed_weights, reach, out)


def _spans(run: slice, step: int) -> list[slice]:
    return [slice(start, start + step) for start in range(run.start, run.stop, step)]
