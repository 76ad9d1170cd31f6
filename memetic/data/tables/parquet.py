"""Parquet files."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from memetic.data.errors import InputError
from memetic.data.source import Source
from memetic.data.tables.table import Table, TableFile, distinct_names, with_plain_text
from memetic.data.types import Array

_BUFFER = 1 << 16  # bytes for each column, in the place of its whole row group


def read_parquet(source: Source) -> TableFile:
    whole: list[pa.Table] = []

    def blocks(n_rows: int | None) -> Iterator[Table]:
        with source.open() as stream, _reporting():
            file = pq.ParquetFile(stream, pre_buffer=False, buffer_size=0 if n_rows is None else _BUFFER)
            if not file.metadata.num_rows:
                raise InputError("the file has no data rows")
            if n_rows is None:
                whole[:] = [file.read(use_threads=False)]
                yield _as_table(whole[0], None)
                return
            passed = 0
            for batch in file.iter_batches(n_rows, use_threads=False):
                yield _as_table(pa.Table.from_batches([batch]), np.arange(passed, passed := passed + len(batch)))

    def copy_rows(positions: Array, path: Path) -> None:
        rows = pa.concat_tables(whole[0].slice(at, 1) for at in positions)  # `take` lacks some types
        with path.open("wb") as subset:
            pq.write_table(rows.combine_chunks(), subset)

    return TableFile(blocks, ".parquet", copy_rows)


def _as_table(stored: pa.Table, rows: Array | None) -> Table:
    # pandas stores a frame's index as its last columns, where it would pass for the label.
    index = (stored.schema.pandas_metadata or {}).get("index_columns", [])
    order = sorted(range(stored.num_columns), key=lambda at: stored.field(at).name not in index)
    kept = stored.select([at for at in order if not stored.field(at).name.startswith("__index_level_")])
    columns = dict(zip(distinct_names(kept.column_names), map(with_plain_text, kept.columns), strict=True))
    return Table(columns, rows=rows, is_typed=True)


@contextmanager
def _reporting() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError) as error:
        raise InputError(f"cannot be read as Parquet; is it damaged or cut off? ({str(error)[:120]!r})") from error
