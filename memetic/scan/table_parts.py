"""Tables as parts."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from memetic.data.blocks import BLOCK_CELLS, FEWEST_ROWS, Block
from memetic.data.errors import InputError
from memetic.data.labels import name_some
from memetic.data.limits import MAX_CLASSES
from memetic.data.schema import Schema
from memetic.data.source import naming
from memetic.data.tables.delimited import as_lines
from memetic.data.tables.ids import is_row_number, names_a_time
from memetic.data.tables.lines import TextLines
from memetic.data.tables.numbers import is_numeric, read_numbers
from memetic.data.tables.parquet import opened, read_whole, stored_blocks, take_rows
from memetic.data.tables.reading import encode_rows, label_of, read_table
from memetic.data.tables.table import Table, TableFile, is_text
from memetic.data.tables.text import value_type
from memetic.data.types import Array
from memetic.scan.file_parts import FilePart
from memetic.scan.parts import RawBlock, Strata
from memetic.scan.stacking import common_schema, stacked

PART_ROWS = 1_000_000  # row groups are joined up to this


class Look(NamedTuple):
    """What the files so far have shown."""

    name: str  # of the first
    columns: list[str]
    has_header: bool
    form: object
    decimal_mark: str | None
    types: pa.Schema


class TextPart(FilePart):
    """A row's address also holds its first and last line."""

    def start(self, n_rows: int = FEWEST_ROWS) -> tuple[TableFile, Table]:
        with self.source() as source:
            file = read_table(source, self.kind, None, self.piece)
            return file, next(file.blocks(n_rows))

    def blocks(self) -> Iterator[RawBlock]:
        (file, start), passed = self.start(), 0
        with naming(self.name):
            label = label_of(start, self.roles)
            for table in file.blocks(_block_rows(len(start.columns))):
                firsts = table.rows if table.lines is None else table.lines
                rows = np.arange(passed, passed := passed + len(table))
                addresses = np.c_[rows, firsts, firsts if table.last_lines is None else table.last_lines]
                yield RawBlock(addresses, partial(strata_of, table.columns[label]), partial(self._encode, table))

    @property
    def keys(self) -> tuple[str, ...]:
        return self.start()[1].keys if self.piece.constants else ()

    def extract(self, addresses: Array) -> bytes:
        """The lines as they are, unless they lack the columns of the folders' names."""
        if not (self.piece.constants and (started := self.start())[1].keys):
            return self._lines(addresses[:, 1:].tolist())
        file, start = started
        with naming(self.name):
            tables = (pa.table(table.columns) for table in file.blocks(_block_rows(len(start.columns))))
            return as_lines(zip(*_rows_at(addresses[:, 0], tables).to_pydict().values(), strict=True), file.form)

    def join(self, excerpts: Sequence[bytes], folder: Path) -> Path:
        file, start = self.start()
        head = as_lines([start.columns], file.form) if start.keys and start.has_header else self._lines(file.head)
        (path := folder / f"rows{file.suffix}").write_bytes(b"".join([head, *excerpts]))
        return path

    def locate(self, address: Array) -> str:
        return f"line {address[1]}"

    def peek(self) -> None:
        self.start()

    def compared(self, earlier: Any) -> Any:
        file, table = self.start()
        own = Look(self.name, list(table.columns), table.has_header, file.form, table.decimal_mark, self._types())
        first = earlier or own
        with naming(self.name):
            if fault := self._difference(own, first):
                raise InputError(f"unlike {first.name}, {fault}")
            label_of(table, self.roles)
            types = common_schema([first.types, own.types])
        return first._replace(decimal_mark=first.decimal_mark or own.decimal_mark, types=types)

    def _lines(self, spans: Sequence[Sequence[int]]) -> bytes:
        with self.source() as source:
            return "".join(TextLines(source).within(spans)).encode()

    def _difference(self, own: Look, first: Look) -> str:
        if own.has_header != first.has_header:
            return f"it has {'a' if own.has_header else 'no'} header"
        if missing := [name for name in first.columns if name not in own.columns]:
            return f"it lacks the columns {name_some(missing)}"
        if spare := [name for name in own.columns if name not in first.columns]:
            return f"it has the columns {name_some(spare)}"
        if own.columns != first.columns:
            return "it has its columns in another order"
        if own.form != first.form:
            return "it declares other attributes" if self.kind == "arff" else f"it parts its cells with {own.form!r}"
        is_alike = own.decimal_mark == first.decimal_mark or None in (own.decimal_mark, first.decimal_mark)
        return "" if is_alike else f"it has the decimal mark {own.decimal_mark!r}"

    def _types(self) -> pa.Schema:
        return pa.schema([])

    def _encode(self, table: Table, schema: Schema) -> Block:
        with naming(self.name):
            return Block(*encode_rows(table, schema))


