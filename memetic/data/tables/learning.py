"""Deciding which columns of a training table are features, and which tie its rows together."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from memetic.data.errors import InputError
from memetic.data.labels import name_some
from memetic.data.limits import MAX_CATEGORIES
from memetic.data.roles import Roles
from memetic.data.schema import LOST_LEVELS, Column, TableLayout
from memetic.data.tables.columns import (
    DATES,
    IDS,
    ONE_HOT,
    Counter,
    Id,
    LeftOut,
    category_column,
    learn_column,
    levels_of,
    numeric_column,
)
from memetic.data.tables.ids import names_a_lasting_thing, names_an_id, names_an_individual, names_no_setting
from memetic.data.tables.table import Table
from memetic.data.tables.text import Texts
from memetic.data.tables.ties import calendar_columns, group_codes, is_time_axis, row_times, time_column

HORIZON = 0.25  # of the known times' span: about as far ahead as the tuner looks
MANY_ROWS = 10  # for each value of an id, on average


class Draft(NamedTuple):
    """A layout before its guesses have been tried."""

    layout: TableLayout
    remarks: dict[str, str]  # by column
    dates: list[Column]  # that the rows follow, and that may yet become features
    ids: list[str]  # that repeat, and that the user has given no role
    counters: list[str]  # that may be settings


def draft_layout(table: Table, label: str | None, roles: Roles) -> Draft:
    """How to encode every column but the label. What the `roles` declare is obeyed, and the rest is guessed."""
    group, time = (None if name is None else table.choose(name) for name in (roles.group, roles.time))
    if label is not None and label in (group, time):
        raise InputError(f"column {name_some([label])} is the label, so it cannot be the group or the time")
    dropped, categorical, numeric, counting = (
        set(map(table.choose, names)) for names in (roles.drop, roles.categorical, roles.numeric, roles.counters)
    )
    if twice := sorted(numeric & {*categorical, group}):
        raise InputError(f"column {name_some(twice[:1])} cannot be numeric, and also categorical or the group")
    is_random = roles.split == "random"
    axis = None if time is None or is_random else time_column(table, time)
    set_apart = {label, group, *dropped} | ({axis and axis.name} - numeric)

    columns: dict[str, list[Column]] = {}
    remarks: dict[str, str] = {}
    ids: list[str] = []
    counters: list[str] = []
    for name in (name for name in table.columns if name not in set_apart):
        try:
            if name in counting - numeric - categorical:
                raise Counter(IDS)
            found = numeric_column(table, name) if name in numeric else learn_column(table, name, name in categorical)
            columns[name], remarks[name] = [_with_lost_level(table, found[0])], found[1]
        except LeftOut as reason:
            remarks[name] = str(reason)
            ids += [name] * isinstance(reason, Id)
            counters += [name] * (isinstance(reason, Counter) and not names_no_setting(name))

    # Beside the customer, any other id is a category.
    withheld = max(filter(partial(_marks_groups, table), ids), key=partial(_claim_to_group, table), default=None)
    withheld = withheld if group is None else None
    if withheld and roles.finds_group and not is_random:
        group = withheld
        del remarks[group]
    for name in (name for name in ids if name != withheld):
        with suppress(LeftOut, InputError):
            columns[name], remarks[name] = [category_column(name, levels_of(table, name))], ONE_HOT

    followed = [] if is_random else [parts[0] for parts in columns.values() if is_time_axis(table, parts[0])]
    dates = [column for column in [*filter(None, [axis]), *followed] if column.name not in numeric | dropped]
    for column in dates:
        columns[column.name], remarks[column.name] = [], "Left out as times that rise or fall with the rows"
    if axis := axis or max(followed, key=lambda column: column.kind == "date", default=None):
        remarks.pop(axis.name, None)
        columns[axis.name] = [] if axis.name in dropped else [*columns[axis.name], *calendar_columns(table, axis)]

    if group is not None and is_random:
        remarks[group], group = IDS, None
    features, names = tuple(column for name in table.columns for column in columns.get(name, ())), tuple(table.columns)
    layout = TableLayout(names, label, features, table.has_header, table.decimal_mark, group, axis, table.is_renamed)
    return Draft(layout, remarks, dates, ids, counters)


def with_dates(draft: Draft, table: Table) -> Draft:
    """With its dates among the features. An RBF kernel fades far from all known rows, so they stop a little later."""
    layout, names = draft.layout, {column.name for column in draft.dates}
    spans = [(np.nanmin(times), np.nanmax(times)) for times in (row_times(table, column) for column in draft.dates)]
    dates = [
        replace(column, latest=float(np.ceil(last + HORIZON * (last - first))) or None)
        for column, (first, last) in zip(draft.dates, spans, strict=True)
    ]
    columns = sorted([*dates, *layout.columns], key=lambda column: layout.names.index(column.name))
    remarks = {name: remark for name, remark in draft.remarks.items() if name not in names}
    remarks |= dict.fromkeys(sorted(names - {layout.time and layout.time.name}), DATES)
    return draft._replace(layout=replace(layout, columns=tuple(columns)), remarks=remarks, dates=[])


def describe(draft: Draft, table: Table) -> list[str]:
    """A line for each kind of decision that a user should hear of."""
    return _describe_ties(table, draft.layout) + _describe_remarks(draft.remarks)


def _marks_groups(table: Table, name: str) -> bool:
    """New rows will be of new people, and of new things where each has few rows; but of the same stores or sensors."""
    has_few_rows = len(levels_of(table, name).values) > min(len(table) / MANY_ROWS, MAX_CATEGORIES)
    return has_few_rows or not names_a_lasting_thing(name)


def _with_lost_level(table: Table, column: Column) -> Column:
    """In a frame that `pandas.read_csv` makes of this file, the gaps and the level `None` are one."""
    if table.is_typed or not {"", "None"} <= set(column.categories):
        return column
    texts = Texts.of(table.columns[column.name])
    n_none, n_lost = (texts.counts[np.isin(texts.values, each)].sum() for each in ("None", ("", *LOST_LEVELS)))
    return replace(column, lost="None") if 2 * n_none > n_lost else column


def _claim_to_group(table: Table, name: str) -> tuple[bool, bool, int]:
    """Of two ids of individuals, the coarser holds the finer out with it. Of other ids, the coarser is a category."""
    count, is_individual = int(group_codes(table, name).max()), names_an_individual(name)
    return is_individual, names_an_id(name), -count if is_individual else count


def _describe_ties(table: Table, layout: TableLayout) -> list[str]:
    lines = []
    if layout.group is not None:
        count = len(np.unique(group_codes(table, layout.group)))
        lines.append(f"Group column: {name_some([layout.group])} ({count:,} groups); it is no feature.")
    if axis := layout.time:
        kinds = [column.kind for column in layout.columns if column.name == axis.name]
        parts = dict.fromkeys(kind.split()[0] for kind in kinds)
        use = f"only its {' and '.join(parts)} {'are' if len(parts) > 1 else 'is'} learned from"
        use = "it is a feature too" if axis.kind in kinds else use if parts else "it is no feature"
        lines.append(f"Time column: {name_some([axis.name])}; {use}.")
    return lines


def _describe_remarks(remarks: dict[str, str], most: int = 12) -> list[str]:
    names_by_remark: defaultdict[str, list[str]] = defaultdict(list)
    for name, remark in remarks.items():
        names_by_remark[remark].append(name)
    return [
        f"{remark}: {name_some(names[:most], most)}" + f" and {len(names) - most:,} more" * (len(names) > most) + "."
        for remark, names in names_by_remark.items()
        if remark
    ]
