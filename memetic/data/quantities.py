"""A regression's targets, and telling them from class codes."""

from itertools import pairwise
from numbers import Number
from typing import Any

import numpy as np

from memetic.data.errors import InputError
from memetic.data.guess_trial import TRIAL_ROWS, GuessTrial, trial_sample
from memetic.data.labels import FEW_CLASSES, as_vector, distinct_labels, is_continuous, is_missing, name_some
from memetic.data.sampling import fingerprints
from memetic.data.types import Array, Matrix

DRAWN_ROWS = 10_000  # among which distinct ones are sought
MANY_CLASSES = 100  # where the rows show nothing, more values than this are a quantity
WILD_GAP, WILD_SHARE, SENTINEL_SHARE = 10, 0.01, 0.1


def as_targets(y: Any) -> Array:
    """Return a finite float for each row."""
    values = in_seconds(as_vector(y))
    if values.dtype.kind not in "biuf":
        cells = values.tolist() if values.dtype.kind == "O" else values
        for row, cell in enumerate(cells):
            if not is_missing(cell) and not _is_number(cell):
                raise InputError(f"a regression needs numbers, but y has {name_some([str(cell)])} at row {row}")
        values = np.array([np.nan if is_missing(cell) else cell for cell in cells])
    targets = values.astype(np.float64, copy=False)
    if len(faults := np.flatnonzero(~np.isfinite(targets))):
        fault = "missing targets (NaN or None)" if np.isnan(targets[faults[0]]) else "infinity"
        raise InputError(f"y has {fault}, first at row {faults[0]}; leave those rows out")
    return targets


def in_seconds(labels: Array) -> Array:
    """Durations may be a quantity, as they are in a table."""
    return labels / np.timedelta64(1, "s") if labels.dtype.kind == "m" else labels


def extreme_tiers(targets: Array) -> list[Array]:
    """The rows of the few targets, or the one value such as -9999, that gaps of many times the others' range part."""
    count, few, tiers = int(SENTINEL_SHARE * len(targets)), max(1, WILD_SHARE * len(targets)), []
    for signed in (targets, -targets):
        rising = np.sort(signed)
        last = np.arange(len(rising) - count - 1, len(rising) - 1)  # the places of the highest that may be tame
        reach = rising[last] - rising[count]
        is_gap = (rising[last + 1] - rising[last] > WILD_GAP * reach) & (reach > 0)
        is_gap &= (len(rising) - 1 - last <= few) | (rising[last + 1] == rising[-1])
        limits = [*rising[last[is_gap]], np.inf]
        tiers += [np.flatnonzero((low < signed) & (signed <= high)) for low, high in pairwise(limits)]
    return tiers


def can_be_foreseen(X: Matrix, extreme: Array, ordinary: Array) -> bool:
    """Whether the features tell the rows of some extreme targets from the ordinary ones."""
    extreme = trial_sample(extreme, TRIAL_ROWS // 3)
    rows = np.union1d(extreme, trial_sample(ordinary, TRIAL_ROWS - len(extreme)))
    rows = rows[_distinct(X, rows)]
    trial = GuessTrial.mixed(np.isin(rows, extreme), is_quantity=False)
    return trial.prefers(trial.of(X[rows]), trial.constant)


def may_be_quantity(y: Any) -> bool:
    """Whether `y` holds numbers that are not declared as categories, and are not just a few that repeat."""
    if str(getattr(y, "dtype", "")).lower().startswith(("categor", "enum")):
        return False
    labels = in_seconds(as_vector(y))
    values = distinct_labels(labels)
    is_numeric = values.dtype.kind in "iufO" and all(map(_is_number, values))
    return is_numeric and (len(values) > FEW_CLASSES or is_continuous(values, len(labels)))


def is_regression(X: Matrix, y: Any, task: str = "auto", weights: Array | None = None) -> bool:
    """Unless `task` settles it, many whole numbers are read in the way that the features predict better."""
    if task != "auto" or not may_be_quantity(y):
        return task == "regression"
    targets = as_targets(y)
    present = np.arange(len(targets)) if weights is None else np.flatnonzero(weights)
    values = distinct_labels(targets[present])
    if len(values) <= FEW_CLASSES or is_continuous(values, len(present)):
        return is_continuous(values, len(present))
    rows = trial_sample(present, DRAWN_ROWS)
    rows = trial_sample(rows[_distinct(X, rows)])
    ranks = np.searchsorted(np.sort(targets[rows]), targets[rows])  # or a heavy tail would decide
    as_classes, as_quantity = (_skill(GuessTrial.mixed(ranks, is_quantity), X[rows]) for is_quantity in (False, True))
    return as_quantity > as_classes if as_classes or as_quantity else len(values) > min(MANY_CLASSES, len(present) / 2)


def _skill(trial: GuessTrial, X: Matrix) -> float:
    """The share of a constant's error rate, or of its RMSE, that the features remove; zero unless that is clear."""
    outcome, constant = trial.of(X), trial.constant
    if not trial.prefers(outcome, constant):
        return 0.0
    left = (1 - outcome.score) / (1 - constant.score)
    return max(0.0, 1 - (left**0.5 if trial.is_quantity else left))


def _distinct(X: Matrix, rows: Array) -> Array:
    """The places of one of each among `rows`. A copy is predicted by heart."""
    return np.sort(np.unique(fingerprints(X, rows), return_index=True)[1])


def _is_number(cell: Any) -> bool:
    return isinstance(cell, Number) and not isinstance(cell, complex | np.timedelta64)
