"""The lines of a table in a text file."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from memetic.data.errors import InputError
from memetic.data.limits import MAX_TABLE_LINE_LENGTH
from memetic.data.source import Source


class TextLines:
    """Can be iterated many times. Lines keep their ends."""

    def __init__(self, source: Source) -> None:
        self._source = source

    def __iter__(self) -> Iterator[str]:
        with self._source.open_text(newline="") as stream:
            number = 0
            while line := stream.readline(MAX_TABLE_LINE_LENGTH + 2):
                number += 1
                if len(line) > MAX_TABLE_LINE_LENGTH + 1:
                    raise InputError(f"line {number}: longer than the limit of {MAX_TABLE_LINE_LENGTH:,} characters")
                yield line

    def copy(self, spans: Iterable[tuple[int, int]], path: Path) -> None:
        """Write the lines from each first to each last, counted from 1. UTF-16 becomes UTF-8, which needs no mark."""
        encoding = "utf-8" if self._source.encoding.startswith("utf") else self._source.encoding
        with path.open("w", encoding=encoding, newline="") as subset:
            subset.writelines(self.within(spans))

    def within(self, spans: Iterable[Sequence[int]]) -> Iterator[str]:
        """Each with an end, which the file's last line may lack."""
        wanted = {number for first, last in spans for number in range(first, last + 1)}
        before = "\n"
        for number, line in enumerate(islice(self, max(wanted, default=0)), 1):
            if number in wanted:
                yield line if line.endswith(("\r", "\n")) else line + before[len(before.rstrip("\r\n")) :]
            before = line
