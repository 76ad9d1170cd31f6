"""Cutting move prediction into pieces: by class pair, and by region where a pair has many support vectors.

Prediction is cubic in a region's support vectors, so regions of bounded size make it linear in the whole.
"""

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np

from memetic.data.types import Array
from memetic.evolution.operators.draft import Draft
from memetic.svm.kernel import Points
from memetic.svm.machine import members_by_class

REGION_ROWS = 500


class Region(NamedTuple):
    first: int  # the class for which decisions are positive
    second: int
    members: Array  # positions among the draft's members
    entrants: Array  # positions in the working set
    field: Array  # positions in the working set: the rows that bear on the loss


def cut_regions(draft: Draft, entrants: Array, in_field: Array, rng: np.random.Generator) -> Iterator[Region]:
    """`in_field` has the shape of the margins: a row may bear on some of its pairs and not on others."""
    labels, n_classes = draft.working.labels, draft.machine.n_classes
    field = np.flatnonzero(in_field.any(axis=1))
    sides = [
        (np.arange(len(draft)), draft.machine.labels, draft.machine.alpha != 0),
        (entrants, labels[entrants], draft.shortfalls[entrants] != 0),
        (field, labels[field], in_field[field]),
    ]
    by_class = [
        [(rows[at], takes_part[at].T) for at in members_by_class(theirs, n_classes)]
        for rows, theirs, takes_part in sides
    ]
    for a, b in list(combinations(range(n_classes), 2)) or [(0, 1)]:  # a regression has only the first side
        ends = [(a, b - 1), (b, a)][:n_classes]
        parts = [np.concatenate([side[own][0][side[own][1][slot]] for own, slot in ends]) for side in by_class]
        yield from _halve(Region(a, b, *parts), draft.working.points, draft.members, REGION_ROWS, rng)


def _halve(region: Region, points: Points, member_rows: Array, most: int, rng: np.random.Generator) -> Iterator[Region]:
    """Split at the support vectors' median along a random direction, leaning to those in which they spread most."""
    if len(region.members) <= most:
        if len(region.field) and len(region.members):
            yield region
        return
    vectors = points[member_rows[region.members]].values
    heights = rng.standard_normal(len(region.members)).astype(np.float32)
    for _ in range(2):
        direction = vectors.T @ (heights - heights.mean())
        direction /= np.linalg.norm(direction) + 1e-20
        heights = vectors @ direction
    order = heights.argsort()
    lower, upper = np.array_split(region.members[order], 2)
    middle = heights[order[len(lower)]]
    entrant_is_low, field_is_low = (
        points[rows].values @ direction < middle for rows in (region.entrants, region.field)
    )
    for members, is_low in ((lower, True), (upper, False)):
        entrants, field = region.entrants[entrant_is_low == is_low], region.field[field_is_low == is_low]
        yield from _halve(Region(region.first, region.second, members, entrants, field), points, member_rows, most, rng)
