"""The file that holds a selection's scaler: `range` if svm-scale can apply it, or else scaling.json."""

import json

import numpy as np

from memetic.data.bends import Bend
from memetic.data.range_file import format_range, parse_range
from memetic.data.scaler import Scaler
from memetic.data.types import Array

RANGE, BENT = "range", "scaling.json"


def format_scaling(scaler: Scaler, indices: Array) -> tuple[str, str]:
    """The file's name and text. Feature j is written as `indices[j]`."""
    if not scaler.bends:
        return RANGE, format_range(scaler, indices)
    bends = [
        {"index": int(indices[b.feature]), "kind": b.kind, "knots": b.knots.tolist(), "values": b.values.tolist()}
        for b in scaler.bends
    ]
    linear = {"indices": indices.tolist(), "offset": scaler.offset.tolist(), "slope": scaler.slope.tolist()}
    return BENT, json.dumps(linear | {"bends": bends}) + "\n"


def parse_scaling(name: str, text: str) -> tuple[Array, Array, Array, tuple[Bend, ...]]:
    """The indices, offsets, slopes and bends in a file of `format_scaling`."""
    if name == RANGE:
        return *parse_range(text), ()
    stored = json.loads(text)
    indices = stored["indices"]
    bends = (
        Bend(indices.index(bend["index"]), np.array(bend["knots"]), np.array(bend["values"]), bend["kind"])
        for bend in stored["bends"]
    )
    return np.array(indices, np.int64), np.array(stored["offset"]), np.array(stored["slope"]), tuple(bends)
