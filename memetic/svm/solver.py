"""Trains the one-against-one C-SVC that LIBSVM would, from a warm start and with capped effort."""

from itertools import combinations

import numpy as np

from memetic.data.errors import InputError
from memetic.data.types import Array
from memetic.svm.kernel import Points
from memetic.svm.machine import Machine, members_by_class
from memetic.svm.smo import find_bias, make_feasible, optimize, solve_pairs

WHOLE_ROWS = 3000  # for each class pair; up to here, and to WHOLE_ROWS_IN_ALL, the kernel matrix is held whole
WHOLE_ROWS_IN_ALL = 10_000
BLOCK_ROWS = 1500


def train(
    points: Points,
    labels: Array,
    n_classes: int,
    cost: Array,
    start: Array | None = None,
    tolerance: float = 1e-3,
    effort: int = 300,
) -> Machine:
    """Fit to `points`, which must hold every class. `cost` is C for each row, and `start` a guess at `alpha`.

    Each pair of classes gets about `effort` steps for each of its rows; `Machine.converged` says if they sufficed.
    """
    alpha = np.zeros((len(labels), n_classes - 1)) if start is None else np.array(start, np.float64, order="C")
    cost = np.array(cost, np.float64)
    bias = np.zeros((n_classes, n_classes))
    groups = members_by_class(labels, n_classes)
    if len(labels) <= min(WHOLE_ROWS * n_classes // 2, WHOLE_ROWS_IN_ALL):
        starts = np.cumsum([0, *map(len, groups)])
        converged = solve_pairs(_gram(points), np.concatenate(groups), starts, cost, alpha, bias, tolerance, effort)
        return Machine(labels, alpha, bias, bool(converged))
    converged = True
    for a, b in combinations(range(n_classes), 2):
        rows = np.concatenate([groups[a], groups[b]])
        sign = np.where(labels[rows] == a, 1.0, -1.0)
        slots = np.where(sign > 0, b - 1, a)
        beta = sign * alpha[rows, slots]
        bias[a, b], done = _solve_in_blocks(points[rows], sign, cost[rows], beta, tolerance, effort)
        alpha[rows, slots] = np.abs(beta)
        converged &= done
    return Machine(labels, alpha, bias - bias.T, converged)


def _gram(points: Points) -> Array:
    """In float32 even for exact points, as LIBSVM holds it."""
    with np.errstate(over="ignore"):
        largest = np.abs(points.diagonal()).max()
    if not largest < np.finfo(np.float32).max / 4:
        raise InputError("the kernel's values overflow; lower gamma or the degree, or scale the data")
    return points.gram(points, as_float32=True)


def _solve_in_blocks(
    points: Points, sign: Array, cost: Array, beta: Array, tolerance: float, effort: int
) -> tuple[float, bool]:
    """Solve one pair in place, a block of rows at a time, in memory linear in the rows. Returns bias and success."""
    low, high = np.minimum(sign * cost, 0), np.maximum(sign * cost, 0)
    make_feasible(low, high, beta)
    gradient, change, changed = sign.copy(), beta, np.arange(len(beta))
    for _ in range(effort * (1 + len(beta) // BLOCK_ROWS) // 5):
        moved = np.flatnonzero(change)
        gradient -= points[changed[moved]].combine(change[moved, None], points)[0]
        rising, falling = np.where(beta < high, gradient, -np.inf), np.where(beta > low, gradient, np.inf)
        gap = rising.max() - falling.min()
        if gap < tolerance:
            break
        changed = _block(points, rising, falling, find_bias(low, high, beta, gradient))
        solved = beta[changed]
        aim = tolerance if len(changed) == len(beta) else max(tolerance / 2, gap / 20)
        optimize(_gram(points[changed]), low[changed], high[changed], solved, gradient[changed], aim, 20 * BLOCK_ROWS)
        change = solved - beta[changed]
        beta[changed] = solved
    return find_bias(low, high, beta, gradient), bool(gap < tolerance)


def _block(points: Points, rising: Array, falling: Array, bias: float) -> Array:
    """The worst violators on each side, and the neighbours of the very worst, which must move with it."""
    if len(points) <= BLOCK_ROWS:
        return np.arange(len(points))
    worst = np.array([np.maximum(rising - bias, bias - falling).argmax()])
    distance = points.diagonal() - 2 * points[worst].gram(points)[0]
    distance[np.argpartition(-rising, BLOCK_ROWS // 8)[: BLOCK_ROWS // 8]] = -np.inf
    distance[np.argpartition(falling, BLOCK_ROWS // 8)[: BLOCK_ROWS // 8]] = -np.inf
    return np.sort(np.argpartition(distance, BLOCK_ROWS)[:BLOCK_ROWS])
