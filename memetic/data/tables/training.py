"""The features of a training table: a draft of its layout, a trial of each guess in it, and the encoding."""

from typing import Any

import numpy as np
import pandas as pd

from memetic.data.errors import InputError
from memetic.data.guesses import Guesses, beside
from memetic.data.labels import as_vector, distinct_labels, name_some
from memetic.data.quantities import as_targets, is_regression
from memetic.data.roles import Roles
from memetic.data.rows import Features
from memetic.data.schema import Column
from memetic.data.tables.encoding import encode, read_values
from memetic.data.tables.learning import Draft, describe, draft_layout, with_dates
from memetic.data.tables.table import Table
from memetic.data.tables.ties import group_codes, ties_of
from memetic.data.types import Array

MOST_TRIED = 4  # ids, and counters: more such columns are a table of another kind, and each trial takes its time


def learn_features(table: Table, label: str | None, y: Any, roles: Roles) -> Features:
    """`y` has the label of each row."""
    draft = draft_layout(table, label, roles)
    draft = draft if draft.layout.columns else with_dates(draft, table)
    if not draft.layout.columns:
        raise InputError(
            " ".join(["the table has no column to learn from, besides the label.", *describe(draft, table)])
        )
    (X, repairs), (groups, times) = encode(table, draft.layout), ties_of(table, draft.layout)
    notices, warnings = list[str](), list[str]()
    if draft.dates or draft.ids or draft.counters:
        dates = np.reshape([_filled(table, column) for column in draft.dates], (-1, len(table))).T
        is_quantity = is_regression(beside(X, dates), y, roles.task, table.weights)
        truth = as_targets(y) if is_quantity else _codes(y)
        if draft.dates and times is not None:
            guesses, order = Guesses(X, truth, is_quantity, table.weights), np.nan_to_num(times, nan=-np.inf)
            names, is_run = [column.name for column in draft.dates], guesses.are_in_runs(order)
            if not is_run and guesses.helps_later_rows(dates, order):
                draft = with_dates(draft, table)
                X, repairs = encode(table, draft.layout)
            elif is_run or roles.time is None:
                warnings = guesses.doubt_runs(names) if is_run else guesses.doubt_dates(names, dates, order)
        notices, doubts = _try_ids_and_counters(table, draft, Guesses(X, truth, is_quantity, table.weights))
        warnings += doubts
    return Features(X, draft.layout, groups, times, (*describe(draft, table), *notices, *repairs), tuple(warnings))


def _try_ids_and_counters(table: Table, draft: Draft, guesses: Guesses) -> tuple[list[str], list[str]]:
    """Notices, and warnings."""
    notices, warnings, used = list[str](), list[str](), {column.name for column in draft.layout.columns}
    for name in draft.ids[:MOST_TRIED]:
        if name in used:
            line, settles_target = guesses.describe_category(name, group_codes(table, name))
            (warnings if settles_target else notices).append(line)
        else:
            warnings += guesses.doubt_id(name, group_codes(table, name))
    for name in draft.counters[:MOST_TRIED]:
        warnings += guesses.doubt_counter(name_some([name]), _filled(table, Column(name, "number")))
    return notices, warnings


def _filled(table: Table, column: Column) -> Array:
    return np.nan_to_num(read_values(table, column)[0], nan=column.fill)


def _codes(y: Any) -> Array:
    distinct_labels(labels := as_vector(y))  # refuses what is no label
    return np.asarray(pd.factorize(labels)[0])
