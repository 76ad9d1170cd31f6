"""How many labels are wrong at random, judged without a model."""

import numpy as np

from memetic.data.types import Array
from memetic.svm.kernel import Points

QUERIES, SURVEYED = 2000, 5000
MOST_NEIGHBOURS, LEAST_NEIGHBOURS, CLOSEST = 100, 10, 4
CLEAR_SHARE = 0.3
CHUNK_VALUES = 1 << 21
NEGLIGIBLE, MOST = 0.02, 0.4


def estimate_label_noise(points: Points, labels: Array, rng: np.random.Generator) -> float:
    """The share of rows that dissent from their neighbours, among those whose neighbours agree the most.

    Overlapping classes dissent only near their borders, but random errors dissent everywhere. The estimate is zero
    unless it is clearly more than negligible.
    """
    n_classes, order = int(labels.max()) + 1, rng.permutation(len(points))
    points, labels = points[order], labels[order]
    count = min(MOST_NEIGHBOURS, min(len(points), SURVEYED) // (5 * n_classes))
    if count < LEAST_NEIGHBOURS:
        return 0.0
    queries = np.arange(min(QUERIES, len(points)))
    cells = labels[_nearest(points[:SURVEYED], queries, count)] + n_classes * queries[:, None]
    tallies = np.bincount(cells.ravel(), minlength=len(queries) * n_classes).reshape(-1, n_classes)
    clear = np.argsort(-tallies.max(axis=1), kind="stable")[: int(CLEAR_SHARE * len(queries))]
    expected, runner_up = np.argsort(-tallies, axis=1, kind="stable")[:, :2].T
    # Random errors spread over all rival classes, and overlap favours the runner-up, so if there are others they tell.
    dissents = (labels[queries] != expected) & ((labels[queries] != runner_up) | (n_classes == 2))
    visible = (n_classes - 2) / (n_classes - 1) or 1
    if not _clear_share(dissents[clear], visible):
        return 0.0
    # Small islands of a class dissent too, but their very closest rows side with them.
    clear = clear[(labels[_nearest(points, clear, CLOSEST)] == expected[clear, None]).all(axis=1)]
    return _clear_share(dissents[clear], visible)


def _clear_share(dissents: Array, visible: float) -> float:
    """`dissents` show the share `visible` of the wrong labels."""
    if len(dissents) < 30:
        return 0.0
    share = float(dissents.mean())
    error = np.sqrt(share * (1 - share) / len(dissents))
    return share / visible if NEGLIGIBLE * visible + 2 * error < share < MOST * visible else 0.0


def _nearest(points: Points, queries: Array, count: int) -> Array:
    nearest = []
    for part in np.array_split(queries, 1 + len(queries) // max(64, CHUNK_VALUES // len(points))):
        affinity = points[part].gram(points)
        affinity[np.arange(len(part)), part] = -1
        nearest.append(np.argpartition(affinity, -count, axis=1)[:, -count:].copy())
    return np.concatenate(nearest)
