"""DATA and `--test`, as `select` and `compare` read them and speak of them."""

from argparse import Namespace
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from memetic.cli.flags import TABLE_FLAGS
from memetic.cli.terminal import printable
from memetic.data.dataset import Dataset, read_dataset
from memetic.data.errors import InputError
from memetic.data.schema import Schema
from memetic.data.source import naming

Reader = Callable[..., Dataset]


def read_inputs(
    args: Namespace, schema: Schema | None = None, read: Reader | None = None
) -> tuple[Dataset, Dataset | None]:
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


def arrays_of(test: Dataset | None) -> tuple[Any, Any] | None:
    return None if test is None else (test.X, test.y)


def by_row(data: Dataset) -> dict[str, Any]:
    """The keywords of `select_subset` and `take_point` that hold a value for each row."""
    return {"sample_weight": data.weights, "stands_for": data.stands_for, "groups": data.groups, "times": data.times}


def notices_of(data: Dataset, test: Dataset | None) -> list[str]:
    return [*data.notices, *(f"Test file: {notice}" for notice in (test.notices if test else []))]


def title_of(path: str, *more: str) -> str:
    """What the page calls the data."""
    return "standard input" if path == "-" else printable(Path(path).name) + f" and {len(more):,} more" * bool(more)
