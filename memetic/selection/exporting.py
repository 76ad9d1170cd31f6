"""A selection's model for use without this package."""

from os import PathLike
from pathlib import Path

import numpy as np

from memetic.data.labels import plain_labels
from memetic.data.scaler import Scaler
from memetic.data.schema import Schema
from memetic.export.files import Exported, render
from memetic.selection.folder.loading import StoredSelection
from memetic.selection.folder.numbering import with_plain_labels
from memetic.selection.folder.output import replacing
from memetic.selection.result import Selection


def write_export(selection: Selection, path: str | PathLike[str]) -> Exported:
    """`Selection.export`."""
    selection = with_plain_labels(selection)
    content, exported = render(Path(path), selection.model, *input_of(selection))
    with replacing(Path(path)) as unfinished:
        unfinished.write_bytes(content)
    return exported


def input_of(selection: Selection) -> tuple[Scaler, Schema]:
    """The scaler is blind to the columns that only counted the training rows, as `predict` is."""
    scaler = selection.scaler
    if isinstance(selection, StoredSelection):
        return scaler.weighted(np.isin(scaler.columns, selection.schema.counters, invert=True)), selection.schema
    return scaler, Schema(scaler.width, tuple(plain_labels(selection.classes)), table=selection.layout)
