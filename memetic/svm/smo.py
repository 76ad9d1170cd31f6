"""Sequential minimal optimization with second-order working sets (Fan, Chen and Lin, 2005), compiled.

Maximizes `y·β - β·Kβ / 2` subject to `Σβ = 0` and `low ≤ β ≤ high`, where β is y times alpha. The gradient is `y - Kβ`.
"""

import numpy as np

from memetic.data.compiled import compiled, vectorized
from memetic.data.types import Array
from memetic.svm.fastmath import reinterpret

BARRED = 1e200
INDEX_MASK = (1 << 16) - 1  # so a problem has at most 65,536 rows
MIN_CURVATURE = 1e-12


@vectorized
def _ranked(value: float, index: int) -> int:
    """An integer that sorts like `value` and carries `index`, so that an argmax vectorizes as a plain maximum."""
    bits = reinterpret(value)
    return ((bits ^ ((bits >> 63) & 0x7FFFFFFFFFFFFFFF)) & ~INDEX_MASK) | index


@vectorized
def optimize(K: Array, low: Array, high: Array, beta: Array, gradient: Array, tolerance: float, limit: int) -> bool:
    """Improve `beta` and its `gradient` in place. Returns whether `tolerance` was met within `limit` steps."""
    n = len(beta)
    diagonal, cannot_rise, cannot_fall = np.empty(n), np.empty(n), np.empty(n)
    for t in range(n):
        diagonal[t] = K[t, t]
        cannot_rise[t] = BARRED * (beta[t] >= high[t])
        cannot_fall[t] = BARRED * (beta[t] <= low[t])
    i, j, step = 0, 0, 0.0
    for taken in range(limit + 1):
        best, row_i, row_j = _ranked(-np.inf, 0), K[i], K[j]
        for t in range(n):
            gradient[t] -= step * (np.float64(row_i[t]) - np.float64(row_j[t]))
            best = max(best, _ranked(gradient[t] - cannot_rise[t], t))
        i = best & INDEX_MASK
        top, own, row_i = gradient[i] - cannot_rise[i], diagonal[i], K[i]
        best, violators = 0, 0
        for t in range(n):
            gap = top - gradient[t] - cannot_fall[t]
            violators += gap >= tolerance
            curvature = own + diagonal[t] - 2 * row_i[t]
            gain = gap * gap / (curvature if curvature > MIN_CURVATURE else MIN_CURVATURE)
            best = max(best, (reinterpret(gain if gap > 0 else 0.0) & ~INDEX_MASK) | t)
        if violators == 0 or taken == limit:
            return violators == 0
        j = best & INDEX_MASK
        room_i, room_j = high[i] - beta[i], beta[j] - low[j]
        step = min((top - gradient[j]) / max(own + diagonal[j] - 2 * row_i[j], MIN_CURVATURE), room_i, room_j)
        beta[i] = high[i] if step == room_i else beta[i] + step
        beta[j] = low[j] if step == room_j else beta[j] - step
        for t in (i, j):
            cannot_rise[t] = BARRED * (beta[t] >= high[t])
            cannot_fall[t] = BARRED * (beta[t] <= low[t])
    return False


@compiled
def make_feasible(low: Array, high: Array, beta: Array) -> None:
    """Clip a warm start to its bounds, and shrink its heavier side until it sums to zero."""
    positive, negative = 0.0, 0.0
    for t in range(len(beta)):
        beta[t] = min(max(beta[t], low[t]), high[t])
        positive += max(beta[t], 0.0)
        negative -= min(beta[t], 0.0)
    if abs(positive - negative) < 1e-12 * positive:
        return
    for t in range(len(beta)):
        if beta[t] > 0 and positive > negative:
            beta[t] *= negative / positive
        elif beta[t] < 0 and negative > positive:
            beta[t] *= positive / negative


@compiled
def find_bias(low: Array, high: Array, beta: Array, gradient: Array) -> float:
    """LIBSVM's rule: the mean over the free rows or, with none, the middle of the interval that the others allow."""
    total, free, floor, ceiling = 0.0, 0, -np.inf, np.inf
    slack = 0.0  # what rounding leaves of a coefficient that reached either bound, zero included
    for t in range(len(beta)):
        slack = max(slack, 1e-13 * abs(beta[t]))
    for t in range(len(beta)):
        if beta[t] >= high[t] - slack:
            ceiling = min(ceiling, gradient[t])
        elif beta[t] <= low[t] + slack:
            floor = max(floor, gradient[t])
        else:
            total += gradient[t]
            free += 1
    return total / free if free else (floor + ceiling) / 2


@vectorized
def solve_pairs(
    K: Array, order: Array, starts: Array, cost: Array, alpha: Array, bias: Array, tolerance: float, effort: int
) -> bool:
    """Solve every pair of classes in place. Class `c` is the rows `order[starts[c] : starts[c + 1]]`.

    `effort` caps the steps for each row of a pair.
    """
    converged = True
    for a in range(len(bias)):
        for b in range(a + 1, len(bias)):
            first = starts[a + 1] - starts[a]
            n = first + starts[b + 1] - starts[b]
            rows, block = np.empty(n, np.int64), K
            for t in range(n):
                rows[t] = order[starts[a] + t] if t < first else order[starts[b] + t - first]
            if n == len(K):
                rows = np.arange(n)
            else:
                block = np.empty((n, n), np.float32)
                for t in range(n):
                    for u in range(n):
                        block[t, u] = K[rows[t], rows[u]]
            sign, low, high, beta = np.empty(n), np.empty(n), np.empty(n), np.empty(n)
            for t in range(n):
                sign[t] = -1.0
            for t in range(first):
                sign[order[t] if n == len(K) else t] = 1.0
            for t in range(n):
                low[t], high[t] = min(sign[t] * cost[rows[t]], 0.0), max(sign[t] * cost[rows[t]], 0.0)
                beta[t] = alpha[rows[t], b - 1] if sign[t] > 0 else -alpha[rows[t], a]
            make_feasible(low, high, beta)
            gradient = sign.copy()
            for t in range(n):
                if beta[t] != 0:
                    for u in range(n):
                        gradient[u] -= beta[t] * block[t, u]
            converged &= optimize(block, low, high, beta, gradient, tolerance, effort * (n + 100))
            bias[a, b] = find_bias(low, high, beta, gradient)
            bias[b, a] = -bias[a, b]
            for t in range(n):
                alpha[rows[t], b - 1 if sign[t] > 0 else a] = abs(beta[t])
    return converged
