"""Guided education: move a batch of rows, retrain, and keep the outcome if the loss and the rows' price fell."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from memetic.evolution.fitness import ROW_PRICE
from memetic.evolution.individual import Child
from memetic.evolution.margin_rule import margin_moves
from memetic.evolution.moves import choose_moves, forecast_moves
from memetic.evolution.problem import Problem
from memetic.evolution.pupil import Pupil, enrol

# Move prediction takes the class pairs one at a time, and each patch of support vectors too.
MANY_PAIRS, MAX_PAIRS = 20, 1000
MANY_ROWS, CHEAP_ROWS = 1000, 2500  # support vectors; past the second, growth is left to the margin rule
ROUNDS, DEAR_ROUNDS, MAX_FAILURES = 8, 4, 3
MAX_STEPS, MAX_SWAPS = 40, 8  # of the margin rule when it runs alone


@dataclass(frozen=True)
class Course:
    limit: int  # on the rows
    ceiling: int  # on a pioneer's rows
    doubt: float  # the margin under which the margin rule admits a row


def educate(
    problem: Problem, child: Child, course: Course, rng: np.random.Generator, is_over: Callable[[], bool]
) -> Child:
    """Improve a child that is within the course's limit. Ends early once `is_over()`."""
    n_pairs = math.comb(problem.n_classes, 2)
    if child.is_pioneer or n_pairs > MAX_PAIRS:
        limit = course.ceiling if child.is_pioneer else course.limit
        return complete(enrol(problem, child, limit, rng), limit, course.doubt, rng, is_over).as_child(child)
    pupil = enrol(problem, child, course.limit, rng)
    batch = max(4, min(len(pupil) // 4, max(len(pupil) // 10, course.limit - len(pupil))))
    barred, failures, may_skimp = pupil.members[:0], 0, True
    for _ in range(ROUNDS if len(pupil) <= MANY_ROWS and n_pairs <= MANY_PAIRS else DEAR_ROUNDS):
        if failures == MAX_FAILURES or is_over():
            break
        skimps = may_skimp and CHEAP_ROWS < len(pupil) < 0.9 * course.limit
        if skimps:
            moves = margin_moves(pupil, batch, course.limit, course.doubt, rng)
        else:
            moves = choose_moves(pupil, forecast_moves(pupil, barred, rng), ROW_PRICE, batch, course.limit)
        trial = pupil.after(moves) if len(moves) else pupil
        if len(trial) <= course.limit and _is_better(trial, pupil):
            pupil, barred, failures = trial, barred[:0], 0
            batch = min(int(1.5 * min(batch, len(moves))) + 4, max(8, len(trial) // 3))
        elif skimps:
            may_skimp = False
        else:
            # The first moves promised the most, so theirs were the likeliest mistakes.
            batch, barred, failures = max(2, batch // 2), np.append(barred, moves[: 1 + len(moves) // 8]), failures + 1
    return pupil.as_child(child)


def complete(pupil: Pupil, limit: int, doubt: float, rng: np.random.Generator, is_over: Callable[[], bool]) -> Pupil:
    """Follow the margin rule until hardly a row is in doubt, or the limit is reached and a few swaps are made.

    The loss often rises on the way, so no step is judged; fitness judges the outcome.
    """
    swaps = 0
    for _ in range(MAX_STEPS):
        moves = margin_moves(pupil, max(20, len(pupil) // 3), limit, doubt, rng)
        swaps += len(pupil) > 0.9 * limit
        if len(moves) <= len(pupil) // 100 or swaps > MAX_SWAPS or is_over():
            break
        pupil = pupil.after(moves)
    return pupil


def _is_better(trial: Pupil, pupil: Pupil) -> bool:
    if pupil.machine.converged and not trial.machine.converged:
        return False  # a subset that the capped solver cannot finish might hang a stock one
    return trial.total_loss + ROW_PRICE * len(trial) < pupil.total_loss + ROW_PRICE * len(pupil)
