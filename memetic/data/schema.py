"""What was learned from a training file, so that later files are read the same way."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, fields, is_dataclass
from functools import cached_property
from typing import Any, Literal, get_args

import numpy as np

from memetic.data.errors import InputError
from memetic.data.labels import name_some, require_spread, require_two_classes
from memetic.data.libsvm_text import number_text
from memetic.data.limits import MAX_INDEX
from memetic.data.types import Array

Label = bool | int | float | str
Kind = Literal["number", "date", "category", "flag", "hour sine", "hour cosine", "weekday", "duration"]

WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")

# What `pandas.read_csv` takes for a gap, and a table may have as a level.
LOST_LEVELS = ("None", "NA", "N/A", "n/a", "NULL", "null", "NaN", "nan", "<NA>", "#N/A")

# The format that brought each kind and each field. Such a field is stored only where it is set.
_KIND_FORMATS = {"flag": 2, "hour sine": 2, "hour cosine": 2, "weekday": 2, "duration": 3}
_FIELD_FORMATS = {
    **dict.fromkeys(("verbatim", "first_year", "group", "time", "counters"), 2),
    **dict.fromkeys(("lost", "is_renamed", "latest"), 3),
}


@dataclass(frozen=True)
class Column:
    """How one column of a table becomes features: one for each category or weekday, and else one."""

    name: str
    kind: Kind
    fill: float = 0.0  # stands in for a missing value
    categories: tuple[str, ...] = ()  # "" is the category of missing cells
    date_format: str = ""
    verbatim: bool = False  # whether the case, padding or leading zeros of the categories count
    first_year: int = 0  # of the hundred that two digits can mean; 0 stands for 1969, as in POSIX
    lost: str = ""  # a CSV file's level that pandas would read as a gap, where it outnumbers the true gaps
    latest: float | None = None  # of a time that the rows follow: a later one counts as this

    def __post_init__(self) -> None:
        _require(self.kind in get_args(Kind), "a column's kind is unknown")
        _require(_all_are(str, [self.name, self.date_format, *self.categories]), "a column's names are not text")
        _require(isinstance(self.fill, int | float) and math.isfinite(self.fill), "a column's fill is no number")
        _require(len(set(self.categories)) == len(self.categories), "a category is listed twice")
        has_categories = self.kind in ("category", "weekday")
        _require(bool(self.categories) == has_categories, "a column's categories do not fit its kind")
        _require(type(self.first_year) is int and 0 <= self.first_year < 2100, "a column's first year is no year")
        _require(self.latest is None or math.isfinite(self.latest), "a column's latest value is no number")
        _require(self.lost in ("", *self.categories), "a column's lost level is no category")

    @property
    def pandas_gap(self) -> str:
        """The category that a gap in a pandas frame most likely was."""
        lost = [level for level in self.categories if level in LOST_LEVELS]
        return self.lost or (lost[0] if len(lost) == 1 and "" not in self.categories else "")

    @property
    def feature_names(self) -> tuple[str, ...]:
        name = f"{self.name} ({self.kind})" if self.kind.startswith("hour") else self.name
        return tuple(f"{name}={category or '?'}" for category in self.categories) or (name,)


@dataclass(frozen=True)
class TableLayout:
    """The columns of a training table. Those of a table without a header are named "1", "2" and so on."""

    names: tuple[str, ...]  # all of them, in order, the label and those left out included
    label: str | None
    columns: tuple[Column, ...]  # those that are learned from
    has_header: bool = True
    decimal_mark: str | None = "."  # None where the file did not show it
    group: str | None = None
    time: Column | None = None
    is_renamed: bool = field(default=False, compare=False)  # whether pandas has the names padded, or not as text

    def __post_init__(self) -> None:
        _require(_all_are(str, self.names) and isinstance(self.has_header, bool), "the header is malformed")
        _require(self.decimal_mark in (".", ",", None), "the decimal mark is unknown")
        used = {column.name for column in self.columns} | (
            {self.label, self.group, self.time and self.time.name} - {None}
        )
        _require(used <= set(self.names), "a column is not among the table's names")

    @property
    def feature_names(self) -> tuple[str, ...]:
        return tuple(name for column in self.columns for name in column.feature_names)

    @cached_property
    def width(self) -> int:
        return sum(len(column.categories) or 1 for column in self.columns)

    def names_of(self, *kinds: str) -> list[str]:
        """Of such columns, but for times that were admitted by a trial."""
        return [column.name for column in self.columns if column.kind in kinds and column.latest is None]

    def names_by_place(self, count: int) -> tuple[str, ...] | None:
        """What so many columns without names are: all, all but the label, or those that are learned from."""
        used = tuple(dict.fromkeys(column.name for column in self.columns))
        orders = (self.names, tuple(name for name in self.names if name != self.label), used)
        return next((order for order in orders if len(order) == count), None)

    @cached_property
    def is_ambiguous(self) -> bool:
        """Whether an array of numbers that is as wide as the features could also be the table's own cells."""
        levels = (level for column in self.columns for level in column.categories)
        are_numbers = all(re.fullmatch(r"[-+.\de]*|true|false", level) for level in levels)
        features = tuple(column.name for column in self.columns)
        return are_numbers and self.names_by_place(self.width) not in (None, features)

    @property
    def is_plain(self) -> bool:
        """Whether the features are just the table's columns, less the label."""
        is_whole = len(self.columns) == len(self.names) - (self.label is not None)
        return is_whole and all(column.kind in ("number", "flag") for column in self.columns)


