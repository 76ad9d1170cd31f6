"""Named columns of cells, whatever format they came from."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import cached_property
from itertools import chain, count, islice
from pathlib import Path

import numpy as np
import pyarrow as pa

from memetic.data.errors import InputError, NoRows
from memetic.data.labels import name_some
from memetic.data.limits import MAX_COLUMNS
from memetic.data.schema import TableLayout
from memetic.data.tables.text import tidy, value_type
from memetic.data.types import Array

_BATCH_CELLS = 200_000


@dataclass(frozen=True)
class Table:
    """CSV gives columns of strings, which may hold anything. In a typed table, a dictionary type marks categories."""

    columns: dict[str, pa.ChunkedArray]
    lines: Array | None = None  # on which each row starts, in a text file
    rows: Array | None = None  # which of the original rows these are, if not all
    has_header: bool = True
    decimal_mark: str | None = "."  # None where the file does not show it
    is_typed: bool = False
    date_formats: dict[str, str] = field(default_factory=dict)  # of the columns of text that are known to be dates
    weights: Array | None = None  # of the rows, where the file gives any
    last_lines: Array | None = None  # on which each row ends, where it may span several
    origin: Callable[[int], str] | None = None  # says where a row stands, if it was copied from another file
    keys: tuple[str, ...] = ()  # the last columns of a text file, if they are from folders such as year=2024
    is_renamed: bool = False  # as in `TableLayout`

    def __len__(self) -> int:
        return len(next(iter(self.columns.values()), ()))

    def place(self, name: str, row: int) -> str:
        """Say where a cell is, for a message."""
        row = row if self.rows is None else self.rows[row]
        here = f"row {row + 1}" if self.lines is None else f"line {self.lines[row]}"
        return f"{self.origin(row) if self.origin else here}, column {name_some([name])}"

    def declares_text(self, name: str) -> bool:
        return self.is_typed and is_text(value_type(self.columns[name]))

    def take(self, rows: Array) -> "Table":
        columns = {name: cells.take(rows) for name, cells in self.columns.items()}
        return replace(self, columns=columns, rows=rows, weights=None if self.weights is None else self.weights[rows])

    def with_keys(self, keys: Sequence[str], layout: TableLayout | None) -> "Table":
        """Say that the last columns are these, whose names a file without a header has lost."""
        names = [*list(self.columns)[: len(self.columns) - len(keys)], *keys]
        spare = set(keys) - set(layout.names) if layout else ()
        columns = {name: cells for name, cells in zip(names, self.columns.values(), strict=True) if name not in spare}
        return replace(self, columns=columns, keys=tuple(keys))

    def find(self, name: str) -> str | None:
        """Return the column of this name, or else the only one that differs from it just in case."""
        if name in self.columns:
            return name
        alike = self._by_folded_name.get(tidy(name).casefold(), [])
        return alike[0] if len(alike) == 1 else None

    @cached_property
    def _by_folded_name(self) -> dict[str, list[str]]:
        names: dict[str, list[str]] = {}
        for name in self.columns:
            names.setdefault(name.casefold(), []).append(name)
        return names

    def choose(self, wanted: str) -> str:
        """Return the column that a user means by a name, or by a number that counts from 1 (or back from -1)."""
        names = list(self.columns)
        if found := self.find(wanted):
            return found
        if wanted.removeprefix("-").isdecimal() and 1 <= abs(number := int(wanted)) <= len(names):
            return names[number - 1 if number > 0 else number]
        close = get_close_matches(wanted, names, 1)
        hint = f"did you mean {close[0]!r}?" if close else f"give a name ({name_some(names)}) or 1 to {len(names)}"
        raise InputError(f"there is no column {wanted!r}; {hint}")


@dataclass(frozen=True)
class TableFile:
    blocks: Callable[[int | None], Iterator[Table]]  # of so many rows each; for None, the one whole table
    suffix: str
    copy_rows: Callable[[Array, Path], None]  # writes rows of the whole table, ascending, as a file of the same kind
    notices: Callable[[], list[str]] = list  # on the latest reading
    head: tuple[tuple[int, int], ...] = ()  # the first and last line of a text file's header
    form: object = None  # equal for files whose lines may stand under one header


def distinct_names(written: Sequence[object]) -> list[str]:
    """Tidy a header. Empty and repeated names become what pandas makes of them, so that frames match files."""
    require_width(len(written))
    names: dict[str, None] = {}
    repeats: Counter[str] = Counter()
    for position, cell in enumerate(written):
        name = stem = tidy(str(cell)) or f"Unnamed: {position}"
        while name in names:
            repeats[stem] += 1
            name = f"{stem}.{repeats[stem]}"
        names[name] = None
    return list(names)


def are_renamed(written: Iterable[object]) -> bool:
    return any(name != tidy(str(name)) for name in written)


def require_width(width: int) -> None:
    if width > MAX_COLUMNS:
        raise InputError(f"the table has more than {MAX_COLUMNS:,} columns, which is the limit; use a LIBSVM file")


def gather_blocks(
    rows: Iterable[Sequence[str | None]], width: int, n_rows: int | None
) -> Iterator[list[pa.ChunkedArray]]:
    """Turn each `n_rows` rows of equal length into compact columns, holding only a batch of them as Python strings."""
    remaining = iter(rows)
    for number in count():
        block = islice(remaining, n_rows)
        chunks: list[list[pa.Array]] = [[] for _ in range(width)]
        while batch := list(chain.from_iterable(islice(block, max(64, _BATCH_CELLS // width)))):
            by_column = pa.array(batch, pa.string()).take(np.arange(len(batch)).reshape(-1, width).T.ravel())
            for at, column in enumerate(chunks):
                column.append(by_column.slice(at * len(batch) // width, len(batch) // width))
        if not chunks[0]:
            if number:
                return
            raise NoRows
        yield [pa.chunked_array(column) for column in chunks]


def is_text(kind: pa.DataType) -> bool:
    return bool(pa.types.is_string(kind) or pa.types.is_large_string(kind))


def with_plain_text(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Few of Arrow's functions take a `string_view` or a UUID."""
    if getattr(cells.type, "extension_name", None) == "arrow.uuid":
        return pa.chunked_array([[cell and str(cell) for cell in cells.to_pylist()]], pa.large_string())
    if pa.types.is_dictionary(cells.type) and pa.types.is_string_view(cells.type.value_type):
        return cells.cast(pa.dictionary(cells.type.index_type, pa.large_string()))
    return cells.cast(pa.large_string()) if pa.types.is_string_view(cells.type) else cells


def first_row(where: Array) -> int:
    return int(np.argmax(where))
