"""Developing a generation's children in parallel: education where the method has it, then fitness."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from joblib import Parallel, delayed

from memetic.evolution.fitness import evaluate
from memetic.evolution.guided import Course, educate
from memetic.evolution.individual import Child, Individual
from memetic.evolution.parcels import Parcel, send_ahead
from memetic.evolution.problem import Problem
from memetic.evolution.stopping import Deadline
from memetic.svm import cores
from memetic.svm.blas import one_blas_thread


@dataclass(frozen=True, eq=False)
class Workers:
    """Each child is one coarse task with its own generator, so the outcome does not depend on who runs it."""

    problem: Problem
    parallel: Parallel
    by_loss: bool = True  # whether fitness is the loss, or else AUC

    def develop(
        self, children: list[Child], course: Course | None, deadline: Deadline, rng: np.random.Generator
    ) -> list[Individual]:
        """Past the deadline, all but the first child may be left out."""
        tasks = [
            (child, course, self.by_loss, own_rng, deadline, number == 0)
            for number, (child, own_rng) in enumerate(zip(children, rng.spawn(len(children)), strict=True))
        ]
        if self.parallel.n_jobs == 1:  # joblib's dask backend would use the cluster all the same
            individuals = [_develop(self.problem, *task) for task in tasks]
        else:
            individuals = self.parallel(delayed(_work)(self._parcel, *task) for task in tasks)
        return [individual for individual in individuals if individual is not None]

    @cached_property
    def _parcel(self) -> Parcel:
        return send_ahead(self.problem)


def _work(parcel: Parcel, *task: Any) -> Individual | None:
    with one_blas_thread(), cores.at_work():
        return _develop(parcel.open(), *task)


def _develop(
    problem: Problem,
    child: Child,
    course: Course | None,
    by_loss: bool,
    rng: np.random.Generator,
    deadline: Deadline,
    is_due: bool,
) -> Individual | None:
    if deadline() and not is_due:
        return None
    if course is not None:
        child = educate(problem, child, course, rng, deadline)
    return evaluate(problem, child, by_loss)
