"""Cutting move prediction into pieces: by class pair, and by region where a pair has many support vectors.

Prediction is cubic in a patch's support vectors, so patches of bounded size make it linear in the whole.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from memetic.data.types import Array
from memetic.evolution.pupil import Pupil
from memetic.svm.kernel import Points
from memetic.svm.machine import members_by_class

PATCH_ROWS = 600
CUT_PATCH_ROWS = 400


class Patch(NamedTuple):
    first: int  # the class for which decisions are positive
    second: int
    members: Array  # positions among the pupil's members
    entrants: Array  # positions in the lesson
    field: Array  # positions in the lesson: the rows that bear on the loss


def cut_patches(pupil: Pupil, entrants: Array, in_field: Array, rng: np.random.Generator) -> Iterator[Patch]:
    """`in_field` has the shape of the margins: a row may bear on some of its pairs and not on others."""
    labels, n_classes = pupil.lesson.labels, pupil.machine.n_classes
    field = np.flatnonzero(in_field.any(axis=1))
    sides = [
        (np.arange(len(pupil)), pupil.machine.labels, pupil.machine.alpha > 0),
        (entrants, labels[entrants], pupil.margins[entrants] < 1),
        (field, labels[field], in_field[field]),
    ]
    by_class = [
        [(rows[at], takes_part[at].T) for at in members_by_class(theirs, n_classes)]
        for rows, theirs, takes_part in sides
    ]
    for a in range(n_classes):
        for b in range(a + 1, n_classes):
            parts = [np.concatenate([side[a][0][side[a][1][b - 1]], side[b][0][side[b][1][a]]]) for side in by_class]
            patch = Patch(a, b, *parts)
            most = PATCH_ROWS if len(patch.members) <= PATCH_ROWS else CUT_PATCH_ROWS
            yield from _halve(patch, pupil.lesson.points, pupil.members, most, rng)


def _halve(patch: Patch, points: Points, member_rows: Array, most: int, rng: np.random.Generator) -> Iterator[Patch]:
    """Split at the support vectors' median along a random direction, leaning to those in which they spread most."""
    if len(patch.members) <= most:
        if len(patch.field) and len(patch.members):
            yield patch
        return
    vectors = points[member_rows[patch.members]].values
    heights = rng.standard_normal(len(patch.members)).astype(np.float32)
    for _ in range(2):
        direction = vectors.T @ (heights - heights.mean())
        direction /= np.linalg.norm(direction) + 1e-20
        heights = vectors @ direction
    order = heights.argsort()
    lower, upper = np.array_split(patch.members[order], 2)
    middle = heights[order[len(lower)]]
    entrant_is_low, field_is_low = (points[rows].values @ direction < middle for rows in (patch.entrants, patch.field))
    for members, is_low in ((lower, True), (upper, False)):
        entrants, field = patch.entrants[entrant_is_low == is_low], patch.field[field_is_low == is_low]
        yield from _halve(Patch(patch.first, patch.second, members, entrants, field), points, member_rows, most, rng)
