"""Deciding what one column of a training table holds. What its type declares is obeyed; the rest is inferred."""

import re
from contextlib import suppress
from itertools import compress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from memetic.data.errors import InputError
from memetic.data.labels import name_some
from memetic.data.limits import MAX_CATEGORIES
from memetic.data.schema import Column
from memetic.data.tables.dates import (
    CLOCK,
    ISO,
    are_durations,
    first_year_of,
    fitting_formats,
    looks_like_date,
    parse_dates,
    typed_seconds,
)
from memetic.data.tables.ids import (
    is_free_text,
    is_row_number,
    look_like_ids,
    names_a_quantity,
    names_a_stored_index,
    names_a_time,
    names_an_id,
    names_an_individual,
)
from memetic.data.tables.numbers import Numbers, read_durations, read_flags, read_numbers
from memetic.data.tables.table import Table, is_text
from memetic.data.tables.text import MISSING, NO_NUMBER, Texts, category_key, tidy
from memetic.data.types import Array

IDS = "Left out as ids or row numbers"
ONE_HOT = "One-hot encoded"
DATES = "Dates or times, used as numbers"

_EMPTY = "Left out as empty"
_SELDOM_REPEAT = "Left out as ids or free text, since values seldom repeat"
_FEW_LEVELS = 12
_FEWEST_IDS, _FEWEST_PEOPLE = 10, 4  # with fewer values, a column is a plain category


class LeftOut(Exception):
    """A column that is not learned from. The message says why."""


class Id(LeftOut):
    """An id that repeats, and so may mark groups of rows."""


class Counter(LeftOut):
    """Whole numbers that count the rows."""


def numeric_column(table: Table, name: str) -> tuple[Column, str]:
    """As `learn_column`, for one that the user has called a number. Dates, durations and flags are numbers too."""
    with suppress(LeftOut, InputError):
        if (found := learn_column(table, name, may_be_id=False))[0].kind != "category":
            return found
    with suppress(LeftOut, pa.ArrowInvalid, pa.ArrowNotImplementedError):
        return Column(name, "number", _median(_known(read_numbers(table, name).values))), ""
    raise InputError(f"column {name_some([name])} cannot be numeric: it holds no numbers, nor dates of one format")


def learn_column(table: Table, name: str, is_categorical: bool = False, may_be_id: bool = True) -> tuple[Column, str]:
    """Return how to encode a column, and a remark for the user or none."""
    cells = table.columns[name]
    if pa.types.is_nested(cells.type) or "binary" in str(cells.type) or isinstance(cells.type, pa.BaseExtensionType):
        raise LeftOut("Left out as neither numbers nor text")
    if is_categorical:
        return category_column(name, levels_of(table, name), may_be_id=False), ONE_HOT
    if may_be_id and names_a_stored_index(name):
        raise LeftOut(IDS)
    if form := table.date_formats.get(name):
        return _written_dates(name, Texts.of(cells), form)
    if pa.types.is_dictionary(cells.type):
        return _text_column(name, levels_of(table, name), is_declared=True), ONE_HOT
    if pa.types.is_duration(cells.type):
        return _duration_column(name, read_durations(table, name))
    if pa.types.is_temporal(cells.type):
        return _date_column(name, typed_seconds(cells), CLOCK if pa.types.is_time(cells.type) else ISO)

    numbers = read_numbers(table, name)
    if _are_numbers(numbers, cells):
        known = _known(numbers.values)
        are_whole = bool((known == np.rint(known)).all())
        if may_be_id and are_whole and not names_a_time(name) and is_row_number(name, known):
            raise Counter(IDS)
        if may_be_id and ((are_whole and names_an_id(name)) or _are_codes(table, name, known, are_whole)):
            return _text_column(name, levels_of(table, name)), "One-hot encoded, as codes"
        return Column(name, "number", _median(known)), "Scaled by suffixes such as K and M" * bool(numbers.suffixed)

    flags = read_flags(table, name)
    if not flags.stray.any() and not np.isnan(flags.values).all():
        return Column(name, "flag", _median(_known(flags.values))), ""
    texts = Texts.of(cells)
    if are_durations(texts.values) and _are_numbers(seconds := read_durations(table, name), cells):
        return _duration_column(name, seconds)
    if dates := _dates_among(texts):
        return _inferred_dates(name, texts, dates)
    is_mixed = np.count_nonzero(~np.isnan(numbers.values)) > numbers.stray.sum()
    levels = levels_of(table, name) if table.is_typed else _merge_spellings(texts)
    return _text_column(name, levels), ONE_HOT + ", as they mix numbers and words" * bool(is_mixed)


