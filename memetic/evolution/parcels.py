"""Getting a problem to workers in other processes once, rather than with every task."""

import shutil
import tempfile
import weakref
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import joblib
import numpy as np
from joblib.parallel import LokyBackend, MultiprocessingBackend, get_active_backend

from memetic.data.arrays import spans, stack
from memetic.data.types import Array
from memetic.evolution.problem import Problem


@dataclass(frozen=True, eq=False)
class Parcel:
    """A problem that has been sent ahead. Pickled, a parcel is only the way to `collect` it.

    The copy that was sent lasts as long as the sender's parcel.
    """

    problem: Problem | None
    collect: Callable[[], Problem] | None = None
    lease: object = None

    def open(self) -> Problem:
        if self.problem is not None:
            return self.problem
        assert self.collect is not None
        return self.collect()

    def __reduce__(self) -> tuple[Any, ...]:
        return Parcel, ((self.problem,) if self.collect is None else (None, self.collect))


def send_ahead(problem: Problem) -> Parcel:
    """Send by the way that suits joblib's active backend. Threads need none."""
    backend, _ = get_active_backend(prefer="threads")
    if type(backend).__name__ == "DaskDistributedBackend":  # by name, as dask is optional and slow to import
        from memetic.evolution.dask_store import store

        return Parcel(problem, *store(backend.client, packed(problem)))
    if isinstance(backend, LokyBackend | MultiprocessingBackend):
        path = Path(tempfile.mkdtemp(prefix="memetic-")) / "problem"
        parcel = Parcel(problem, partial(joblib.load, path, mmap_mode="r"))
        weakref.finalize(parcel, shutil.rmtree, path.parent, ignore_errors=True)
        joblib.dump(packed(problem), path)
        return parcel
    return Parcel(problem)


def packed(problem: Problem) -> Problem:
    """The problem as it should be pickled. Workers only read `data[rows]`, so the scaled matrix serves as `data`."""
    rows = np.arange(len(problem.labels))
    scaled = stack([problem.data[rows[span]] for span in spans(problem.data[rows[:1000]], len(rows))])
    return replace(problem, data=scaled, sample_weight=_compact(problem.sample_weight), copies=_compact(problem.copies))


def _compact(values: Array) -> Any:
    return _Constant(float(values[0]), len(values)) if values.strides == (0,) else values


@dataclass(frozen=True)
class _Constant:
    """Unpickles as a broadcast array, which NumPy itself would write out in full."""

    value: float
    length: int

    def __reduce__(self) -> tuple[Any, ...]:
        return np.broadcast_to, (self.value, self.length)
