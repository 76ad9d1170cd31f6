"""When two cells say the same thing, and when a cell says nothing."""

import re
import unicodedata
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from memetic.data.types import Array

# In lower case. "None" and "unknown" can be categories, but never numbers.
MISSING = frozenset(
    {"", "?", "na", "n/a", "nan", "null", "<na>", "\\n", "#n/a", "#div/0!", "#value!", "#ref!", "#num!"}
)
NO_NUMBER = MISSING | {"-", "--", ".", "none", "nat", "unknown", "missing"}

_PLAIN_NUMBER = re.compile(r"[-+]?\d+\.\d*")


@dataclass(frozen=True)
class Texts:
    """A column as its distinct tidied texts, in order of first appearance, and each row's position among them."""

    values: list[str]
    codes: Array

    @classmethod
    def of(cls, cells: pa.ChunkedArray) -> "Texts":
        encoded = pc.fill_null(cells.cast(pa.large_string()), "").combine_chunks().dictionary_encode()
        positions: dict[str, int] = {}
        merged = [positions.setdefault(tidy(text), len(positions)) for text in encoded.dictionary.to_pylist()]
        return cls(list(positions), np.array(merged, dtype=np.int32)[encoded.indices.to_numpy()])

    @property
    def counts(self) -> Array:
        return np.bincount(self.codes, minlength=len(self.values))

    def among(self, words: frozenset[str]) -> Array:
        """Which of the distinct values are among these lower-case words."""
        return np.array([value.lower() in words for value in self.values], dtype=bool)


def tidy(text: str) -> str:
    """Remove what nobody sees or means: padding, odd spaces, NULs, single quotes around it all, decomposed accents."""
    text = " ".join(text.replace("\0", "").replace("\ufeff", "").split())
    if len(text) > 1 and text[0] == text[-1] == "'":
        text = text[1:-1].strip()
    return unicodedata.normalize("NFC", text)


def comparable(text: str) -> str:
    """The form in which spellings of one value are equal. Case still counts in short codes, such as `a` and `A`."""
    text = unicodedata.normalize("NFKC", text)
    if _PLAIN_NUMBER.fullmatch(text):
        return text.rstrip("0").rstrip(".")
    return text.casefold() if len(text) > 2 or text.lower() == "no" else text


def category_key(text: str) -> str:
    return "" if text.lower() in MISSING else comparable(text)
