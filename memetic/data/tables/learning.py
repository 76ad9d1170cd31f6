"""Deciding which columns of a training table are features, and which tie its rows together."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from memetic.data.errors import InputError
from memetic.data.labels import name_some
from memetic.data.roles import Roles
from memetic.data.schema import LOST_LEVELS, Column, TableLayout
from memetic.data.tables.columns import IDS, ONE_HOT, Id, LeftOut, category_column, learn_column, levels_of
from memetic.data.tables.ids import names_an_id, names_an_individual
from memetic.data.tables.table import Table
from memetic.data.tables.text import Texts
from memetic.data.tables.ties import calendar_columns, group_codes, is_time_axis, time_column


def learn_layout(table: Table, label: str | None, roles: Roles) -> tuple[TableLayout, list[str]]:
    """Return how to encode every other column, and a line for each kind of decision that a user should hear of."""
    group, time = (None if name is None else table.choose(name) for name in (roles.group, roles.time))
    if label is not None and label in (group, time):
        raise InputError(f"column {name_some([label])} is the label, so it cannot be the group or the time")
    dropped, categorical = ({table.choose(name) for name in names} for names in (roles.drop, roles.categorical))
    is_random = roles.split == "random"
    axis = None if time is None or is_random else time_column(table, time)
    set_apart = {label, group, axis and axis.name, *dropped}

    columns: dict[str, list[Column]] = {}
    remarks: dict[str, str] = {}
    ids: list[str] = []
    for name in (name for name in table.columns if name not in set_apart):
        try:
            column, remarks[name] = learn_column(table, name, is_categorical=name in categorical)
            columns[name] = [_with_lost_level(table, column)]
        except LeftOut as reason:
            remarks[name] = str(reason)
            ids += [name] * isinstance(reason, Id)

    if ids and group is None:
        likeliest = max(ids, key=lambda name: _claim_to_group(table, name))
        ids.remove(likeliest)
        if roles.finds_group and not is_random:
            group = likeliest
            del remarks[group]
    for name in ids:  # beside the customer, a shop or a product is a category
        try:
            columns[name], remarks[name] = [category_column(name, levels_of(table, name))], ONE_HOT
        except (LeftOut, InputError):
            remarks[name] = IDS

    followed = [] if is_random else [parts[0] for parts in columns.values() if is_time_axis(table, parts[0])]
    if len(followed) < len(columns):
        for column in followed:
            del columns[column.name]
            remarks[column.name] = "Left out as times that rise or fall with the rows"
        axis = axis or max(followed, key=lambda column: column.kind == "date", default=None)
    if axis is not None:
        remarks.pop(axis.name, None)
        columns[axis.name] = [] if axis.name in dropped else calendar_columns(table, axis)

    if group is not None and is_random:
        remarks[group] = IDS
        group = None
    features = tuple(column for name in table.columns for column in columns.get(name, ()))
    notices = _describe_ties(table, group, axis, features) + _describe_remarks(remarks)
    if not features:
        raise InputError(" ".join(["the table has no column to learn from, besides the label.", *notices]))
    names = tuple(table.columns)
    layout = TableLayout(names, label, features, table.has_header, table.decimal_mark, group, axis, table.is_renamed)
    return layout, notices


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


def _describe_ties(table: Table, group: str | None, axis: Column | None, features: tuple[Column, ...]) -> list[str]:
    lines = []
    if group is not None:
        count = len(np.unique(group_codes(table, group)))
        lines.append(f"Group column: {name_some([group])} ({count:,} groups); it is no feature.")
    if axis is not None:
        parts = dict.fromkeys(column.kind.split()[0] for column in features if column.name == axis.name)
        use = f"only its {' and '.join(parts)} {'are' if len(parts) > 1 else 'is'} learned from"
        lines.append(f"Time column: {name_some([axis.name])}; {use if parts else 'it is no feature'}.")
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
