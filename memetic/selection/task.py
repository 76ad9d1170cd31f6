"""The caller's data, checked."""

import hashlib
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from memetic.data.arrays import CHUNK_VALUES, as_matrix, as_weights, refuse_lazy
from memetic.data.errors import InputError
from memetic.data.features import later_features, training_features
from memetic.data.labels import as_vector, encode_labels, name_some, require_spread, require_two_classes
from memetic.data.quantities import are_wild, as_targets, is_regression
from memetic.data.roles import SPLITS, TASKS
from memetic.data.sampling import fingerprints
from memetic.data.schema import TableLayout
from memetic.data.types import Array, Matrix
from memetic.problem.metric import Metric, MetricLike, resolve_metric
from memetic.selection.options import Options, require_among


@dataclass(frozen=True, eq=False)
class Labelled:
    """`rows` are those that count: a row of weight zero is absent, and so is a class that has no others."""

    X: Matrix
    classes: Array
    labels: Array
    weights: Array
    rows: Array
    groups: Array | None = None  # an integer code for each row of X; the rows of one group are not independent
    times: Array | None = None  # a float for each row of X; NaN where it is unknown
    layout: TableLayout | None = None  # how a frame became X
    notices: tuple[str, ...] = ()  # on that
    targets: Array | None = None  # of a regression, which has no `classes`, and whose `labels` are all 0
    wild: Array = field(default_factory=lambda: np.empty(0, np.intp))  # rows left out, as their targets cannot be true
    metric: Metric | None = None  # the user's own
    stands_for: Array | None = None  # of each row, if they were drawn from more: for how many

    @property
    def task(self) -> str:
        return "classification" if self.targets is None else "regression"

    @property
    def truth(self) -> Array:
        """Of each row, as a `Metric` takes it."""
        return self.labels if self.targets is None else self.targets

    @property
    def mass(self) -> Array:
        """Of each row: its say in a score. An SVM is trained with the `weights` alone."""
        return self.weights if self.stands_for is None else self.weights * self.stands_for

    def measured_by(self, metric: MetricLike) -> "Labelled":
        return replace(self, metric=resolve_metric(metric, self.classes, self.truth[self.rows], self.mass[self.rows]))

    def only(self, rows: Array) -> "Labelled":
        return replace(self, rows=rows)

    def y(self, rows: Array) -> Array:
        """As the caller gave it."""
        return self.classes[self.labels[rows]] if self.targets is None else self.targets[rows]

    def total_counts(self) -> Array:
        """`class_counts` of all the rows that these stand for."""
        if self.stands_for is None:
            return self.class_counts()
        return np.bincount(self.labels[self.rows], self.stands_for[self.rows]).round().astype(np.int64)

    def class_counts(self) -> Array:
        parts = np.array_split(self.rows, 1 + len(self.rows) // CHUNK_VALUES)  # `bincount` copies what it is given
        return np.sum([np.bincount(self.labels[part], minlength=len(self.classes)) for part in parts], axis=0)

    @cached_property
    def digest(self) -> str:
        parts = (fingerprints(self.X, self.rows), self.rows, self.labels[self.rows], self.mass[self.rows])
        ties = [each[self.rows] for each in (self.groups, self.times, self.targets) if each is not None]
        return hashlib.sha256(b"".join(hashlib.sha256(part.data).digest() for part in (*parts, *ties))).hexdigest()


def check_labelled(
    X: Any,
    y: Any,
    groups: Any = None,
    times: Any = None,
    split: str = "auto",
    layout: TableLayout | None = None,
    task: str = "auto",
) -> Labelled:
    """A frame is encoded under `layout`, or else under one that is learned from it."""
    require_among("split", split, SPLITS)
    require_among("task", task, TASKS)
    X, layout, groups, times, notices = training_features(X, y, groups, times, split, layout)
    if (count := len(as_vector(y))) != X.shape[0]:
        raise InputError(f"X has {X.shape[0]} rows, but y has {count} labels")
    targets = as_targets(y) if is_regression(X, y, task) else None
    classes, labels = encode_labels(y) if targets is None else (np.empty(0), np.zeros(count, np.int32))
    weights, rows = as_weights(None, count), np.arange(count)
    return _learnable(Labelled(X, classes, labels, weights, rows, groups, times, layout, notices, targets))


def check_training(
    X: Any,
    y: Any,
    sample_weight: Any,
    options: Options,
    groups: Any = None,
    times: Any = None,
    layout: TableLayout | None = None,
    stands_for: Any = None,
) -> Labelled:
    data = check_labelled(X, y, groups, times, options.split, layout, options.task)
    if stands_for is not None:
        stands_for = np.asarray(stands_for, np.float64)
        if stands_for.shape != data.labels.shape or not (np.isfinite(stands_for) & (stands_for > 0)).all():
            raise InputError("stands_for must hold a positive number for each row")
        notice = (
            f"The search saw a working set of {len(stands_for):,} rows; its scores weigh each by those it stands for."
        )
        data = replace(data, stands_for=stands_for, notices=(*data.notices, notice))
    classes, labels = data.classes, data.labels
    if isinstance(options.class_weight, dict) and len(classes):
        # As in SVC, a spare key is harmless if every class has one: a fold may lack a rare class.
        known, given = set(options.keys_of(classes)), set(options.class_weight)
        if given - known and known - given:
            raise InputError(
                f"a weight is given for {name_some(list(given - known))}, but the classes are {name_some(classes)}"
            )
    weights = as_weights(sample_weight, len(labels))
    rows = data.rows if weights.all() else np.flatnonzero(weights)
    if len(rows) < len(labels) and len(classes):
        present = np.unique(labels[rows])
        classes, labels = classes[present], np.searchsorted(present, labels).clip(max=len(present) - 1).astype(np.int32)
    if options.max_size is not None and options.max_size < len(classes):
        raise InputError(
            f"a maximum size of {options.max_size} cannot hold a row of each of the {len(classes)} classes"
        )
    data = tamed(_learnable(replace(data, classes=classes, labels=labels, weights=weights, rows=rows)))
    return data.measured_by(options.metric)


def tamed(data: Labelled) -> Labelled:
    """A single wild target would decide every squared error."""
    if data.targets is None or not (is_wild := are_wild(data.targets[data.rows])).any():
        return data
    wild = data.rows[is_wild]
    values = name_some(np.unique(data.targets[wild]), 3)
    notice = f"Rows left out as suspects, for a target far from all others ({values}): {len(wild):,}."
    return replace(data, rows=data.rows[~is_wild], wild=wild, notices=(*data.notices, notice))


def _learnable(data: Labelled) -> Labelled:
    if data.targets is None:
        require_two_classes(data.classes)
    else:
        require_spread(data.targets[data.rows])
    return data


def check_test(X: Any, y: Any, training: Labelled) -> Labelled:
    refuse_lazy(y)
    X, given = as_matrix(later_features(X, training.layout)), np.asarray(y).ravel()
    if X.shape != (len(given), training.X.shape[1]):
        raise InputError(
            f"the test rows have shape {X.shape}, for {len(given)} labels and {training.X.shape[1]} columns"
        )
    if training.targets is not None:
        weights, rows = as_weights(None, len(given)), np.arange(len(given))
        return Labelled(X, training.classes, np.zeros(len(rows), np.int32), weights, rows, targets=as_targets(y))
    place = {label: number for number, label in enumerate(training.classes.tolist())}
    labels = np.array([place.get(label, -1) for label in given.tolist()], np.int32)
    if (labels < 0).any():
        unknown = list(dict.fromkeys(given[labels < 0].tolist()))
        raise InputError(
            f"the test labels {name_some(unknown)} are not among the classes {name_some(training.classes)}"
        )
    return Labelled(X, training.classes, labels, as_weights(None, len(labels)), np.arange(len(labels)))
