"""Deciding, from a training table, what each column is."""

import re
from collections import defaultdict
from collections.abc import Iterable

import numpy as np
import pyarrow as pa

from memetic.data.errors import InputError
from memetic.data.labels import name_some
from memetic.data.limits import MAX_CATEGORIES
from memetic.data.schema import Column, TableLayout
from memetic.data.tables.dates import ISO, fitting_formats, looks_like_date, parse_dates, typed_seconds
from memetic.data.tables.numbers import Numbers, read_numbers
from memetic.data.tables.table import Table
from memetic.data.tables.text import NO_NUMBER, Texts, category_key
from memetic.data.types import Array

_ID_NAME = re.compile(
    r"(?i:(.*[\W_])?(id|key|uid)|id[\W_].*|index|idx|row[\W_]?(n\w*|id)?|no\.?|#|unnamed: 0)|.*(ID|Id)"
)
_FEW_LEVELS = 12

_IDS = "Left out as ids or row numbers"
_EMPTY = "Left out as empty"


class _LeftOut(Exception):
    """A column that is not learned from. The message says why."""


def learn_layout(table: Table, label: str, dropped: Iterable[str]) -> tuple[TableLayout, list[str]]:
    """Return how to encode every other column, and a line for each kind of decision that a user should hear of."""
    columns = []
    remarks: defaultdict[str, list[str]] = defaultdict(list)
    unwanted = {label, *dropped}
    for name in (name for name in table.columns if name not in unwanted):
        try:
            column, remark = _learn_column(table, name)
            columns.append(column)
        except _LeftOut as reason:
            remark = str(reason)
        if remark:
            remarks[remark].append(name)
    notices = [f"{remark}: {_listed(names)}." for remark, names in remarks.items()]
    if not columns:
        raise InputError(" ".join(["the table has no column to learn from, besides the label.", *notices]))
    layout = TableLayout(tuple(table.columns), label, tuple(columns), table.has_header, table.decimal_mark)
    return layout, notices


def _listed(names: list[str], most: int = 12) -> str:
    return name_some(names[:most], most) + f" and {len(names) - most:,} more" * (len(names) > most)


def _learn_column(table: Table, name: str) -> tuple[Column, str]:
    cells = table.columns[name]
    if pa.types.is_nested(cells.type) or "binary" in str(cells.type) or isinstance(cells.type, pa.BaseExtensionType):
        raise _LeftOut("Left out as neither numbers nor text")
    if pa.types.is_temporal(cells.type):
        return _date_column(name, typed_seconds(cells), ISO)
    if pa.types.is_dictionary(cells.type):
        return _category_column(name, Texts.of(cells)), "One-hot encoded"

    numbers = read_numbers(table, name)
    if not numbers.stray.any():
        return _number_column(name, numbers.values), ""
    texts = Texts.of(cells)
    if _has_only_stray_words(numbers, texts):
        return _number_column(name, numbers.values), ""
    dates = np.array([looks_like_date(text) for text in texts.values])
    if 2 * texts.counts[dates].sum() > texts.counts[~texts.among(NO_NUMBER)].sum():
        return _written_date_column(name, texts, dates)
    is_mixed = np.count_nonzero(~np.isnan(numbers.values)) > numbers.stray.sum()
    return _category_column(name, texts), "One-hot encoded" + ", as they mix numbers and words" * bool(is_mixed)


def _has_only_stray_words(numbers: Numbers, texts: Texts) -> bool:
    """Tell numbers with slips among them from levels such as 0, 1, 2, `3+`, and from codes such as 250, `V45`."""
    are_numbers = ~np.isnan(numbers.values)
    words, distinct_numbers = np.unique(texts.codes[numbers.stray]), len(np.unique(numbers.values[are_numbers]))
    if are_numbers.sum() <= numbers.stray.sum() and distinct_numbers <= _FEW_LEVELS * len(words):
        return False
    are_levels = distinct_numbers <= _FEW_LEVELS and texts.counts[words].max() >= max(3, len(texts.codes) / 50)
    codes = sum(re.match(r"[A-Z].*\d", texts.values[word]) is not None for word in words)
    return not are_levels and codes <= _FEW_LEVELS


def _number_column(name: str, values: Array) -> Column:
    known = _known(values)
    if np.all(known == np.rint(known)):
        distinct = len(np.unique(known))
        is_counter = distinct == len(values) >= 10 and np.ptp(known) < 1.1 * distinct
        if is_counter or name.lower() == "id" or (_ID_NAME.fullmatch(name) and distinct > 0.9 * len(known)):
            raise _LeftOut(_IDS)
    return Column(name, "number", float(np.median(known)))


def _written_date_column(name: str, texts: Texts, dates: Array) -> tuple[Column, str]:
    formats = fitting_formats([text for text, is_date in zip(texts.values, dates, strict=True) if is_date])
    if len(formats) != 1:
        fault = "may have the day or the month first" if formats else "follow no one format"
        raise _LeftOut(f"Left out as dates that {fault} (2024-01-31 is always read)")
    return _date_column(name, parse_dates(texts.values, formats[0])[texts.codes], formats[0])


def _date_column(name: str, seconds: Array, form: str) -> tuple[Column, str]:
    return Column(name, "date", float(np.median(_known(seconds))), date_format=form), "Dates or times, used as numbers"


def _category_column(name: str, texts: Texts) -> Column:
    spellings: dict[str, str] = {}
    filled = 0
    for text, count in zip(texts.values, texts.counts.tolist(), strict=True):
        key = category_key(text)
        spellings.setdefault(key, text if key else "")
        filled += count if key else 0
    distinct = len(spellings) - ("" in spellings)
    if not distinct:
        raise _LeftOut(_EMPTY)
    if distinct == len(texts.codes) >= 8 or (distinct > 20 and 2 * distinct > filled):
        raise _LeftOut("Left out as ids or free text, since values seldom repeat")
    if distinct > MAX_CATEGORIES:
        raise InputError(
            f"column {name_some([name])} has {distinct:,} categories, above the limit of {MAX_CATEGORIES:,}; "
            "leave it out with --drop"
        )
    return Column(name, "category", categories=tuple(spellings[key] for key in sorted(spellings)))


def _known(values: Array) -> Array:
    if np.isnan(values).all():
        raise _LeftOut(_EMPTY)
    known: Array = values[np.isfinite(values)]
    return known if len(known) else np.zeros(1)  # encoding refuses infinity, and names the line
