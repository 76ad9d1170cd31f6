"""A tuned stock SVM: on the user's own choice of rows, on the best of many random samples, or on all rows."""

import time
from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from memetic.comparison.entry import Entry, Unaffordable, stock_entry, svc_params
from memetic.comparison.tuning import FIRST_ROWS, draw_judges, quick_svm, risk, tune
from memetic.data.errors import InputError
from memetic.data.rows import Rows
from memetic.data.sampling import draw_stratified
from memetic.data.types import Array, Matrix
from memetic.problem.task import Task
from memetic.svm import cores
from memetic.svm.settings import Settings

PILOT_ROWS = 2 * FIRST_ROWS - 1  # the most that `tune` takes at one go
TUNING_FACTOR = 4  # tuning and fitting over fitting alone, roughly

# From scaled rows, their labels or targets, a size and a generator, to the positions of the chosen rows.
Selector: TypeAlias = Callable[[Matrix, Array, int, np.random.Generator], ArrayLike]


def tuned_entry(
    rows: Rows, task: Task, chosen: Array, rng: np.random.Generator, start: Settings | None = None
) -> Entry:
    return stock_entry(rows.only(chosen), task, svc_params(tune(rows, task, chosen, rng, start=start)))


def selected_rows(name: str, selector: Selector, rows: Rows, task: Task, size: int, rng: np.random.Generator) -> Entry:
    chosen = np.asarray(selector(rows.X[rows.active], rows.y.copy(), size, rng))
    if chosen.ndim != 1 or chosen.dtype.kind not in "iu" or not np.isin(chosen, rows.active).all():
        raise InputError(f"the selector {name!r} must return a list of positions in the X that it is given")
    if not all(map(len, rows.only(chosen).by_class())):
        raise InputError(f"the selector {name!r} must return a row of each class")
    return tuned_entry(rows, task, np.unique(chosen), rng)


def best_random_rows(rows: Rows, task: Task, size: int, rng: np.random.Generator, seconds: float) -> Entry:
    """The best of as many random subsets as can be tried in `seconds`. Tuning, before and after, is not counted."""
    first = rows.draw(size, rng)
    settings, judges, groups = tune(rows, task, first, rng), draw_judges(rows, rng), rows.by_class()
    end = time.perf_counter() + seconds

    def judged(sample: Array) -> tuple[float, Array]:
        return risk(quick_svm(rows.only(sample).copied(), task, settings), judges, task), sample

    def keep_drawing(own_rng: np.random.Generator) -> tuple[float, Array]:
        leader = judged(first)
        while time.perf_counter() < end:
            leader = min(leader, judged(draw_stratified(groups, size, own_rng)), key=lambda found: found[0])
        return leader

    best = min(cores.each(keep_drawing, rng.spawn(cores.count())), key=lambda found: found[0])[1]
    return tuned_entry(rows, task, best, rng, settings)


def full_svm(rows: Rows, task: Task, rng: np.random.Generator, seconds: float) -> Entry:
    """A tuned stock SVM, unless a fit on a sample foretells that it would take more than `seconds`."""
    sample = rows.draw(PILOT_ROWS, rng)
    settings = tune(rows, task, sample, rng)
    pilot = stock_entry(rows.only(sample), task, svc_params(settings))
    if len(sample) == len(rows):
        return pilot
    expected = TUNING_FACTOR * (pilot.fit_seconds or 0) * (len(rows) / len(sample)) ** 2
    if expected > seconds:
        span = f"{expected:.0f} seconds" if expected < 120 else f"{expected / 60:,.0f} minutes"
        raise Unaffordable(f"it would take roughly {span} on {len(rows):,} rows; name it as a method to run it")
    return tuned_entry(rows, task, rows.active, rng, settings)
