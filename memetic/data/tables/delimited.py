"""CSV, TSV and their relatives."""

import csv
import re
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator
from io import StringIO
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from memetic.data.errors import InputError, NoRows
from memetic.data.formats import Constants
from memetic.data.schema import TableLayout
from memetic.data.source import Source
from memetic.data.tables.header import find_start
from memetic.data.tables.lines import TextLines
from memetic.data.tables.numbers import shown_decimal_mark
from memetic.data.tables.table import Table, TableFile, are_renamed, distinct_names, gather_blocks, require_width
from memetic.data.tables.text import tidy
from memetic.data.types import Array

# In order of preference: a file that splits evenly at semicolons and at commas has decimal commas.
_DIALECTS: list[dict[str, Any]] = [
    {"delimiter": "\x01", "quoting": csv.QUOTE_NONE},  # Hive and Athena
    {"delimiter": "\t"},
    {"delimiter": "\t", "quoting": csv.QUOTE_NONE},
    {"delimiter": ";"},
    {"delimiter": "|"},
    {"delimiter": ","},
]
_SPACES = {"delimiter": " "}
_SAMPLE_LINES, _SAMPLE_CHARACTERS = 1000, 200_000
_TOTAL = re.compile(r"[\s']*(grand\s+)?(totals?|sum):?[\s']*", re.IGNORECASE)


class Record(NamedTuple):
    first_line: int
    last_line: int
    cells: list[str]


def read_delimited(source: Source, layout: TableLayout | None, constants: Constants = ()) -> TableFile:
    lines = TextLines(source)
    head = _head(lines)
    dialect, width = _choose_dialect(head, layout)
    require_width(width)
    sample = list(islice(filter(_is_filled, _records(lines, dialect)), len(head)))
    if not sample:
        raise NoRows
    start = find_start([record.cells for record in sample], width, layout)
    header = None if start.header is None else sample[start.header]
    titles = [record.first_line for record in sample[: start.data] if record is not header]
    if header and len(sample) > start.data:
        width = max(width, _used_width(header.cells))

    # A row of empty cells is a row if it follows the header, but not if it only sets titles apart.
    above = sample[start.data - 1].last_line if start.data else 0
    if header is None and titles and len(sample) > start.data:
        above = sample[start.data].first_line - 1
    mark = _decimal_mark(sample[start.data :], dialect["delimiter"], layout)
    heading = (header[:2],) if header else ()
    is_renamed = are_renamed(next(csv.reader(lines.within(heading), **dialect), ()))
    traits: dict[str, Any] = {"has_header": header is not None, "decimal_mark": mark, "is_renamed": is_renamed}
    given = [(tidy(key), _as_cell(value)) for key, value in constants if layout is None or tidy(key) in layout.names]
    spans, skipped = array("q"), list(titles)  # the spans are those of the latest block

    def blocks(n_rows: int | None) -> Iterator[Table]:
        del spans[:], skipped[len(titles) :]
        records = (record for record in _records(lines, dialect) if record.first_line > above)
        body = _body(_without_totals(records, skipped), header, width, spans, skipped)
        for columns in gather_blocks(body, width, n_rows):
            named, (firsts, lasts) = _named(columns, header, layout), np.array(spans).reshape(-1, 2).T
            keys = {key: pa.chunked_array([pa.repeat(text, len(firsts))]) for key, text in given if key not in named}
            yield Table(named | keys, firsts, last_lines=lasts, keys=(*keys,), **traits)
            del spans[:]

    def copy_rows(positions: Array, path: Path) -> None:
        lines.copy([*heading, *((spans[2 * at], spans[2 * at + 1]) for at in positions)], path)

    def notices() -> list[str]:
        numbers = ", ".join(map(str, skipped[:8])) + ", ..." * (len(skipped) > 8)
        return [f"Skipped as titles, units or totals: line{'s' * (len(skipped) > 1)} {numbers}."] if skipped else []

    usual_suffix = ".tsv" if dialect["delimiter"] == "\t" else ".csv"
    suffix = source.suffix if source.suffix in (".csv", ".tsv") else usual_suffix
    return TableFile(blocks, suffix, copy_rows, notices, heading, dialect["delimiter"])


def as_lines(rows: Iterable[Iterable[str]], delimiter: Any) -> bytes:
    """The rows as `read_delimited` reads them again."""
    text = StringIO(newline="")
    csv.writer(text, delimiter="," if delimiter in (" ", "\x01") else delimiter).writerows(rows)
    return text.getvalue().encode()


def _as_cell(value: float | str | None) -> str:
    """Beside decimal commas, 1.125 would be over a thousand."""
    text = "" if value is None else str(value)
    return text + "0" * (isinstance(value, float) and text[-4:-3] == "." and "e" not in text)


def _head(lines: TextLines) -> list[str]:
    head, size = [], 0
    for line in islice(lines, _SAMPLE_LINES):
        head.append(line)
        size += len(line)
        if size > _SAMPLE_CHARACTERS and (len(head) >= 20 or size > 50 * _SAMPLE_CHARACTERS):
            break
    return head


def _choose_dialect(head: list[str], layout: TableLayout | None) -> tuple[dict[str, Any], int]:
    """Return the dialect that splits the most lines into the same number of cells, and that number."""
    fits = [_fit(head, dialect) for dialect in _DIALECTS]
    best = max(range(len(fits)), key=lambda at: fits[at][0])
    spaced_lines, spaced_width = _fit(head, _SPACES)
    if spaced_lines > 4 * fits[best][0] and not (layout and len(layout.columns) == 1 and not fits[best][0]):
        return _SPACES, spaced_width
    return (_DIALECTS[best], fits[best][1]) if fits[best][0] else (_DIALECTS[-1], 1)


