"""Labels, feature indices and rows as the files count them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np

from memetic.data.labels import places_among, plain_labels
from memetic.data.libsvm import C_INT_MAX
from memetic.data.libsvm_text import number_texts
from memetic.data.types import Array
from memetic.result import MOST_KEYS, Result

AnyResult = TypeVar("AnyResult", bound=Result)


@dataclass(frozen=True, eq=False)
class Numbering:
    """LIBSVM takes C integers only. Classes that are none count from 0, and features that are too high from 1."""

    labels: list[int]  # of each class
    indices: Array  # of each scaled feature
    keeps_labels: bool
    keeps_indices: bool

    @classmethod
    def of(cls, result: Result) -> "Numbering":
        classes, columns = result.classes.tolist(), result.scaler.columns
        keeps_labels, keeps_indices = all(map(_is_c_integer, classes)), bool(columns[-1] + 1 < C_INT_MAX)
        labels = list(map(int, classes if keeps_labels else range(len(classes))))
        return cls(labels, (columns if keeps_indices else np.arange(len(columns))) + 1, keeps_labels, keeps_indices)

    def labels_of(self, classes: Array, y: Array) -> Array:
        """As text. A regression's targets stay as they are."""
        return number_texts(np.array(self.labels)[places_among(classes, y)] if len(classes) else y)


def with_rows_mapped(result: AnyResult, place: Callable[[Array], Array]) -> AnyResult:
    """Apply `place` to every list of rows. A file's positions differ from an array's where rows were skipped."""
    keys = None
    if result.row_keys is not None and (rows := place(np.flatnonzero(result.row_keys)))[-1] < MOST_KEYS:
        keys = np.zeros(rows[-1] + 1, np.uint32)
        keys[rows] = result.row_keys[result.row_keys > 0]
    return replace(
        result,
        row_keys=keys,
        indices=place(result.indices),
        support=place(result.support),
        held_out=place(result.held_out),
        frontier=[replace(point, indices=place(point.indices)) for point in result.frontier],
        suspects=replace(result.suspects, indices=place(result.suspects.indices)),
    )


def with_plain_labels(result: AnyResult) -> AnyResult:
    """With its classes as files hold them."""
    classes, suspects = result.classes, result.suspects
    if (plain := plain_labels(classes)) is classes:
        return result
    names = dict(zip(classes.tolist(), plain.tolist(), strict=True))

    def renamed(labels: Array) -> Array:
        return plain[places_among(classes, labels)]

    def rekeyed(params: dict[str, Any]) -> dict[str, Any]:
        weights = params["class_weight"]
        return params | {"class_weight": weights and {names[label]: weight for label, weight in weights.items()}}

    options = dict(result.options)
    if isinstance(pairs := options["class_weight"], list):
        options["class_weight"] = [[names[label], weight] for label, weight in pairs if label in names]
    return replace(
        result,
        model=replace(result.model, classes=plain),
        subset_y=renamed(result.subset_y),
        suspects=replace(suspects, given=renamed(suspects.given), suggested=renamed(suspects.suggested)),
        params=rekeyed(result.params),
        frontier=[replace(point, params=rekeyed(point.params)) for point in result.frontier],
        options=options,
    )


def _is_c_integer(label: Any) -> bool:
    return isinstance(label, int | float) and abs(label) <= C_INT_MAX and label == int(label)
