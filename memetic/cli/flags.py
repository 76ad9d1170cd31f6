"""Flags and kinds of value that the commands share."""

import argparse
import math
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

TABLE_FLAGS = ("label", "drop", "categorical", "numeric", "group", "time")


def value_type(convert: Callable[[str], Any], holds: Callable[[Any], bool], wanted: str) -> Callable[[str], Any]:
    """An argparse type whose refusal says what was `wanted`."""

    def parse(text: str) -> Any:
        try:
            if holds(value := convert(text)):
                return value
        except ValueError:
            pass
        raise argparse.ArgumentTypeError(f"must be {wanted}, not {text!r}")

    return parse


def _bytes_in(text: str) -> int:
    """`k` and `M` count in thousands, so that a model also fits a budget that was meant in 1,024s."""
    if not (parts := re.fullmatch(r"(\d+\.?\d*) ?([km]?)b?", text.lower())):
        raise ValueError(text)
    return int(float(parts[1]) * {"": 1, "k": 1e3, "m": 1e6}[parts[2]])


positive_number = value_type(float, lambda value: 0 < value < math.inf, "a positive number")
share = value_type(float, lambda value: 0 < value < 1, "a share between 0 and 1, such as 0.9")
nonnegative_number = value_type(float, lambda value: 0 <= value < math.inf, "a number from 0 up")
positive_count = value_type(int, lambda value: value > 0, "a positive whole number")
finite_number = value_type(float, math.isfinite, "a number")
seed_number = value_type(int, lambda value: value >= 0, "a whole number from 0 up")
job_count = value_type(int, lambda value: value != 0, "a whole number other than 0")
byte_count = value_type(_bytes_in, lambda value: value > 0, "a number of bytes, such as 63000, 32k or 1.5M")
output_path = value_type(lambda text: text and Path(text), bool, "a path")


class _Data(argparse.Action):
    def __call__(self, parser: Any, namespace: argparse.Namespace, values: Any, option_string: Any = None) -> None:
        namespace.names, namespace.data = values, values[0]


def add_data(parser: argparse.ArgumentParser, what: str) -> None:
    """All of DATA is `names`, and the first of them `data`."""
    more = "or folders or patterns of them; - is standard input"
    parser.add_argument("data", metavar="DATA", nargs="+", action=_Data, help=f"{what}, {more}")


def add_table_flags(parser: argparse.ArgumentParser) -> None:
    """`TABLE_FLAGS`, as `read_dataset` takes them, and `split`."""
    flag = parser.add_argument_group("tables", "A column is given by its name, or by its number from 1.").add_argument
    flag("--label", metavar="COLUMN", help="the column to predict (default: the last)")
    lists: dict[str, Any] = {"metavar": "COLUMNS", "type": _column_names, "action": "extend", "default": []}
    flag("--drop", **lists, help='columns to leave out, separated by commas; write a name that holds one as "a,b"')
    flag("--categorical", **lists, help="columns whose values are categories, though they look like numbers or ids")
    flag("--numeric", **lists, help="columns to keep as numbers, though they look like ids, codes or row numbers")
    flag("--group", metavar="COLUMN", help="hold out whole groups of this column (default: an id that repeats)")
    flag("--time", metavar="COLUMN", help="hold out the latest rows (default: by a date that the rows follow)")
    flag("--split", choices=("auto", "random"), help="random: future rows mix with the present ones (default: auto)")


def default_folder(data: str, kind: str) -> str:
    """Such as `train-selection` for `data/train.csv.gz` or `data/train/*.csv`."""
    name = Path("stdin" if data == "-" else data if Path(data).exists() else re.split(r"[*?[]", data)[0]).name
    for suffix in (".gz", ".bz2", ".xz"):
        name = name.removesuffix(suffix)
    return f"{Path(name).stem.strip('.-')[:60] or 'data'}-{kind}"


def _column_names(text: str) -> list[str]:
    import csv

    return [name.strip() for row in csv.reader(text.splitlines(), skipinitialspace=True) for name in row if name]
