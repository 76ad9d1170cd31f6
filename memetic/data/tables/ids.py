"""Columns that name or count rows, and measure nothing."""

import re
from functools import lru_cache

from memetic.data.counters import counts_rows
from memetic.data.tables.text import Texts
from memetic.data.types import Array

LABEL_NAMES = ("class", "label", "target")

# These match names as `words` gives them.
_INDEX = re.compile(
    r"index|idx|level 0|unnamed 0.*|row ?(n(o|r|um|umber|ames?)?|id|index)?|(s |sr |sl |serial )?(no|nr)|#"
)
_ID = re.compile(r"(.* )?(id|uid|uuid|guid|identifier)|.+ key|id .*")
_INDIVIDUAL = re.compile(
    r"(.* )?(subject|patient|participant|person|speaker|writer|customer|cust|client|user|account|household|session)"
    r" ?(id|uid|key|code|name|no|nr|num|number|#)"
    r"|subject|patient|participant|person|speaker|writer|customer|client|user|account|household|session"
    r"|(member|employee|student|player|device|order|product|item|store|group)( ?id| (no|nr|number|#))"
)
_QUANTITY = re.compile(
    r"\b(time|year|yr|month|week|wk|day|doy|hour|hr|minute|min|second|sec|age|cycle|step|period)(s|of\w+)?\b"
    r"|\b(amount|count|quantity|qty|total|price|cost|size|score)$"
)
_TIME = re.compile(r"\b(time|timestamp|ts|date|datetime|year)\b")
# An address, a hash, or a serial number with letters in it.
_ID_TEXT = re.compile(r"\S+@\S+\.\w+|[0-9a-f-]{16,}|(?=.*[a-z])\S*\d{4}\S*", re.IGNORECASE)


@lru_cache(maxsize=16)
def words(name: str) -> str:
    """`customerID`, `Customer_Id` and `CUSTOMER ID` all give `customer id`, while `PAID` stays one word."""
    return " ".join(re.findall(r"[^\W_]+|#", re.sub(r"(?<=[a-z\d])(?=[A-Z])", " ", name))).lower()


def names_a_stored_index(name: str) -> bool:
    """What Dask and Arrow call an index that had no name."""
    return re.fullmatch(r"__(null_dask_index|index_level_\d+)__", name) is not None


def names_an_individual(name: str) -> bool:
    return _INDIVIDUAL.fullmatch(words(name)) is not None


def names_an_id(name: str) -> bool:
    return names_an_individual(name) or (bool(_ID.fullmatch(words(name))) and not names_a_quantity(name))


def names_a_quantity(name: str) -> bool:
    return _QUANTITY.search(words(name)) is not None


def names_a_time(name: str) -> bool:
    return _TIME.search(words(name)) is not None


def is_row_number(name: str, whole_numbers: Array) -> bool:
    """Hours and days start again and again just as the index of joined tables does, so the name has a say."""
    if words(name).startswith(("unnamed 0", "level 0")):
        return True
    if _INDEX.fullmatch(words(name)):
        steps = whole_numbers[1:] - whole_numbers[:-1]
        if 2 * (steps == 1).sum() > len(steps) or max((steps > 0).sum(), len(set(whole_numbers))) > 0.9 * len(steps):
            return True
    return counts_rows(whole_numbers, may_restart=not names_a_quantity(name) and not names_an_id(name))


def look_like_ids(texts: Texts) -> bool:
    values = [text for text in texts.values[:1000] if text]
    return len(values) > 20 and all(map(_ID_TEXT.fullmatch, values))
