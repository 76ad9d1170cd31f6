"""A table's encoding, in scikit-learn's own classes.

A pickle names its functions and holds no code, so each step is a call of pandas, NumPy or the standard library.
A cell that these steps cannot read is an error, never a guess.
"""

import unicodedata
from collections.abc import Callable
from functools import partial
from itertools import groupby
from operator import methodcaller
from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline, make_pipeline, make_union
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder
from sklearn.utils import check_array

from memetic.data.schema import Column, TableLayout
from memetic.data.tables.dates import CLOCK, DAY, ISO, as_printed, origin_of
from memetic.data.tables.numbers import CURRENCY, POWERS
from memetic.data.tables.text import MISSING, TIDYING, comparable

Steps = list[FunctionTransformer]

CENTURY = 36_525 * DAY
NO_DIGIT = r"^\D*$"  # a word or a mark, which is a gap among numbers and dates


def table_encoder(layout: TableLayout) -> Pipeline:
    """Fitted. It finds a frame's columns by name, and an array's by their place among all but the label."""
    places = {name: place for place, name in enumerate(name for name in layout.names if name != layout.label)}
    example = np.full((1, len(places)), np.nan, object)
    parts: list[tuple[Pipeline, list[Column]]] = []
    for kind, run in groupby(layout.columns, lambda column: column.kind):
        columns = list(run)
        if kind in ("number", "flag"):
            parts.append((make_pipeline(_numbers(kind, layout.decimal_mark), *_until_latest(columns)), columns))
            example[0, [places[column.name] for column in columns]] = [column.fill for column in columns]
        else:
            parts += [(_categories(c) if kind == "category" else _times(c), [c]) for c in columns]
    steps = [(f"part {at}", step, [places[c.name] for c in columns]) for at, (step, columns) in enumerate(parts)]
    encoder = make_pipeline(*_naming(list(places)) * layout.is_renamed, ColumnTransformer(steps))
    return encoder.fit(pd.DataFrame(example, columns=list(places)) if layout.has_header else example)


def call(function: Any, **arguments: Any) -> FunctionTransformer:
    return FunctionTransformer(function, kw_args=arguments)


def _method(name: str, *arguments: Any, **keywords: Any) -> FunctionTransformer:
    return FunctionTransformer(methodcaller(name, *arguments, **keywords))


def _each(*functions: Callable[[Any], Any]) -> Steps:
    return [_method("map", function) for function in functions]


def _naming(names: list[str]) -> Steps:
    """Tidy a pandas frame's names, or give an array some. `copy` stops a polars frame, whose names would be lost."""
    renamings = [{at: name for at, name in enumerate(names) if str(at) not in names}, str, *TIDYING]
    return [_method("copy"), call(pd.DataFrame), *(_method("rename", columns=change) for change in renamings)]


def _numbers(kind: str, decimal_mark: str | None) -> Pipeline:
    """The median of the one row that it is fitted on is what stands in for a missing value."""
    if kind == "flag":
        spellings = {r"(?i)^\s*true\s*$": "1", r"(?i)^\s*false\s*$": "0"}
    else:
        spellings = {CURRENCY.pattern: "", r"(?<=\d) ?%\s*$": "e-2"}
        spellings |= {rf"(?<=\d){suffix}\s*$": f"e{power}" for suffix, power in POWERS.items()}
        spellings |= {r"(?<=\d),(?=\d{3}(?!\d))": ""} if decimal_mark == "." else {}
    steps = [call(pd.DataFrame), _method("astype", object), _method("infer_objects")]
    steps += [_method("replace", *pair, regex=True) for pair in (spellings | {NO_DIGIT: "nan"}).items()]
    steps += [_method("fillna", np.nan), call(check_array, dtype=np.float64, ensure_all_finite="allow-nan")]
    return make_pipeline(*steps, SimpleImputer(strategy="median"))


def _until_latest(columns: list[Column]) -> Steps:
    latest = np.array([np.inf if column.latest is None else column.latest for column in columns])
    return [_method("clip", None, latest)] * bool(np.isfinite(latest).any())


def _cells() -> Steps:
    """One column, as a series of Python's own values."""
    return [call(pd.DataFrame), _method("squeeze", axis=1), _method("astype", object)]


