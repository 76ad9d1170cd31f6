"""When two cells say the same thing, and when a cell says nothing."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from memetic.data.types import Array

# In lower case. "None" and "unknown" can be categories, but never numbers.
MISSING = frozenset(
    {"", "?", "na", "n/a", "nan", "null", "<na>", "\\n", "#n/a", "#div/0!", "#value!", "#ref!", "#num!"}
)
NO_NUMBER = MISSING | {"-", "--", ".", "none", "nat", "unknown", "missing"}

# What `tidy` does. An exported pipeline takes the same steps, so each is of the standard library and can be pickled.
TIDYING: tuple[Callable[[str], str], ...] = (
    partial(re.compile("[\0\ufeff]").sub, ""),
    partial(re.compile(r"\s+").sub, " "),
    str.strip,
    partial(re.compile(r"^' ?(.*?) ?'$").sub, r"\1"),
    partial(unicodedata.normalize, "NFC"),
)

_PLAIN_NUMBER = re.compile(r"[-+]?\d+\.\d*")


@dataclass(frozen=True)
class Texts:
    """A column as its distinct texts, in order of first appearance, and each row's position among them."""

    values: list[str]
    codes: Array

    @classmethod
    def of(cls, cells: pa.ChunkedArray, verbatim: bool = False) -> "Texts":
        """The texts are tidied, unless `verbatim`. A null or blank cell is "" either way."""
        if pa.types.is_duration(value_type(cells)):  # Arrow would spell its ticks, which differ from file to file
            lengths = cells.cast(value_type(cells)).to_pandas().astype(object).astype("string")
            cells = pa.chunked_array([lengths.fillna("").tolist()], pa.string())
        encoded = pc.fill_null(cells.cast(pa.large_string()), "").combine_chunks().dictionary_encode()
        written = cls(encoded.dictionary.to_pylist(), encoded.indices.to_numpy())
        return written.mapped((lambda text: text if text.strip() else "") if verbatim else tidy)

    def mapped(self, change: Callable[[str], str]) -> "Texts":
        positions: dict[str, int] = {}
        merged = [positions.setdefault(change(text), len(positions)) for text in self.values]
        return Texts(list(positions), np.array(merged, dtype=np.int32)[self.codes])

    @property
    def counts(self) -> Array:
        return np.bincount(self.codes, minlength=len(self.values))

    def among(self, words: frozenset[str]) -> Array:
        """Which of the distinct values are among these lower-case words."""
        return np.array([value.lower() in words for value in self.values], dtype=bool)


def value_type(cells: pa.ChunkedArray) -> pa.DataType:
    """Of the cells, whether or not they are categories."""
    return cells.type.value_type if pa.types.is_dictionary(cells.type) else cells.type


def tidy(text: str) -> str:
    """Remove what nobody sees or means: padding, odd spaces, NULs, single quotes around it all, decomposed accents."""
    if text.isascii() and text.isprintable() and "  " not in text and "'" not in text:
        return text.strip()
    for step in TIDYING:
        text = step(text)
    return text


def is_mark(text: str) -> bool:
    """Whether it has neither a letter nor a digit, as `***` or `--`."""
    return not any(map(str.isalnum, text))


def comparable(text: str) -> str:
    """The form in which spellings of one value are equal. Case still counts in short codes, such as `a` and `A`."""
    text = unicodedata.normalize("NFKC", text)
    if _PLAIN_NUMBER.fullmatch(text):
        return text.rstrip("0").rstrip(".")
    return text.casefold() if len(text) > 2 or text.lower() == "no" else text


def category_key(text: str) -> str:
    return "" if text.lower() in MISSING else comparable(text)


def positions_among(texts: Sequence[str], known: Sequence[str], forms: Sequence[Callable[[str], str]]) -> Array:
    """Return each text's position in `known`, or -1: under the first of `forms` in which it equals exactly one."""
    found = np.full(len(texts), -1, dtype=np.int32)
    for form in forms:
        if (found >= 0).all():
            break
        places: dict[str, int] = {}
        for at, key in enumerate(map(form, known)):
            places[key] = -1 if key in places else at
        found[found < 0] = [places.get(form(texts[at]), -1) for at in np.flatnonzero(found < 0).tolist()]
    return found
