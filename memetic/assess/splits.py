"""Which rows are unseen. A test file, held-out rows and folds are all lists of splits."""

from typing import NamedTuple

import numpy as np

from memetic.data.rows import Rows
from memetic.data.types import Array
from memetic.fit.search import SMALL_ROWS
from memetic.fit.warm_start import WarmStart

REPORT_SHARE, MAX_REPORT_ROWS = 0.1, 5000
REPORT_FOLDS, LEAST_ROWS = 4, 10  # to cross-validate
TEST_ROWS = "test rows"


class Split(NamedTuple):
    training: Rows
    unseen: Rows
    source: str = "held-out rows"  # as `Report` has it


def hold_out(rows: Rows, seed: int, start: WarmStart | None) -> Array | None:
    """The rows to keep from a selection for its report; or None, if they would be too few and all must take turns."""
    if len(rows) < SMALL_ROWS:
        return None
    most = int(REPORT_SHARE * len(rows))
    for count in sorted({min(MAX_REPORT_ROWS, most), most}):
        held = rows.splitter.hold_out(rows.active, count, _generator(seed))[1]
        if not rows.splitter.are_few(held, rows.active):
            return start.hold_out(rows, count, _generator(seed)) if start else held
    return None


def _generator(seed: int) -> np.random.Generator:
    return np.random.default_rng([seed, 5 << 32])


def single_split(training: Rows, held_out: Array, test: Rows | None) -> list[Split]:
    """On the test rows or else the held-out ones, if there are any."""
    if test is not None:
        return [Split(training, test, TEST_ROWS)]
    return [Split(training, training.only(held_out))] * bool(len(held_out))


def folds(rows: Rows, seed: int) -> list[Split]:
    """Empty if the rows are too few even for that."""
    pairs = rows.splitter.turns(rows.active, REPORT_FOLDS, np.random.default_rng([seed, 3 << 32]))
    splits = [Split(rows.only(training), rows.only(unseen), "cross-validation") for training, unseen in pairs]
    return splits if sum(len(split.unseen) for split in splits) >= LEAST_ROWS else []
