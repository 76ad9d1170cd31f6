"""Weka's ARFF, with dense or sparse rows."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from memetic.data.errors import InputError
from memetic.data.labels import name_some
from memetic.data.limits import MAX_SPARSE_ARFF_CELLS
from memetic.data.source import Source
from memetic.data.tables.lines import TextLines
from memetic.data.tables.table import Table, TableFile, distinct_names, gather_columns, require_width
from memetic.data.types import Array

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.+)", re.IGNORECASE)
_CELL = re.compile(rf"(?:^|,)((?:{_QUOTED}|[^,%])*+)(?:%.*)?")


class Attribute(NamedTuple):
    name: str
    is_nominal: bool
    omitted: str  # the value that a sparse row means by leaving it out


def read_arff(source: Source) -> TableFile:
    lines = TextLines(source)
    content = ((number, line.strip()) for number, line in enumerate(lines, 1) if line.strip()[:1] not in ("", "%"))
    attributes, data_line = _read_header(content)
    row_lines: list[int] = []

    def rows() -> Iterator[list[str]]:
        for number, line in content:
            row_lines.append(number)
            if line.startswith("{") and len(row_lines) * len(attributes) > MAX_SPARSE_ARFF_CELLS:
                raise InputError(f"sparse ARFF is limited to {MAX_SPARSE_ARFF_CELLS:,} cells; use a LIBSVM file")
            yield _read_row(number, line, attributes)

    def copy_rows(positions: Array, path: Path) -> None:
        lines.copy([(1, data_line), *((row_lines[at], row_lines[at]) for at in positions)], path)

    columns = zip(attributes, gather_columns(rows(), len(attributes)), strict=True)
    typed = [cells.dictionary_encode() if attribute.is_nominal else cells for attribute, cells in columns]
    names = distinct_names([attribute.name for attribute in attributes])
    return TableFile(Table(dict(zip(names, typed, strict=True)), np.array(row_lines)), ".arff", copy_rows)


def _read_header(content: Iterator[tuple[int, str]]) -> tuple[list[Attribute], int]:
    """Read up to @data. Return the attributes and that line's number."""
    attributes = []
    for number, line in content:
        if declared := _ATTRIBUTE.fullmatch(line):
            name, kind = declared.groups()
            if kind.lower().startswith("relational"):
                raise InputError(f"line {number}: relational attributes are not supported")
            is_nominal = kind.startswith("{")
            omitted = _unquote(_CELL.findall(kind[1:].rpartition("}")[0])[0]) if is_nominal else "0"
            attributes.append(Attribute(_unquote(name), is_nominal, omitted))
            require_width(len(attributes))
        elif line.lower().startswith("@data") and attributes:
            return attributes, number
        elif not line.lower().startswith("@relation"):
            raise InputError(f"line {number}: expected an ARFF @attribute, found {name_some([line])}")
    raise InputError("the file has no @data section")


def _read_row(number: int, line: str, attributes: list[Attribute]) -> list[str]:
    if not line.startswith("{"):
        cells = list(map(_unquote, _CELL.findall(" " + line))) if re.search("['\"%]", line) else line.split(",")
        if len(cells) != len(attributes):
            raise InputError(f"line {number}: expected {len(attributes)} values, one an attribute, found {len(cells)}")
        return cells
    if not line.endswith("}"):
        raise InputError(f"line {number}: the sparse row does not end with a brace")
    cells = [attribute.omitted for attribute in attributes]
    for entry in filter(str.strip, _CELL.findall(line[1:-1])):
        pair = re.fullmatch(r"\s*(\d{1,9})\s+(\S.*)", entry)
        if not pair or int(pair[1]) >= len(cells):
            raise InputError(f"line {number}: expected an attribute's index and a value, found {name_some([entry])}")
        cells[int(pair[1])] = _unquote(pair[2])
    return cells


def _unquote(cell: str) -> str:
    cell = cell.strip()
    if len(cell) > 1 and cell[0] == cell[-1] and cell[0] in "'\"":
        return re.sub(r"\\(['\"%\\])", r"\1", cell[1:-1]) if "\\" in cell else cell[1:-1]
    return cell
