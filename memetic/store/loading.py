"""Opening a stored selection. All is read as text and numbers: no code comes from the folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from memetic.data.errors import InputError
from memetic.data.scaler import Scaler
from memetic.data.schema import Schema
from memetic.result import Result
from memetic.store.record import (
    FORMAT,
    RECORD,
    checksum,
    read_record,
    recorded_calibration,
    recorded_fields,
)
from memetic.store.scaling_file import BENT, RANGE, parse_scaling
from memetic.svm.model_file import parse_model


def read_folder(folder: Path) -> tuple[Result, Schema]:
    """The result, without the chosen rows themselves, and how its input was read."""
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


def _assemble(folder: Path, record: dict[str, Any], scaling: str, texts: dict[str, str]) -> tuple[Result, Schema]:
    schema = Schema.from_json(record["schema"])
    classes = np.array(schema.classes)
    indices, offset, slope, bends = parse_scaling(scaling, texts[scaling])
    renumbered = record["input_indices"]
    columns = indices - 1 if renumbered is None else np.array(renumbered, np.int64) - schema.index_base
    calibration = recorded_calibration(record)
    if (
        (list(schema.classes), schema.index_base) != (record["labels"], record["index_base"])
        or len(calibration.offsets) not in (0, len(classes))
        or not (
            len(classes)
            or (
                0 < len(calibration.below) == len(calibration.above)
                and 0 < len(calibration.knots) == len(calibration.spreads)
            )
        )
        or len(columns) != len(indices)
        or columns.max() >= schema.width
    ):
        raise ValueError("its parts do not fit together")
    result = Result(
        **recorded_fields(record, classes),
        scaler=Scaler(schema.width, columns, offset, slope, bends),
        model=parse_model(texts["model"], indices, classes, calibration),
        subset_X=sparse.csr_array((0, schema.width)),
        subset_y=classes[:0],
        layout=schema.table,
    )
    return result, schema
