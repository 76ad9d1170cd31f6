"""From a table file to features and labels."""

from typing import NamedTuple

import numpy as np

from memetic.data.errors import InputError
from memetic.data.formats import Format
from memetic.data.labels import name_some
from memetic.data.roles import Roles
from memetic.data.schema import Column, Schema, TableLayout
from memetic.data.source import Source
from memetic.data.tables.arff import read_arff
from memetic.data.tables.delimited import read_delimited
from memetic.data.tables.encoding import align, encode
from memetic.data.tables.learning import learn_layout
from memetic.data.tables.numbers import read_numbers
from memetic.data.tables.parquet import read_parquet
from memetic.data.tables.table import Table, TableFile, first_row
from memetic.data.tables.target import Target, learn_target, match_target
from memetic.data.tables.ties import ties_of
from memetic.data.types import Array, Matrix


class Encoded(NamedTuple):
    X: Matrix
    y: Array | None
    labelled: Array
    positions: Array
    schema: Schema
    notices: list[str]
    weights: Array | None
    groups: Array | None
    times: Array | None


def read_table(source: Source, kind: Format, schema: Schema | None) -> TableFile:
    if kind == "delimited":
        return read_delimited(source, schema.table if schema else None)
    return read_arff(source) if kind == "arff" else read_parquet(source)


def encode_training(table: Table, roles: Roles) -> Encoded:
    label, dropped = roles.label, {table.choose(name) for name in roles.drop}
    ties = {table.choose(name) for name in (roles.group, roles.time) if name is not None}
    kept = [name for name in table.columns if name not in dropped and name not in ties]
    if not kept:
        raise InputError("every column is dropped")
    name = kept[-1] if label is None else table.choose(label)
    if name in dropped:
        raise InputError(f"column {name_some([name])} is both the label and dropped")
    notices = [] if table.has_header else ["The table has no header; its columns are numbered from 1."]
    notices.append(f"Label column: {name_some([name])}" + (" (the last; --label picks another)." if not label else "."))

    target = learn_target(table, name, name in map(table.choose, roles.categorical))
    table, positions, skipped = _labelled_rows(table, target)
    layout, decisions = learn_layout(table, name, roles)
    X, repairs = encode(table, layout)
    schema = Schema(X.shape[1], target.classes, spellings=target.spellings, table=layout)
    notices += [*target.notices, *skipped, *decisions, *repairs]
    labelled = target.labelled[positions]
    return Encoded(X, target.y, labelled, positions, schema, notices, table.weights, *ties_of(table, layout))


def encode_later(table: Table, schema: Schema, keep_unlabelled: bool, ignore_labels: bool) -> Encoded:
    layout = schema.table or _plain_layout(table, schema.width)
    aligned = align(table, layout)
    unseen = len(table.columns) - len(aligned.columns)
    notices = [f"Columns dropped because training did not have them: {unseen:,}."] if unseen > 0 else []
    y, labelled, positions = None, np.zeros(len(table), dtype=bool), np.arange(len(table))
    if layout.label is not None and layout.label in aligned.columns and not ignore_labels:
        target = match_target(aligned, layout.label, schema)
        if target.labelled.any():
            y, labelled = target.y, target.labelled
        if y is not None and not keep_unlabelled:
            aligned, positions, skipped = _labelled_rows(aligned, target)
            notices += skipped
    X, repairs = encode(aligned, layout)
    return Encoded(
        X, y, labelled[positions], positions, schema, notices + repairs, aligned.weights, *ties_of(aligned, layout)
    )


def _labelled_rows(table: Table, target: Target) -> tuple[Table, Array, list[str]]:
    positions = np.flatnonzero(target.labelled)
    if len(positions) == len(table):
        return table, positions, []
    return (
        table.take(positions),
        positions,
        [f"Rows skipped because they have no label: {len(table) - len(positions):,}."],
    )


def _plain_layout(table: Table, width: int) -> TableLayout:
    """Training data without column names is matched by position: its features in order, then perhaps the label."""
    names = tuple(table.columns)
    if len(names) not in (width, width + 1):
        raise InputError(f"the table has {len(names)} columns, but training had {width} features and a label")
    for name in names[:width]:
        missing = np.isnan(read_numbers(table, name).values)
        if missing.any():
            raise InputError(f"{table.place(name, first_row(missing))}: training had a number in every cell")
    columns = tuple(Column(name, "number") for name in names[:width])
    return TableLayout(names, names[-1] if len(names) > width else None, columns)
