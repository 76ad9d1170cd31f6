"""Fitting a basis's coefficients to all training rows, as tightly as the validation rows allow."""

import math

import numpy as np

from memetic.data.types import Array
from memetic.evolution.individual import Child
from memetic.evolution.problem import PANEL_ROWS, Problem
from memetic.evolution.stopping import Deadline
from memetic.svm.loss import Loss
from memetic.svm.machine import Machine
from memetic.svm.refit import MAX_PAIRS, Refit, refit_cost

RIDGES = (0.3, 0.03, 0.003, 0.0003)
MAX_COST = 1.2e12
LEAST_JUDGES = 50


def can_refit(problem: Problem, child: Child, machine: Machine) -> bool:
    return (
        np.isin(problem.validation, child.rows, invert=True).sum() >= LEAST_JUDGES
        and child.settings.kernel.name != "sigmoid"  # it has no norm to penalize
        and math.comb(problem.n_classes, 2) <= MAX_PAIRS
        and refit_cost(machine, problem.class_sizes * min(1, PANEL_ROWS / problem.n_rows)) <= MAX_COST
    )


class Refitting:
    """Starts from `machine` on the child's rows. `rows` are the training rows and then the validation rows."""

    def __init__(self, problem: Problem, child: Child, machine: Machine, rng: np.random.Generator) -> None:
        sample, self.judges = problem.draw(PANEL_ROWS, rng), problem.weigh(problem.validation)
        self.rows, self.weights = (
            np.append(sample.rows, self.judges.rows),
            np.append(sample.weights, self.judges.weights),
        )
        self.is_judge = np.arange(len(self.rows)) >= len(sample.rows)
        self.basis, self.points = (
            problem.embed(rows, child.settings, child.is_exact) for rows in (child.rows, self.rows)
        )
        self.labels, self.is_outside = problem.labels[self.rows], ~np.isin(self.judges.rows, child.rows)
        self._refit, self._loss = Refit(machine, self.basis, self.points, self.labels), Loss(problem.noise)
        self._ridge = RIDGES[0]

    def judged(self, deadline: Deadline) -> tuple[Machine, Array] | None:
        """The best fit without the validation rows, and the weighted losses of those outside the basis."""
        best, weights = None, self.judges.weights
        for ridge in RIDGES:
            machine = self._refit.solve(self.weights * ~self.is_judge, ridge, deadline)
            margins = self.margins(machine, self.is_judge)
            losses = (weights * self._loss.fitted(margins, weights).of_rows(margins))[self.is_outside]
            if deadline() or (best is not None and losses.mean() > 0.995 * best[1].mean()):
                break
            best, self._ridge = (machine, losses), ridge
        return best

    def whole(self, deadline: Deadline) -> Machine:
        """The fit to all rows, as tight as the one that was judged best."""
        return self._refit.solve(self.weights, self._ridge, deadline)

    def margins(self, machine: Machine, among: Array | slice) -> Array:
        return machine.margins(self.basis, self.points[among], self.labels[among])
