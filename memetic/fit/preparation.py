"""From the caller's rows to the problem that is searched."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from memetic.data.rows import Rows
from memetic.data.sampling import fingerprints, mix
from memetic.data.scaled_rows import HELD_VALUES, ScaledRows
from memetic.data.scaler import Scaler
from memetic.data.scaling import propose_scalers
from memetic.data.splits import find_split
from memetic.data.types import Array
from memetic.options import Options, require_room
from memetic.problem.losses import LEAST_CLASS_SHARE
from memetic.problem.problem import Problem
from memetic.problem.reference import STAND_IN_ROWS
from memetic.problem.task import Task, task_of, task_with

MOST_ROWS = 600_000  # distinct ones, that are searched; fewer, if they are too wide to be held
VALIDATION_SHARE, VALIDATION_ROWS = 0.2, (60, 10_000)


def admit(rows: Rows, options: Options) -> tuple[Rows, Task, Options]:
    """The rows that can be learned from, their task, and the options with its name. Unfit options are refused."""
    given, rows = rows.classes, rows.learnable()
    options.require_known_weights(given)
    options = replace(options, task=task_with(rows.classes).name)
    require_room("a maximum size", options.max_size, rows.classes)
    return rows, replace(task_of(rows, options.metric), class_weight=options.class_weights(rows)), options


class Scalings:
    """The scalings that may suit some rows, the likeliest first. Each is fitted once, when it is first needed."""

    def __init__(self, rows: Rows, options: Options) -> None:
        self._rows, self._options = rows, options
        self._proposals = propose_scalers(rows.X, rows.active, options.scale)
        self.scaler = next(self._proposals)
        self._likeliest: ScaledRows | None = None

    @property
    def likeliest(self) -> ScaledRows:
        self._likeliest = self._likeliest or scaled_rows(self._rows, self.scaler, self._options)
        return self._likeliest

    def take(self, rows: Rows, adapt: Callable[[Scaler], Scaler] | None = None) -> list[ScaledRows]:
        """All those of `rows`, which are these or some of them; or only what `adapt` makes of the likeliest.

        Scaled rows may be large, so none is held here afterwards.
        """
        own = self if len(rows) == len(self._rows) else Scalings(rows, self._options)
        first = scaled_rows(rows, adapt(own.scaler), self._options) if adapt else own.likeliest
        self._likeliest = None
        return [first] if adapt else [first, *(scaled_rows(rows, one, self._options) for one in own._proposals)]


def scaled_rows(rows: Rows, scaler: Scaler, options: Options) -> ScaledRows:
    return ScaledRows(rows.X, scaler, rows.active, centre=options.kernel in (None, "rbf"))


def with_ties(rows: Rows, task: Task, options: Options, scalings: Scalings) -> Rows:
    """With a splitter that keeps copies, groups or periods on one side."""
    rng, is_random = np.random.default_rng([options.random_state, 6 << 32]), options.split == "random"
    splitter = find_split(scalings.likeliest, task.strata(rows), rows.active, rows.groups, rows.times, is_random, rng)
    return replace(rows, splitter=splitter)


def formulate(rows: Rows, task: Task, options: Options, scaled: ScaledRows) -> Problem:
    """Let one row stand for its identical ones, and keep some rows back to judge the search by."""
    rng, active, labels = np.random.default_rng([options.random_state, 1 << 32]), rows.active, rows.labels
    task = _with_balancing_weights(task.in_units_of(rows), rows, options)
    y, count = task.standardized(rows.truth), min(int(VALIDATION_SHARE * len(rows)), VALIDATION_ROWS[1])
    parts = rows.splitter.hold_out(active, count, rng) if count >= VALIDATION_ROWS[0] else (active, active[:0])
    twins = _twins(rows, y, parts)
    learned, validation = (part[twins[part] == part] for part in parts)

    costs = rows.costs * (np.ones(rows.n_classes) if task.class_weight is None else task.class_weight)[labels]
    copies = np.bincount(twins[active], rows.costs[active], len(y)) / np.where(rows.costs, rows.costs, 1)
    weights = np.bincount(twins[active], rows.mass[active], len(y)) * _emphasis(rows, task, options)[labels]
    weights, units = weights / weights[learned].mean(), rows.splitter.evidence
    problem = Problem(scaled, task, y, labels, costs, copies, weights, units, learned, validation, twins)
    return problem.sample(min(MOST_ROWS, max(STAND_IN_ROWS, HELD_VALUES // scaled.n_columns)), rng)


def _with_balancing_weights(task: Task, rows: Rows, options: Options) -> Task:
    """For balanced accuracy, unless the user has fixed the SVM's costs."""
    if options.metric != "balanced" or task.class_weight is not None or options.C is not None:
        return task
    totals = np.bincount(rows.labels[rows.active], rows.costs[rows.active])
    return replace(task, class_weight=np.array([float(f"{weight:.4g}") for weight in totals.mean() / totals]))


def _emphasis(rows: Rows, task: Task, options: Options) -> Array:
    """Each class's say in the loss."""
    totals = np.bincount(rows.labels[rows.active], rows.mass[rows.active])
    if options.metric == "balanced":
        return np.asarray(1 / totals)
    if task.class_weight is not None:
        return task.class_weight
    if options.metric == "auc":
        return np.maximum(1, LEAST_CLASS_SHARE * totals.mean() / totals)
    return np.ones(len(totals))


def _twins(rows: Rows, y: Array, parts: tuple[Array, Array]) -> Array:
    """For each row, the first in its part that has the same features, target and unit."""
    twins = np.arange(len(y))
    for part in filter(len, parts):
        others = mix(rows.splitter.units[part].astype(np.uint64)) + y[part].astype(float).view(np.uint64)
        _, firsts, kinds = np.unique(fingerprints(rows.X, part) + mix(others), return_index=True, return_inverse=True)
        twins[part] = part[firsts][kinds]
    return twins