def _categories(column: Column) -> Pipeline:
    """As in `encoding`, a cell is looked up under ever looser spellings, and the first that finds a category counts."""
    places = {text: at for at, text in enumerate(column.categories)}
    # pandas may have read a level as a number or a date, and then prints it in its own way.
    printed = {as_printed(text): at for text, at in places.items()}
    numbers = pd.to_numeric(pd.Series(column.categories), errors="coerce").dropna()
    narrow = {str(float(np.float32(value))): at for at, value in numbers.items() if value % 1 and abs(value) < 1e38}
    folded = {text: at for text, at in places.items() if comparable(text.upper()) == comparable(text.lower())}
    gaps = dict.fromkeys(MISSING, places[""]) if "" in places else {}
    tidying: list[Callable[[str], str]] = [*TIDYING, partial(unicodedata.normalize, "NFKC")]
    spellings: list[tuple[Any, dict[str, int], object]] = [  # each with whether it can find more than the others
        ([], narrow | places, column.verbatim or narrow),
        (tidying, places, column.verbatim or folded != places),
        ([*tidying, str.casefold], gaps | folded, True),
        ([methodcaller("removesuffix", " 00:00:00")], printed, any(text[:1].isdigit() for text in places)),
        ([partial(pd.to_numeric, errors="coerce"), float], places, len(numbers)),
    ]
    lookups = make_union(*(_lookup(_each(*steps), known) for steps, known, is_needed in spellings if is_needed))
    # As a categorical series, each distinct text is respelled once.
    texts = [*_cells(), _method("fillna", column.pandas_gap), _method("astype", str), _method("astype", "category")]
    first = [call(pd.DataFrame), _method("bfill", axis=1), _method("take", [0], axis=1), call(np.asarray)]
    one_hot = OneHotEncoder(categories=[np.arange(float(len(places)))], handle_unknown="ignore")
    return make_pipeline(*texts, lookups, *first, one_hot)


def _lookup(respelling: Steps, places: dict[str, int]) -> Pipeline:
    """Gives each text's place, or NaN. A spelling that two categories share finds neither."""
    keys = pd.Series(list(places), dtype=object)
    for step in respelling:
        keys = step.transform(keys)
    table = pd.DataFrame({"key": keys, "place": list(places.values())}).dropna().drop_duplicates()
    found = dict(table.drop_duplicates("key", keep=False).to_numpy(object).tolist())
    return make_pipeline(*respelling, *_each(found.get), call(np.asarray, dtype=float), _method("reshape", -1, 1))


def _times(column: Column) -> Pipeline:
    steps = [*_seconds(column), call(np.asarray, dtype=float), _method("reshape", -1, 1)]
    if column.first_year:  # pandas puts two-digit years between 1969 and 2068
        start = pd.Timestamp(column.first_year, 1, 1).timestamp()
        steps += [_method("__sub__", start), _method("__mod__", CENTURY), _method("__add__", start)]
    if column.kind in ("date", "duration"):
        return make_pipeline(*steps, call(np.nan_to_num, nan=column.fill), *_until_latest([column]))
    if column.kind == "weekday":
        days = [_method("__floordiv__", DAY), _method("__add__", 3), _method("__mod__", 7)]  # 1970 began on a Thursday
        return make_pipeline(*steps, *days, OneHotEncoder(categories=[np.arange(7.0)], handle_unknown="ignore"))
    wave = np.sin if column.kind == "hour sine" else np.cos
    return make_pipeline(*steps, _method("__mul__", 2 * np.pi / DAY), call(wave), call(np.nan_to_num))


def _seconds(column: Column) -> Steps:
    """Cells go by their text, unless that would not fit the column's format where they are dates already."""
    form = column.date_format or ISO
    is_length = column.kind == "duration" or form.startswith(CLOCK)
    steps = _cells() + _each(str) * (is_length or form == ISO)
    steps += [_method("replace", *pair, regex=True) for pair in ((r"^\s+|\s+$", ""), (NO_DIGIT, "NaT"))]
    steps += [call(np.asarray, dtype=object)]
    if is_length:
        return [*steps, call(pd.to_timedelta), _method("total_seconds")]
    steps += [call(pd.to_datetime, format=form, utc=True), _method("__sub__", origin_of(form))]
    return [*steps, _method("total_seconds")]
