"""Class labels of any kind, as small integers."""

from numbers import Number
from typing import Any

import numpy as np

from memetic.data.arrays import refuse_lazy
from memetic.data.errors import InputError
from memetic.data.limits import MAX_CLASSES
from memetic.data.types import Array

MULTILABEL = "a row has several labels (multilabel), but only one is supported"
REGRESSION = "the labels look like a continuous regression target, but the job is classification"
FEW_CLASSES = 20

_BLOCK = 1 << 16


class _Missing(InputError):
    pass


def encode_labels(y: Any) -> tuple[Array, Array]:
    """Return the sorted distinct labels, of their original kind, and each row's int32 position among them.

    Missing labels, several labels a row, a regression target and too many classes are refused.
    """
    labels = as_vector(y)
    classes = find_classes(labels)
    codes = np.empty(len(labels), dtype=np.int32)
    for start in range(0, len(labels), _BLOCK):
        codes[start : start + _BLOCK] = np.searchsorted(classes, labels[start : start + _BLOCK])
    return classes, codes


def find_classes(labels: Array) -> Array:
    """Return the sorted distinct values of a vector, having checked that they can be classes."""
    classes = distinct_labels(labels)
    if is_continuous(classes, len(labels)):
        raise InputError(f"{REGRESSION} (values such as {name_some(classes[len(classes) // 2 :], 3)})")
    if len(classes) > MAX_CLASSES:
        raise InputError(f"there are more than {MAX_CLASSES:,} distinct labels, which is the limit on classes")
    return classes


def distinct_labels(labels: Array) -> Array:
    """Return the sorted distinct values of a vector or, if they are too many for classes, enough to show that."""
    classes = labels[:0]
    try:
        for start in range(0, len(labels), _BLOCK):
            classes = _distinct(np.concatenate([classes, labels[start : start + _BLOCK]]))
            if len(classes) > MAX_CLASSES:
                break
    except _Missing:
        row = next(row for row, label in enumerate(labels) if is_missing(label))
        raise InputError(f"y has missing labels (NaN or None), first at row {row}; leave those rows out") from None
    return classes


def require_two_classes(classes: Any) -> None:
    """Refuse to train on fewer than two classes."""
    if len(classes) == 0:
        raise InputError("there are no labelled rows")
    if len(classes) == 1:
        raise InputError(f"there is only one class ({name_some(classes)}), and training needs at least two")


def require_spread(targets: Array) -> None:
    if targets.min() == targets.max():
        rows = "there is only 1 sample" if len(targets) == 1 else f"every row has the target {targets[0]:g}"
        raise InputError(f"{rows}, and a regression needs targets that differ")


def places_among(classes: Array, labels: Any) -> Array:
    """Each label's place. Stored as text, classes such as intervals keep an order that is not the alphabet's."""
    order = np.argsort(classes)
    return order[np.searchsorted(classes, labels, sorter=order)]


def find_among(classes: Array, labels: Array) -> Array:
    """As `places_among`, for labels of any kind. One that is no class gets -1."""
    place = {label: number for number, label in enumerate(classes.tolist())}
    return np.array([place.get(label, -1) for label in labels.tolist()], np.int32)


def plain_labels(classes: Array) -> Array:
    """The classes as a file holds them: decimals as numbers, and such as dates and intervals as pandas writes them."""
    if classes.dtype.kind not in "mM":
        if all(isinstance(label, str | int | float) for label in np.array(classes.tolist()).tolist()):
            return classes
        if all(isinstance(label, Number) for label in classes):
            numbers = narrow_numbers(classes.astype(np.float64))
            if len(set(numbers)) == len(classes):
                return numbers
    import pandas as pd  # slow to load

    return np.array(pd.Index(list(classes)).astype(str), dtype=str)


def narrow_numbers(labels: Array) -> Array:
    """Return float labels as int64 where all are whole numbers."""
    return labels.astype(np.int64) if np.all((labels == np.rint(labels)) & (abs(labels) <= 2**53)) else labels


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def name_some(values: Any, most: int = 5) -> str:
    """List the first few values for a one-line message, with text quoted and cut short."""
    plain = [value.item() if isinstance(value, np.generic) else value for value in list(values[: most + 1])]
    names = [repr(value[:40] + "..." if isinstance(value, str) and len(value) > 43 else value) for value in plain]
    return ", ".join(names[:most] + ["..."] * (len(names) > most))


def as_vector(y: Any) -> Array:
    if y is None:
        raise InputError("training requires y to be passed, but the target y is None")
    refuse_lazy(y)
    if hasattr(y, "tocsr"):
        raise InputError(f"y is a sparse matrix: {MULTILABEL}")
    try:
        labels = np.asarray(y)
    except ValueError:
        raise InputError(MULTILABEL) from None
    if labels.dtype.kind == "U" and isinstance(y, list | tuple):
        given = np.array(y, dtype=object)  # NumPy has spelled any NaN or number among the strings as text
        labels = labels if all(isinstance(label, str) for label in given.flat) else given
    if labels.ndim == 2 and labels.shape[1] == 1:
        return labels[:, 0]
    if labels.ndim != 1:
        raise InputError(f"y has shape {labels.shape}: {MULTILABEL}" if labels.ndim else "y should be a 1d array")
    return labels


def _distinct(labels: Array) -> Array:
    if labels.dtype.kind != "O":
        classes = np.unique(labels)
    elif any(isinstance(label, list | tuple | set | dict | np.ndarray) for label in labels):
        raise InputError(MULTILABEL)
    else:
        classes = np.array(list(set(labels)), dtype=object)
    if any(map(is_missing, classes[-1:] if classes.dtype.kind != "O" else classes)):
        raise _Missing("a label is missing")
    if classes.dtype.kind == "f" and np.isinf(classes).any():
        raise InputError("y contains infinity, which is neither a class nor a target")
    try:
        return np.sort(classes)
    except TypeError:
        raise InputError(f"the labels mix text and numbers ({name_some(classes)})") from None


def is_missing(label: Any) -> bool:
    # pandas' NA is known by name: it cannot be compared, and pandas is slow to import.
    return label is None or type(label).__name__ == "NAType" or bool(label != label)


def is_continuous(classes: Array, rows: int) -> bool:
    """Fractions are classes only if they are few and repeat; whole numbers are unless most rows have their own."""
    values = np.array(classes.tolist()) if classes.dtype.kind == "O" else classes
    if values.dtype.kind not in "iuf":
        return False
    seldom_repeat = 2 * len(values) > rows
    if np.any(values != np.rint(values)):
        return len(values) > FEW_CLASSES or seldom_repeat
    return seldom_repeat and len(values) > 5 * FEW_CLASSES
