"""The one container of rows, whether they came from a file, from arrays, from a frame or from a scan."""

import hashlib
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from memetic.data.arrays import CHUNK_VALUES, as_weights
from memetic.data.labels import (
    counted,
    name_some,
    places_among,
    plain_labels,
    require_spread,
    require_two_classes,
)
from memetic.data.quantities import can_be_foreseen, extreme_tiers
from memetic.data.sampling import draw_stratified, fingerprints, group_by_class
from memetic.data.schema import Schema, TableLayout
from memetic.data.source import naming
from memetic.data.splitter import Splitter
from memetic.data.types import Array, Matrix


class Features(NamedTuple):
    X: Matrix
    layout: TableLayout | None = None  # of a table
    groups: Array | None = None
    times: Array | None = None
    notices: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()


class InputFile(NamedTuple):
    path: Any  # as messages name it
    subset_name: str  # for a file of its kind
    copy_rows: Callable[[Array, Path], None]  # at ascending positions, with their text unchanged
    svm_scale_reads: bool = False  # whether svm-scale reads this very file rightly


@dataclass(frozen=True, eq=False)
class Rows:
    """A row is named by its place in `X`, and each array has a value for every row. Only the `active` ones count."""

    X: Matrix  # unscaled; of a LIBSVM file it is sparse, and column j is index j + schema.index_base
    truth: Array  # the row's place among `classes`, or its value
    classes: Array  # as they were given; a regression has none
    schema: Schema
    active: Array  # ascending, but for rows that are only scored
    positions: Array  # among the data rows of the input, from 0
    splitter: Splitter  # its ties; there are none until they have been looked for
    notices: list[str] = field(default_factory=list)  # lines for the summary
    warnings: list[str] = field(default_factory=list)  # on guesses that may be wrong, to be told first
    weights: Array | None = None
    groups: Array | None = None  # integer codes; the rows of one group are not independent
    times: Array | None = None  # floats; NaN where unknown
    stands_for: Array | None = None  # if the rows were drawn from more: for how many
    wild: Array = field(default_factory=lambda: np.empty(0, np.intp))  # left out, as nothing predicts their targets
    file: InputFile | None = None

    @classmethod
    def of(cls, X: Matrix, truth: Array, classes: Array, schema: Schema, **more: Any) -> "Rows":
        """Unless `more` says otherwise, all are active, at their own places, and not tied."""
        everyone = np.arange(X.shape[0])
        untied = Splitter("random", _labels(truth, classes), everyone, everyone)
        return replace(cls(X, truth, classes, schema, everyone, everyone, untied), **more)

    @classmethod
    def read(cls, X: Matrix, y: Array | None, labelled: Array, schema: Schema, **more: Any) -> "Rows":
        """From a file, in which `y` belongs to `X[labelled]`."""
        classes, given = np.array(schema.classes), np.empty(0) if y is None else y
        truth = np.zeros(X.shape[0], np.int32 if schema.classes else given.dtype)
        if len(given):
            truth[labelled] = places_among(classes, given) if schema.classes else given
        return cls.of(X, truth, classes, schema, active=np.flatnonzero(labelled), **more)

    def __len__(self) -> int:
        return len(self.active)

    def __bool__(self) -> bool:
        """Also if none is active, as in a file without labels."""
        return True

    @cached_property
    def y(self) -> Any:
        """The label or value of each active row, or None if no row has one."""
        return self.named(self.truth[self.active]) if len(self) else None

    @property
    def labelled(self) -> Array:
        """Marks the rows of `X` that `y` belongs to."""
        return np.isin(np.arange(len(self.truth)), self.active)

    @property
    def labels(self) -> Array:
        """Each row's class from 0. A regression is one class."""
        return _labels(self.truth, self.classes)

    @property
    def n_classes(self) -> int:
        return max(1, len(self.classes))

    @property
    def costs(self) -> Array:
        """Each row's factor on C: its weight, or 1."""
        return as_weights(None, len(self.truth)) if self.weights is None else self.weights

    @property
    def mass(self) -> Array:
        """Each row's say in a score."""
        return self.costs if self.stands_for is None else self.costs * self.stands_for

    @cached_property
    def digest(self) -> str:
        at = self.active
        parts = [fingerprints(self.X, at), at, self.labels[at], self.mass[at]]
        parts += [each[at] for each in (self.groups, self.times) if each is not None]
        parts += [] if len(self.classes) else [self.truth[at]]
        return hashlib.sha256(b"".join(hashlib.sha256(part.data).digest() for part in parts)).hexdigest()

    def named(self, truth: Array) -> Array:
        """As the caller would give them."""
        return self.classes[truth] if len(self.classes) else truth

    def only(self, active: Array) -> "Rows":
        return replace(self, active=active)

    def without(self, others: Array) -> "Rows":
        return self.only(np.setdiff1d(self.active, others, assume_unique=True)) if len(others) else self

    def copied(self) -> "Rows":
        """The active rows alone, numbered anew."""
        by_row = {name: getattr(self, name) for name in ("weights", "groups", "times", "stands_for")}
        more = {name: values[self.active] for name, values in by_row.items() if values is not None}
        return Rows.of(self.X[self.active], self.truth[self.active], self.classes, self.schema, **more)

    def by_class(self) -> list[Array]:
        return group_by_class(self.active, self.labels, self.n_classes)

    def draw(self, count: int, rng: np.random.Generator) -> Array:
        """A stratified sample that has every class, of `count` rows or all there are."""
        return draw_stratified(self.by_class(), max(count, self.n_classes), rng)

    def class_counts(self) -> Array:
        parts = np.array_split(self.active, 1 + len(self) // CHUNK_VALUES)  # `bincount` copies what it is given
        labels = self.labels
        return np.sum([np.bincount(labels[part], minlength=len(self.classes)) for part in parts], axis=0)

    def total_counts(self) -> Array:
        """`class_counts` of all the rows that these stand for."""
        if self.stands_for is None:
            return self.class_counts()
        return np.bincount(self.labels[self.active], self.stands_for[self.active]).round().astype(np.int64)

    def noting(self, notice: str) -> "Rows":
        return replace(self, notices=[*self.notices, notice])

    def learnable(self) -> "Rows":
        """Without rows of weight zero, classes that have no others, and wild targets. Refused if all are alike."""
        rows = self if self.costs.all() else self.only(np.flatnonzero(self.costs))
        return rows._with_present_classes() if len(self.classes) else rows._without_wild_targets()

    @property
    def subset_name(self) -> str:
        """For what `write_subset` writes."""
        assert self.file is not None
        return self.file.subset_name

    def write_subset(self, rows: Array | Sequence[int], path: str | os.PathLike[str]) -> None:
        """Write these rows of X as a file of the input's kind, in input order, with their text unchanged."""
        assert self.file is not None
        with naming(self.file.path):
            self.file.copy_rows(np.unique(self.positions[np.asarray(rows, dtype=np.intp)]), Path(path))

    def _with_present_classes(self) -> "Rows":
        present = np.flatnonzero(self.class_counts())
        require_two_classes(classes := self.classes[present])
        if len(present) == len(self.classes):
            return self
        truth = np.searchsorted(present, self.truth).clip(max=len(present) - 1).astype(np.int32)
        return replace(self, truth=truth, classes=classes, schema=schema_of(self.X, classes, self.schema.table))

    def _without_wild_targets(self) -> "Rows":
        """A single extreme target would decide every squared error, so it stays only if the features foresee it."""
        require_spread(targets := self.truth[self.active])
        rows, tiers = self, [self.active[tier] for tier in extreme_tiers(targets)]
        for tier in tiers:
            values = np.unique(self.truth[tier])
            shown = name_some([float(f"{value:.6g}") for value in values[:4]], 3)
            which = f"Targets far from all others ({shown}; {counted(len(tier), 'row')})"
            if not can_be_foreseen(self.X, tier, np.setdiff1d(self.active, np.concatenate(tiers))):
                line = f"{which} are left out, as the features are not seen to predict them. They lead the suspects."
                rows = replace(rows.without(tier), wild=np.union1d(rows.wild, tier), warnings=[*rows.warnings, line])
            elif len(values) > 1:
                rows = rows.noting(f"{which} are learned with the rest, as the features predict them.")
            else:
                line = (
                    f"{which} are learned, as the features predict them. If the value marks a gap, remove those rows."
                )
                rows = replace(rows, warnings=[*rows.warnings, line])
        return rows


def _labels(truth: Array, classes: Array) -> Array:
    return truth if len(classes) else np.zeros(len(truth), np.int32)


def schema_of(X: Matrix, classes: Array, layout: TableLayout | None) -> Schema:
    return Schema(X.shape[1], tuple(plain_labels(classes)), table=layout)
