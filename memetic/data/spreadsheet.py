"""CSV tables in which a user's text stays text."""

import csv
import re
from collections.abc import Iterable
from types import SimpleNamespace
from typing import IO, Any

_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)
_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@]")


def as_cell(value: Any) -> Any:
    """Put an apostrophe before text that a spreadsheet would run as a formula. A number such as `-1` needs none."""
    is_formula = isinstance(value, str) and _FORMULA.match(value) and not _NUMBER.fullmatch(value)
    return f"'{value}" if is_formula else value


def write_csv(file: IO[str], rows: Iterable[Iterable[Any]]) -> None:
    """Write `rows`, any header among them, to a file that was opened with `newline=""`."""
    # The writer quotes only the line ends that it uses itself, so it keeps its CRLF, and the CR is cut afterwards.
    lines = SimpleNamespace(write=lambda line: file.write(line[:-2] + "\n"))
    csv.writer(lines).writerows(map(as_cell, row) for row in rows)
