"""DATA and `--test`, as `select`, its `--update` and `compare` read them and speak of them."""

from argparse import Namespace
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from memetic.cli.flags import TABLE_FLAGS
from memetic.cli.terminal import printable
from memetic.data.dataset import read_dataset
from memetic.data.errors import InputError
from memetic.data.roles import Roles
from memetic.data.rows import Rows
from memetic.data.schema import Schema, TableLayout
from memetic.data.source import naming
from memetic.fit.warm_start import NOT_MATCHED, Start
from memetic.options import Options
from memetic.scan.opening import open_parts
from memetic.scan.paths import find_files
from memetic.selection import StoredSelection
from memetic.store.record import RECORD

Reader = Callable[..., Rows]


def read_inputs(args: Namespace, schema: Schema | None = None, read: Reader | None = None) -> tuple[Rows, Rows | None]:
    """The training rows and any test rows, all labelled. With `schema`, DATA is read as an earlier run read it.

    `read` takes the place of `read_dataset` for DATA.
    """
    if args.data == args.test == "-":
        raise InputError("DATA and --test cannot both be standard input")
    roles = {name: getattr(args, name) for name in TABLE_FLAGS}
    data = (read or read_dataset)(
        args.data, **roles, split=args.split or "auto", task=args.task or "auto", schema=schema
    )
    test = None if args.test is None else read_dataset(args.test, schema=data.schema)
    for path, rows in ((args.data, data), (args.test, test)):
        if rows is not None and rows.y is None:
            with naming(path):
                raise InputError("no row has a label")
    with naming(args.data):
        data.schema.require_learnable(np.asarray(data.y))
    return data, test


def arrays_of(test: Rows | None) -> tuple[Any, ...] | None:
    return None if test is None else (test.X, test.y, test.groups)


def by_row(data: Rows) -> dict[str, Any]:
    """The keywords of `select_subset` and `take_point` that hold a value for each row."""
    return {"sample_weight": data.weights, "stands_for": data.stands_for, "groups": data.groups, "times": data.times}


def notices_of(data: Rows, test: Rows | None) -> list[str]:
    return [*data.notices, *(f"Test file: {notice}" for notice in (test.notices if test else []))]


def title_of(path: str, *more: str) -> str:
    """What the page calls the data."""
    return "standard input" if path == "-" else printable(Path(path).name) + f" and {len(more):,} more" * bool(more)


def options_of(stored: StoredSelection) -> Options:
    """Loading leaves them unchecked, because predicting does not need them."""
    try:
        return Options.from_plain(stored.options)
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"{stored.folder / RECORD} has options that are damaged or unknown: {error}") from error


def read_update(
    args: Namespace, earlier: StoredSelection, read: Reader | None
) -> tuple[Rows, Rows | None, Start | None]:
    """Columns keep their roles, and one that the earlier run left out stays out: it may give the label away."""
    if args.data == "-" or Path(args.data).is_fifo():
        raise InputError("--update reads DATA twice, so that must be a file")
    schema, table = earlier.schema, earlier.schema.table
    roles = {"task": schema.task, "split": args.split or options_of(earlier).split}
    if table is not None:
        roles |= {"label": table.label, "categorical": table.names_of("category"), "group": table.group}
        roles |= {"numeric": table.names_of("number", "date")}
        roles |= {"time": table.time and table.time.name, "drop": _left_out(table, args.names)}
    data, test = read_inputs(Namespace(**vars(args) | roles), None, read)
    if data.stands_for is not None or earlier.working_rows:
        return data.noting(NOT_MATCHED), test, None
    before = data.X
    if replace(data.schema, classes=schema.classes, spellings=schema.spellings) != schema:
        as_before = (read or read_dataset)(args.data, schema=schema, ignore_labels=True)
        before = as_before.X[as_before.positions.searchsorted(data.positions)]
    return data, test, Start(earlier, before, data.schema.table, data.positions)


def _left_out(table: TableLayout, names: list[str]) -> list[str]:
    """The columns that the earlier run did not learn from, as far as DATA still has them."""
    from memetic.scan.table_parts import TextPart  # imports pandas and pyarrow, which are slow to load

    part = open_parts(find_files(names), Roles(), must_match=False)[0]
    if not isinstance(part, TextPart):
        return []
    used = {table.label, *(column.name for column in table.columns)}
    return list(filter(part.start()[1].find, (name for name in table.names if name not in used)))
