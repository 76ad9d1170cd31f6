"""Guided education: move a batch of rows, retrain, and keep the outcome if the loss and the rows' price fell."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from memetic.evolution.fitness import ROW_PRICE
from memetic.evolution.individual import Child
from memetic.evolution.margin_rule import margin_moves
from memetic.evolution.moves import choose_moves, forecast_moves
from memetic.evolution.problem import Problem
from memetic.evolution.pupil import Pupil, enrol

MAX_PAIRS = 1000  # of classes; move prediction takes them one at a time
TWO = False
ROUNDS = 8


@dataclass(frozen=True)
class Course:
    limit: int  # on the rows
    rounds: int

    @classmethod
    def up_to(cls, limit: int) -> "Course":
        return cls(limit, ROUNDS if limit <= 2000 else 4)

    @classmethod
    def last(cls, limit: int) -> "Course":
        return cls(limit, ROUNDS if limit <= 2000 else 2)


def educate(
    problem: Problem, child: Child, course: Course, rng: np.random.Generator, is_over: Callable[[], bool]
) -> Child:
    """Improve a child that is within the course's limit. Ends early once `is_over()`."""
    pupil = enrol(problem, child, course.limit, rng)
    predicts = problem.n_classes * (problem.n_classes - 1) // 2 <= MAX_PAIRS
    batch = max(4, len(pupil) // 5)
    for _ in range(course.rounds):
        if is_over():
            break
        room = course.limit - len(pupil)
        if not predicts:
            trial = pupil.after(margin_moves(pupil, batch, course.limit, rng))
        elif TWO and room < batch / 2:
            trial = _predicted(pupil, True, max(2, batch // 2), course.limit + batch, rng)
            if len(trial) > course.limit:
                trial = _predicted(trial, False, 0, course.limit, rng)
        else:
            trial = _predicted(pupil, True, batch, course.limit, rng)
        if len(trial) <= course.limit and _is_better(trial, pupil):
            pupil, batch = trial, min(int(1.5 * batch) + 1, max(8, len(trial) // 3))
        else:
            batch = max(2, batch // 2)
    return pupil.as_child(child)


def _predicted(pupil: Pupil, with_entrants: bool, batch: int, limit: int, rng: np.random.Generator) -> Pupil:
    moves = choose_moves(pupil, forecast_moves(pupil, with_entrants, rng), ROW_PRICE, batch, limit)
    return pupil.after(moves) if len(moves) else pupil


def _is_better(trial: Pupil, pupil: Pupil) -> bool:
    """A subset that the capped solver cannot finish might hang a stock one."""
    if pupil.machine.converged and not trial.machine.converged:
        return False
    return trial.total_loss + ROW_PRICE * len(trial) < pupil.total_loss + ROW_PRICE * len(pupil)
