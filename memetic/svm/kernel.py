"""The four LIBSVM kernels, over dense or sparse rows."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from memetic.data.arrays import dense, scale_columns
from memetic.data.types import Array, Matrix
from memetic.svm.tiles import dense_products, sparse_products

KERNELS = ("linear", "poly", "rbf", "sigmoid")  # in the order of svm-train's -t
EXACT_ENTRIES = 1 << 18  # of one float64 tile


@dataclass(frozen=True)
class Kernel:
    name: str = "rbf"
    gamma: float = 1.0
    degree: int = 3
    coef0: float = 0.0

    def embed(self, X: Matrix, feature_weights: Array | None = None, exact: bool = False) -> "Points":
        """Fold gamma and any feature weights into the rows: in float32, or in float64 if `exact`."""
        dtype = np.float64 if exact else np.float32
        factor = np.sqrt({"linear": 1, "rbf": 2 * self.gamma}.get(self.name, self.gamma))
        factors = factor * (np.ones(X.shape[1]) if feature_weights is None else feature_weights)
        values = scale_columns(X.astype(dtype, copy=False), factors.astype(dtype))
        if sparse.issparse(values):
            owners = np.repeat(np.arange(X.shape[0]), np.diff(values.indptr))
            norms = np.bincount(owners, values.data**2, X.shape[0]).astype(dtype)
        else:
            values = np.ascontiguousarray(values)
            norms = np.einsum("ij,ij->i", values, values)
        return Points(self, values, norms / 2)

    def of_dots(self, dots: Array, half_norms: Array, other_half_norms: Array) -> Array:
        """Kernel values from the dot products of embedded rows."""
        if self.name == "rbf":
            dots = dots - half_norms
            dots -= other_half_norms
            return np.exp(np.clip(dots, -60, 0, out=dots), out=dots)
        if self.name == "poly":
            return (dots + self.coef0) ** self.degree
        return np.tanh(dots + self.coef0) if self.name == "sigmoid" else dots


@dataclass(frozen=True, eq=False)
class Points:
    """Rows embedded for one kernel. float32 points take the compiled tiles; float64 points take plain NumPy."""

    kernel: Kernel
    values: Matrix
    half_norms: Array

    def __len__(self) -> int:
        return len(self.half_norms)

    def __getitem__(self, rows: Array | slice) -> "Points":
        return Points(self.kernel, self.values[rows], self.half_norms[rows])

    @property
    def is_exact(self) -> bool:
        return self.half_norms.dtype == np.float64

    def diagonal(self) -> Array:
        """Each point's kernel with itself."""
        return self.kernel.of_dots(2 * self.half_norms, self.half_norms, self.half_norms)

    def rounding(self) -> Array:
        """For each point, about how far float32 is off in the kernel values that involve it."""
        half_norms = self.half_norms.astype(np.float64)
        if self.kernel.name == "poly":
            return 1e-7 * self.kernel.degree * (2 * half_norms + abs(self.kernel.coef0)) ** self.kernel.degree
        return 1e-7 * (2 * half_norms + (self.kernel.name != "linear"))

    def gram(self, points: "Points", dtype: type | None = None) -> Array:
        """The kernel of each of these rows with each of `points`: shape (len(self), len(points))."""
        out = np.empty((len(self), len(points)), dtype or self.half_norms.dtype)
        if self.is_exact:
            for span in _spans(len(self), len(points)):
                out[span] = self[span]._exact_gram(points)
        else:
            self._products(points, np.empty((len(self), 0), np.float32), out)
        return out

    def combine(self, weights: Array, points: "Points") -> Array:
        """`weights.T @ self.gram(points)` for `weights` of shape (len(self), c), never holding the whole kernel."""
        out = np.zeros((weights.shape[1], len(points)), self.half_norms.dtype)
        if self.is_exact:
            for span in _spans(len(points), len(self)):
                out[:, span] = weights.T @ self._exact_gram(points[span])
        else:
            self._products(points, np.array(weights, np.float32, order="C"), out)
        return out

    def _exact_gram(self, points: "Points") -> Array:
        dots = dense(self.values @ points.values.T)
        return self.kernel.of_dots(dots, self.half_norms[:, None], points.half_norms)

    def _products(self, points: "Points", weights: Array, out: Array) -> None:
        shape = (KERNELS.index(self.kernel.name), int(self.kernel.degree), float(self.kernel.coef0))
        rest = (self.half_norms, points.half_norms, shape, weights, out)
        if sparse.issparse(self.values):
            sparse_products(_parts(self.values), _parts(points.values), self.values.shape[1], *rest)
        else:
            dense_products(self.values, points.values, *rest)


def _parts(X: Matrix) -> tuple[Array, Array, Array]:
    return X.data, np.require(X.indices, np.int32, "W"), np.require(X.indptr, np.int32, "W")


def _spans(length: int, other_length: int) -> list[slice]:
    step = max(64, EXACT_ENTRIES // max(1, other_length))
    return [slice(start, start + step) for start in range(0, length, step)]
