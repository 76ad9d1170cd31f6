"""From a table file to features and labels."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from memetic.data.counters import without_counters
from memetic.data.errors import InputError
from memetic.data.formats import WHOLE, Format, Piece
from memetic.data.labels import name_some, places_among
from memetic.data.quantities import is_regression
from memetic.data.roles import Roles
from memetic.data.rows import Rows
from memetic.data.schema import Column, Schema, TableLayout, unseen_columns
from memetic.data.source import Source
from memetic.data.tables.arff import read_arff
from memetic.data.tables.columns import holds_dates
from memetic.data.tables.dates import looks_like_date
from memetic.data.tables.delimited import read_delimited
from memetic.data.tables.encoding import Repairs, align, encode, encode_block, settled_format
from memetic.data.tables.ids import LABEL_NAMES
from memetic.data.tables.numbers import read_numbers
from memetic.data.tables.parquet import read_parquet
from memetic.data.tables.table import Table, TableFile, first_row, is_text
from memetic.data.tables.target import Target, learn_target, match_target, may_be_target_of_regression, read_targets
from memetic.data.tables.text import Texts
from memetic.data.tables.ties import ties_of
from memetic.data.tables.training import learn_features
from memetic.data.types import Array, Matrix


def read_table(source: Source, kind: Format, schema: Schema | None, piece: Piece = WHOLE) -> TableFile:
    if kind == "delimited":
        return read_delimited(source, schema.table if schema else None, piece.constants)
    return read_arff(source) if kind == "arff" else read_parquet(source, piece)


def label_of(table: Table, roles: Roles) -> str:
    dropped = {table.choose(name) for name in roles.drop}
    ties = {table.choose(name) for name in (roles.group, roles.time) if name is not None}
    ties |= {key for key in table.keys if key.lower() not in LABEL_NAMES}
    kept = [name for name in table.columns if name not in dropped and name not in ties]
    if not kept:
        raise InputError("every column is dropped")
    name = kept[-1] if roles.label is None else table.choose(roles.label)
    if name in dropped:
        raise InputError(f"column {name_some([name])} is both the label and dropped")
    return name


def encode_training(table: Table, roles: Roles) -> Rows:
    label, name = roles.label, label_of(table, roles)
    notices = [] if table.has_header else ["The table has no header; its columns are numbered from 1."]
    notices.append(f"Label column: {name_some([name])}" + (" (the last; --label picks another)." if not label else "."))

    is_categorical, rows = name in map(table.choose, roles.categorical), None
    if name in map(table.choose, roles.numeric):
        if roles.task == "classification":
            raise InputError(f"column {name_some([name])} holds the classes, so it cannot be numeric")
        roles = replace(roles, task="regression")
    if roles.task == "regression" and is_categorical:
        raise InputError(f"column {name_some([name])} is the target of a regression, so it cannot be categorical")
    if roles.task == "regression" or (
        roles.task == "auto" and not is_categorical and may_be_target_of_regression(table, name)
    ):
        target, fault = read_targets(table, name)
        if not target.labelled.any():
            raise InputError(fault or f"the label column {name_some([name])} is empty; choose another with --label")
        rows = _encode_labelled(table, name, target, roles)
        if is_regression(rows.X, rows.y, roles.task, rows.weights):
            if fault:
                raise InputError(fault)
            return replace(rows, notices=notices + rows.notices)
    if label is None and not is_categorical and holds_dates(table, name):
        raise InputError(f"the last column, {name_some([name])}, holds dates or times; name the label with --label")
    target = learn_target(table, name, is_categorical)
    if rows is None or not np.array_equal(rows.positions, np.flatnonzero(target.labelled)):
        rows = _encode_labelled(table, name, target, replace(roles, task="classification"))
    schema, classes = replace(rows.schema, classes=target.classes, spellings=target.spellings), np.array(target.classes)
    notices += [*target.notices, *rows.notices]
    return replace(rows, truth=places_among(classes, target.y), classes=classes, schema=schema, notices=notices)


def _encode_labelled(table: Table, name: str, target: Target, roles: Roles) -> Rows:
    """As yet without classes."""
    table, positions, skipped = _labelled_rows(table, target)
    X, layout, groups, times, decisions, warnings = learn_features(table, name, target.y, roles)
    notices = [*skipped, *decisions, *["The rows' weights are used as sample weights."] * (table.weights is not None)]
    more = {"weights": table.weights, "groups": groups, "times": times, "notices": notices, "warnings": list(warnings)}
    schema = Schema(X.shape[1], (), table=layout)
    return Rows.read(X, target.y, target.labelled[positions], schema, positions=positions, **more)


def _by_row(table: Table, layout: TableLayout) -> dict[str, Array | None]:
    groups, times = ties_of(table, layout)
    return {"weights": table.weights, "groups": groups, "times": times}


def encode_later(table: Table, schema: Schema, keep_unlabelled: bool, ignore_labels: bool) -> Rows:
    aligned, layout, target = _match(table, schema, ignore_labels)
    notices = unseen_columns(len(table.columns) - len(aligned.columns))
    y, labelled = (target.y, target.labelled) if target else (None, np.zeros(len(table), dtype=bool))
    positions = np.arange(len(table))
    if target and not keep_unlabelled:
        aligned, positions, skipped = _labelled_rows(aligned, target)
        notices += skipped
    X, repairs = encode(aligned, layout)
    X, by_row = without_counters(X, schema), _by_row(aligned, layout)
    return Rows.read(X, y, labelled[positions], schema, positions=positions, notices=notices + repairs, **by_row)


def encode_blocks(
    file: TableFile, n_rows: int, schema: Schema, ignore_labels: bool, notices: list[str]
) -> Iterator[tuple[Matrix, Array | None, Array]]:
    """Yield the features, labels and labelled rows of each block of a later table, and then add to `notices`."""
    formats = _date_formats(file, n_rows, schema.table) if schema.table else {}
    repairs, unseen = Repairs(), 0
    for table in file.blocks(n_rows):
        aligned, layout, target = _match(table, schema, ignore_labels)
        unseen = max(unseen, len(table.columns) - len(aligned.columns))
        X = encode_block(replace(aligned, date_formats=formats | aligned.date_formats), layout, repairs)
        X = without_counters(X, schema)
        yield (X, target.y, target.labelled) if target else (X, None, np.zeros(len(table), dtype=bool))
    notices += [*file.notices(), *unseen_columns(unseen), *repairs.conclude()]


def encode_rows(table: Table, schema: Schema) -> tuple[Matrix, Array | None, Array]:
    """As `encode_blocks`, for one block of the training table itself."""
    aligned, layout, target = _match(table, schema, ignore_labels=False)
    X = encode_block(aligned, layout, Repairs())
    return (X, target.y, target.labelled) if target else (X, None, np.zeros(len(table), dtype=bool))


def _match(table: Table, schema: Schema, ignore_labels: bool) -> tuple[Table, TableLayout, Target | None]:
    """Return a later table under the training names, its layout, and its labels if it has any."""
    layout = schema.table or _plain_layout(table, schema.width)
    aligned = align(table, layout)
    if layout.label is None or layout.label not in aligned.columns or ignore_labels:
        return aligned, layout, None
    target = match_target(aligned, layout.label, schema)
    return aligned, layout, target if target.labelled.any() else None


def _date_formats(file: TableFile, n_rows: int, layout: TableLayout) -> dict[str, str]:
    """Settle these on the whole file first: only a late row may show that the day now comes before the month."""
    dated = {column.name: column for column in layout.columns if column.date_format}
    by_day: dict[str, dict[str, str]] = {name: {} for name in dated}
    for table in file.blocks(n_rows) if dated else ():
        columns = align(table, layout).columns
        for name in (name for name in dated if is_text(columns[name].type)):
            firsts = {text[:12]: text for text in Texts.of(columns[name]).values}
            by_day[name] |= {day: text for day, text in firsts.items() if looks_like_date(text)}
    return {name: settled_format(list(by_day[name].values()), column) for name, column in dated.items()}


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
