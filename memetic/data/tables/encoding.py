"""Turning a table into the features that its layout describes."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

from memetic.data.errors import InputError
from memetic.data.labels import name_some
from memetic.data.schema import Column, TableLayout
from memetic.data.tables.dates import (
    DAY,
    ISO,
    as_printed,
    as_ticks,
    fitting_formats,
    looks_like_date,
    parse_dates,
    typed_seconds,
)
from memetic.data.tables.numbers import read_durations, read_flags, read_numbers
from memetic.data.tables.table import Table, first_row
from memetic.data.tables.text import (
    MISSING,
    NO_NUMBER,
    Texts,
    category_key,
    comparable,
    positions_among,
    tidy,
    value_type,
)
from memetic.data.types import Array, Matrix

_SMALL = 1 << 20  # entries that are kept dense, however many are zero
_EXPECTED = {"number": "a number", "flag": "true or false", "duration": "a duration such as 0 days 01:20:38"}
_READERS = {"number": read_numbers, "flag": read_flags, "duration": read_durations}


def align(table: Table, layout: TableLayout) -> Table:
    """Give a later table's columns their training names: by name where both have a header, or else by position."""
    found = {name: table.find(name) for name in layout.names} if table.has_header and layout.has_header else None
    if found is None:
        order = layout.names_by_place(len(table.columns))
        if order is None:
            raise InputError(
                f"the table has {len(table.columns)} columns and the training table had {len(layout.names)}; "
                "without a header in both they cannot be matched"
            )
        found = dict(zip(order, table.columns, strict=True))
    if missing := list({column.name: None for column in layout.columns if not found.get(column.name)}):
        raise InputError(f"the table lacks columns that training had: {name_some(missing)}")
    columns = {name: table.columns[own] for name, own in found.items() if own}
    formats = {name: table.date_formats[own] for name, own in found.items() if own and own in table.date_formats}
    return replace(table, columns=columns, date_formats=formats)


def encode(table: Table, layout: TableLayout) -> tuple[Matrix, list[str]]:
    """Return the features, sparse if they are many and mostly zero, and lines on the cells that needed help."""
    repairs = Repairs()
    return encode_block(table, layout, repairs), repairs.conclude()


def encode_block(table: Table, layout: TableLayout, repairs: "Repairs") -> Matrix:
    """`encode` for some rows of a longer table."""
    # Every column of the table gives each row at most one non-zero feature.
    shape = len(table), len(layout.columns)
    width = layout.width
    is_sparse = width > 8 * shape[1] and shape[0] * width > _SMALL
    values = np.zeros(shape if is_sparse else (shape[0], width))
    indices = np.zeros(shape if is_sparse else 0, dtype=np.int32)
    rows, offset = np.arange(shape[0]), 0
    for position, column in enumerate(layout.columns):
        try:
            within, entries = _encode_column(table, column, repairs)
        except (pa.ArrowInvalid, pa.ArrowNotImplementedError) as error:
            raise InputError(f"column {name_some([column.name])} holds neither numbers nor text") from error
        if is_sparse:
            indices[:, position], values[:, position] = offset + within, entries
        else:
            values[rows, offset + within] = entries
        offset += len(column.categories) or 1
    if not is_sparse:
        return values
    X = csr_array((values.ravel(), indices.ravel(), np.arange(0, values.size + 1, shape[1])), shape=(shape[0], width))
    X.eliminate_zeros()
    return X


class Repairs:
    """Counts of the cells that were not taken as written, each kind with its first example."""

    def __init__(self) -> None:
        self._kinds: dict[str, tuple[int, str]] = {}
        self._refusals: dict[str, str] = {}  # for the columns of numbers that have shown words; "" once they show more

    def add(self, kind: str, table: Table, name: str, where: Array) -> None:
        if where.any():
            count, example = self._kinds.get(kind, (0, ""))
            self._kinds[kind] = count + int(where.sum()), example or _describe(table, name, where)

    def check(self, table: Table, column: Column, missing: Array, stray: Array) -> None:
        """A word stands for a missing value. A cell with digits has a value, and a column of words is the wrong one."""
        if not missing.all():
            self._refusals[column.name] = ""
        if stray.any():
            texts = Texts.of(table.columns[column.name])
            unread = stray & np.array([re.search(r"\d", text) is not None for text in texts.values])[texts.codes]
            cell = _describe(table, column.name, unread if unread.any() else stray)
            expected = _EXPECTED.get(column.kind, "a date that can be read only one way, such as 2024-01-31")
            refusal = f"{cell} is not {expected}; correct or empty the cell"
            if unread.any():
                raise InputError(refusal)
            self._refusals.setdefault(column.name, refusal)

    def conclude(self) -> list[str]:
        """Return a line for each kind, once all rows are encoded."""
        for refusal in filter(None, self._refusals.values()):
            raise InputError(refusal)
        return [f"{kind}: {count:,} (first at {example})." for kind, (count, example) in self._kinds.items()]


