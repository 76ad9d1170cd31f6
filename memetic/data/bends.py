"""Rising piecewise-linear functions that tame a column before it is standardized."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from memetic.data.types import Array

CLIPPED, RANKED = "clipped", "ranked"
FLATTENED = 2  # a column is clipped if its outliers multiply its deviation by this
GAP = 2.5  # outliers begin where the distance from the median jumps by this factor
MOST_OUTLIERS = 0.05  # of the rows, in distinct values; more are a cluster, whose inner order may matter
LEVELS = np.r_[0, 0.002, 0.01, np.linspace(0.025, 0.975, 25), 0.99, 0.998, 1]  # the quantiles that become knots
DIGITS = 12

_BULK = np.array([0.01, 0.25, 0.5, 0.75, 0.99])


@dataclass(frozen=True, eq=False)
class Bend:
    """`numpy.interp(x, knots, values)` for one feature: straight between the knots, and flat beyond the ends.

    Zero stays zero, so sparse rows stay sparse. `kind` is `CLIPPED` or `RANKED`.
    """

    feature: int
    knots: Array
    values: Array
    kind: str

    @classmethod
    def through(cls, feature: int, knots: Array, values: Array, kind: str) -> "Bend":
        """The bend of this shape that leaves zero in place."""
        with_zero = np.union1d(knots, np.clip(0, knots[0], knots[-1]))
        values = np.interp(with_zero, knots, values) - np.interp(0, knots, values)
        return cls(feature, with_zero, values.round(DIGITS), kind)

    def __call__(self, column: Array) -> Array:
        # Unrounded, a value just under a knot can come out one bit above the knot's own.
        return np.interp(column, self.knots, self.values).round(DIGITS)


def clip_outliers(feature: int, sample: Array, deviation: float) -> Bend | None:
    """A clip just outside the bulk of a sorted `sample`, if outliers make up most of the whole column's `deviation`."""
    lower, median, upper = sample[len(sample) // 4], sample[len(sample) // 2], sample[3 * len(sample) // 4]
    if deviation < FLATTENED * min(median - lower, upper - median):
        return None  # quickly, as for most columns: no clip narrows a column to less than its middle
    starts = np.flatnonzero(np.r_[True, sample[1:] != sample[:-1]])
    levels = sample[starts]
    # By the root of its count, no repeated value passes for the bulk: neither a sentinel nor a heap of zeros.
    mass = np.sqrt(np.diff(starts, append=len(sample))).cumsum()
    least, lower, median, upper, most = levels[np.searchsorted(mass, mass[-1] * _BULK)]
    if lower == upper:
        return None
    step = min(side for side in (median - lower, upper - median) if side)
    few = 1 + int(MOST_OUTLIERS * len(sample))
    low = median - _reach(median - levels[levels <= median][::-1], median - least, step, few)
    high = median + _reach(levels[levels >= median] - median, most - median, step, few)
    if not deviation > FLATTENED * sample.clip(low, high).std() > 0:
        return None
    return Bend.through(feature, np.array([low, high]), np.array([0.0, 1.0]), CLIPPED)


def follow_quantiles(feature: int, sample: Array) -> Bend:
    """Each value's rank in a sorted `sample`, as a normal score. Equal values get the middle of their ranks.

    Plain ranks would crowd the tails, where a rare class often lies.
    """
    knots = np.unique(sample[(LEVELS * (len(sample) - 1)).round().astype(int)])
    ranks = (np.searchsorted(sample, knots) + np.searchsorted(sample, knots, "right")) / (2 * len(sample))
    scores = list(map(NormalDist().inv_cdf, (0.005 + 0.99 * ranks).tolist()))
    return Bend.through(feature, knots, np.array(scores), RANKED)


def _reach(distances: Array, tail: float, step: float, few: int) -> float:
    """How far from the median to clip, given the ascending distances of the values on one side.

    That is a little past the bulk, so that a clipped cell can still be told from every ordinary one.
    """
    outer = distances[-few - 1 :]
    gaps = np.flatnonzero(outer[1:] > GAP * (outer[:-1] + step))
    return min(1.2 * outer[gaps[0] if len(gaps) else -1], 2 * tail) + step
