"""Compiled float32 kernel products, one cache-sized tile at a time.

A tile holds the dot products of some basis rows (first axis) with some points (second axis). `shape` is
`(kind, degree, coef0)`, with kinds numbered as in LIBSVM. With `weights` of no columns, `out[j, i]` receives the kernel
of basis row `j` and point `i`; otherwise `out[c, i]` gains the sum over `j` of that kernel times `weights[j, c]`.
"""

import numpy as np

from memetic.data.compiled import vectorized
from memetic.data.types import Array
from memetic.svm.fastmath import exp32, f32

Shape = tuple[int, int, float]

POINTS, BASIS = 256, 256
POLY, RBF, SIGMOID = 1, 2, 3


@vectorized
def _finish(dots: Array, out: Array, half_norm: np.float32, half_norms: Array, shape: Shape) -> None:
    kind, degree, coef0 = shape
    if kind == RBF:
        for i in range(len(dots)):
            out[i] = exp32(dots[i] - half_norms[i] - half_norm)
    elif kind == SIGMOID:
        for i in range(len(dots)):
            out[i] = f32(1) - f32(2) / (exp32(f32(2) * (dots[i] + f32(coef0))) + f32(1))
    elif kind == POLY:
        for i in range(len(dots)):
            out[i] = 1
        for _ in range(degree):
            for i in range(len(dots)):
                out[i] *= dots[i] + f32(coef0)
    else:
        for i in range(len(dots)):
            out[i] = dots[i]


@vectorized
def _emit(
    tile: Array, j0: int, i0: int, basis_norms: Array, norms: Array, shape: Shape, weights: Array, out: Array
) -> None:
    height, width = tile.shape
    norms = norms[i0 : i0 + width]
    if weights.shape[1] == 0:
        for j in range(height):
            _finish(tile[j], out[j0 + j][i0 : i0 + width], basis_norms[j0 + j], norms, shape)
    elif weights.shape[1] == 1 and shape[0] == RBF:
        sums = out[0][i0 : i0 + width]
        for j in range(height):
            dots, weight, norm = tile[j], weights[j0 + j, 0], basis_norms[j0 + j]
            for i in range(width):
                sums[i] += weight * exp32(dots[i] - norms[i] - norm)
    else:
        kernel = np.empty_like(tile)
        for j in range(height):
            _finish(tile[j], kernel[j], basis_norms[j0 + j], norms, shape)
        sums = np.dot(weights[j0 : j0 + height].T, kernel)
        for c in range(len(sums)):
            source, target = sums[c], out[c][i0 : i0 + width]
            for i in range(width):
                target[i] += source[i]


@vectorized
def dense_products(
    basis: Array, points: Array, basis_norms: Array, norms: Array, shape: Shape, weights: Array, out: Array
) -> None:
    buffer = np.empty(BASIS * POINTS, np.float32)
    for i0 in range(0, len(points), POINTS):
        some_points = points[i0 : i0 + POINTS]
        for j0 in range(0, len(basis), BASIS):
            some_basis = basis[j0 : j0 + BASIS]
            tile = buffer[: len(some_basis) * len(some_points)].reshape(len(some_basis), len(some_points))
            np.dot(some_basis, some_points.T, tile)
            _emit(tile, j0, i0, basis_norms, norms, shape, weights, out)


@vectorized
def sparse_products(
    basis: tuple[Array, Array, Array],
    points: tuple[Array, Array, Array],
    n_columns: int,
    basis_norms: Array,
    norms: Array,
    shape: Shape,
    weights: Array,
    out: Array,
) -> None:
    """The columns that a tile's points use are spread out densely, so each basis entry adds one contiguous run."""
    (basis_values, basis_columns, basis_starts), (values, columns, starts) = basis, points
    buffer = np.empty(BASIS * POINTS, np.float32)
    slot = np.zeros(n_columns, np.int32)  # one-based place in `spread`, or 0
    for i0 in range(0, len(norms), POINTS):
        width, used = min(POINTS, len(norms) - i0), 0
        for entry in range(starts[i0], starts[i0 + width]):
            if slot[columns[entry]] == 0:
                used += 1
                slot[columns[entry]] = used
        spread = np.zeros((used, width), np.float32)
        for i in range(width):
            for entry in range(starts[i0 + i], starts[i0 + i + 1]):
                spread[slot[columns[entry]] - 1, i] = values[entry]
        for j0 in range(0, len(basis_norms), BASIS):
            height = min(BASIS, len(basis_norms) - j0)
            tile = buffer[: height * width].reshape(height, width)
            for j in range(height):
                for i in range(width):
                    tile[j, i] = 0
                for entry in range(basis_starts[j0 + j], basis_starts[j0 + j + 1]):
                    place, value = slot[basis_columns[entry]], basis_values[entry]
                    if place:
                        for i in range(width):
                            tile[j, i] += value * spread[np.uint32(place - 1), i]
            _emit(tile, j0, i0, basis_norms, norms, shape, weights, out)
        for entry in range(starts[i0], starts[i0 + width]):
            slot[columns[entry]] = 0
