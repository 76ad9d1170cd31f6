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
_UNNAMED = re.compile(rf"\d*|(column|col|c|v|var) ?\d+|{_INDEX.pattern}")
_ID = re.compile(r"(.* )?(id|uid|uuid|guid|identifier)|.+ key|id .*")
_INDIVIDUAL = re.compile(
    r"(.* )?(subject|patient|participant|person|speaker|writer|customer|cust|client|user|account|household|session)"
    r" ?(id|uid|key|code|name|no|nr|num|number|#)"
    r"|subject|patient|participant|person|speaker|writer|customer|client|user|account|household|session"
    r"|(.* )?(member|employee|student|player|driver|author|respondent|donor|family|group)( ?id| (no|nr|number|#))"
)
_THING = re.compile(r"(device|order|product|item|store)( ?id| (no|nr|number|#))")
# Places, goods, equipment and kinds, of which new rows will mostly have the known ones. Any other id may be of people.
_LASTING = re.compile(
    r"(.* )?(store|shop|branch|outlet|market|warehouse|depot|hub|site|location|loc|place|region|area|zone|district|city"
    r"|town|county|state|country|territory|postal|zip|station|stop|route|airport|port|terminal|building|room|floor|ward"
    r"|office|school|hospital|clinic|hotel|restaurant|venue|facility|plant|factory|farm|field|line|department|dept"
    r"|division|team|company|firm|agency|bank|merchant|vendor|supplier|seller|dealer|carrier|airline|manufacturer|make"
    r"|brand|product|prod|item|article|sku|part|material|model|course|movie|game|app|page|ad|campaign|promo|promotion"
    r"|channel|platform|plan|tariff|service|sensor|device|meter|machine|equipment|tool|pump|turbine|server|host|node"
    r"|category|cat|type|kind|class|genre|segment|status|level|tier|role|job|reason|source|currency|language|colou?r)s?"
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
    is_id = bool(_ID.fullmatch(words(name))) and not names_a_quantity(name)
    return is_id or names_an_individual(name) or _THING.fullmatch(words(name)) is not None


def names_a_lasting_thing(name: str) -> bool:
    """For an id. The last word before the `id` says what it is of: `patient_ward_id` is of wards."""
    return (
        _LASTING.fullmatch(
            re.sub(r"^id | ?(id|uid|uuid|guid|identifier|key|code|no|nr|num|number|#)$", "", words(name))
        )
        is not None
    )


def names_no_setting(name: str) -> bool:
    """Whether a counter's own name says that it only numbers the rows."""
    return bool(_INDEX.fullmatch(words(name))) or names_an_id(name) or names_a_stored_index(name)


def names_a_quantity(name: str) -> bool:
    return _QUANTITY.search(words(name)) is not None


def names_a_time(name: str) -> bool:
    return _TIME.search(words(name)) is not None


def is_row_number(name: str, whole_numbers: Array) -> bool:
    """A dose or an hour starts again and again just as the index of joined tables does, so the name decides that."""
    if words(name).startswith(("unnamed 0", "level 0")):
        return True
    if _INDEX.fullmatch(words(name)):
        steps = whole_numbers[1:] - whole_numbers[:-1]
        if 2 * (steps == 1).sum() > len(steps) or max((steps > 0).sum(), len(set(whole_numbers))) > 0.9 * len(steps):
            return True
    return counts_rows(whole_numbers, may_restart=_UNNAMED.fullmatch(words(name)) is not None)


def look_like_ids(texts: Texts) -> bool:
    values = [text for text in texts.values[:1000] if text]
    return len(values) > 20 and all(map(_ID_TEXT.fullmatch, values))


def is_free_text(name: str, texts: Texts) -> bool:
    """Whether most values are phrases. A name has capitals, or stands under a header that says whose it is."""
    least = 4 if names_an_id(name) else 2
    values = [text for text in texts.values[:1000] if text]
    phrases = sum(
        len(re.findall(r"(?<!\S)[^\W\d_]+[.,;:!?]*(?!\S)", text)) >= (4 if text.istitle() or text.isupper() else least)
        or re.search(r"[\u3040-\u9fff]{6}", text) is not None  # scripts without spaces
        for text in values
    )
    return 2 * phrases > len(values)
