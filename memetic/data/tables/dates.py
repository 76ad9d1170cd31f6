"""Dates and times of day, as seconds."""

import re
import warnings
from contextlib import suppress
from datetime import time

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.tseries.api import guess_datetime_format

from memetic.data.tables.text import value_type
from memetic.data.types import Array

ISO = "ISO8601"
CLOCK = "%H:%M:%S"
DAY = 86_400

_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = re.compile(
    rf"([a-z]{{3,9}},? )?(\d{{4}}([-/.])\d\d?\3\d\d?|\d\d?([-/.])\d\d?\4(\d{{4}}|\d\d)|(19|20)\d\d-[01]\d$"
    rf"|\d\d?[- ]{_MONTH}[- ,]+\d{{2,4}}|{_MONTH}[- ](\d\d?,? )?\d{{2,4}}|\d\d?:\d\d)($|[ T:,ap].*)",
    re.IGNORECASE,
)
# As pandas, Python and ISO 8601 write them. Months and years have no one length.
_DURATION = re.compile(r"-?\d+ days?|(-?\d+ days?,? \+?|-)?\d+:\d\d:\d\d(\.\d+)?|-?P(\d+D)?T(\d+H)?(\d+M)?([\d.]+S)?")
_IN_A_DAY = re.compile(r"([01]?\d|2[0-3]):")
_ISO_MOMENT = re.compile(r"(\d{4}-\d\d-\d\d[ T])?\d\d:\d\d:\d\d\S*")
# Those that pandas does not always guess.
_DAYS = ("%d/%m/%y", "%m/%d/%y", "%d/%m/%Y", "%m/%d/%Y", "%Y-%m-%d", "%d.%m.%y", "%d-%m-%y", "%m-%d-%y", "%d-%b-%y")
TIMES = ("%H:%M", CLOCK, "%H:%M:%S.%f", "%I:%M %p", "%I:%M:%S %p")
_FORMATS = (*TIMES, *_DAYS, *(f"{day} {clock}" for day in _DAYS for clock in TIMES))
_JAVA_FIELDS = {
    **{"y": "%Y", "yy": "%y", "M": "%m", "MMM": "%b", "MMMM": "%B", "d": "%d", "D": "%j", "E": "%a", "EEEE": "%A"},
    **{"H": "%H", "h": "%I", "m": "%M", "s": "%S", "S": "%f", "a": "%p", "z": "%Z", "Z": "%z", "X": "%z", "%": "%%"},
}


def looks_like_date(text: str) -> bool:
    return _DATE.fullmatch(text) is not None


def fitting_formats(dates: list[str]) -> list[str]:
    """Return a format for each different way to read all these texts: two, if `01/02/2024` is all there is to go by."""
    if not np.isnan(parse_dates(dates, ISO)).any():
        return [ISO]
    with warnings.catch_warnings(action="ignore"):
        orders = (False,) if dates[0][:4].isdigit() else (False, True)
        guesses = [guess_datetime_format(text, dayfirst=order) for text in dates[:20] for order in orders]
    readings: dict[bytes, str] = {}
    for form in dict.fromkeys([*filter(None, guesses), *_FORMATS]):
        if not np.isnan(parse_dates(dates[:1], form)).any() and not np.isnan(seconds := parse_dates(dates, form)).any():
            readings.setdefault(seconds.tobytes(), form)
    return list(readings.values())


def from_java_format(pattern: str) -> str:
    """Translate a `SimpleDateFormat` pattern. A field that has no counterpart stays as it is, and then no date fits."""

    def translate(part: re.Match[str]) -> str:
        if part[0].startswith("'"):
            return part[0][1:-1].replace("%", "%%") or "'"
        return _JAVA_FIELDS.get(part[0][:4], _JAVA_FIELDS.get(part[0][0], part[0]))

    return re.sub(r"'[^']*'|([A-Za-z%])\1*", translate, pattern)


def first_year_of(dates: list[str], form: str) -> int:
    """Return where the century of two-digit years should begin: in their widest gap. 0 says that 1969 will do."""
    if "%y" not in form:
        return 0
    years = np.unique(pd.to_datetime(dates, format=form, errors="coerce", utc=True).dropna().year)
    if not len(years):
        return 0
    gaps = np.diff(years, append=years[0] + 100)
    if gaps[-1] == gaps.max():
        return 0
    return int(years[gaps.argmax()] + (gaps.max() + 1) // 2 - 100)


def parse_dates(texts: list[str], form: str, first_year: int = 0) -> Array:
    """Return seconds since 1970 in UTC, or since midnight for a time of day, and NaN for a text that does not fit."""
    try:
        moments = pd.to_datetime(texts, format=form, errors="coerce", utc=True)
    except (ValueError, re.error):  # the format itself is wrong
        return np.full(len(texts), np.nan)
    if first_year and "%y" in form:
        moments = moments.where(moments.year < first_year + 100, moments - pd.DateOffset(years=100))
        moments = moments.where(moments.year >= first_year, moments + pd.DateOffset(years=100))
    return np.asarray((moments - origin_of(form)).total_seconds(), dtype=float)


def origin_of(form: str) -> pd.Timestamp:
    """Where the seconds start. pandas puts a time of day on the first of January 1900."""
    return pd.Timestamp("1900-01-01" if form in TIMES else "1970-01-01", tz="UTC").as_unit("s")


def parse_durations(texts: list[str]) -> Array:
    """Return seconds, and NaN for a text that is no duration."""
    lengths = pd.to_timedelta([text if _DURATION.fullmatch(text) else None for text in texts], errors="coerce")
    return np.asarray(lengths.total_seconds(), dtype=float)


def are_durations(texts: list[str]) -> bool:
    """Whether every text with a digit is one, and not each could be a time of day."""
    written = (text for text in texts if re.search(r"\d", text))
    return all(map(_DURATION.fullmatch, written)) and not all(map(_IN_A_DAY.match, filter(_DURATION.fullmatch, texts)))


def as_printed(text: str) -> str:
    """Respell a date or time as pandas prints it, less a midnight. Arrow adds digits that depend on the unit."""
    with suppress(ValueError):
        if moment := _ISO_MOMENT.fullmatch(text):
            text = str(pd.Timestamp(text) if moment[1] else time.fromisoformat(text))
    return text.removesuffix(" 00:00:00")


def as_ticks(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Formats 1 and 2 know durations that are classes or categories by their ticks."""
    return cells.cast(value_type(cells)).cast(pa.int64()) if pa.types.is_duration(value_type(cells)) else cells


def typed_seconds(cells: pa.ChunkedArray) -> Array:
    """Return the seconds in a column whose type is a date, time or duration."""
    if pa.types.is_date(cells.type):
        cells = cells.cast(pa.timestamp("ms"))
    ticks = cells.cast(pa.int32() if pa.types.is_time32(cells.type) else pa.int64()).to_numpy()
    return np.asarray(ticks / {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}[cells.type.unit])
