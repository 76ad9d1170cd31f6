"""Choosing C and gamma for a given sample of rows, by the loss on rows outside it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from memetic.data.sampling import deal_folds
from memetic.data.types import Array
from memetic.evolution.fitness import SEARCH_TOLERANCE
from memetic.evolution.problem import Problem, Sample
from memetic.svm.loss import Loss
from memetic.svm.settings import Settings
from memetic.svm.solver import train

JUDGE_ROWS = 6000
FOLDS = 4
EFFORT = 30  # solver steps for each row; settings that need more are poor starts anyway
MAX_STEPS = 8


@dataclass(frozen=True, eq=False)
class Trial:
    """Rows to train on, each set with rows to judge by."""

    problem: Problem
    splits: list[tuple[Array, Sample]]

    def losses(self, settings: Settings) -> Array:
        """The weighted loss of each judging row, such that the mean is the loss."""
        problem, parts = self.problem, []
        for rows, judges in self.splits:
            basis = problem.embed(rows, settings)
            cost = problem.cost(rows, settings.C)
            machine = train(basis, problem.labels[rows], problem.n_classes, cost, None, 5 * SEARCH_TOLERANCE, EFFORT)
            support = machine.support()
            points = problem.embed(judges.rows, settings)
            parts.append(machine.take(support).margins(basis[support], points, judges.labels))
        margins, weights = np.concatenate(parts), np.concatenate([judges.weights for _, judges in self.splits])
        return Loss(problem.noise).fitted(margins, weights).of_rows(margins) * weights / weights.mean()


def make_trial(problem: Problem, rows: Array, rng: np.random.Generator) -> Trial | None:
    """Judge `rows` by other rows if there are enough, or else by cross-validation. None if even that is impossible."""
    if problem.n_rows - len(rows) >= max(len(rows) // 2, 20 * problem.n_classes):
        sample = problem.draw(min(JUDGE_ROWS, max(problem.n_rows // 2, len(rows))) + len(rows), rng)
        rest = ~np.isin(sample.rows, rows)
        return Trial(problem, [(rows, Sample(sample.rows[rest], sample.labels[rest], sample.weights[rest]))])
    folds = deal_folds(problem.labels[rows], FOLDS, rng)
    splits = [(rows[folds != fold], problem.weigh(rows[folds == fold])) for fold in range(FOLDS) if fold in folds]
    return Trial(problem, splits) if splits else None


def tune(
    trial: Trial, start: Settings, tunes_C: bool, tunes_gamma: bool, is_over: Callable[[], bool]
) -> tuple[Settings, Array]:
    """Walk a grid of C and gamma downhill from `start`. Returns the best settings and their `Trial.losses`."""
    directions = [(0, 1), (0, -1)] * tunes_gamma + [(1, 0), (-1, 0)] * tunes_C + [(1, -1)] * (tunes_C and tunes_gamma)
    best, seen = (0, 0), {(0, 0): (start, trial.losses(start))}
    improved = True
    while improved:
        improved = False
        for C_step, gamma_step in directions:
            while (at := (best[0] + C_step, best[1] + gamma_step)) not in seen and max(map(abs, at)) <= MAX_STEPS:
                if is_over():
                    return seen[best]
                settings = start.scaled(C=4.0 ** at[0], gamma=2.5 ** at[1])
                seen[at] = settings, trial.losses(settings)
                if not seen[at][1].mean() < 0.99 * seen[best][1].mean():
                    break
                best, improved = at, True
    return seen[best]


def is_clearly_lower(losses: Array, others: Array, errors: float = 1.0) -> bool:
    """Whether `losses` are lower on average than the same rows' `others`, by more than `errors` standard errors."""
    gains = others - losses
    return bool(len(gains) and gains.mean() > errors * gains.std() / np.sqrt(len(gains)))
