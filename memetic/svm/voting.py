"""One class against each other, compiled. That takes one pass over the support vectors, however many classes there are.

`K` has a line for each point and a column for each support vector, of which class `c` has `starts[c] : starts[c + 1]`.
`against` has a line for each class: the support vectors' coefficients against it.
"""

import numpy as np

from memetic.data.compiled import inner, vectorized
from memetic.data.types import Array


@inner
def _decide(kernel: Array, starts: Array, against: Array, bias: Array, own: int, out: Array) -> None:
    for slot in range(len(out)):
        rival, pull = slot + (slot >= own), 0.0
        for j in range(np.uint64(starts[own]), np.uint64(starts[own + 1])):
            pull += against[rival, j] * kernel[j]
        for j in range(np.uint64(starts[rival]), np.uint64(starts[rival + 1])):
            pull -= against[own, j] * kernel[j]
        out[slot] = bias[own, rival] + pull


@vectorized
def pair_margins(K: Array, starts: Array, against: Array, bias: Array, labels: Array) -> Array:
    """Each point's decision values for its label against each other class."""
    margins = np.empty((len(K), len(bias) - 1))
    for i in range(len(K)):
        _decide(K[i], starts, against, bias, labels[i], margins[i])
    return margins


@vectorized
def elect(K: Array, starts: Array, against: Array, bias: Array) -> tuple[Array, Array]:
    """The class that loses the fewest pairs at each point, and the least size of a decision that was consulted.

    A class is tried only while its known losses leave it a chance, which few do. Ties go to the earlier, as in LIBSVM.
    """
    n_classes = len(bias)
    winners, closest = np.empty(len(K), np.int64), np.empty(len(K))
    margins, losses, deficit = np.empty(n_classes - 1), np.empty(n_classes, np.int64), np.empty(n_classes)
    for i in range(len(K)):
        losses[:], deficit[:] = 0, 0
        own, best, fewest, least = 0, 0, n_classes, np.inf
        while losses[own] < fewest or (losses[own] == fewest and own < best):
            _decide(K[i], starts, against, bias, own, margins)
            lost = 0
            for slot in range(n_classes - 1):
                rival = slot + (slot >= own)
                wins = margins[slot] > 0 or (margins[slot] == 0 and own > rival)
                losses[rival] += wins
                deficit[rival] += margins[slot]
                lost += not wins
                least = min(least, abs(margins[slot]))
            if lost < fewest or (lost == fewest and own < best):
                best, fewest = own, lost
            losses[own] = n_classes + 1
            for other in range(n_classes):
                has_chance = losses[other] < fewest or (losses[other] == fewest and other < best)
                if has_chance and (losses[own] > n_classes or deficit[other] < deficit[own]):
                    own = other
        winners[i], closest[i] = best, least
    return winners, closest
