"""The rows that the search is given: a uniform sample, the rare classes, and rows near a border."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from memetic.data.errors import InputError
from memetic.data.types import Array
from memetic.scan.draw import Train, draw, plan_for, take_all
from memetic.scan.parts import Excerpt, Parts
from memetic.scan.survey import survey

WORKING_ROWS = 110_000
PILOT_ROWS = 20_000

NO_VERIFYING = (
    "--verify, or verify=True, trains an SVM on all rows, and these are too many to hold; "
    "leave it out, and the scores are against a stand-in"
)


@dataclass(frozen=True, eq=False)
class WorkingSet:
    excerpts: list[Excerpt]
    task: str | None = None  # None if these are all the rows, which have yet to show it

    @property
    def positions(self) -> Array:
        """Counted across the parts."""
        starts = np.cumsum([0, *(each.n_rows for each in self.excerpts)])
        return np.concatenate([start + each.addresses[:, 0] for start, each in zip(starts, self.excerpts)])  # noqa: B905

    @property
    def stands_for(self) -> Array | None:
        """The inverse of each row's chance, corrected such that each class adds up to its true count."""
        if self.task is None:
            return None
        weights, labels = (np.concatenate([getattr(each, n) for each in self.excerpts]) for n in ("weights", "labels"))
        counts = np.sum([each.counts for each in self.excerpts], axis=0)
        return np.asarray(weights * counts[labels] / np.bincount(labels, weights)[labels])


def scan(parts: Parts, seed: int, train: Train, verify: bool, tell: Callable[[str], object] = bool) -> WorkingSet:
    """Each part has its own generator, so the result does not depend on who reads it. `train` gives the pilot SVM."""
    numbers, total = range(len(parts.sizes)), sum(parts.sizes)
    quotas = [math.ceil(PILOT_ROWS * size / total) for size in parts.sizes]
    surveyed = parts.run("surveying", [partial(survey, quotas[at], [seed, 9 << 32, at]) for at in numbers])
    if sum(each.n_rows for each in surveyed) <= WORKING_ROWS:
        return take_everything(parts)
    if verify:
        raise InputError(NO_VERIFYING)
    tell("training a pilot SVM")
    sample = parts.learn(surveyed)
    if sample.schema.classes:
        sample.schema.require_learnable(sample.y)
    plan = plan_for(sample, np.concatenate([each.weights for each in surveyed])[sample.kept], WORKING_ROWS, train)
    drawn = parts.run("drawing", [partial(draw, plan, [seed, 10 << 32, at]) for at in numbers])
    return WorkingSet(drawn, sample.schema.task)


def take_everything(parts: Parts) -> WorkingSet:
    return WorkingSet(parts.run("gathering", [take_all for _ in parts.sizes]))
