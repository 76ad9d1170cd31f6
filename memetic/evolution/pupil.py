"""A subset under education, and the sample of rows that it learns from."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from memetic.data.types import Array
from memetic.evolution.fitness import SEARCH_TOLERANCE, fit
from memetic.evolution.individual import Child
from memetic.evolution.problem import PANEL_ROWS, Problem
from memetic.svm.kernel import Points
from memetic.svm.loss import Loss
from memetic.svm.machine import Machine
from memetic.svm.solver import train

SURVEY_ROWS = 50_000
FOCUS_ROWS = 10_000
FOCUS_PER_MEMBER = 15


@dataclass(frozen=True, eq=False)
class Lesson:
    """Rows to learn from and to choose from. All that follows names them by position here."""

    rows: Array
    points: Points
    labels: Array
    weights: Array  # in the loss; zero for a row that is here only to be chosen
    cost: Array
    offered: Array


@dataclass(frozen=True, eq=False)
class Pupil:
    """Holds support vectors only, as other rows do not change the SVM."""

    lesson: Lesson
    members: Array
    machine: Machine
    margins: Array  # of all the lesson's rows
    loss: Loss

    def __len__(self) -> int:
        return len(self.members)

    @cached_property
    def total_loss(self) -> float:
        return float(self.lesson.weights @ self.loss.of_rows(self.margins))

    @property
    def n_wrong(self) -> float:
        return float(self.lesson.weights @ (self.margins.min(axis=1) <= 0))

    @cached_property
    def beliefs(self) -> tuple[Array, Array]:
        return self.loss.beliefs(self.margins)

    @cached_property
    def admissible(self) -> Array:
        """Which rows would change the SVM by entering, and are probably labelled rightly."""
        admissible = (self.margins.min(axis=1) < 1 - SEARCH_TOLERANCE) & (self.beliefs[1] > 0.5)
        admissible[self.members] = False
        return admissible

    def after(self, moves: Array) -> "Pupil":
        """Retrain with each of the rows `moves` added, or removed if it is a member."""
        lesson, members = self.lesson, np.setxor1d(self.members, moves)
        start = np.zeros((len(members), self.machine.n_classes - 1))
        _, here, there = np.intersect1d(members, self.members, assume_unique=True, return_indices=True)
        start[here] = self.machine.alpha[there]
        basis, labels = lesson.points[members], lesson.labels[members]
        machine = train(basis, labels, self.machine.n_classes, lesson.cost[members], start, SEARCH_TOLERANCE)
        support = machine.support()
        machine = machine.take(support)
        margins = machine.margins(basis[support], lesson.points, lesson.labels)
        return Pupil(lesson, members[support], machine, margins, self.loss.fitted(margins, lesson.weights, steps=1))

    def as_child(self, child: Child) -> Child:
        return replace(
            child, rows=self.lesson.rows[self.members], start=self.machine.alpha, is_exact=self.lesson.points.is_exact
        )


def enrol(problem: Problem, child: Child, limit: int, rng: np.random.Generator) -> Pupil:
    """Train the child, and gather a lesson for it: rows near its borders, and a thin, heavier sample of the rest."""
    machine, is_exact = fit(problem, child)
    support = machine.support()
    members, machine = child.rows[support], machine.take(support)

    survey = problem.draw(min(PANEL_ROWS, max(SURVEY_ROWS, 200 * limit)), rng)
    rows = np.union1d(survey.rows, np.concatenate([members, child.offered]))
    weights = np.zeros(len(rows), np.float32)
    weights[np.searchsorted(rows, survey.rows)] = survey.weights
    points, labels = problem.embed(rows, child.settings, is_exact), problem.labels[rows]
    margins = machine.margins(points[np.searchsorted(rows, members)], points, labels)
    loss = Loss(problem.noise).fitted(margins, weights)

    rivals, trust = loss.beliefs(margins)
    interest = weights * (np.sqrt(rivals.sum(axis=1) * trust) + 0.05)
    chance = inclusion_chances(interest, max(FOCUS_ROWS, FOCUS_PER_MEMBER * limit))
    chance[np.searchsorted(rows, np.concatenate([members, child.offered]))] = 1
    kept = np.flatnonzero(rng.random(len(rows)) < chance)
    rows, cost = rows[kept], problem.cost(rows[kept], child.settings.C)
    offered = np.searchsorted(rows, child.offered)
    lesson = Lesson(rows, points[kept], labels[kept], weights[kept] / chance[kept], cost, offered)
    return Pupil(lesson, np.searchsorted(rows, members), machine, margins[kept], loss)


def inclusion_chances(interest: Array, count: int) -> Array:
    """Chances in proportion to `interest`, but at most 1, that sum to about `count`."""
    if count >= interest.size:
        return np.ones_like(interest)
    chance = interest
    for _ in range(3):
        chance = np.minimum(1, chance * (count / (float(chance.sum()) + 1e-20)))
    return chance
