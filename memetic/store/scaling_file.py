"""The file that holds a selection's scaler: `range` if svm-scale can apply it, or else scaling.json.

With the bounds 0 and 1, a line `index low high` of `range` means `(x - low) / (high - low)`, which fits any slope
and offset.
"""

import json

import numpy as np

from memetic.data.bends import Bend
from memetic.data.libsvm_text import number_texts
from memetic.data.scaler import Scaler
from memetic.data.types import Array

RANGE, BENT = "range", "scaling.json"
_HEADER = "x\n0 1\n"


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


def format_range(scaler: Scaler, indices: Array) -> str:
    """Feature j is written as `indices[j]`. One of slope zero gets `high = low`, for which svm-scale drops it.

    With the bounds 0 and 1, the line `index low high` means `(x - low) / (high - low)`. Any slope and offset fit.
    """
    spans = np.divide(1, scaler.slope, out=np.zeros(len(indices)), where=scaler.slope != 0)
    lines = zip(indices.tolist(), number_texts(scaler.offset), number_texts(scaler.offset + spans), strict=True)
    return _HEADER + "".join(f"{index} {low} {high}\n" for index, low, high in lines)


def parse_range(text: str) -> tuple[Array, Array, Array]:
    """The indices, offsets and slopes in a text of `format_range`. Raises `ValueError` for any other."""
    indices, low, high = np.array(text.removeprefix(_HEADER).split(), dtype=np.float64).reshape(-1, 3).T
    return indices.astype(np.int64), low, np.divide(1, high - low, out=np.zeros(len(low)), where=high != low)
