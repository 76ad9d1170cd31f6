"""Rows on which to try an export, made from the model alone.

Support vectors are a poor test by themselves: those of a hard margin all lie at ±1, where no rounding changes a label.
Rows on a line between two of them lie at every depth of the margin, but in many dimensions those two decide them, and
more firmly than any real row is decided. So other rows take each feature from another vector.
"""

from dataclasses import replace

import numpy as np
from scipy import sparse

from memetic.data.arrays import dense, scale_columns, stack
from memetic.data.scaler import Scaler
from memetic.data.types import Array, Matrix
from memetic.svm.packed.expansion import squares

POOL = 4096  # vectors among which neighbours are sought
NEIGHBOURS = 9  # with the vector itself
N_DRAWS = 4


def rows_between(vectors: Matrix, count: int) -> Matrix:
    """Half are on a line between near vectors, and half are blends of several. They are the same in every call."""
    rng = np.random.default_rng(0)
    pool = vectors[rng.permutation(vectors.shape[0])[:POOL]]
    starts = vectors[rng.integers(vectors.shape[0], size=count)]
    reach, half = min(NEIGHBOURS, pool.shape[0]), count // 2
    nearest = np.argpartition(squares(pool) - 2 * dense(starts @ pool.T), reach - 1, axis=1)[:, :reach]
    nearest = rng.permuted(nearest, axis=1)
    lines = starts[:half] + sparse.diags_array(rng.random(half)) @ (pool[nearest[:half, 0]] - starts[:half])
    # Runs of rows share a draw of which neighbour gives which feature.
    runs = np.array_split(nearest[half:], N_DRAWS)
    return stack([lines, *(_blends(pool, run, rng.integers(reach, size=pool.shape[1])) for run in runs)])


def _blends(pool: Matrix, nearest: Array, givers: Array) -> Matrix:
    if not sparse.issparse(pool):
        return pool[nearest[:, givers], np.arange(len(givers))]
    return sum(scale_columns(pool[rows], givers == giver) for giver, rows in enumerate(nearest.T))


def unscaled(rows: Matrix, scaler: Scaler) -> Matrix:
    """The values in the input's `scaler.columns` that scale to `rows`."""
    count = len(scaler.columns)
    spans = np.divide(1, scaler.slope, out=np.zeros(count), where=scaler.slope != 0)
    straight = Scaler(count, np.arange(count), -scaler.offset * scaler.slope, spans)
    bends = tuple(replace(bend, knots=bend.values, values=bend.knots) for bend in scaler.bends)
    return replace(straight, offset=np.zeros(count), slope=np.ones(count), bends=bends).apply(straight.apply(rows))
