"""Finding clumps of rows that are far closer to each other than rows usually are.

Going outward from a row, the distance to its next neighbour jumps where its clump ends. Chance makes such jumps too,
above all in few dimensions, so a sample of rows must first show more of them than chance explains.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from memetic.data.arrays import dense
from memetic.data.compiled import vectorized
from memetic.data.scaled_rows import ScaledRows
from memetic.data.types import Array

AXES = 32  # wider rows are projected on this many random directions
PROBES = 256
MOST_COPIES = 64  # of one row; more are a cluster
LEAST_ROWS = 20
SLIGHT_JUMP, SLIGHT_SHARE = 1.4, 1 / 3
CLEAR_JUMPS = 3 * 2 ** np.arange(0, 10, 0.5)
BLOCK = 256  # points that are compared at once
TREES = 8
TINY = 1e-15  # is added to each distance, so that all have ratios


class _Clumps(NamedTuple):
    """For each of some rows, the neighbours before a jump."""

    rows: Array
    found: Array  # the neighbours, nearest first
    size: Array
    inner: Array  # the distance before the jump
    outer: Array  # and after it

    def only(self, marked: Array) -> "_Clumps":
        return _Clumps(*(field[marked] for field in self))

    def neighbour(self, side: int) -> Array:
        """The last before the jump for -1, and the first after it for 0."""
        return self.found[np.arange(len(self.rows)), self.size + side]


def project(scaled: ScaledRows, rows: Array, rng: np.random.Generator) -> Array:
    """The rows as dense points of at most `AXES` dimensions, at about their true distances."""
    is_wide = scaled.n_columns > AXES
    directions = rng.standard_normal((scaled.n_columns, AXES), np.float32) if is_wide else None
    parts = map(scaled.__getitem__, scaled.batches(rows))
    return np.concatenate([part @ directions if is_wide else dense(part) for part in parts])


def link_near_copies(points: Array, labels: Array, rng: np.random.Generator) -> Array:
    """A number for each of these distinct points, which near copies share."""
    if len(points) < LEAST_ROWS or (shown := _probe(points, labels, rng)) is None:
        return np.arange(len(points))
    inner, outer = np.quantile(shown.inner, 0.95), np.quantile(shown.outer, 0.1)
    radius, count = max(1.2 * inner, np.sqrt(inner * outer)), int(np.quantile(shown.size, 0.98)) + 3
    distances, found = roughly_nearest(points, min(count, len(points) - 1), rng)
    # Within the radius, a row claims those before its least likely jump.
    surprise = np.where(distances[:, :-1] <= radius, _surprise(distances), -1)
    is_claimed = (np.arange(distances.shape[1]) <= surprise.argmax(axis=1)[:, None]) & (distances <= radius)
    rows, places = np.nonzero(is_claimed)
    claims = sparse.csr_array((distances[rows, places], (rows, found[rows, places])), shape=(len(points),) * 2)
    return _components(sparse.coo_array(claims.minimum(claims.T)), 2 * count)


def _jumps(distances: Array) -> Array:
    return distances[:, 1:] / distances[:, :-1]


def _surprise(distances: Array) -> Array:
    """Among scattered points this is distributed alike at every place: the later a jump, the less chance makes it."""
    return np.log(_jumps(distances)) * np.arange(1, distances.shape[1])


def _probe(points: Array, labels: Array, rng: np.random.Generator) -> _Clumps | None:
    """The clumps of near copies among a sample of the points, if there is evidence for any."""
    probes = rng.choice(len(points), min(PROBES, len(points)), replace=False)
    distances, found = nearest(points, probes, min(MOST_COPIES, len(points) // 5))
    each, cuts = np.arange(len(probes)), [measure(distances).argmax(axis=1) for measure in (_jumps, _surprise)]
    greatest, oddest = (_Clumps(probes, found, at + 1, distances[each, at], distances[each, at + 1]) for at in cuts)
    return _clear(greatest) or _slight(greatest, points, labels) or _slight(oddest, points, labels)


def _clear(clumps: _Clumps) -> _Clumps | None:
    """By chance, even on a line, no more jumps exceed a factor than fall between its half and itself."""
    jumps = clumps.outer / clumps.inner
    for factor in CLEAR_JUMPS:
        above, below = np.sum(jumps > factor), np.sum((jumps > factor / 2) & (jumps <= factor))
        if above > 2 * below + 3 * np.sqrt(above + below):
            return clumps.only(jumps > factor)
    return None


def _slight(clumps: _Clumps, points: Array, labels: Array) -> _Clumps | None:
    """Slight jumps count if many rows have them, and their clumps are closed and either equally tight or pure."""
    enough = max(LEAST_ROWS, SLIGHT_SHARE * len(clumps.rows))
    is_slight = clumps.outer / clumps.inner > SLIGHT_JUMP ** (1 / np.sqrt(clumps.size))
    if is_slight.sum() < enough:
        return None
    clumps = clumps.only(is_slight)
    # Closed: the farthest member sees the same clump, which on a grid or a curve it does not.
    count, farthest = clumps.found.shape[1], clumps.neighbour(-1)
    is_inside = np.arange(count) < clumps.size[:, None]
    ours, theirs = ((found * is_inside).sum(axis=1) for found in (clumps.found, nearest(points, farthest, count)[1]))
    clumps = clumps.only(ours + clumps.rows == theirs + farthest)
    if len(clumps.rows) < enough:
        return None
    tight, loose = np.quantile(clumps.inner, [0.25, 0.75])
    inside, outside = (np.sum(labels[clumps.neighbour(side)] != labels[clumps.rows]) for side in (-1, 0))
    return clumps if loose < 1.5 * tight or outside > 4 * inside + 3 * np.sqrt(outside + inside) else None


def _components(links: sparse.coo_array, most: int) -> Array:
    """Of linked points. A chain of more than `most` points loses its longest links until it falls apart."""
    from scipy.sparse.csgraph import connected_components  # slow to load, and most data has no near copies

    while True:
        components = connected_components(links, directed=False)[1]
        in_chain = (np.bincount(components) > most)[components[links.row]]
        if not in_chain.any():
            return components
        kept = ~in_chain | (links.data < np.quantile(links.data[in_chain], 0.8))
        links = sparse.coo_array((links.data[kept], (links.row[kept], links.col[kept])), shape=links.shape)


def nearest(points: Array, queries: Array, count: int) -> tuple[Array, Array]:
    """The ascending distances and the positions of the `count` other points nearest to each of `points[queries]`."""
    squares, found = _empty_lists(len(queries), count)
    _offer(points, queries.astype(np.int64), np.arange(len(queries)), np.arange(len(points)), squares, found)
    return np.sqrt(squares) + TINY, found


def roughly_nearest(points: Array, count: int, rng: np.random.Generator) -> tuple[Array, Array]:
    """As `nearest` for every point, but looking only in its leaves of some random projection trees."""
    squares, found = _empty_lists(len(points), count)
    for _ in range(TREES):
        pending = [np.arange(len(points))]
        while pending:
            part = pending.pop()
            if len(part) <= BLOCK:
                _offer(points, part, part, part, squares, found)
            else:
                one, other = points[part[rng.integers(len(part), size=2)]]
                order = np.argpartition(points.take(part, axis=0) @ (one - other), len(part) // 2)
                pending += [part[order[: len(part) // 2]], part[order[len(part) // 2 :]]]
    return np.sqrt(squares) + TINY, found


def _empty_lists(n_points: int, count: int) -> tuple[Array, Array]:
    return np.full((n_points, count), np.inf, np.float32), np.full((n_points, count), -1, np.int32)


@vectorized
def _offer(points: Array, queries: Array, lists: Array, candidates: Array, squares: Array, found: Array) -> None:
    """Insert the candidates that are near enough into the sorted list `lists[q]` of each point `queries[q]`."""
    block, sums = np.empty((points.shape[1], BLOCK), np.float32), np.empty(BLOCK, np.float32)
    last = squares.shape[1] - 1
    for start in range(0, len(candidates), BLOCK):
        size = min(BLOCK, len(candidates) - start)
        for i in range(size):
            for axis in range(points.shape[1]):
                block[axis, i] = points[candidates[start + i], axis]
        for q in range(len(queries)):
            sums[:] = 0
            for axis in range(points.shape[1]):
                own = points[queries[q], axis]
                for i in range(size):
                    sums[i] += (block[axis, i] - own) * (block[axis, i] - own)
            row = lists[q]
            worst = squares[row, last]
            for i in range(size):
                if sums[i] < worst:
                    candidate = candidates[start + i]
                    is_new = candidate != queries[q]
                    for place in range(last + 1):
                        is_new &= found[row, place] != candidate
                    if is_new:
                        place = last
                        while place and squares[row, place - 1] > sums[i]:
                            squares[row, place], found[row, place] = squares[row, place - 1], found[row, place - 1]
                            place -= 1
                        squares[row, place], found[row, place] = sums[i], candidate
                        worst = squares[row, last]
