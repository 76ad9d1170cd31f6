"""What was learned from a training file, so that later files are read the same way."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal

import numpy as np

from memetic.data.errors import InputError
from memetic.data.labels import name_some
from memetic.data.limits import MAX_INDEX
from memetic.data.types import Array

Label = bool | int | float | str


@dataclass(frozen=True)
class Column:
    """How one column of a table becomes features: one for a number or date, one for each category."""

    name: str
    kind: Literal["number", "date", "category"]
    fill: float = 0.0  # stands in for a missing number or date
    categories: tuple[str, ...] = ()  # "" is the category of missing cells
    date_format: str = ""

    def __post_init__(self) -> None:
        _require(self.kind in ("number", "date", "category"), "a column's kind is unknown")
        _require(_all_are(str, [self.name, self.date_format, *self.categories]), "a column's names are not text")
        _require(isinstance(self.fill, int | float) and math.isfinite(self.fill), "a column's fill is no number")
        _require(len(set(self.categories)) == len(self.categories), "a category is listed twice")
        _require(bool(self.categories) == (self.kind == "category"), "a column's categories do not fit its kind")

    @property
    def feature_names(self) -> tuple[str, ...]:
        return tuple(f"{self.name}={category or '?'}" for category in self.categories) or (self.name,)


@dataclass(frozen=True)
class TableLayout:
    """The columns of a training table. Those of a table without a header are named "1", "2" and so on."""

    names: tuple[str, ...]  # all of them, in order, the label and those left out included
    label: str | None
    columns: tuple[Column, ...]  # those that are learned from
    has_header: bool = True
    decimal_mark: str | None = "."  # None where the file did not show it

    def __post_init__(self) -> None:
        _require(_all_are(str, self.names) and isinstance(self.has_header, bool), "the header is malformed")
        _require(self.decimal_mark in (".", ",", None), "the decimal mark is unknown")
        used = {column.name for column in self.columns} | ({self.label} - {None})
        _require(used <= set(self.names), "a column is not among the table's names")

    @property
    def feature_names(self) -> tuple[str, ...]:
        return tuple(name for column in self.columns for name in column.feature_names)


@dataclass(frozen=True)
class Schema:
    """The width, classes and encoding of training data. `Schema(width, classes)` describes plain arrays."""

    width: int
    classes: tuple[Label, ...]  # sorted
    index_base: int = 1
    spellings: tuple[str, ...] = ()  # of the classes, as the file wrote them
    table: TableLayout | None = None

    def __post_init__(self) -> None:
        classes = tuple(label.item() if isinstance(label, np.generic) else label for label in self.classes)
        object.__setattr__(self, "classes", classes)
        _require(type(self.width) is int and 0 <= self.width <= MAX_INDEX + 1, "the width is no count")
        _require(type(self.index_base) is int and self.index_base in (0, 1), "the index base is neither 0 nor 1")
        _require(_all_are(str, classes) or _all_are(int | float, classes), "the classes are neither text nor numbers")
        _require(list(classes) == sorted(set(classes)), "the classes are not sorted and distinct")
        _require(_all_are(str, self.spellings) and len(self.spellings) in (0, len(classes)), "a spelling is missing")
        _require(self.table is None or len(self.table.feature_names) == self.width, "the columns do not fit the width")

    @property
    def feature_names(self) -> tuple[str, ...] | None:
        """The name of each column of X, such as `age` or `sex=Male`. Only tables have them."""
        return self.table.feature_names if self.table else None

    def spell(self, label: Any) -> str:
        """Write a class as the training file did: `+1` stays `+1`."""
        return self.spellings[self.classes.index(label)] if self.spellings else str(label)

    def spell_all(self, labels: Array) -> list[str]:
        spelled = {label: self.spell(label) for label in self.classes}
        return [spelled[label] for label in labels.tolist()]

    def describe_unknown(self, labels: Sequence[Any]) -> str:
        return f"labels that training did not have: {name_some(labels)} (it had {name_some(self.classes)})"

    def to_json(self) -> dict[str, Any]:
        return asdict(self, dict_factory=_with_lists)

    @classmethod
    def from_json(cls, stored: Any) -> "Schema":
        """Rebuild a schema from `to_json`'s result, or refuse a damaged one."""
        try:
            table = stored["table"]
            if table is not None:
                columns = tuple(Column(**_with_tuples(column)) for column in table["columns"])
                table = TableLayout(**_with_tuples(table | {"columns": columns}))
            _require(all(isinstance(stored[key], list) for key in ("classes", "spellings")), "the classes are no list")
            return cls(**_with_tuples(stored) | {"table": table, "index_base": stored["index_base"]})
        except (AttributeError, KeyError, TypeError) as error:
            raise InputError(f"the schema is not valid: a field is missing or of the wrong type ({error})") from error


def _with_lists(fields: list[tuple[str, Any]]) -> dict[str, Any]:
    return {name: list(value) if isinstance(value, tuple) else value for name, value in fields}


def _with_tuples(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: tuple(value) if isinstance(value, list) else value for name, value in fields.items()}


def _all_are(kind: Any, values: Sequence[Any]) -> bool:
    return all(isinstance(value, kind) for value in values)


def _require(condition: bool, fault: str) -> None:
    if not condition:
        raise InputError(f"the schema is not valid: {fault}")
