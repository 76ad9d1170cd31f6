"""Writing a selection's files."""

from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

import numpy as np

from memetic.data.errors import writing_to
from memetic.data.labels import places_among
from memetic.data.libsvm_text import feature_texts, join_lines
from memetic.data.schema import Schema
from memetic.data.spreadsheet import write_csv
from memetic.result import Result
from memetic.store.numbering import Numbering, with_plain_labels
from memetic.store.output import claim_folder
from memetic.store.record import RECORD, checksum, format_record, recorded_files
from memetic.store.scaling_file import BENT, RANGE, format_scaling
from memetic.svm.model_file import format_model

BY_CLASS = "subset.sorted"
FILES = ("subset.scaled", BY_CLASS, "indices.txt", RANGE, BENT, "model", "suspects.csv", RECORD)


def save(result: Result, path: str | PathLike[str], overwrite: bool) -> None:
    """`Selection.save`."""
    result = with_plain_labels(result)
    schema = Schema(result.scaler.width, tuple(result.classes), table=result.layout)
    labels = result.subset_y
    if any(isinstance(label, str | bool) for label in schema.classes):
        labels = places_among(result.classes, labels)
    with staged(path, overwrite) as stage:
        _write(stage / "subset.libsvm", join_lines(labels.tolist(), feature_texts(result.subset_X)))
        write_files(result, schema, stage)


@contextmanager
def staged(path: str | PathLike[str], overwrite: bool) -> Iterator[Path]:
    """Give a folder to write in, whose files then become the result at `path`."""
    refusal = None if overwrite else "pass overwrite=True to replace an earlier result in it"
    with claim_folder(Path(path), refusal=refusal, earlier=recorded_files) as folder, writing_to(folder.path):
        yield folder.stage
        folder.publish(RECORD)


def write_files(result: Result, schema: Schema, folder: Path) -> None:
    """Write the `FILES` that it needs. The record lists them, and whatever else `folder` holds by now."""
    numbering = Numbering.of(result)
    rows = feature_texts(result.scaler.apply(result.subset_X), numbering.indices)
    labels = numbering.labels_of(result.classes, result.subset_y)
    vectors = [rows[row] for row in np.searchsorted(result.indices, result.support)]
    scaling, text = format_scaling(result.scaler, numbering.indices)
    predictor = {scaling: text, "model": format_model(result.model, numbering.labels, vectors)}
    for name, text in predictor.items():
        _write(folder / name, text)
    _write(folder / "subset.scaled", join_lines(labels.tolist(), rows))
    if len(result.classes) > 2:
        # A tied vote goes to the first class, and svm-train numbers classes as it meets them.
        order = np.argsort(places_among(result.classes, result.subset_y), kind="stable")
        _write(folder / BY_CLASS, join_lines(labels[order].tolist(), (rows[row] for row in order)))
    _write(folder / "indices.txt", "".join(f"{row}\n" for row in result.indices.tolist()))
    _write_suspects(result, schema, folder / "suspects.csv")
    files = {RECORD, *(file.name for file in folder.iterdir())}
    checksums = {name: checksum(text) for name, text in predictor.items()}
    _write(folder / RECORD, format_record(result, schema, files, checksums))


def _write_suspects(result: Result, schema: Schema, path: Path) -> None:
    suspects = result.suspects
    labels = schema.spell_all(suspects.given), schema.spell_all(suspects.suggested)
    rows = zip(suspects.indices.tolist(), *labels, map("{:.6g}".format, suspects.scores.tolist()), strict=True)
    with path.open("w", encoding="utf-8", newline="") as file:
        write_csv(file, [("position", "given", "suggested", "score"), *rows])


def _write(path: Path, text: str) -> None:
    path.write_text(text, encoding="utf-8", newline="")