def holds_dates(table: Table, name: str) -> bool:
    """Or times of day, unless they are declared as categories."""
    cells = table.columns[name]
    if pa.types.is_temporal(cells.type) or name in table.date_formats:
        return not pa.types.is_duration(cells.type)
    return is_text(cells.type) and bool(dates := _dates_among(Texts.of(cells))) and bool(fitting_formats(dates))


def levels_of(table: Table, name: str) -> Texts:
    """A column's cells as they are spelled, with "" for a gap. Declared text has no word that means a gap."""
    if table.declares_text(name):
        return Texts.of(table.columns[name], verbatim=True)
    return Texts.of(table.columns[name]).mapped(lambda text: "" if text.lower() in MISSING else text)


def category_column(name: str, levels: Texts, may_be_id: bool = True) -> Column:
    distinct, filled = _count(levels)
    if not distinct:
        raise LeftOut(_EMPTY)
    if may_be_id and _seldom_repeat(distinct, filled, len(levels.codes)):
        raise LeftOut(_SELDOM_REPEAT)
    if distinct > MAX_CATEGORIES:
        raise InputError(
            f"column {name_some([name])} has {distinct:,} categories, above the limit of {MAX_CATEGORIES:,}; "
            "leave it out with --drop"
        )
    keys = {level: category_key(tidy(level)) for level in levels.values}
    is_plain = len(set(keys.values())) == len(keys) and all(
        level == tidy(level) and bool(key) == bool(level) and not re.fullmatch(r"0\d+", level)
        for level, key in keys.items()
    )
    categories = tuple(sorted(keys, key=lambda level: (keys[level], level)))
    return Column(name, "category", categories=categories, verbatim=not is_plain)


def _text_column(name: str, levels: Texts, is_declared: bool = False) -> Column:
    distinct, filled = _count(levels)
    is_named = names_an_id(name)
    if is_named and distinct == filled > 0:
        raise LeftOut(IDS)
    # A `subject` or an `account` of a few words is a kind, and numbered ones are people.
    are_people = names_an_individual(name) and all(re.search(r"^$|\d", level) for level in levels.values)
    if (_FEWEST_PEOPLE if are_people else _FEWEST_IDS) <= distinct < filled and not is_free_text(name, levels):
        is_mostly_new = _seldom_repeat(distinct, filled, len(levels.codes)) and distinct < 0.9 * filled
        if is_named or (not is_declared and (is_mostly_new or look_like_ids(levels))):
            raise Id(IDS)
    return category_column(name, levels, may_be_id=not is_declared or distinct == filled)


def _count(levels: Texts) -> tuple[int, int]:
    """The distinct values and the cells, less gaps."""
    counts = levels.counts[[bool(level) for level in levels.values]]
    return len(counts), int(counts.sum())


def _seldom_repeat(distinct: int, filled: int, rows: int) -> bool:
    return distinct == rows >= 8 or (distinct > 20 and 2 * distinct > filled)


def _merge_spellings(texts: Texts) -> Texts:
    first = {"": ""}
    return texts.mapped(lambda text: first.setdefault(category_key(text), text))


