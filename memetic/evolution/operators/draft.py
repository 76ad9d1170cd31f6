"""A subset while it is being improved, and the sample of rows that it is improved on."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from memetic.data.types import Array
from memetic.evolution.individual import Context
from memetic.problem.losses import Loss
from memetic.problem.problem import Svm
from memetic.svm.kernel import Points
from memetic.svm.machine import Machine
from memetic.svm.settings import Settings
from memetic.svm.solver import Effort

SAMPLE_ROWS, SAMPLE_PER_MEMBER = 8000, 15


@dataclass(frozen=True, eq=False)
class WorkingSet:
    """Rows to learn from and to choose from. A draft names them by position here."""

    rows: Array
    points: Points
    y: Array
    labels: Array
    weights: Array  # in the loss
    cost: Array
    aims: Array
    is_sure: Array  # whether the row may be chosen
    settings: Settings
    effort: Effort


@dataclass(frozen=True, eq=False)
class Draft:
    """Holds support vectors only, as other rows do not change the SVM."""

    working: WorkingSet
    members: Array
    machine: Machine
    margins: Array  # of the whole working set
    loss: Loss

    def __len__(self) -> int:
        return len(self.members)

    @cached_property
    def total_loss(self) -> float:
        return float(self.working.weights @ self.loss.of_rows(self.margins, self.working.aims))

    @cached_property
    def shortfalls(self) -> Array:
        return self.loss.shortfalls(self.margins, self.working.settings)

    @cached_property
    def pulls(self) -> Array:
        """How hard each row would pull at the SVM if it entered; zero for one that cannot."""
        pulls = np.abs(self.shortfalls).max(axis=1) * self.working.is_sure
        pulls[self.members] = 0
        return pulls

    def after(self, moves: Array) -> "Draft":
        """Retrain with each of the rows `moves` added, or removed if it is a member."""
        members = np.setxor1d(self.members, moves)
        start = Svm(self.members, self.working.settings, self.machine).coefficients_for(members)
        return _trained(self.working, members, start, self.loss)

    def as_svm(self) -> Svm:
        return Svm(self.working.rows[self.members], self.working.settings, self.machine, self.working.points.is_exact)


def open_draft(svm: Svm, context: Context) -> Draft:
    """Work on `svm` among the rows where the loss is or soon may be, and a thin, heavier sample of the rest."""
    reference, problem, settings = context.reference, context.problem, svm.settings
    # Classes that overlap everywhere look like wrong labels, so only some drafts allow for those.
    aims = problem.loss.aims(reference.taught, reference.label_noise * int(context.rng.integers(2)))
    count, chance = max(SAMPLE_ROWS, SAMPLE_PER_MEMBER * context.size), np.ones(len(problem.rows))
    if count < len(chance):
        slopes, curvatures = problem.loss.derivatives(problem.margins(svm, problem.rows), aims)
        interest = np.sqrt(np.abs(slopes).sum(axis=1) + curvatures.sum(axis=1))
        chance = inclusion_chances(problem.weights[problem.rows] * (interest + interest.mean() / 4), count)
        chance[np.searchsorted(problem.rows, np.concatenate([svm.rows, context.offered]))] = 1
    at = np.flatnonzero(context.rng.random(len(chance)) < chance)
    rows = problem.rows[at]
    working = WorkingSet(
        rows=rows,
        points=problem.embed(rows, settings, svm.is_exact),
        y=problem.y[rows],
        labels=problem.labels[rows],
        weights=(problem.weights[rows] / chance[at]).astype(np.float32),
        cost=settings.C * problem.costs[rows],
        aims=aims[at],
        is_sure=reference.are_sure(0)[at],
        settings=settings,
        effort=context.effort,
    )
    return _trained(working, np.searchsorted(rows, svm.rows), svm.machine.alpha, problem.loss)


def inclusion_chances(interest: Array, count: int) -> Array:
    """Chances in proportion to `interest`, but at most 1, that sum to about `count`."""
    if count >= interest.size:
        return np.ones_like(interest)
    chance = interest
    for _ in range(3):
        chance = np.minimum(1, chance * (count / (float(chance.sum()) + 1e-20)))
    return chance


def _trained(working: WorkingSet, members: Array, start: Array, loss: Loss) -> Draft:
    basis = working.points[members]
    machine = loss.train(basis, working.y[members], working.cost[members], working.settings, start, working.effort)
    support = machine.support()
    machine = machine.take(support)
    margins = loss.margins(machine, basis[support], working.points, working.y)
    return Draft(working, members[support], machine, margins, loss.fitted(margins, working.aims, working.weights))
