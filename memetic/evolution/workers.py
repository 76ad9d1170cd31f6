"""Developing a generation's children in parallel: their operators, then the judge."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from joblib import Parallel, delayed

from memetic.data.blas import one_blas_thread
from memetic.evolution.broadcast import Broadcast, broadcast
from memetic.evolution.individual import Child, Context, Individual, Subset
from memetic.evolution.operators.condensation import condense
from memetic.problem.deadline import Deadline
from memetic.problem.judge import Judge
from memetic.problem.reference import Reference
from memetic.problem.tuning import Freedom
from memetic.svm import cores
from memetic.svm.solver import Effort

TOLERANCE, STEPS = 0.1, 100  # of the solver; the result is solved again at LIBSVM's tolerance


@dataclass(frozen=True, eq=False)
class Workers:
    """Each child is one coarse task with its own generator, so the outcome does not depend on who runs it."""

    judge: Judge
    freedom: Freedom
    parallel: Parallel

    def develop(self, children: list[Child], deadline: Deadline, rng: np.random.Generator) -> list[Individual]:
        """Past the deadline, all but the first child may be left out."""
        tasks = [
            (child, self.freedom, own_rng, deadline, number == 0)
            for number, (child, own_rng) in enumerate(zip(children, rng.spawn(len(children)), strict=True))
        ]
        if self.parallel.n_jobs == 1:  # joblib's dask backend would use the cluster all the same
            broods = [_develop(self.judge, *task) for task in tasks]
        else:
            broods = self.parallel(delayed(_work)(self._sent, *task) for task in tasks)
        return [individual for brood in broods for individual in brood]

    @cached_property
    def _sent(self) -> Broadcast:
        return broadcast(self.judge)


def bring_up(
    reference: Reference, child: Child, freedom: Freedom, rng: np.random.Generator, deadline: Deadline
) -> list[Subset]:
    """The child as it was once condensed, since education may also harm it, and as it ends.

    An operator that the deadline cuts short in a solve has no effect.
    """
    svm = reference.problem.fit(child.rows, child.settings, Effort(TOLERANCE, STEPS), child.start)
    context = Context(
        reference,
        freedom,
        child.size,
        child.reach,
        child.rounds,
        child.prunes,
        child.mate,
        child.offered,
        Effort(TOLERANCE, STEPS, deadline),
        rng,
    )
    subset, stages = Subset(svm.support() if child.size else svm, child.bar), []
    for operator in child.operators:
        if deadline():
            break
        changed = operator(subset, context)
        subset = changed if changed.svm.machine.converged or not deadline() else subset
        stages += [subset] * (operator is condense)
    return list(dict.fromkeys([*stages, subset]))


def _work(sent: Broadcast, *task: Any) -> list[Individual]:
    with one_blas_thread(), cores.at_work():
        return _develop(sent.open(), *task)


def _develop(
    judge: Judge, child: Child, freedom: Freedom, rng: np.random.Generator, deadline: Deadline, is_due: bool
) -> list[Individual]:
    if deadline() and not is_due:
        return []
    return [Individual(one, judge(one.svm)) for one in bring_up(judge.reference, child, freedom, rng, deadline)]
