"""Whether files need a scan, and the parts that it then reads."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from memetic.data.errors import InputError, NoRows
from memetic.data.formats import Format, Piece, detect_format
from memetic.data.roles import Roles
from memetic.data.source import Source, naming
from memetic.scan.file_parts import FilePart, Stamp
from memetic.scan.paths import DataFile

# A single file within all of these is read whole. They are no share of the memory, so that results repeat elsewhere.
HELD_ROWS, HELD_CELLS, HELD_BYTES = 1_000_000, 1 << 25, 1 << 28

KINDS = {"libsvm": "a LIBSVM file", "delimited": "a CSV file", "arff": "an ARFF file", "parquet": "a Parquet file"}


def open_parts(files: Sequence[DataFile], roles: Roles, must_match: bool = True) -> list[FilePart]:
    """Look at the start of every file, before any is read through. Those without rows are left out."""
    parts: list[FilePart] = []
    earlier = None
    for name, constants in files:
        with naming(name):
            kind = detect_format(Source(name), expects_table=bool(parts) and parts[0].kind != "libsvm")
        path = Path(name).absolute()
        part = _part_type(kind)(name, path, Stamp.of(path), kind, roles, Piece(None, constants))
        with suppress(NoRows):
            part.peek()
            if must_match and parts and kind != parts[0].kind:
                raise InputError(f"{name}: this is {KINDS[kind]}, but {parts[0].name} is {KINDS[parts[0].kind]}")
            if must_match:
                earlier = part.compared(earlier)
            parts += part.pieces()
    if not parts:
        raise NoRows(f"{files[0].name}: the file has no data rows" + ", nor has any other" * (len(files) > 1))
    return parts


def is_too_large(name: str) -> bool:
    """To be read whole. A pipe always is read whole."""
    if not Path(name).is_file():
        return False
    with naming(name):
        source = Source(name)
        if source.head(4) == b"PAR1":
            from memetic.data.tables.parquet import opened  # imports pyarrow, which is slow to load

            with opened(source) as file:
                n_rows = file.metadata.num_rows
                return bool(n_rows > HELD_ROWS or n_rows * file.metadata.num_columns > HELD_CELLS)
        n_bytes = n_lines = 0
        with source.open() as stream:
            while n_bytes <= HELD_BYTES and n_lines <= HELD_ROWS + 1 and (text := stream.read(1 << 20)):
                n_bytes, n_lines = n_bytes + len(text), n_lines + text.count(b"\n")
        return n_bytes > HELD_BYTES or n_lines > HELD_ROWS + 1


def _part_type(kind: Format) -> type[FilePart]:
    if kind == "libsvm":
        return FilePart
    from memetic.scan.table_parts import ParquetPart, TextPart  # imports pandas and pyarrow, which are slow to load

    return ParquetPart if kind == "parquet" else TextPart
