"""Parquet files."""

from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from memetic.data.errors import InputError
from memetic.data.source import Source
from memetic.data.tables.table import Table, TableFile, distinct_names, without_views
from memetic.data.types import Array


def read_parquet(source: Source) -> TableFile:
    with source.open() as stream:
        try:
            stored = pq.ParquetFile(stream, pre_buffer=False).read(use_threads=False)
            index = (stored.schema.pandas_metadata or {}).get("index_columns", [])
        except (pa.ArrowException, OSError, ValueError) as error:
            raise InputError(f"cannot be read as Parquet; is it damaged or cut off? ({str(error)[:120]!r})") from error
    # pandas stores a frame's index as its last columns, where it would pass for the label.
    order = sorted(range(stored.num_columns), key=lambda at: stored.field(at).name not in index)
    kept = stored.select([at for at in order if not stored.field(at).name.startswith("__index_level_")])
    table = Table(
        dict(zip(distinct_names(kept.column_names), map(without_views, kept.columns), strict=True)), is_typed=True
    )
    if not len(table):
        raise InputError("the file has no data rows")

    def copy_rows(positions: Array, path: Path) -> None:
        with path.open("wb") as subset:
            rows = pa.concat_tables(stored.slice(at, 1) for at in positions)  # `take` lacks some types
            pq.write_table(rows.combine_chunks(), subset)

    return TableFile(table, ".parquet", copy_rows)
