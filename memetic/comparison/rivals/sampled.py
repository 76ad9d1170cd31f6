"""Random subsets."""

import time

import numpy as np

from memetic.comparison.entry import Entry, stock_entry, svc_params
from memetic.comparison.training import Training
from memetic.comparison.tuning import draw_judges, quick_svm, risk, tune
from memetic.data.sampling import draw_stratified
from memetic.data.types import Array


def tuned_entry(training: Training, rows: Array, rng: np.random.Generator) -> Entry:
    return stock_entry(training, rows, svc_params(tune(training, rows, rng)))


def random_rows(training: Training, size: int, rng: np.random.Generator) -> Entry:
    return tuned_entry(training, training.draw(size, rng), rng)


def best_random_rows(training: Training, size: int, rng: np.random.Generator, seconds: float) -> Entry:
    """The best of as many random subsets as can be tried in `seconds`. Tuning, before and after, is not counted."""
    best = training.draw(size, rng)
    settings, judges = tune(training, best, rng), draw_judges(training, rng)
    X, y, groups = training.scaled(judges), training.y[judges], training.groups()
    end = time.perf_counter() + seconds

    def judged(rows: Array) -> tuple[float, Array]:
        return risk(quick_svm(training.scaled(rows), training.y[rows], settings), X, y), rows

    def keep_drawing(own_rng: np.random.Generator) -> tuple[float, Array]:
        leader = judged(best)
        while time.perf_counter() < end:
            leader = min(leader, judged(draw_stratified(groups, size, own_rng)), key=lambda found: found[0])
        return leader

    rows = min(training.each(keep_drawing, rng.spawn(training.threads)), key=lambda found: found[0])[1]
    return stock_entry(training, rows, svc_params(tune(training, rows, rng, start=settings)))
