"""Which features a model leans on, so that a leaked label shows."""

import numpy as np
from scipy import sparse

from memetic.data.arrays import dense
from memetic.data.rows import Rows
from memetic.data.scaler import Scaler
from memetic.data.types import Array
from memetic.problem.task import Task
from memetic.svm.model import Model
from memetic.svm.packed.expansion import Expansion

PAIRS, MOST_VALUES = (50, 1000), 1 << 21


def measure_influence(rows: Rows, task: Task, scaler: Scaler, model: Model, rng: np.random.Generator) -> Array:
    """Each scaled feature's share in how the decision changes between random rows whose targets differ.

    The gradient at a random point between two rows, times the step between them, parts that change among the features
    without bias. So shares add up, as those of a one-hot column must, and that of a useless feature is about zero.
    """
    exact = Expansion.of(model)
    count = int(np.clip(MOST_VALUES // (model.n_support + len(scaler.columns)), *PAIRS))
    lower, higher = _unlike_pairs(rows.active, rows.truth, count, rng)
    starts = scaler.apply(rows.X[lower])
    steps = scaler.apply(rows.X[higher]) - starts
    between = starts + sparse.diags_array(rng.random(count)) @ steps
    pairs, sign = task.deciding_pairs(rows.truth[lower], rows.truth[higher])
    pulls = _slopes(exact, exact.arguments(between)) * dense(exact.weights.T.tocsr()[pairs]) * sign
    used = np.flatnonzero(abs(steps).sum(axis=0))
    gradients = pulls @ exact.vectors[:, used]
    if exact.kernel.name == "rbf":
        gradients -= pulls.sum(axis=1)[:, None] * dense(between[:, used])
    shares = np.zeros(len(scaler.columns))
    shares[used] = (gradients * dense(steps[:, used])).sum(axis=0)
    return (shares / (shares.clip(min=0).sum() or 1)).round(6)


def _unlike_pairs(rows: Array, targets: Array, count: int, rng: np.random.Generator) -> tuple[Array, Array]:
    """Random rows, and for each a random one of another target. The lower of the two comes first."""
    rows = rows[np.argsort(targets[rows], kind="stable")]
    ones, ranked = rng.integers(len(rows), size=count), targets[rows]
    start, end = (np.searchsorted(ranked, ranked[ones], side) for side in ("left", "right"))
    others = (end + rng.integers(np.maximum(1, len(rows) - (end - start)))) % len(rows)
    return rows[np.minimum(ones, others)], rows[np.maximum(ones, others)]


def _slopes(exact: Expansion, arguments: Array) -> Array:
    """Of the kernel by its argument, but for a positive factor."""
    if exact.kernel.name == "poly":
        return arguments ** (exact.kernel.degree - 1)
    values = exact.kernel_values(arguments)
    return values if exact.kernel.name == "rbf" else 1 - values**2
