"""Numbers as people and spreadsheets write them: `1,234.5`, `1.234,5`, `(12)`, `12-`, `$12`, `12%`, `1.2K`."""

import math
import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from memetic.data.errors import InputError
from memetic.data.tables.dates import parse_durations, typed_seconds
from memetic.data.tables.table import Table, first_row, is_text
from memetic.data.tables.text import MISSING, NO_NUMBER, Texts
from memetic.data.types import Array

POWERS = {"k": 3, "K": 3, "M": 6, "B": 9, "T": 12}  # of ten, for a suffix

_SYMBOLS = str.maketrans({"\N{MINUS SIGN}": "-", "\N{EN DASH}": "-", "\N{RIGHT SINGLE QUOTATION MARK}": "'"})
CURRENCY = re.compile(r" ?[$€£¥₹] ?")
_NEGATIVE = re.compile(r"\((.+)\)|(.+)-")
_GROUPING = {".": "[, ']", ",": "[. ']"}
_NUMBER = {
    mark: re.compile(
        rf"[-+]?(([1-9]\d{{0,2}}({group}\d{{2,3}})*{group}\d{{3}}|\d+)([{mark}]\d*)?|[{mark}]\d+)(e[-+]?\d+)?"
        r"|[-+]?inf(inity)?",
        re.IGNORECASE,
    )
    for mark, group in _GROUPING.items()
}
_SUFFIX = re.compile(rf"(?<=\d)[{''.join(POWERS)}](?=[)-]?$)")
_FLAGS = {"true": 1.0, "false": 0.0, "1": 1.0, "0": 0.0, "1.0": 1.0, "0.0": 0.0}
_SHORT = 1000  # cells; in such a column, calling Arrow costs more than its work
_NO_NUMBER = pa.array(sorted(NO_NUMBER))


@dataclass(frozen=True)
class Numbers:
    values: Array  # NaN where a cell is missing or stray
    stray: Array  # the rows whose cell is neither a number nor a mark for a missing one
    suffixed: tuple[str, ...] = ()  # the distinct cells that a suffix has scaled

    @property
    def are_codes(self) -> bool:
        """`12B` or `2T` is a flat, a size or bytes, unless such a cell has a fraction."""
        large = [text for text in self.suffixed if re.search("[BT]", text)]
        return bool(large) and not any(re.search(r"[.,]\d", text) for text in large)


def parse_number(text: str, mark: str) -> float:
    """Return the number that a tidied text spells with this decimal mark, or NaN."""
    text = CURRENCY.sub("", unicodedata.normalize("NFKC", text).translate(_SYMBOLS), count=1)
    if negative := _NEGATIVE.fullmatch(text):
        text = "-" + (negative[1] or negative[2])
    digits = text.removesuffix("%").rstrip()
    if not _NUMBER[mark].fullmatch(digits):
        return math.nan
    return float(re.sub(_GROUPING[mark], "", digits).replace(",", ".")) / (100 if text.endswith("%") else 1)


def is_number(text: str) -> bool:
    return any(not math.isnan(parse_number(text, mark)) for mark in ".,")


def shown_decimal_mark(texts: Iterable[str]) -> str | None:
    """Return the mark under which more of these texts are numbers, if there is one."""
    marked = [text for text in texts if "." in text or "," in text]
    point, comma = (sum(not math.isnan(parse_number(text, mark)) for text in marked) for mark in ".,")
    return None if point == comma else "." if point > comma else ","


def is_numeric(kind: pa.DataType) -> bool:
    return bool(pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind))


def read_numbers(table: Table, name: str) -> Numbers:
    cells = table.columns[name]
    if pa.types.is_duration(cells.type):
        return read_durations(table, name)
    plain = (
        cells.cast(pa.float64(), safe=False) if is_numeric(cells.type) else _plain_numbers(cells, table.decimal_mark)
    )
    if plain is not None:
        return Numbers(plain.to_numpy(), np.zeros(len(cells), dtype=bool))
    texts = Texts.of(cells)
    # A suffix counts only here: in a header or among classes, `3M` is a name.
    suffixes = {at: found[0] for at, found in enumerate(map(_SUFFIX.search, texts.values)) if found}
    bare = Texts([_SUFFIX.sub("", text) for text in texts.values], texts.codes) if suffixes else texts
    values = parse_distinct(table, name, bare)
    for at, suffix in suffixes.items():
        values[at] = float(f"{values[at] * 10 ** POWERS[suffix]:.15g}")
    suffixed = tuple(texts.values[at] for at in suffixes if not math.isnan(values[at]))
    return replace(_of_rows(values, texts, NO_NUMBER), suffixed=suffixed)


def read_durations(table: Table, name: str) -> Numbers:
    """In seconds."""
    cells = table.columns[name]
    if pa.types.is_duration(cells.type):
        return Numbers(typed_seconds(cells), np.zeros(len(cells), dtype=bool))
    texts = Texts.of(cells)
    return _of_rows(parse_durations(texts.values), texts, NO_NUMBER)


def read_flags(table: Table, name: str) -> Numbers:
    """Read true and false as 1 and 0."""
    texts = Texts.of(table.columns[name])
    values = np.array([_FLAGS.get(text.lower(), math.nan) for text in texts.values])
    return _of_rows(values, texts, MISSING)


def parse_distinct(table: Table, name: str, texts: Texts) -> Array:
    """Return the number in each distinct text of a column, or NaN, under the decimal mark of the column or table."""
    mark = shown_decimal_mark(texts.values) or table.decimal_mark or _assumed_mark(table, name, texts)
    return np.array([parse_number(text, mark) for text in texts.values])


def _of_rows(values: Array, texts: Texts, gaps: frozenset[str]) -> Numbers:
    """From a value for each distinct text."""
    return Numbers(values[texts.codes], (np.isnan(values) & ~texts.among(gaps))[texts.codes])


def _plain_numbers(cells: pa.ChunkedArray, mark: str | None) -> pa.ChunkedArray | None:
    """Convert a whole column at once, unless some cell needs a closer look."""
    if mark == "." and len(cells) <= _SHORT and is_text(cells.type):
        with suppress(pa.ArrowInvalid):
            return cells.cast(pa.float64())
    text = pc.ascii_lower(pc.ascii_trim_whitespace(cells.cast(pa.large_string())))
    text = pc.if_else(pc.is_in(text, _NO_NUMBER), None, text)
    if mark != "." and pc.any(pc.match_substring(text, ".")).as_py():
        return None
    try:
        return (pc.replace_substring(text, ",", ".") if mark == "," else text).cast(pa.float64())
    except pa.ArrowInvalid:
        return None


def _assumed_mark(table: Table, name: str, texts: Texts) -> str:
    """Where every number is like `1,234`, the mark only sets the column's unit. Beside a `950` it sets the order."""
    numbers = [text for text in texts.values if is_number(text) and text != "0"]
    marked = [text for text in numbers if "." in text or "," in text]
    if 0 < len(marked) < len(numbers):
        place = table.place(name, first_row(texts.codes == texts.values.index(marked[0])))
        raise InputError(
            f"{place}: {marked[0]!r} may have decimals or a thousands separator; "
            "save the file with commas between its cells, or without thousands separators"
        )
    return "," if marked and "," in marked[0] else "."
