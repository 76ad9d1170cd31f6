"""Parquet files."""

from base64 import b64decode
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from memetic.data.errors import InputError, NoRows
from memetic.data.formats import WHOLE, Piece
from memetic.data.source import Source
from memetic.data.tables.ids import names_a_stored_index
from memetic.data.tables.table import Table, TableFile, are_renamed, distinct_names, with_plain_text
from memetic.data.types import Array

_BUFFER = 1 << 16  # bytes for each column, in the place of its whole row group


def read_parquet(source: Source, piece: Piece = WHOLE) -> TableFile:
    whole: list[pa.Table] = []

    def blocks(n_rows: int | None) -> Iterator[Table]:
        for stored, rows in stored_blocks(source, n_rows, piece):
            whole[:] = [stored]
            yield _as_table(stored, rows)

    def copy_rows(positions: Array, path: Path) -> None:
        with path.open("wb") as subset:
            pq.write_table(take_rows(whole[0], positions), subset)

    return TableFile(blocks, ".parquet", copy_rows)


@contextmanager
def opened(source: Source, buffer: int = 0) -> Iterator[pq.ParquetFile]:
    with source.open() as stream, _reporting():
        # Spark's INT96 timestamps reach the year 9999, where nanoseconds end in 2262.
        file = pq.ParquetFile(stream, pre_buffer=False, buffer_size=buffer, coerce_int96_timestamp_unit="us")
        if not file.metadata.num_rows:
            raise NoRows
        yield file


def stored_blocks(source: Source, n_rows: int | None, piece: Piece) -> Iterator[tuple[pa.Table, Array | None]]:
    """Yield rows as the file stores them and, unless they are all there are, their positions in it."""
    with opened(source, 0 if n_rows is None else _BUFFER) as file:
        if n_rows is None:
            yield read_whole(file), None
            return
        groups, restored = piece.row_groups or range(file.num_row_groups), _as_written(file)
        passed = sum(file.metadata.row_group(at).num_rows for at in range(groups.start))
        for batch in file.iter_batches(n_rows, list(groups), use_threads=False):
            stored = restored(pa.Table.from_batches([batch]))
            for name, value in piece.constants:
                if name not in stored.column_names:
                    stored = stored.append_column(name, pa.repeat(value, len(batch)))
            yield stored, np.arange(passed, passed := passed + len(batch))


def read_whole(file: pq.ParquetFile) -> pa.Table:
    return _as_written(file)(file.read(use_threads=False))


def take_rows(stored: pa.Table, rows: Array) -> pa.Table:
    with suppress(pa.ArrowNotImplementedError, pa.ArrowInvalid):  # `take` lacks some types
        return stored.take(rows)
    taken = pa.concat_tables([stored.slice(0, 0), *(stored.slice(at, 1) for at in rows)])
    with suppress(pa.ArrowInvalid):  # the categories of all row groups may be more than their type can count
        return taken.combine_chunks()
    return taken


def _as_written(file: pq.ParquetFile) -> Callable[[pa.Table], pa.Table]:
    """Arrow reads only categories of text as such. INT96 timestamps are in nanoseconds where those reach."""
    described = (file.schema_arrow.pandas_metadata or {}).get("columns", [])
    categorical = {each.get("field_name") for each in described if each["pandas_type"] == "categorical"}
    if written := (file.metadata.metadata or {}).get(b"ARROW:schema"):
        fields = pa.ipc.read_schema(pa.py_buffer(b64decode(written)))
        categorical |= {field.name for field in fields if pa.types.is_dictionary(field.type)}
    int96 = {column.path for column in file.schema if column.physical_type == "INT96"}

    def restored(stored: pa.Table) -> pa.Table:
        for at, field in enumerate(stored.schema):
            if field.name in categorical and pa.types.is_primitive(field.type) and not pa.types.is_null(field.type):
                stored = stored.set_column(at, field.name, stored[at].dictionary_encode())
            elif field.name in int96:
                with suppress(pa.ArrowInvalid):
                    stored = stored.set_column(at, field.name, stored[at].cast(pa.timestamp("ns", field.type.tz)))
        return stored

    return restored


def _as_table(stored: pa.Table, rows: Array | None) -> Table:
    # pandas stores a frame's index as its last columns, where it would pass for the label.
    index = (stored.schema.pandas_metadata or {}).get("index_columns", [])
    index += filter(names_a_stored_index, stored.column_names)
    order = sorted(range(stored.num_columns), key=lambda at: stored.field(at).name not in index)
    kept = stored.select([at for at in order if not stored.field(at).name.startswith("__index_level_")])
    columns = dict(zip(distinct_names(kept.column_names), map(with_plain_text, kept.columns), strict=True))
    return Table(columns, rows=rows, is_typed=True, is_renamed=are_renamed(kept.column_names))


@contextmanager
def _reporting() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError) as error:
        raise InputError(f"cannot be read as Parquet; is it damaged or cut off? ({str(error)[:120]!r})") from error
