"""Where the frontier has no subset of a size, and how that is mended past the sizes that are bred."""

import math
from dataclasses import replace
from itertools import pairwise

import numpy as np

from memetic.evolution.breeding import BREEDING
from memetic.evolution.individual import Individual, Subset
from memetic.problem.deadline import Deadline
from memetic.problem.judge import Judge
from memetic.problem.reference import EFFORT
from memetic.problem.tuning import Freedom
from memetic.svm import cores

Hole = tuple[Individual, Individual]


def find_holes(frontier: list[Individual], full: Individual) -> list[Hole]:
    """Neighbours that are far apart in size."""
    pairs = pairwise([*(one for one in frontier if len(one) < len(full)), full])
    return [(low, high) for low, high in pairs if len(high) > BREEDING.hole * len(low)]


def bridge(holes: list[Hole], judge: Judge, freedom: Freedom, aim: float, deadline: Deadline) -> list[Individual]:
    """Sizes past a subset that is within `aim`. It has no doubts to grow by, so sure support vectors join it."""
    reference, full, steps = judge.reference, judge.reference.svm, []
    surest = full.rows[np.argsort(-reference.sureness[np.searchsorted(reference.problem.rows, full.rows)])]
    for low, high in holes:
        count = math.ceil(math.log(len(high) / len(low), BREEDING.hole))
        sizes = np.geomspace(len(low), len(high), count + 1)[1:-1].astype(int)
        steps += [(low, size) for size in sizes.tolist() if low.verdict.bound <= aim]

    def between(step: tuple[Individual, int]) -> Individual | None:
        (low, size), effort = step, replace(EFFORT, is_over=deadline)
        share = math.log(size / len(low)) / math.log(max(size, len(full)) / len(low))
        rows, settings = np.union1d(low.svm.rows, surest[: size - len(low)]), low.svm.settings
        ratios = full.settings.C / settings.C, full.settings.kernel.gamma / settings.kernel.gamma
        tried: list[Individual] = []
        for towards in (share, 0, 1):
            if deadline() or any(one.verdict.bound <= aim for one in tried):
                break
            svm = reference.problem.fit(rows, freedom.move(settings, *(ratio**towards for ratio in ratios)), effort)
            tried += [] if deadline() else [Individual(Subset(svm), judge(svm))]
        return min(tried, key=lambda one: one.verdict.bound, default=None)

    return list(filter(None, cores.each(between, steps[::-1])))


def trim(judge: Judge, freedom: Freedom, tolerance: float, deadline: Deadline) -> list[Individual]:
    """The full SVM without the rows that it gets most wrong, or with a wider tube. Both leave fewer support vectors."""
    reference, full, trimmed = judge.reference, judge.reference.svm, []
    for bar, widening in BREEDING.trims:
        if deadline():
            break
        rows = full.rows if freedom.epsilon else reference.problem.rows[reference.are_sure(bar)]
        settings, effort = freedom.move(full.settings, epsilon=widening), replace(EFFORT, is_over=deadline)
        svm = reference.problem.fit(rows, settings, effort, full).support()
        if deadline():
            break
        trimmed.append(Individual(Subset(svm, bar), judge(svm)))
        if trimmed[-1].verdict.bound > tolerance:
            break
    return trimmed
