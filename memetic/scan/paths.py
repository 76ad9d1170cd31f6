"""From the files, folders and patterns that a user names to a list of files."""

import glob
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

from memetic.data.errors import InputError
from memetic.data.formats import Constants
from memetic.data.source import naming

_NO_VALUE = "__HIVE_DEFAULT_PARTITION__"
_NUMBERS = {r"-?\d{1,18}": int, r"-?\d{1,15}(\.\d+)?([eE][-+]?\d\d?)?": float}
_TABLE_LOGS = {"Delta": "_delta_log", "Iceberg": "metadata/[v0-9][0-9]*.metadata.json*", "Hudi": ".hoodie"}
_OF_A_RESULT = ("selection.json", "memetic.checkpoint", "memetic.scan")


class DataFile(NamedTuple):
    name: str
    constants: Constants = ()


def is_one_file(names: Sequence[str]) -> bool:
    """Or a pipe, or a name that the reader will say is missing."""
    return len(names) == 1 and not Path(names[0]).is_dir() and not _is_pattern(names[0])


def find_files(names: Sequence[str]) -> list[DataFile]:
    """In the order given. Within a folder or a pattern, part-2 comes before part-10."""
    found: dict[Path, Path] = {}
    plain: set[Path] = set()  # a shell may have made thousands of names of one folder's files
    for name in names:
        with naming(name):
            files = _matches(name) if _is_pattern(name) else list(_files_in(Path(name), is_named=True))
            if not is_one_file(names):
                _refuse_logged_tables(files or [Path(name)], plain)
            if not files:
                raise InputError("no file matches this pattern" if _is_pattern(name) else "there is no data file in it")
        for path in files:
            with naming(path):
                if not path.is_file():
                    raise InputError("a pipe cannot be scanned" if path.exists() or name == "-" else "no such file")
                if path.resolve() in found:
                    raise InputError("the file is given twice")
            found[path.resolve()] = path
    # A folder above all the data, such as rate=0.1, is no column of it.
    folders = [path.absolute().parent for path in found.values()]
    root = os.path.commonpath([*folders, *(Path(name).absolute() for name in names if Path(name).is_dir())])
    below = ([part.split("=", 1) for part in folder.relative_to(root).parts if "=" in part] for folder in folders)
    return _with_constants(list(zip(map(str, found.values()), below, strict=True)))


def _refuse_logged_tables(paths: list[Path], plain: set[Path]) -> None:
    """Only such a table's log says which of its files and rows it still holds. `plain` folders have no such log."""
    homes = {path.resolve() if path.is_dir() else path.resolve().parent for path in paths}
    for folder in sorted(homes.union(*(home.parents for home in homes)) - plain):
        for kind, log in _TABLE_LOGS.items():
            if any(folder.glob(log)):
                raise InputError(
                    f"{folder} holds a table in the {kind} format, whose files also hold the rows that it has removed; "
                    "write its live rows as plain Parquet, or pass them as a frame"
                )
        plain.add(folder)


def _is_pattern(name: str) -> bool:
    return bool(re.search(r"[*?[]", name)) and not Path(name).exists()


def _matches(pattern: str) -> list[Path]:
    """Each file once, though `**` also matches its folder. No wildcard leads into a result, or such as _temporary."""
    written = Path(pattern).parts

    def is_data(folder: Path) -> bool:
        is_result = _is_pattern(written[-1]) and any((folder / name).exists() for name in _OF_A_RESULT)
        return folder.name in written or not (is_result or (folder.name.startswith("_") and "=" not in folder.name))

    matches = map(Path, sorted(glob.glob(pattern, recursive=True), key=_order))  # noqa: PTH207
    files = dict.fromkeys(file for match in matches for file in _files_in(match, is_named=False))
    return [file for file in files if all(map(is_data, file.parents[:-1]))]


def _order(path: object) -> list[str]:
    return [piece.zfill(30) if piece.isdecimal() else piece for piece in re.split(r"(\d+)", str(path))]


def _files_in(path: Path, is_named: bool) -> Iterator[Path]:
    """Spark and Dask put hidden files and such as _SUCCESS beside the data, and rows in folders such as year=2024."""
    if path.is_dir():
        for entry in sorted(path.iterdir(), key=_order):
            if not entry.is_dir() or "=" in entry.name:
                yield from _files_in(entry, is_named=False)
    elif is_named or not path.name.startswith((".", "_")):
        yield path


def _with_constants(files: list[tuple[str, list[list[str]]]]) -> list[DataFile]:
    cells = [{unquote(key): unquote(text) for key, text in pairs} for _, pairs in files]
    values = {key: _values({row[key] for row in cells if key in row} - {_NO_VALUE}) for key in set().union(*cells)}
    return [
        DataFile(name, tuple((key, values[key].get(text)) for key, text in row.items()))
        for (name, _), row in zip(files, cells, strict=True)
    ]


def _values(texts: set[str]) -> dict[str, Any]:
    """Those under one key are numbers if all are, and no two are the same number, as 1.1 and 1.10 would be."""
    for pattern, number in _NUMBERS.items():
        if all(re.fullmatch(pattern, text) for text in texts) and len(set(map(number, texts))) == len(texts):
            return {text: number(text) for text in texts}
    return {text: text for text in texts}
