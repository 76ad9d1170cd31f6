"""A table's encoding, in scikit-learn's own classes.

It takes cells as pandas reads them. What pandas leaves as text, such as `1,5` or `$3`, is an error here.
"""

import re
from itertools import groupby
from operator import methodcaller
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder
from sklearn.utils import check_array
from sklearn.utils.extmath import safe_sparse_dot

from memetic.data.schema import Column, TableLayout
from memetic.data.tables.dates import DAY, ISO
from memetic.data.tables.text import MISSING, NO_NUMBER


def table_encoder(layout: TableLayout) -> ColumnTransformer:
    """Fitted. It finds a frame's columns by name, and an array's by their place among all but the label."""
    places = {name: place for place, name in enumerate(name for name in layout.names if name != layout.label)}
    example = np.full((1, len(places)), np.nan, object)
    parts: list[tuple[Pipeline, list[Column]]] = []
    for are_numbers, run in groupby(layout.columns, lambda column: column.kind in ("number", "flag")):
        columns = list(run)
        if are_numbers:
            parts.append((_numbers(), columns))
        else:
            parts += [(_categories(c) if c.kind == "category" else _times(c), [c]) for c in columns]
    for column in layout.columns:
        # The median of this one row is what stands in for a missing value.
        if column.kind in ("number", "flag"):
            example[0, places[column.name]] = column.fill
    steps = [(f"part {at}", step, [places[c.name] for c in columns]) for at, (step, columns) in enumerate(parts)]
    return ColumnTransformer(steps).fit(pd.DataFrame(example, columns=list(places)) if layout.has_header else example)


def _call(function: Any, **arguments: Any) -> FunctionTransformer:
    return FunctionTransformer(function, kw_args=arguments)


def _method(name: str, *arguments: Any) -> FunctionTransformer:
    return FunctionTransformer(methodcaller(name, *arguments))


def _numbers() -> Pipeline:
    floats = _call(check_array, dtype=np.float64, ensure_all_finite="allow-nan")
    no_number = rf"(?i)^\s*({'|'.join(map(re.escape, sorted(NO_NUMBER)))})\s*$"
    blanks = FunctionTransformer(methodcaller("replace", no_number, np.nan, regex=True))
    return make_pipeline(_call(pd.DataFrame), blanks, floats, SimpleImputer(strategy="median"))


def _categories(column: Column) -> Pipeline:
    """Case and padding count only where they tell categories apart. A code may have been read as a number."""
    texts, steps = np.array(column.categories), [_call(np.asarray, dtype=object), _method("astype", str)]
    for change in (np.strings.strip, np.strings.lower):
        if len(set(change(texts))) == len(texts):
            texts, steps = change(texts), [*steps, _call(change)]
    places = {text: place for place, text in enumerate(texts.tolist())}
    for text, place in list(places.items()):
        spellings = [*sorted(MISSING), "none", "None", "<NA>"] if not text else []
        if text.removeprefix("-").replace(".", "", 1).isdecimal():
            spellings = [str(float(text)), str(float(text)).removesuffix(".0")]
        for spelling in spellings:
            places.setdefault(spelling, place)
    merging = sparse.eye_array(len(texts), format="csr")[list(places.values())]
    one_hot = OneHotEncoder(categories=[np.array(list(places), object)], handle_unknown="ignore")
    return make_pipeline(*steps, one_hot, _call(safe_sparse_dot, b=merging))


def _times(column: Column) -> Pipeline:
    # pandas would put two-digit years in another century, so such a column must come as dates.
    form = ISO if column.first_year else column.date_format or ISO
    origin = pd.Timestamp("1970-01-01" if form == ISO or "%y" in form.lower() else "1900-01-01", tz="UTC")
    steps = [_call(np.ravel), _call(pd.to_datetime, format=form, utc=True), _method("__sub__", origin)]
    steps += [_method("total_seconds"), _call(np.asarray), _method("reshape", -1, 1)]
    if column.kind == "date":
        return make_pipeline(*steps, _call(np.nan_to_num, nan=column.fill))
    if column.kind == "weekday":
        days = [_method("__floordiv__", DAY), _method("__add__", 3), _method("__mod__", 7)]  # 1970 began on a Thursday
        return make_pipeline(*steps, *days, OneHotEncoder(categories=[np.arange(7.0)], handle_unknown="ignore"))
    wave = np.sin if column.kind == "hour sine" else np.cos
    return make_pipeline(*steps, _method("__mul__", 2 * np.pi / DAY), _call(wave), _call(np.nan_to_num))
