"""Turning a table into the features that its layout describes."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

from memetic.data.errors import InputError
from memetic.data.labels import name_some
from memetic.data.schema import Column, TableLayout
from memetic.data.tables.dates import fitting_formats, looks_like_date, parse_dates, typed_seconds
from memetic.data.tables.numbers import read_numbers
from memetic.data.tables.table import Table, first_row
from memetic.data.tables.text import NO_NUMBER, Texts, category_key
from memetic.data.types import Array, Matrix

_SMALL = 1 << 25  # entries that are kept dense, however many are zero


def align(table: Table, layout: TableLayout) -> Table:
    """Give a later table's columns their training names: by name where both have a header, or else by position."""
    found = {name: table.find(name) for name in layout.names} if table.has_header and layout.has_header else None
    if found is None:
        used = tuple(column.name for column in layout.columns)
        orders = (layout.names, tuple(name for name in layout.names if name != layout.label), used)
        order = next((order for order in orders if len(order) == len(table.columns)), None)
        if order is None:
            raise InputError(
                f"the table has {len(table.columns)} columns and the training table had {len(layout.names)}; "
                "without a header in both they cannot be matched"
            )
        found = dict(zip(order, table.columns, strict=True))
    if missing := [column.name for column in layout.columns if not found.get(column.name)]:
        raise InputError(f"the table lacks columns that training had: {name_some(missing)}")
    return replace(table, columns={name: table.columns[own] for name, own in found.items() if own})


def encode(table: Table, layout: TableLayout) -> tuple[Matrix, list[str]]:
    """Return the features, sparse if they are many and mostly zero, and lines on the cells that needed help."""
    # Every column of the table gives each row at most one non-zero feature.
    shape = len(table), len(layout.columns)
    width = len(layout.feature_names)
    is_sparse = width > 8 * shape[1] and shape[0] * width > _SMALL
    values = np.zeros(shape if is_sparse else (shape[0], width))
    indices = np.zeros(shape if is_sparse else 0, dtype=np.int32)
    rows, offset = np.arange(shape[0]), 0
    notes = _Notes()
    for position, column in enumerate(layout.columns):
        try:
            within, entries = _encode_column(table, column, notes)
        except (pa.ArrowInvalid, pa.ArrowNotImplementedError) as error:
            raise InputError(f"column {name_some([column.name])} holds neither numbers nor text") from error
        if is_sparse:
            indices[:, position], values[:, position] = offset + within, entries
        else:
            values[rows, offset + within] = entries
        offset += len(column.categories) or 1
    if not is_sparse:
        return values, notes.lines()
    X = csr_array((values.ravel(), indices.ravel(), np.arange(0, values.size + 1, shape[1])), shape=(shape[0], width))
    X.eliminate_zeros()
    return X, notes.lines()


class _Notes:
    """Counts of the cells that were not taken as written, each kind with its first example."""

    def __init__(self) -> None:
        self._kinds: dict[str, tuple[int, str]] = {}

    def add(self, kind: str, table: Table, name: str, where: Array) -> None:
        if where.any():
            count, example = self._kinds.get(kind, (0, ""))
            self._kinds[kind] = count + int(where.sum()), example or _describe(table, name, where)

    def lines(self) -> list[str]:
        return [f"{kind}: {count:,} (first at {example})." for kind, (count, example) in self._kinds.items()]


def _encode_column(table: Table, column: Column, notes: _Notes) -> tuple[Array | int, Array]:
    """Return which of the column's features each row sets, and to what."""
    if column.kind == "category":
        texts = Texts.of(table.columns[column.name])
        known = {category_key(category): at for at, category in enumerate(column.categories)}
        within = np.array([known.get(category_key(text), -1) for text in texts.values], dtype=np.int32)[texts.codes]
        notes.add("Cells with a category that training did not have", table, column.name, within < 0)
        return np.maximum(within, 0), within >= 0

    values, stray = _numbers(table, column) if column.kind == "number" else _seconds(table, column)
    missing = np.isnan(values)
    if stray.any():
        _require_harmless(table, column, stray, has_values=not missing.all())
    notes.add("Words among numbers or dates, taken as missing", table, column.name, stray)
    notes.add("Missing values, filled with the training median", table, column.name, missing & ~stray)
    return 0, np.where(missing, column.fill, values)


def _numbers(table: Table, column: Column) -> tuple[Array, Array]:
    numbers = read_numbers(table, column.name)
    if np.isinf(numbers.values).any():
        raise InputError(f"{_describe(table, column.name, np.isinf(numbers.values))} is not a finite number")
    return numbers.values, numbers.stray


def _seconds(table: Table, column: Column) -> tuple[Array, Array]:
    cells = table.columns[column.name]
    if pa.types.is_temporal(cells.type):
        return typed_seconds(cells), np.zeros(len(cells), dtype=bool)
    texts = Texts.of(cells)
    are_dates = np.array([looks_like_date(text) for text in texts.values], dtype=bool)
    seconds = np.where(are_dates, parse_dates(texts.values, column.date_format), np.nan)
    if np.isnan(seconds[are_dates]).any():  # saved again by a spreadsheet, in its own format
        formats = fitting_formats([text for text in texts.values if looks_like_date(text)])
        if len(formats) == 1:
            seconds = np.where(are_dates, parse_dates(texts.values, formats[0]), np.nan)
    return seconds[texts.codes], (np.isnan(seconds) & ~texts.among(NO_NUMBER))[texts.codes]


def _require_harmless(table: Table, column: Column, stray: Array, has_values: bool) -> None:
    """A word stands for a missing value. A cell with digits has a value, and a column of words is the wrong column."""
    texts = Texts.of(table.columns[column.name])
    unread = stray & np.array([re.search(r"\d", text) is not None for text in texts.values])[texts.codes]
    if unread.any() or not has_values:
        expected = "a number" if column.kind == "number" else "a date that can be read only one way, such as 2024-01-31"
        cell = _describe(table, column.name, unread if unread.any() else stray)
        raise InputError(f"{cell} is not {expected}; correct or empty the cell")


def _describe(table: Table, name: str, where: Array) -> str:
    row = first_row(where)
    cell = table.columns[name][row].as_py()
    return f"{table.place(name, row)}: {name_some(['' if cell is None else str(cell).strip()])}"
