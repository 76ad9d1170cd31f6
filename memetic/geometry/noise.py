"""How many labels are wrong at random, judged without a model."""

import numpy as np

from memetic.data.types import Array
from memetic.svm.kernel import Points

QUERIES, NEIGHBOURS = 2000, 20
NEGLIGIBLE = 0.02
MOST = 0.4


def estimate_label_noise(points: Points, labels: Array, rng: np.random.Generator) -> float:
    """The share of rows that dissent from their neighbours, among the quarter whose neighbours agree the most.

    Overlapping classes dissent only near their borders, but random errors dissent everywhere. The estimate is lowered
    by two standard errors, and is zero if that leaves little.
    """
    if len(points) < 10 * NEIGHBOURS:
        return 0.0
    queries = rng.permutation(len(points))[:QUERIES]
    nearest = np.concatenate([_nearest(points, part) for part in np.array_split(queries, 1 + len(queries) // 128)])
    theirs = labels[nearest]
    agreement = (theirs[:, :, None] == theirs[:, None, :]).sum(axis=2)
    majority = theirs[np.arange(len(queries)), agreement.argmax(axis=1)]
    clear = np.argsort(-agreement.max(axis=1), kind="stable")[: len(queries) // 4]
    dissent = float(np.mean(labels[queries[clear]] != majority[clear]))
    noise = dissent - 2 * np.sqrt(dissent * (1 - dissent) / len(clear))
    return float(noise) if NEGLIGIBLE < noise and dissent < MOST else 0.0


def _nearest(points: Points, queries: Array) -> Array:
    affinity = points[queries].gram(points)
    affinity[np.arange(len(queries)), queries] = -1
    return np.argpartition(affinity, -NEIGHBOURS, axis=1)[:, -NEIGHBOURS:]
