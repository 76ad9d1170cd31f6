"""The caller's data, checked, and the search problem that is made of it."""

import hashlib
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from memetic.data.arrays import CHUNK_VALUES, as_matrix, as_weights
from memetic.data.errors import InputError
from memetic.data.features import later_features, training_features
from memetic.data.labels import encode_labels, name_some, require_two_classes
from memetic.data.roles import SPLITS
from memetic.data.rows import ScaledRows
from memetic.data.sampling import fingerprints, group_by_class, mix, set_aside
from memetic.data.scaling import fit_scaler
from memetic.data.schema import TableLayout
from memetic.data.types import Array, Matrix
from memetic.evolution.problem import Problem
from memetic.selection.options import Options

LEAST_CLASS_SHARE = 0.01  # of a mean class's weight: AUC counts all classes alike, so none may be worth nothing
COLLAPSED_ROWS = 1_000_000  # past this, the search reads samples, in which duplicates hardly meet
BUDGET_ROW_CHARGE = 0.3  # a user who names a size wants it well spent
MOST_DISSENT = 0.01  # of the weight or the distinct rows, in rows whose copies mostly have another label
VALIDATION_SHARE, MIN_VALIDATION_ROWS, MAX_VALIDATION_ROWS = 0.1, 100, 10_000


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

    def only(self, rows: Array) -> "Labelled":
        return replace(self, rows=rows)

    def class_counts(self) -> Array:
        parts = np.array_split(self.rows, 1 + len(self.rows) // CHUNK_VALUES)  # `bincount` copies what it is given
        return np.sum([np.bincount(self.labels[part], minlength=len(self.classes)) for part in parts], axis=0)

    @cached_property
    def digest(self) -> str:
        parts = (fingerprints(self.X, self.rows), self.rows, self.labels[self.rows], self.weights[self.rows])
        ties = [each[self.rows] for each in (self.groups, self.times) if each is not None]
        return hashlib.sha256(b"".join(hashlib.sha256(part.data).digest() for part in (*parts, *ties))).hexdigest()


def check_labelled(
    X: Any, y: Any, groups: Any = None, times: Any = None, split: str = "auto", layout: TableLayout | None = None
) -> Labelled:
    """A frame is encoded under `layout`, or else under one that is learned from it."""
    if split not in SPLITS:
        raise InputError(f"split must be one of {', '.join(SPLITS)}, not {split!r}")
    X, layout, groups, times, notices = training_features(X, y, groups, times, split, layout)
    classes, labels = encode_labels(y)
    if len(labels) != X.shape[0]:
        raise InputError(f"X has {X.shape[0]} rows, but y has {len(labels)} labels")
    require_two_classes(classes)
    weights, rows = as_weights(None, len(labels)), np.arange(len(labels))
    return Labelled(X, classes, labels, weights, rows, groups, times, layout, notices)


def check_training(
    X: Any,
    y: Any,
    sample_weight: Any,
    options: Options,
    groups: Any = None,
    times: Any = None,
    layout: TableLayout | None = None,
) -> Labelled:
    data = check_labelled(X, y, groups, times, options.split, layout)
    classes, labels = data.classes, data.labels
    if isinstance(options.class_weight, dict):
        # As in SVC, a spare key is harmless if every class has one: a fold may lack a rare class.
        known, given = set(classes.tolist()), set(options.class_weight)
        if given - known and known - given:
            raise InputError(
                f"a weight is given for {name_some(list(given - known))}, but the classes are {name_some(classes)}"
            )
    weights = as_weights(sample_weight, len(labels))
    rows = data.rows
    if not weights.all():
        rows = np.flatnonzero(weights)
        present = np.unique(labels[rows])
        classes, labels = classes[present], np.searchsorted(present, labels).clip(max=len(present) - 1).astype(np.int32)
        require_two_classes(classes)
    if options.max_size is not None and options.max_size < len(classes):
        raise InputError(
            f"a maximum size of {options.max_size} cannot hold a row of each of the {len(classes)} classes"
        )
    return replace(data, classes=classes, labels=labels, weights=weights, rows=rows)


def check_test(X: Any, y: Any, training: Labelled) -> Labelled:
    X, given = as_matrix(later_features(X, training.layout)), np.asarray(y).ravel()
    if X.shape != (len(given), training.X.shape[1]):
        raise InputError(
            f"the test rows have shape {X.shape}, for {len(given)} labels and {training.X.shape[1]} columns"
        )
    place = {label: number for number, label in enumerate(training.classes.tolist())}
    labels = np.array([place.get(label, -1) for label in given.tolist()], np.int32)
    if (labels < 0).any():
        unknown = list(dict.fromkeys(given[labels < 0].tolist()))
        raise InputError(
            f"the test labels {name_some(unknown)} are not among the classes {name_some(training.classes)}"
        )
    return Labelled(X, training.classes, labels, as_weights(None, len(labels)), np.arange(len(labels)))


def pose_problem(data: Labelled, options: Options, class_weight: Array, rng: np.random.Generator) -> Problem:
    """Scale, collapse duplicates, and keep some rows back for a guided search to judge its choices by."""
    scaler = fit_scaler(data.X, data.rows, options.scale)
    scaled = ScaledRows(data.X, scaler, data.rows, centre=options.kernel in (None, "rbf"))
    rows, copies = _collapse_duplicates(data)
    totals = np.bincount(data.labels[data.rows], data.weights[data.rows])
    emphasis = 1 / totals if options.metric == "balanced" else class_weight
    if options.metric == "auc" and options.class_weight is None:
        emphasis = np.maximum(1, LEAST_CLASS_SHARE * totals.mean() / totals)
    emphasis = emphasis * len(rows) / (emphasis @ totals)

    count = min(MAX_VALIDATION_ROWS, max(VALIDATION_SHARE * len(rows), min(len(rows) / 4, 500)))
    validation = rows[:0]
    if options.configuration.guided and count >= MIN_VALIDATION_ROWS:
        rows, validation = set_aside(rows, data.labels, int(count), rng)
    groups = group_by_class(rows, data.labels, len(data.classes))
    fits_weights = options.scale in ("auto", "linear") and not scaled.is_sparse
    problem = Problem(
        scaled, data.labels, data.weights, copies, class_weight, emphasis, groups, validation, fits_weights=fits_weights
    )
    return problem if options.max_size is None else replace(problem, row_charge=BUDGET_ROW_CHARGE)


def rejoined(problem: Problem) -> Problem:
    """The problem with its validation rows back among those that may be chosen."""
    returning = group_by_class(problem.validation, problem.labels, problem.n_classes)
    groups = [
        np.insert(old, np.searchsorted(old, new), new) for old, new in zip(problem.groups, returning, strict=True)
    ]
    return replace(problem, groups=groups, validation=problem.validation[:0])


def _collapse_duplicates(data: Labelled) -> tuple[Array, Array]:
    """The first of each set of rows alike in values and label, and how many times its weight the set weighs.

    Where most rows are copies and their labels disagree, only their numbers say which label is right, so all stay.
    """
    as_given = data.rows, np.broadcast_to(1.0, len(data.labels))
    if len(data.rows) > COLLAPSED_ROWS:
        return as_given
    values = fingerprints(data.X, data.rows)
    keys = values + mix(data.labels[data.rows].astype(np.uint64))
    _, firsts, kind = np.unique(keys, return_index=True, return_inverse=True)
    rows, copies = data.rows[firsts], np.ones(len(data.labels))
    totals, heaviest = np.bincount(kind, data.weights[data.rows]), np.zeros(len(rows))
    np.maximum.at(heaviest, np.unique(values[firsts], return_inverse=True)[1], totals)
    agreement = min(heaviest.sum() / totals.sum(), np.count_nonzero(heaviest) / len(rows))
    if 2 * len(rows) < len(data.rows) and agreement < 1 - MOST_DISSENT:
        return as_given
    copies[rows] = totals / data.weights[rows]
    return np.sort(rows), copies
