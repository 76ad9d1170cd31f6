"""Condensation: add sure rows that the subset doubts, until it doubts none."""

import numpy as np

from memetic.data.types import Array
from memetic.evolution.individual import Context, Subset

BATCH_SHARE, LEAST_BATCH = 0.3, 8  # of the subset; in rows
SETTLED_SHARE = 0.04  # of the subset: with fewer rows in doubt, a level is done
LEVEL_STEP, LEAST_LEVEL = 0.75, 0.02
MOST_STEPS = 80
SCANNED_ROWS = 2000  # at once, or more for a large batch


def condense(subset: Subset, context: Context) -> Subset:
    """Settle the errors first, and then ever smaller doubts for as long as the subset is under its size.

    A subset is at its worst just before a level is done, so it may run on to its reach.
    """
    reference, problem, svm = context.reference, context.problem, subset.svm
    if len(subset) > context.size:
        return subset
    sure = context.rng.permutation(np.flatnonzero(reference.are_sure(subset.bar)))
    rows, level, at = problem.rows[sure], 1.0, 0
    points = problem.embed(rows, svm.settings, svm.is_exact)
    doubts = np.zeros(len(rows))

    def scan(batch: int) -> None:
        """Go on round the sure rows until a batch is in doubt, or all are seen."""
        nonlocal at
        basis, step = problem.embed(svm.rows, svm.settings, points.is_exact), max(SCANNED_ROWS, 4 * batch)
        doubts[:] = 0
        for seen in range(0, len(rows), step):
            part = (at + np.arange(min(step, len(rows) - seen))) % len(rows)
            margins = problem.loss.margins(svm.machine, basis, points[part], problem.y[rows[part]])
            doubts[part] = problem.loss.doubts(margins, reference.margins[sure[part]]) * ~np.isin(rows[part], svm.rows)
            at += len(part)
            if len(doubted()) >= batch or context.effort.is_over():
                break

    def doubted() -> Array:
        return rows[doubts > level]

    for _ in range(MOST_STEPS):
        batch = max(LEAST_BATCH, int(BATCH_SHARE * len(svm)))
        scan(batch)
        while len(doubted()) <= SETTLED_SHARE * len(svm):
            level *= LEVEL_STEP
            if len(svm) >= 0.9 * context.size or level < LEAST_LEVEL:
                return subset
        entering = context.rng.permutation(doubted())[: min(batch, max(0, context.reach - len(svm)))]
        if len(entering) <= SETTLED_SHARE * len(svm):
            break
        larger = context.refit(subset, np.concatenate([svm.rows, entering]))
        if not larger.svm.machine.converged or np.array_equal(larger.svm.rows, svm.rows):
            break
        subset, svm = larger, larger.svm
    return subset
