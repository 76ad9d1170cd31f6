"""A budget in bytes of compiled C, as a ceiling on the rows."""

from bisect import bisect_right
from dataclasses import replace

import numpy as np

from memetic.data.errors import InputError
from memetic.evolution.individual import Subset
from memetic.fit.finish import build_model, calibrated, finish
from memetic.fit.fitted import Choice, Evolved, Finished, Fit
from memetic.fit.run import Run
from memetic.problem.problem import Svm
from memetic.svm.packed.footprint import compiled_bytes

STEP = 1.02  # between the sizes that are tried


def rows_within(fit: Fit, svm: Svm, max_bytes: int) -> int:
    """How many rows like those of `svm` fit the budget."""
    svm, calibration = svm.support(), calibrated(fit, svm)
    scaler = fit.problem.scaler_of(svm)
    order = np.random.default_rng(0).permutation(len(svm))
    firsts = order[np.unique(svm.machine.labels[order], return_index=True)[1]]
    order = np.concatenate([firsts, order[~np.isin(order, firsts)]])
    steps = 2 + int(np.log(len(svm) / len(firsts)) / np.log(STEP))
    sizes = np.unique(np.geomspace(len(firsts), len(svm), steps).round().astype(int))

    def bytes_at(size: int) -> int:
        kept = np.sort(order[:size])
        part = replace(svm, rows=svm.rows[kept], machine=svm.machine.take(kept))
        return compiled_bytes(build_model(fit.problem, part, calibration)[0], scaler)

    if not (count := bisect_right(sizes.tolist(), max_bytes, key=bytes_at)):
        raise _too_small(max_bytes, bytes_at(len(firsts)))
    if count == len(sizes):  # there is room for the validation rows' support vectors too, and for copies
        return len(svm) * max_bytes // bytes_at(len(svm))
    return int(sizes[count - 1])


def within_budget(finished: Finished[Evolved], run: Run) -> Finished[Evolved]:
    """The ceiling was an estimate. Until the model fits, prune its subset or else fall back on a smaller one."""
    max_bytes = finished.fit.options.max_bytes
    while max_bytes and (size := compiled_bytes(finished.model, finished.scaler)) > max_bytes:
        fit, source = finished.fit, finished.fit.source
        fewer = max(1, min(rows_within(fit, finished.svm, max_bytes), len(finished.svm) * max_bytes // size))
        svm = fit.strategy.pruned(Subset(fit.choice.svm, source.subset.bar), fit.reference, fewer, run.deadline)
        if len(svm) > fewer:
            if not (smaller := [one for one in fit.state.frontier if len(one) <= fewer]):
                raise _too_small(max_bytes, size)
            source, svm = smaller[-1], smaller[-1].svm
        finished = finish(replace(fit, source=source, choice=Choice(svm, svm)), run)
    return finished


def _too_small(max_bytes: int, needed: int) -> InputError:
    return InputError(f"no model of this data fits {max_bytes:,} bytes: the smallest takes about {needed:,}")
