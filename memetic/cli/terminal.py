"""Plain text for a terminal. Users' text passes through `printable`, so it is never markup or an escape sequence."""

import os
import shlex
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TextIO
from unicodedata import combining, east_asian_width

MAX_LABEL_WIDTH = 24


def printable(text: str) -> str:
    """Write control characters as Python does, such as `\\x1b`."""
    return text if text.isprintable() else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def quote(path: str | Path) -> str:
    """A path as one word of a POSIX shell, which no program takes for a flag."""
    text = os.fspath(path)
    text = f"./{text}" if text.startswith("-") else text
    if text.isprintable():
        return shlex.quote(text)
    plain = set(range(32, 127)) - set(b"'\\")
    return "$'" + "".join(chr(byte) if byte in plain else f"\\{byte:03o}" for byte in os.fsencode(text)) + "'"


def shortened(label: str) -> str:
    """Cut out the middle, because long labels often differ at either end."""
    label, half = printable(label), MAX_LABEL_WIDTH // 2 - 1
    return label if len(label) <= MAX_LABEL_WIDTH else f"{label[:half]}..{label[-half:]}"


def figure(score: float | None) -> str:
    return "-" if score is None else f"{score:.4f}"


def table(rows: Sequence[Sequence[str]]) -> list[str]:
    """Align the first column to the left, and the others to the right."""
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
    lines = []
    for name, *cells in rows:
        padded = [" " * (width + 2 - _width(cell)) + cell for cell, width in zip(cells, widths[1:], strict=True)]
        lines.append((name + " " * (widths[0] - _width(name)) + "".join(padded)).rstrip())
    return lines


def indented(lines: Iterable[str]) -> list[str]:
    return [f"  {line}" for line in lines]


def show(sections: Iterable[Sequence[str]], stream: TextIO) -> None:
    """Print sections with a blank line between them. On a terminal the first line of each is bold."""
    is_styled = stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM", "dumb") != "dumb"
    heading = "\x1b[1m{}\x1b[0m" if is_styled else "{}"
    texts = [list(map(printable, section)) for section in sections if section]
    text = "\n\n".join("\n".join([heading.format(first), *rest]) for first, *rest in texts)
    encoding = stream.encoding or "utf-8"
    print(text.encode(encoding, "backslashreplace").decode(encoding), file=stream)


def _width(text: str) -> int:
    return sum(0 if combining(c) else 2 if east_asian_width(c) in "WF" else 1 for c in text)
