"""The cheap education: admit rows that the SVM gets wrong or nearly so, and drop those with the least say."""

import numpy as np

from memetic.data.types import Array
from memetic.evolution.pupil import Pupil


def margin_moves(pupil: Pupil, batch: int, limit: int, doubt: float, rng: np.random.Generator) -> Array:
    """Up to `batch` entrants with a margin under `doubt`, and the removals that `limit` then needs.

    Misclassified rows enter first. No class loses its last row.
    """
    margins = pupil.margins.min(axis=1)
    doubtful = rng.permutation(np.flatnonzero(pupil.admissible & (margins < doubt)))
    room = limit - len(pupil)
    entrants = doubtful[np.argsort(margins[doubtful] >= 0, kind="stable")][: min(batch, max(room, 1 + batch // 5))]
    leavers = weakest_members(pupil, max(0, len(entrants) - room))
    return np.concatenate([entrants[: max(0, room + len(leavers))], leavers])


def weakest_members(pupil: Pupil, count: int) -> Array:
    """Up to `count` members with the smallest summed coefficients, never the strongest of a class."""
    strongest_first = np.argsort(-pupil.machine.alpha.sum(axis=1), kind="stable")
    _, strongest_of_class = np.unique(pupil.machine.labels[strongest_first], return_index=True)
    return pupil.members[np.delete(strongest_first, strongest_of_class)[::-1][:count]]