def _are_codes(table: Table, name: str, known: Array, are_whole: bool) -> bool:
    """Digits with leading zeros are codes. So are plain numbers stored as text, unless a `?` or `$` made them text."""
    cells = table.columns[name]
    if not is_text(cells.type) or not (are_whole or table.is_typed):
        return False
    if table.is_typed and pc.all(pc.match_substring_regex(cells, r"^\d+(\.\d+)*$")).as_py():
        return are_whole or not _seldom_repeat(len(np.unique(known)), len(known), len(cells))
    is_padded = pc.any(pc.match_substring_regex(cells, r"^\s*0\d+\s*$")).as_py()
    return bool(is_padded and are_whole and known.min() >= 0 and not names_a_quantity(name))


def _are_numbers(numbers: Numbers, cells: pa.ChunkedArray) -> bool:
    """A few levels such as `3M`, `6M` are none, and nor are `none` and `unknown` by themselves."""
    if is_text(cells.type) and np.isnan(numbers.values).all():
        return False
    if numbers.are_codes or (numbers.suffixed and len(Texts.of(cells).values) <= _FEW_LEVELS):
        return False
    return not numbers.stray.any() or _has_only_stray_words(numbers, Texts.of(cells))


def _has_only_stray_words(numbers: Numbers, texts: Texts) -> bool:
    """Tell numbers with slips among them from levels such as 0, 1, 2, `3+`, and from codes such as 250, `V45`."""
    are_numbers = ~np.isnan(numbers.values)
    words, distinct_numbers = np.unique(texts.codes[numbers.stray]), len(np.unique(numbers.values[are_numbers]))
    if are_numbers.sum() <= numbers.stray.sum() and distinct_numbers <= _FEW_LEVELS * len(words):
        return False
    are_levels = distinct_numbers <= _FEW_LEVELS and texts.counts[words].max() >= max(3, len(texts.codes) / 50)
    codes = sum(re.match(r"[A-Z].*\d", texts.values[word]) is not None for word in words)
    return not are_levels and codes <= _FEW_LEVELS


def _dates_among(texts: Texts) -> list[str]:
    """The texts that look like dates, if most filled cells do."""
    are_dates = np.array([looks_like_date(text) for text in texts.values])
    are_most = 2 * texts.counts[are_dates].sum() > texts.counts[~texts.among(NO_NUMBER)].sum()
    return list(compress(texts.values, are_dates)) if are_most else []


def _inferred_dates(name: str, texts: Texts, dates: list[str]) -> tuple[Column, str]:
    formats = fitting_formats(dates)
    if len(formats) != 1:
        fault = "may have the day or the month first" if formats else "follow no one format"
        raise LeftOut(f"Left out as dates that {fault} (2024-01-31 is always read)")
    return _written_dates(name, texts, formats[0])


def _written_dates(name: str, texts: Texts, form: str) -> tuple[Column, str]:
    first_year = first_year_of(texts.values, form)
    return _date_column(name, parse_dates(texts.values, form, first_year)[texts.codes], form, first_year)


def _date_column(name: str, seconds: Array, form: str, first_year: int = 0) -> tuple[Column, str]:
    column = Column(name, "date", _median(_known(seconds)), date_format=form, first_year=first_year)
    return column, DATES


def _duration_column(name: str, seconds: Numbers) -> tuple[Column, str]:
    return Column(name, "duration", _median(_known(seconds.values))), "Durations, used as seconds"


def _known(values: Array) -> Array:
    known: Array = values[np.isfinite(values)]
    if not len(known) and np.isnan(values).all():
        raise LeftOut(_EMPTY)
    return known if len(known) else np.zeros(1)  # encoding refuses infinity, and names the line


def _median(values: Array) -> float:
    """`numpy.median` spends ten times as long on a short column, and a table may have thousands."""
    ordered = np.sort(values)
    return float(ordered[(len(values) - 1) // 2] / 2 + ordered[len(values) // 2] / 2)