class ParquetPart(TextPart):
    """A row's address also holds its position in the file."""

    def extract(self, addresses: Array) -> bytes:
        with self.source() as source:
            blocks = stored_blocks(source, _block_rows(len(self._types())), self.piece)
            rows = _rows_at(addresses[:, 0], (stored for stored, _ in blocks))
        pq.write_table(rows, sink := pa.BufferOutputStream(), write_statistics=False)
        return bytes(sink.getvalue())

    def join(self, excerpts: Sequence[bytes], folder: Path) -> Path:
        tables = [read_whole(pq.ParquetFile(pa.BufferReader(each))) for each in excerpts]
        pq.write_table(stacked(tables), folder / "rows.parquet")
        return folder / "rows.parquet"

    def locate(self, address: Array) -> str:
        return f"row {address[1] + 1}"

    def pieces(self) -> Sequence[FilePart]:
        with self.source() as source, opened(source) as file:
            sizes = [file.metadata.row_group(at).num_rows for at in range(file.num_row_groups)]
        parts, first, count, total = [], 0, 0, sum(sizes)
        for end, size in enumerate(sizes, 1):
            if (count := count + size) >= PART_ROWS or (end == len(sizes) and count):
                piece = self.piece._replace(row_groups=range(first, end))
                parts.append(replace(self, piece=piece, share=count / total))
                first, count = end, 0
        return parts

    def _difference(self, own: Look, first: Look) -> str:
        """Columns are joined by name, so their order matters only where the last is the label."""
        is_reordered = set(own.columns) == set(first.columns) and not (self.roles.label or "1").lstrip("-").isdecimal()
        return "" if is_reordered else super()._difference(own, first)

    def _types(self) -> pa.Schema:
        with self.source() as source:
            return next(stored_blocks(source, 1, self.piece))[0].schema


def _block_rows(n_columns: int) -> int:
    return max(FEWEST_ROWS, BLOCK_CELLS // n_columns)


def _rows_at(wanted: Array, blocks: Iterator[pa.Table]) -> pa.Table:
    """By their ascending positions, counted across the blocks."""
    taken, passed = [], 0
    for block in blocks:
        first, last = np.searchsorted(wanted, [passed, passed + len(block)])
        taken.append(take_rows(block, wanted[first:last] - passed))
        passed += len(block)
    return stacked(taken)


def strata_of(cells: pa.ChunkedArray) -> Strata:
    try:
        encoded = pc.dictionary_encode(cells.cast(value_type(cells)).combine_chunks(), null_encoding="encode")
    except pa.ArrowNotImplementedError:  # the reader will say what is wrong with such labels
        return [None], np.zeros(len(cells), np.intp)
    return list(map(str, encoded.dictionary[: MAX_CLASSES + 1].to_pylist())), encoded.indices.to_numpy()


def row_numbers(table: Table) -> list[str]:
    """The columns that count these adjacent rows. In a sample they would no longer look so."""
    numeric = (name for name, cells in table.columns.items() if is_numeric(cells.type) or is_text(cells.type))
    columns = ((name, read_numbers(table, name).values) for name in numeric if not names_a_time(name))
    return [name for name, values in columns if (values == np.rint(values)).all() and is_row_number(name, values)]
