"""A regression's targets, and telling them from class codes."""

from numbers import Number
from typing import Any

import numpy as np

from memetic.data.arrays import dense
from memetic.data.errors import InputError
from memetic.data.labels import FEW_CLASSES, as_vector, distinct_labels, is_continuous, is_missing, name_some
from memetic.data.limits import MAX_CLASSES
from memetic.data.sampling import fingerprints
from memetic.data.scaled_rows import ScaledRows
from memetic.data.scaling import fit_scaler
from memetic.data.types import Array, Matrix

DRAWN_ROWS, POOL_ROWS, PROBES = 100_000, 5000, 800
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


def are_wild(targets: Array) -> Array:
    """Mark the few targets, or the one value such as -9999, that a gap of many times the others' range sets apart."""
    ordered, count = np.sort(targets), int(SENTINEL_SHARE * len(targets))
    few, limits = max(1, WILD_SHARE * len(targets)), []
    for rising in (ordered, -ordered[::-1]):
        last = np.arange(len(rising) - count - 1, len(rising) - 1)  # the places of the highest that may be tame
        reach = rising[last] - rising[count]
        is_gap = (rising[last + 1] - rising[last] > WILD_GAP * reach) & (reach > 0)
        is_gap &= (len(rising) - 1 - last <= few) | (rising[last + 1] == rising[-1])
        limits.append(rising[last[is_gap]].min(initial=np.inf))
    return (targets > limits[0]) | (-targets > limits[1])


def may_be_quantity(y: Any) -> bool:
    """Whether `y` holds numbers that are not declared as categories, and are not just a few that repeat."""
    if str(getattr(y, "dtype", "")).lower().startswith(("categor", "enum")):
        return False
    labels = in_seconds(as_vector(y))
    values = distinct_labels(labels)
    is_numeric = values.dtype.kind in "iufO" and all(map(_is_number, values))
    return is_numeric and (len(values) > FEW_CLASSES or is_continuous(values, len(labels)))


def is_regression(X: Matrix, y: Any, task: str = "auto") -> bool:
    """Unless `task` settles it, many whole numbers are a quantity if near rows have near values, not equal ones."""
    if task != "auto" or not may_be_quantity(y):
        return task == "regression"
    targets = as_targets(y)
    values = distinct_labels(targets)
    if is_continuous(values, len(targets)):
        return True
    nearest, nearest_unequal, by_chance = _steps_to_neighbours(X, targets)
    if np.mean(nearest_unequal == 1) > 0.9:  # a rounded function: its rows pass through the values in order
        return True
    equal, adjacent = np.sum(nearest == 0), np.sum(nearest == 1)
    if nearest_unequal.mean() < 0.6 * by_chance.mean():  # as also with codes that follow a taxonomy
        return bool(2 * equal < len(nearest) or len(values) > MAX_CLASSES)
    if equal > adjacent + 3 * np.sqrt(equal + adjacent):
        return False
    lead = by_chance - nearest_unequal
    return bool(lead.mean() > 4 * lead.std() / np.sqrt(len(lead)) or len(values) > min(MANY_CLASSES, len(targets) / 2))


def _steps_to_neighbours(X: Matrix, targets: Array) -> tuple[Array, Array, Array]:
    """For some rows, the steps through the sorted values to the nearest row, the nearest unequal one, and any such."""
    rng = np.random.default_rng(0)
    rows = _even_pool(X, targets, rng)
    ranks, points = np.unique(targets[rows], return_inverse=True)[1], _scaled(X, rows)
    probes = rng.permutation(len(rows))[:PROBES]
    distances = (points * points).sum(axis=1) - 2 * dense(points[probes] @ points.T)
    distances[np.arange(len(probes)), probes] = np.inf
    steps = np.abs(ranks - ranks[probes, None]).astype(np.int16)
    nearest, nearest_unequal = (
        steps[np.arange(len(probes)), each.argmin(axis=1)] for each in (distances, np.where(steps, distances, np.inf))
    )
    return nearest, nearest_unequal, steps.sum(axis=1) / np.maximum(1, np.count_nonzero(steps, axis=1))


def _even_pool(X: Matrix, targets: Array, rng: np.random.Generator) -> Array:
    """Distinct rows, about as many of each value: a count's many zeros would pass for a class."""
    rows = np.sort(rng.choice(len(targets), min(len(targets), DRAWN_ROWS), replace=False))
    values = rng.permutation(np.unique(targets[rows]))[:MAX_CLASSES]
    rows = rng.permutation(rows[np.isin(targets[rows], values)])
    rows = rows[np.argsort(targets[rows], kind="stable")]
    turns = np.arange(len(rows)) - np.searchsorted(targets[rows], targets[rows])
    rows = np.sort(rows[turns < POOL_ROWS // len(values)])
    return np.sort(rows[np.unique(fingerprints(X, rows), return_index=True)[1]])


def _scaled(X: Matrix, rows: Array) -> Matrix:
    X, everyone = X[rows], np.arange(len(rows))
    return ScaledRows(X, fit_scaler(X, everyone, "auto"), everyone, centre=True)[everyone]


def _is_number(cell: Any) -> bool:
    return isinstance(cell, Number) and not isinstance(cell, complex | np.timedelta64)
