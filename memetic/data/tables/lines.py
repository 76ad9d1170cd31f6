"""The lines of a table in a text file."""

from collections.abc import Iterable, Iterator
from io import TextIOWrapper
from pathlib import Path

from charset_normalizer import from_bytes

from memetic.data.errors import InputError
from memetic.data.limits import MAX_TABLE_LINE_LENGTH
from memetic.data.source import Source

# In order of preference. The library's own ranking takes some short UTF-8 files for Windows-1252.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_SAMPLE = 1 << 24
_NOT_ASCII = bytes(range(128, 256))


class TextLines:
    """Can be iterated many times. Lines keep their ends."""

    def __init__(self, source: Source) -> None:
        self._source = source
        sample = source.head(_SAMPLE)
        whole = sample.rstrip(_NOT_ASCII) if len(sample) == _SAMPLE else sample  # never half a character
        matches = from_bytes(whole, cp_isolation=_ENCODINGS, threshold=10)
        self._encoding = min((match.encoding for match in matches), key=_ENCODINGS.index, default="utf_8")

    def __iter__(self) -> Iterator[str]:
        with self._source.open() as raw:
            stream = TextIOWrapper(raw, self._encoding, newline="")
            number = 0
            while line := stream.readline(MAX_TABLE_LINE_LENGTH + 2):
                number += 1
                if len(line) > MAX_TABLE_LINE_LENGTH + 1:
                    raise InputError(f"line {number}: longer than the limit of {MAX_TABLE_LINE_LENGTH:,} characters")
                yield line.removeprefix("\ufeff") if number == 1 else line

    def copy(self, spans: Iterable[tuple[int, int]], path: Path) -> None:
        """Write the lines from each first to each last, counted from 1. UTF-16 becomes UTF-8, which needs no mark."""
        wanted = {number for first, last in spans for number in range(first, last + 1)}
        ending = "\n"
        with path.open("w", encoding=self._encoding.replace("utf_16", "utf_8"), newline="") as subset:
            for number, line in enumerate(self, 1):
                text = line.rstrip("\r\n")
                ending = line[len(text) :] or ending
                if number in wanted:
                    subset.write(text + ending)