@dataclass(frozen=True)
class Schema:
    """The width, classes and encoding of training data. `Schema(width, classes)` describes plain arrays."""

    width: int
    classes: tuple[Label, ...]  # in the model's order; a regression has none
    index_base: int = 1
    spellings: tuple[str, ...] = ()  # of the classes, as the file wrote them
    table: TableLayout | None = None
    counters: tuple[int, ...] = ()  # columns of a LIBSVM file that only count its rows, and are read as zero

    def __post_init__(self) -> None:
        classes = tuple(label.item() if isinstance(label, np.generic) else label for label in self.classes)
        object.__setattr__(self, "classes", classes)
        _require(type(self.width) is int and 0 <= self.width <= MAX_INDEX + 1, "the width is no count")
        _require(type(self.index_base) is int and self.index_base in (0, 1), "the index base is neither 0 nor 1")
        _require(_all_are(str, classes) or _all_are(int | float, classes), "the classes are neither text nor numbers")
        _require(len(classes) == len(set(classes)), "a class is listed twice")
        _require(_all_are(str, self.spellings) and len(self.spellings) in (0, len(classes)), "a spelling is missing")
        _require(self.table is None or self.table.width == self.width, "the columns do not fit the width")
        _require(all(type(at) is int and 0 <= at < self.width for at in self.counters), "a counter is no column")

    @property
    def task(self) -> str:
        return "classification" if self.classes else "regression"

    @property
    def format(self) -> int:
        """The first format of result folders whose readers take this schema rightly."""
        parts = (self, self.table, self.table.time, *self.table.columns) if self.table else (self,)
        formats = [1 if self.classes and list(self.classes) == sorted(self.classes) else 3]
        formats += [_KIND_FORMATS.get(getattr(part, "kind", ""), 1) for part in parts]
        return max(formats + [at for name, at in _FIELD_FORMATS.items() if any(getattr(p, name, 0) for p in parts)])

    @property
    def feature_names(self) -> tuple[str, ...] | None:
        """The name of each column of X, such as `age` or `sex=Male`. Only tables have them."""
        return self.table.feature_names if self.table else None

    def spell(self, label: Any) -> str:
        """Write a class as the training file did: `+1` stays `+1`. A regression's value reads back as it is."""
        if not self.classes:
            return number_text(label)
        return self.spellings[self.classes.index(label)] if self.spellings else str(label)

    def spell_all(self, labels: Array) -> list[str]:
        spelled = {label: self.spell(label) for label in self.classes or set(labels.tolist())}
        return [spelled[label] for label in labels.tolist()]

    def require_learnable(self, y: Array) -> None:
        """Refuse labels that are all the same. In a table, the wrong column is the likely cause."""
        try:
            require_two_classes(self.classes) if self.classes else require_spread(y)
        except InputError as error:
            if self.table is None or self.table.label is None:
                raise
            name = name_some([self.table.label])
            raise InputError(f"the label column {name} is constant: {error}; choose another with --label") from None

    def describe_unknown(self, labels: Sequence[Any]) -> str:
        return f"labels that training did not have: {name_some(labels)} (it had {name_some(self.classes)})"

    def to_json(self) -> dict[str, Any]:
        return dict(_as_json(self))

    @classmethod
    def from_json(cls, stored: Any) -> "Schema":
        """Rebuild a schema from `to_json`'s result, or refuse a damaged one."""
        try:
            table = stored["table"]
            if table is not None:
                columns = tuple(Column(**_with_tuples(column)) for column in table["columns"])
                time = Column(**_with_tuples(table["time"])) if "time" in table else None
                table = TableLayout(**_with_tuples(table | {"columns": columns, "time": time}))
            _require(all(isinstance(stored[key], list) for key in ("classes", "spellings")), "the classes are no list")
            return cls(**_with_tuples(stored) | {"table": table, "index_base": stored["index_base"]})
        except (AttributeError, KeyError, TypeError) as error:
            raise InputError(f"the schema is not valid: a field is missing or of the wrong type ({error})") from error


def unseen_columns(count: int) -> list[str]:
    """A line on a later file's spare columns, if it has any."""
    return [f"Columns dropped because training did not have them: {count:,}."] if count > 0 else []


def _as_json(value: Any) -> Any:
    if is_dataclass(value):
        parts = {each.name: getattr(value, each.name) for each in fields(value)}
        return {name: _as_json(part) for name, part in parts.items() if part or name not in _FIELD_FORMATS}
    return list(map(_as_json, value)) if isinstance(value, tuple) else value


def _with_tuples(stored: dict[str, Any]) -> dict[str, Any]:
    return {name: tuple(value) if isinstance(value, list) else value for name, value in stored.items()}


def _all_are(kind: Any, values: Sequence[Any]) -> bool:
    return all(isinstance(value, kind) for value in values)


def _require(condition: bool, fault: str) -> None:
    if not condition:
        raise InputError(f"the schema is not valid: {fault}")
