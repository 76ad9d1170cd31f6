"""Guided education: move a batch of rows, retrain, and keep the outcome if the loss and the rows' price fell."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from memetic.evolution.individual import Child
from memetic.evolution.margin_rule import margin_moves, weakest_members
from memetic.evolution.moves import choose_moves, forecast_moves
from memetic.evolution.problem import Problem
from memetic.evolution.pupil import Pupil, enrol
from memetic.evolution.reshaping import reshaped

ROW_PRICE = 0.3  # nats of loss that a row must save
# Move prediction takes the class pairs one at a time, and each patch of support vectors too.
MANY_PAIRS, MAX_PAIRS = 20, 1000
MANY_ROWS, CHEAP_ROWS = 1000, 2500  # support vectors; past the second, growth is left to the margin rule
ROUNDS, DEAR_ROUNDS, MAX_FAILURES = 8, 4, 3
BUDGET_DOUBT, DOUBT, SPARING_DOUBT = 0.7, 0.5, 0.25  # margins
OVERSHOOT = 1.5
MAX_STEPS, MAX_SWAPS = 40, 8  # of the margin rule when it runs alone


@dataclass(frozen=True)
class Course:
    limit: int  # on the rows
    is_sparing: bool  # with rows; a user who names a size wants it well spent instead

    def doubt(self, pupil: Pupil) -> float:
        """The margin under which the margin rule admits a row. Small classes need the thicker one."""
        if not self.is_sparing:
            return BUDGET_DOUBT
        return SPARING_DOUBT if len(pupil) > MANY_ROWS * pupil.machine.n_classes else DOUBT


def educate(
    problem: Problem, child: Child, course: Course, rng: np.random.Generator, is_over: Callable[[], bool]
) -> Child:
    """Improve a child that is within the course's limit. Ends early once `is_over()`."""
    n_pairs = math.comb(problem.n_classes, 2)
    if n_pairs > MAX_PAIRS:
        limit = child.reach or course.limit
        return complete(enrol(problem, child, limit, rng), limit, course, rng, is_over).as_child(child)
    if child.reach:
        # The margin rule is at its worst just before it is done, so it may overshoot, and the excess is pruned.
        limit = int(OVERSHOOT * child.reach)
        pupil = complete(enrol(problem, child, limit, rng), limit, course, rng, is_over)
        return _pruned(pupil, child.reach, rng, is_over).as_child(child)
    pupil = enrol(problem, child, course.limit, rng)
    if child.reshapes:
        child = replace(child, settings=reshaped(problem, pupil, child.settings, rng, is_over))
        pupil = enrol(problem, child, course.limit, rng)
    batch = max(4, min(len(pupil) // 4, max(len(pupil) // 10, course.limit - len(pupil))))
    barred, failures, may_skimp = pupil.members[:0], 0, True
    for _ in range(ROUNDS if len(pupil) <= MANY_ROWS and n_pairs <= MANY_PAIRS else DEAR_ROUNDS):
        if failures == MAX_FAILURES or is_over():
            break
        skimps = may_skimp and CHEAP_ROWS < len(pupil) < 0.9 * course.limit
        if skimps:
            moves = margin_moves(pupil, batch, course.limit, course.doubt(pupil), rng)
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


def complete(pupil: Pupil, limit: int, course: Course, rng: np.random.Generator, is_over: Callable[[], bool]) -> Pupil:
    """Follow the margin rule until hardly a row is in doubt, or the limit is reached and a few swaps are made.

    The loss often rises on the way, so no step is judged; fitness judges the outcome.
    """
    swaps = 0
    for _ in range(MAX_STEPS):
        moves = margin_moves(pupil, max(20, len(pupil) // 3), limit, course.doubt(pupil), rng)
        swaps += len(pupil) > 0.9 * limit
        if len(moves) <= len(pupil) // 100 or swaps > MAX_SWAPS or is_over():
            break
        pupil = pupil.after(moves)
    return pupil


def _pruned(pupil: Pupil, limit: int, rng: np.random.Generator, is_over: Callable[[], bool]) -> Pupil:
    """Remove the rows that are missed least, a tenth at a time, with a few swaps to mend the gaps."""
    while len(pupil) > limit:
        target = max(limit, int(0.9 * len(pupil)))
        forecast = None if is_over() else forecast_moves(pupil, pupil.members[:0], rng)
        moves = (
            pupil.members[:0] if forecast is None else choose_moves(pupil, forecast, ROW_PRICE, len(pupil) // 6, target)
        )
        pruned = pupil.after(moves) if len(moves) else pupil
        pupil = pruned if len(pruned) < len(pupil) else pupil.after(weakest_members(pupil, len(pupil) - limit))
    return pupil


def _is_better(trial: Pupil, pupil: Pupil) -> bool:
    if pupil.machine.converged and not trial.machine.converged:
        return False  # a subset that the capped solver cannot finish might hang a stock one
    return trial.total_loss + ROW_PRICE * len(trial) < pupil.total_loss + ROW_PRICE * len(pupil)
