"""Two-tailed Wilcoxon signed-rank tests on paired runs, with Holm's correction."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.stats import rankdata

from memetic.data.types import Array

LEVEL = 0.05


def wilcoxon(differences: Array) -> tuple[float, bool]:
    """The p-value, and whether the positive differences outrank the negative. Zeros drop out.

    It is exact also with the ties that accuracies are full of, where SciPy approximates past 13 pairs.
    """
    differences = np.round(differences, 12)
    differences = differences[differences != 0]
    doubled_ranks = (2 * rankdata(np.abs(differences))).astype(np.int64)
    chances = np.ones(1)  # of each sum of the positive differences' doubled ranks, if signs are coin flips
    for rank in doubled_ranks:
        chances = (np.pad(chances, (0, rank)) + np.pad(chances, (rank, 0))) / 2
    above, below = doubled_ranks[differences > 0].sum(), doubled_ranks[differences < 0].sum()
    return min(1.0, 2 * float(chances[: min(above, below) + 1].sum())), bool(above > below)


def holm(p_values: Sequence[float]) -> list[float]:
    """Each p-value, raised so that the chance of any false finding in the family stays within the level."""
    values = np.array(p_values, np.float64)
    order = values.argsort()
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(values[order] * np.arange(len(order), 0, -1))
    return adjusted.clip(max=1).tolist()


def repeats_needed(n_tests: int) -> int:
    """The fewest repeats at which winning them all is significant: its p-value is 2 / 2**repeats."""
    return math.floor(math.log2(2 * n_tests / LEVEL)) + 1