def _fit(head: list[str], dialect: dict[str, Any]) -> tuple[int, int]:
    lines_by_width: Counter[int] = Counter()
    for record in _records(head, dialect, skips_faults=True):
        if len(record.cells) > 1 and _is_filled(record):
            lines_by_width[len(record.cells)] += record.last_line - record.first_line + 1
    return max(((lines, width) for width, lines in lines_by_width.items()), default=(0, 1))


def _records(lines: Iterable[str], dialect: dict[str, Any], skips_faults: bool = False) -> Iterator[Record]:
    """Yield the records, less blank lines."""
    if "quoting" not in dialect:
        lines = (_doubling_quotes(line, dialect["delimiter"]) if '\\"' in line else line for line in lines)
    reader = csv.reader(lines, skipinitialspace=True, strict=True, **dialect)
    while True:
        first = reader.line_num + 1
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            if skips_faults:
                continue
            raise InputError(
                f"line {first}: a quote is misplaced or never closed, or a cell is too long ({error}); "
                'in a cell of several lines, write a quote as "" and not as \\"'
            ) from None
        if any(map(str.strip, cells)) or (cells and dialect != _SPACES):
            yield Record(first, reader.line_num, cells)


def _doubling_quotes(line: str, delimiter: str) -> str:
    """Spark and R escape a quote with a backslash. `escapechar` would also eat that of \\N, and of C:\\data."""

    def doubled(cell: re.Match[str]) -> str:
        escaped = r'\\(["\\])'
        return re.sub(escaped, lambda found: found[1].replace('"', '""'), cell[0]) if '\\"' in cell[0][:-1] else cell[0]

    edge = re.escape(delimiter)
    return re.sub(rf'(?<![^{edge}]) *"(?:[^"\\]|\\.)*+"(?![^{edge}\r\n])', doubled, line)


def _is_filled(record: Record) -> bool:
    return any(map(str.strip, record.cells))


def _without_totals(records: Iterator[Record], skipped: list[int]) -> Iterator[Record]:
    """Leave out a last row that starts with `Total`, unless it is the only row or an earlier one does too."""
    seen = set()
    held: list[Record] = []
    for number, record in enumerate(records):
        if held and not _is_filled(record):
            held.append(record)
            continue
        yield from held
        first = record.cells[0]
        is_total = _TOTAL.fullmatch(first) is not None
        held = [record] if is_total and number and first not in seen else []
        if is_total:
            seen.add(first)
        if not held:
            yield record
    skipped += [record.first_line for record in held[:1]]


def _body(
    records: Iterable[Record], header: Record | None, width: int, spans: "array[int]", skipped: list[int]
) -> Iterator[list[str]]:
    """Yield rows of `width` cells, noting the lines of each in `spans`, and those of repeated headers in `skipped`."""
    names = header.cells if header else None
    needed = None  # a trailing separator is optional
    for first, last, cells in records:
        if not any(map(str.strip, cells)):
            if len(cells) >= max(width - 1, min(width, 2)):  # fewer are a blank line with spaces on it
                spans.extend((first, last))
                yield [""] * width
            continue
        needed = needed or max(width - 1 if not cells[-1].strip() else width, _used_width(names or []))
        if cells == names and not cells[0].isdecimal():
            skipped.append(first)
            continue
        if len(cells) != width:
            if len(cells) < needed or _used_width(cells) > width:
                raise InputError(
                    f"line {first}: expected {width} cells, as in the rest of the table, found {len(cells)}"
                )
            cells = [*cells, ""][:width]
        spans.extend((first, last))
        yield cells


def _used_width(cells: list[str]) -> int:
    return max((at + 1 for at, cell in enumerate(cells) if cell.strip()), default=0)


def _named(
    columns: list[pa.ChunkedArray], header: Record | None, layout: TableLayout | None
) -> dict[str, pa.ChunkedArray]:
    """Name the columns, less those at the end that have neither a name nor a value."""
    written = header.cells[: _used_width(header.cells)] if header else []
    fewest = len(written) or (len(layout.names) - 1 if layout else 1)
    while len(columns) > fewest and not pc.max(pc.utf8_trim_whitespace(columns[-1])).as_py():
        columns = columns[:-1]
    if header is None:
        return {str(number): cells for number, cells in enumerate(columns, 1)}
    written[0] = written[0].removeprefix("# ")  # as numpy.savetxt writes it
    if len(header.cells) == len(columns) - 1:
        if pc.count_distinct(columns[0]).as_py() < len(columns[0]):
            raise InputError(
                f"line {header.first_line}: the header has {len(written)} names for {len(columns)} columns"
            )
        written.insert(0, "")  # R writes no name above its row names
    return dict(zip(distinct_names(written + [""] * (len(columns) - len(written))), columns, strict=True))


def _decimal_mark(sample: list[Record], delimiter: str, layout: TableLayout | None) -> str | None:
    shown = shown_decimal_mark(map(tidy, islice((cell for record in sample for cell in record.cells), 5000)))
    if shown or delimiter == ",":
        return shown or "."
    return layout.decimal_mark if layout else None
