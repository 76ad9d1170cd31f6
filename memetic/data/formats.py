"""Which format a file has. Its content decides, since names such as `.txt` and `.data` say nothing."""

import re
from typing import Literal, NamedTuple

from memetic.data.errors import InputError
from memetic.data.source import Source

Format = Literal["libsvm", "delimited", "arff", "parquet"]
Constants = tuple[tuple[str, float | str | None], ...]  # the columns that a file's folders name, as in year=2024


class Piece(NamedTuple):
    """What is read of a table that is one among many, or of a large Parquet file."""

    row_groups: range | None = None
    constants: Constants = ()


WHOLE = Piece()

_SAMPLE = 1 << 16
_LABEL = r"([-+]?\w*+\.?\w*+([-+]\d+)?|[\d,]+|\?+|N/A)"
_PAIR = r"(qid|-?\d+):[-+.\w]*+(,\d+)?"
_LIBSVM_LINE = re.compile(rf"({_LABEL}\s+)?{_PAIR}(\s+{_PAIR}|\s*$|\s*#)")
_UNSUPPORTED = {
    b"PK\x03\x04": "a spreadsheet or zip archive; save the sheet as CSV, or unpack it",
    b"\xd0\xcf\x11\xe0": "an Excel workbook; save the sheet as CSV",
    b"\x28\xb5\x2f\xfd": "compressed with zstd; unpack it, or use gzip, bzip2 or xz",
    b"\x93NUMPY": "a NumPy array; load it in Python and call memetic.select_subset",
}


def detect_format(source: Source, expects_table: bool) -> Format:
    start = source.head(8)
    if start.startswith(b"PAR1") or source.suffix == ".parquet":
        return "parquet"
    for magic, description in _UNSUPPORTED.items():
        if start.startswith(magic):
            raise InputError(f"this is {description}")
    with source.open_text() as stream:
        sample = stream.read(_SAMPLE)
    if sample[:1000].count("\0") > 2 and "\0" in sample.partition("\n")[0]:
        raise InputError("this is not text, nor Parquet; if it is damaged or unmarked UTF-16, save it as UTF-8")

    lines = [line for line in map(str.strip, sample.split("\n")) if line and line[0] not in "#%"]
    if source.suffix == ".arff" or (lines and lines[0].lower().startswith("@relation")):
        return "arff"
    with_pairs = sum(_LIBSVM_LINE.match(line) is not None for line in lines)
    with_cells = sum(not _LIBSVM_LINE.match(line) and re.search(r"[\s,;|\x01]", line) is not None for line in lines)
    if source.suffix in (".libsvm", ".svm", ".svmlight"):
        return "libsvm"
    if source.suffix in (".csv", ".tsv") or expects_table:
        return "libsvm" if with_pairs > 10 * with_cells else "delimited"
    return "libsvm" if 2 * with_pairs >= with_cells else "delimited"