def read_values(table: Table, column: Column) -> tuple[Array, Array]:
    """Return the numbers or seconds in a column, NaN where there are none, and which of those cells hold a word."""
    if column.kind not in _READERS:
        return _seconds(table, column)
    numbers = _READERS[column.kind](table, column.name)
    if np.isinf(numbers.values).any():
        raise InputError(f"{_describe(table, column.name, np.isinf(numbers.values))} is not a finite number")
    return numbers.values, numbers.stray


def settled_format(dates: list[str], column: Column) -> str:
    """Return the training format, unless a spreadsheet has saved these dates again in one of its own."""
    if not np.isnan(parse_dates(dates, column.date_format)).any():
        return column.date_format
    formats = fitting_formats(dates)
    return formats[0] if len(formats) == 1 else column.date_format


def _encode_column(table: Table, column: Column, repairs: Repairs) -> tuple[Array | int, Array]:
    """Return which of the column's features each row sets, and to what."""
    if column.kind == "category":
        within = _categories(table, column)
        repairs.add("Cells with a category that training did not have", table, column.name, within < 0)
        return np.maximum(within, 0), within >= 0

    values, stray = read_values(table, column)
    missing = np.isnan(values)
    repairs.check(table, column, missing, stray)
    if column.kind in ("weekday", "hour sine", "hour cosine"):
        repairs.add("Features of a missing time, left at zero", table, column.name, missing)
        days = np.nan_to_num(values) / DAY
        if column.kind == "weekday":
            return (np.floor(days).astype(np.int64) + 3) % 7, ~missing  # 1970 began on a Thursday
        return 0, (np.sin if column.kind == "hour sine" else np.cos)(2 * np.pi * (days % 1)) * ~missing
    if column.latest is not None:
        repairs.add(
            "Times far past those of training, taken as just past them", table, column.name, values > column.latest
        )
        values = np.minimum(values, column.latest)
    if not missing.any():
        return 0, values
    repairs.add("Words among numbers or dates, taken as missing", table, column.name, stray)
    repairs.add("Missing values, filled with the training median", table, column.name, missing & ~stray)
    return 0, np.where(missing, column.fill, values)


def _categories(table: Table, column: Column) -> Array:
    cells = table.columns[column.name]
    texts = Texts.of(as_ticks(cells) if column.categories[-1].isdecimal() else cells, column.verbatim)
    if not column.verbatim:
        return positions_among(texts.values, column.categories, [str, category_key, as_printed])[texts.codes]
    found = positions_among(texts.values, column.categories, [str, tidy, _bare, as_printed])
    if "" in column.categories:
        found[(found < 0) & texts.among(MISSING)] = column.categories.index("")
    return found[texts.codes]


def _bare(text: str) -> str:
    """A spreadsheet that saves a table again drops the leading zeros."""
    return re.sub(r"^0+(?=\d+$)", "", comparable(tidy(text)))


def _seconds(table: Table, column: Column) -> tuple[Array, Array]:
    cells = table.columns[column.name]
    if pa.types.is_temporal(value_type(cells)):
        return typed_seconds(cells.cast(value_type(cells))), np.zeros(len(cells), dtype=bool)
    texts = Texts.of(cells)
    form = table.date_formats.get(column.name) or settled_format(list(filter(looks_like_date, texts.values)), column)
    seconds = parse_dates(texts.values, form, column.first_year)
    if form == ISO:  # which would take any year or `now` for a date
        seconds = np.where([looks_like_date(text) for text in texts.values], seconds, np.nan)
    return seconds[texts.codes], (np.isnan(seconds) & ~texts.among(NO_NUMBER))[texts.codes]


def _describe(table: Table, name: str, where: Array) -> str:
    row = first_row(where)
    cell = table.columns[name][row].as_py()
    return f"{table.place(name, row)}: {name_some(['' if cell is None else str(cell).strip()])}"
