"""Leaving mislabelled rows out of the search, as judged by a model that all rows have a say in."""

import math
from dataclasses import replace

import numpy as np

from memetic.data.sampling import RARE_CLASS
from memetic.data.types import Array
from memetic.evolution.problem import Problem, Sample
from memetic.evolution.stopping import Deadline
from memetic.selection.options import Options
from memetic.svm.loss import Loss
from memetic.svm.machine import Machine
from memetic.svm.refit import MAX_PAIRS, Refit, faint_alpha
from memetic.svm.settings import Settings

BASIS_ROWS, TAUGHT_ROWS = 500, 50_000
RIDGE, ROUNDS = 0.03, 5
GAMMAS = (1, 0.4, 2.5)  # times the pilot's


def without_wrong_labels(
    problem: Problem, settings: Settings, options: Options, deadline: Deadline, rng: np.random.Generator
) -> tuple[Problem, Settings]:
    """The problem less the rows whose label the teacher takes to be wrong, and the settings that suited the teacher.

    A class that would all but vanish stays whole.
    """
    if not problem.noise or not len(problem.validation) or math.comb(problem.n_classes, 2) > MAX_PAIRS:
        return problem, settings
    anchors = problem.draw(max(2 * problem.n_classes, min(BASIS_ROWS, problem.n_rows // 10)), rng)
    sample, judges = problem.draw(TAUGHT_ROWS, rng), problem.weigh(problem.validation)
    variants = [
        settings.scaled(gamma=factor)
        for factor in (GAMMAS if options.gamma is None and settings.kernel.name != "linear" else [1])
    ]
    teachers = [_Teacher(problem, variant, anchors, sample, deadline) for variant in variants]
    if deadline():
        return problem, settings
    teacher = min(teachers, key=lambda one: float(judges.weights @ one.loss.of_rows(one.margins(judges.rows))))
    groups = [kept if len(kept := teacher.believed(group)) >= RARE_CLASS else group for group in problem.groups]
    return replace(problem, groups=groups, validation=teacher.believed(problem.validation), noise=0.0), teacher.settings


class _Teacher:
    """A kernel model on a random basis, fitted again and again to the rows that it believes."""

    def __init__(
        self, problem: Problem, settings: Settings, anchors: Sample, sample: Sample, deadline: Deadline
    ) -> None:
        self._problem, self.settings, self.loss = problem, settings, Loss(problem.noise, most=np.inf)
        self._basis, points = problem.embed(anchors.rows, settings), problem.embed(sample.rows, settings)
        faint = faint_alpha(len(self._basis), problem.n_classes)
        self._machine = Machine(anchors.labels, faint, np.zeros((problem.n_classes,) * 2))
        refit, weights = Refit(self._machine, self._basis, points, sample.labels), sample.weights
        for _ in range(ROUNDS):
            self._machine = refit.solve(weights, RIDGE, deadline)
            margins = self._machine.margins(self._basis, points, sample.labels)
            self.loss = self.loss.fitted(margins, sample.weights)
            weights = sample.weights * (self.loss.beliefs(margins)[1] > 0.5)

    def margins(self, rows: Array) -> Array:
        points = self._problem.embed(rows, self.settings)
        return self._machine.margins(self._basis, points, self._problem.labels[rows])

    def believed(self, rows: Array) -> Array:
        chunks = np.array_split(rows, 1 + len(rows) // TAUGHT_ROWS)
        return rows[np.concatenate([self.loss.beliefs(self.margins(part))[1] > 0.5 for part in chunks])]
