"""A scaler as the file that `svm-scale -r` reads.

With the bounds 0 and 1, the line `index low high` means `(x - low) / (high - low)`, which fits any slope and offset.
"""

import numpy as np

from memetic.data.libsvm_text import number_texts
from memetic.data.scaler import Scaler
from memetic.data.types import Array

_HEADER = "x\n0 1\n"


def format_range(scaler: Scaler, indices: Array) -> str:
    """Feature j is written as `indices[j]`. One of slope zero gets `high = low`, for which svm-scale drops it."""
    spans = np.divide(1, scaler.slope, out=np.zeros(len(indices)), where=scaler.slope != 0)
    lines = zip(indices.tolist(), number_texts(scaler.offset), number_texts(scaler.offset + spans), strict=True)
    return _HEADER + "".join(f"{index} {low} {high}\n" for index, low, high in lines)


def parse_range(text: str) -> tuple[Array, Array, Array]:
    """The indices, offsets and slopes in a text of `format_range`. Raises `ValueError` for any other."""
    indices, low, high = np.array(text.removeprefix(_HEADER).split(), dtype=np.float64).reshape(-1, 3).T
    return indices.astype(np.int64), low, np.divide(1, high - low, out=np.zeros(len(low)), where=high != low)
