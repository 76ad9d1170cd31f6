"""A budget in bytes of compiled C, as a ceiling on the rows."""

from bisect import bisect_right
from dataclasses import replace

import numpy as np

from memetic.data.errors import InputError
from memetic.problem.problem import Svm
from memetic.selection.finishing import Finished, build_model, calibrated
from memetic.selection.posing import Posed
from memetic.svm.packed.footprint import compiled_bytes

STEP = 1.02  # between the sizes that are tried


def rows_within(posed: Posed, svm: Svm, max_bytes: int) -> int:
    """How many rows like those of `svm` fit the budget."""
    svm, calibration = svm.support(), calibrated(posed, svm)
    scaler = posed.problem.data.scaler.weighted(svm.settings.feature_weights)
    order = np.random.default_rng(0).permutation(len(svm))
    firsts = order[np.unique(svm.machine.labels[order], return_index=True)[1]]
    order = np.concatenate([firsts, order[~np.isin(order, firsts)]])
    steps = 2 + int(np.log(len(svm) / len(firsts)) / np.log(STEP))
    sizes = np.unique(np.geomspace(len(firsts), len(svm), steps).round().astype(int))

    def bytes_at(size: int) -> int:
        kept = np.sort(order[:size])
        part = replace(svm, rows=svm.rows[kept], machine=svm.machine.take(kept))
        return compiled_bytes(build_model(posed, part, calibration)[0], scaler)

    if not (count := bisect_right(sizes.tolist(), max_bytes, key=bytes_at)):
        raise too_small(max_bytes, bytes_at(len(firsts)))
    if count == len(sizes):  # there is room for the validation rows' support vectors too, and for copies
        return len(svm) * max_bytes // bytes_at(len(svm))
    return int(sizes[count - 1])


def rows_to_keep(posed: Posed, finished: Finished, max_bytes: int) -> int | None:
    """None if the model fits as it is."""
    if (size := compiled_bytes(finished.model, finished.scaler)) <= max_bytes:
        return None
    return max(1, min(rows_within(posed, finished.svm, max_bytes), len(finished.svm) * max_bytes // size))


def too_small(max_bytes: int, needed: int) -> InputError:
    return InputError(f"no model of this data fits {max_bytes:,} bytes: the smallest takes about {needed:,}")
