"""Getting a judge, with its reference and its rows, to workers in other processes once, rather than with every task."""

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
from memetic.problem.judge import Judge


@dataclass(frozen=True, eq=False)
class Broadcast:
    """A judge that has been sent ahead. Pickled, this is only the way to `collect` it.

    The copy that was sent lasts as long as the sender holds this.
    """

    judge: Judge | None
    collect: Callable[[], Judge] | None = None
    lease: object = None

    def open(self) -> Judge:
        if self.judge is not None:
            return self.judge
        assert self.collect is not None
        return self.collect()

    def __reduce__(self) -> tuple[Any, ...]:
        return Broadcast, ((self.judge,) if self.collect is None else (None, self.collect))


def broadcast(judge: Judge) -> Broadcast:
    """Send by the way that suits joblib's active backend. Threads need none."""
    backend, _ = get_active_backend(prefer="threads")
    if type(backend).__name__ == "DaskDistributedBackend":  # by name, as dask is optional and slow to import
        from memetic.evolution.dask_broadcast import store

        return Broadcast(judge, *store(backend.client, packed(judge)))
    if isinstance(backend, LokyBackend | MultiprocessingBackend):
        path = Path(tempfile.mkdtemp(prefix="memetic-")) / "judge"
        sent = Broadcast(judge, partial(joblib.load, path, mmap_mode="r"))
        weakref.finalize(sent, shutil.rmtree, path.parent, ignore_errors=True)
        joblib.dump(packed(judge), path)
        return sent
    return Broadcast(judge)


def packed(judge: Judge) -> Judge:
    """The judge as it should be pickled. Workers only read `data[rows]`, so the scaled matrix serves as `data`."""
    problem = judge.reference.problem
    rows = np.arange(len(problem.labels))
    scaled = stack([problem.data[rows[span]] for span in spans(problem.data[rows[:1000]], len(rows))])
    return replace(judge, reference=replace(judge.reference, problem=replace(problem, data=scaled)))
