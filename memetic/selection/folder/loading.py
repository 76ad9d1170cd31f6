"""Opening a stored selection. All is read as text and numbers: no code comes from the folder."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from memetic.data.counters import without_counters
from memetic.data.errors import InputError
from memetic.data.scaler import Scaler
from memetic.data.schema import Schema
from memetic.selection.folder.record import (
    FORMAT,
    RECORD,
    checksum,
    read_record,
    recorded_calibration,
    recorded_fields,
    recorded_files,
)
from memetic.selection.folder.saving import staged
from memetic.selection.folder.scaling_file import BENT, RANGE, parse_scaling
from memetic.selection.result import Selection
from memetic.svm.model_file import parse_model


@dataclass(frozen=True, eq=False)
class StoredSelection(Selection):
    """A `Selection` from a folder. Its rows are positions among the input's data rows, as in indices.txt.

    If the input was a table, the predicting methods take a pandas or polars frame, or rows of cells, and encode them
    as that table was. `subset_X` and `subset_y` are empty: the rows stay in the folder.
    """

    schema: Schema
    folder: Path

    def encode(self, X: Any) -> Any:
        return without_counters(super().encode(X), self.schema)

    def save(self, path: str | PathLike[str], *, overwrite: bool = False) -> None:
        """Copy the folder's files."""
        if (now := load(self.folder)).data_digest != self.data_digest or not np.array_equal(now.indices, self.indices):
            raise InputError(f"{self.folder} holds another selection by now")
        names = recorded_files(self.folder)
        with staged(path, overwrite) as stage:
            for file in self.folder.iterdir():
                if file.name in names:
                    shutil.copyfile(file, stage / file.name)


def load(path: str | PathLike[str]) -> StoredSelection:
    """Open a folder that `python -m memetic.select` or `Selection.save` wrote.

    It needs selection.json, model, and range or scaling.json. A damaged folder, or one of a newer format, raises
    `InputError`.
    """
    folder = Path(path)
    if not (folder / RECORD).is_file():
        cause = f"it has no {RECORD}" if folder.is_dir() else "it is a file" if folder.exists() else "it does not exist"
        raise InputError(f"{folder} is not the folder of a selection: {cause}")
    with _reporting(folder):
        record = read_record(folder)
        is_newer = record["format"] > FORMAT
    if is_newer:
        raise InputError(
            f"{folder} has format {record['format']}, and this release reads up to {FORMAT}; upgrade memetic-svm"
        )
    with _reporting(folder):
        scaling = BENT if BENT in record["checksums"] else RANGE
        texts = {name: (folder / name).read_text(encoding="utf-8", errors="replace") for name in (scaling, "model")}
        changed = [name for name, text in texts.items() if checksum(text) != record["checksums"][name]]
        if not changed:
            return _assemble(folder, record, scaling, texts)
    raise InputError(f"{folder / changed[0]} is damaged, or from another run: its checksum is not that in {RECORD}")


@contextmanager
def _reporting(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{error.filename} cannot be read: {error.strerror}") from error
    except KeyError as error:
        raise InputError(f"{folder / RECORD} is damaged: it lacks {error}") from error
    except (AttributeError, IndexError, OverflowError, TypeError, ValueError) as error:
        raise InputError(f"{folder / RECORD} is damaged: {error}") from error


def _assemble(folder: Path, record: dict[str, Any], scaling: str, texts: dict[str, str]) -> StoredSelection:
    schema = Schema.from_json(record["schema"])
    classes = np.array(schema.classes)
    indices, offset, slope, bends = parse_scaling(scaling, texts[scaling])
    renumbered = record["input_indices"]
    columns = indices - 1 if renumbered is None else np.array(renumbered, np.int64) - schema.index_base
    calibration = recorded_calibration(record)
    if (
        (list(schema.classes), schema.index_base) != (record["labels"], record["index_base"])
        or len(calibration.offsets) not in (0, len(classes))
        or not (len(classes) or (calibration.misses and 0 < len(calibration.knots) == len(calibration.spreads)))
        or len(columns) != len(indices)
        or columns.max() >= schema.width
    ):
        raise ValueError("its parts do not fit together")
    return StoredSelection(
        **recorded_fields(record, classes),
        scaler=Scaler(schema.width, columns, offset, slope, bends),
        model=parse_model(texts["model"], indices, classes, calibration),
        subset_X=sparse.csr_array((0, schema.width)),
        subset_y=classes[:0],
        schema=schema,
        layout=schema.table,
        folder=folder.absolute(),
    )
