"""Where the header and the data begin, below whatever titles a spreadsheet put first."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import islice
from statistics import median_low

import numpy as np

from memetic.data.schema import TableLayout
from memetic.data.tables.dates import looks_like_date
from memetic.data.tables.ids import LABEL_NAMES
from memetic.data.tables.numbers import is_number, parse_number
from memetic.data.tables.text import NO_NUMBER, tidy

_MOST_TITLES = 50


@dataclass(frozen=True)
class Start:
    header: int | None  # positions among the records
    data: int


def find_start(records: list[list[str]], width: int, layout: TableLayout | None) -> Start:
    """Judge the first non-blank records of a file. `layout` is that of the training table, if this is a later one."""
    sample = _Sample([[tidy(cell) for cell in record] for record in records], width, layout)
    usual = median_low(map(_filled, sample.rows))
    above: list[int] = []  # the rows before the first that is plainly data
    for position, row in enumerate(sample.rows[:_MOST_TITLES]):
        if len(row) >= width and _filled(row) >= usual and not sample.is_heading(row):
            break
        above.append(position)

    headings = [position for position in above if sample.is_heading(sample.rows[position])]
    header = max(headings, key=lambda position: len(set(sample.rows[position]) - {""}), default=None)
    if header is None or 2 * _filled(sample.rows[header]) <= usual:
        return Start(None, next((at for at in above if not sample.is_title(sample.rows[at])), len(above)))
    has_units = header + 1 in headings and sample.is_units(sample.rows[header + 1])
    return Start(header, header + 1 + has_units)


class _Sample:
    """What the columns usually hold."""

    def __init__(self, rows: list[list[str]], width: int, layout: TableLayout | None) -> None:
        self.rows, self.width = rows, width
        self.counts = [Counter(row[column] for row in rows if column < len(row)) for column in range(width)]
        last = [row for row in rows[1:][-20:] if len(row) >= width]
        self.numeric = [_mostly_values([row[column] for row in last]) for column in range(width)]
        self.repetitive = [2 * len(counts) <= len(rows) for counts in self.counts]
        self.has_layout = layout is not None
        columns = layout.columns if layout else ()
        self.names = {column.name.casefold() for column in columns if layout and layout.has_header}
        self.categories = {category for column in columns for category in column.categories}

    def is_heading(self, row: list[str]) -> bool:
        if self.names and self.names <= {cell.casefold() for cell in row}:
            return True
        words = [(column, cell) for column, cell in enumerate(row[: self.width]) if _is_word(cell)]
        values = [cell for cell in row if _is_value(cell)]
        recurs = self._recurring(row)
        recurring = sum(recurs[column] for column, _ in words)
        if len(words) >= len(values) and any(self.numeric[column] for column, _ in words):
            return 2 * recurring < len(words) and not (recurring and values)
        if values:
            return not recurring and not self.has_layout and self._has_numbers_as_names(row, values, words)
        return bool(words) and not any(self.numeric) and 2 * recurring < max(1, sum(self.repetitive))

    def is_units(self, row: list[str]) -> bool:
        return any(self.numeric) and not any(map(_is_value, row))

    def is_title(self, row: list[str]) -> bool:
        cells, recurs = enumerate(row[: self.width]), self._recurring(row)
        return not any(_is_value(cell) if self.numeric[at] else cell and recurs[at] for at, cell in cells)

    def _recurring(self, row: list[str]) -> list[bool]:
        """Whether each cell is seen elsewhere in its column. A header that is repeated whole does not count."""
        copies = 1 if not any(self.numeric) or any(map(_is_value, row[:5])) else self.rows.count(row)
        return [
            cell in self.categories or counts[cell] > copies for cell, counts in zip(row, self.counts, strict=False)
        ]

    def _has_numbers_as_names(self, row: list[str], values: list[str], words: list[tuple[int, str]]) -> bool:
        """Know 0, 1, 2 as pandas writes them, and years or wavelengths beside a word that is out of place."""
        if words and words[-1][1].lower() in LABEL_NAMES:
            return True
        if values == [str(number) for number in range(max(3, len(values)))]:
            return len(values) >= 5 or not all(self._recurring(row))
        steps = np.diff([parse_number(value, ".") for value in values])
        are_enough = len(values) >= 3 or (len(values) == 2 and all(re.fullmatch(r"(19|20)\d\d", v) for v in values))
        are_ordered = are_enough and bool(np.all(steps > 0) or np.all(steps < 0))
        return are_ordered and any(self.numeric[column] or self.repetitive[column] for column, _ in words)


def _mostly_values(cells: list[str]) -> bool:
    filled = [cell for cell in cells if cell.lower() not in NO_NUMBER]
    values = (cell for cell in filled if _is_value(cell))
    return next(islice(values, len(filled) // 2, None), None) is not None


def _is_value(cell: str) -> bool:
    if cell.isidentifier():
        return cell.lower() in ("inf", "infinity")
    return cell.removeprefix("-").replace(".", "", 1).isdecimal() or is_number(cell) or looks_like_date(cell)


def _is_word(cell: str) -> bool:
    return cell.lower() not in NO_NUMBER and not _is_value(cell)


def _filled(row: list[str]) -> int:
    return sum(map(bool, row))
