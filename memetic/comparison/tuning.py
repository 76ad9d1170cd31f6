"""Tuning a rival's C and gamma for the very rows that it will train on, by other training rows."""

import math
from collections.abc import Callable
from functools import partial
from itertools import product

import numpy as np
from scipy import sparse

from memetic.assess.splits import Split
from memetic.comparison.entry import scores_of
from memetic.data.columns import WIDE
from memetic.data.rows import Rows
from memetic.data.types import Array
from memetic.problem import tuning
from memetic.problem.task import Task
from memetic.problem.tuning import Trial
from memetic.svm import cores
from memetic.svm.kernel import Kernel
from memetic.svm.model import Model
from memetic.svm.scores import Voter
from memetic.svm.settings import Settings
from memetic.svm.solver import Effort

Learner = Callable[[Rows, Task, Settings], Voter]  # from all of the rows' X

JUDGE_ROWS, LEAST_JUDGE_ROWS = 5000, 1000
JUDGE_DECISIONS = 5_000_000  # for each setting, over all pairs of classes
FOLDS, FOLDED_JUDGE_ROWS = 5, 3000  # folds are used until they have judged this many rows
FIRST_ROWS, GROWTH = 1500, 5  # a large set is tuned on a sample first, then on ever more of it
START_GRID = list(product((0.25, 4, 64), (1 / 16, 1 / 4, 1, 4, 16)))  # factors on C and gamma
START_GRID += [(4, 64), (4, 256), (4, 1024), (1024, 1)]  # far probes, since no slope leads off a plateau
EPSILON_STEPS = (1, 1 / 4, 3)  # factors
AUC_WEIGHT = 0.1  # accuracy is the aim; AUC shows the way where accuracy is flat
EXACT_ROWS = 500
SOLVER_STEPS, LEAST_EFFORT = 300_000, 50  # in all, and for each row


def risk(voter: Voter, judges: Rows, task: Task) -> float:
    scores = vars(scores_of(voter, judges, task))
    return float(1 - scores[task.score_key] + AUC_WEIGHT * (1 - (scores.get("auc", 1) or 0)))


def quick_svm(rows: Rows, task: Task, settings: Settings) -> Model:
    """What `SVC` or `SVR` would fit, several times sooner."""
    X, count = rows.X, len(rows)
    origin = X.mean(axis=0) if settings.kernel.name == "rbf" and not sparse.issparse(X) else None
    basis = settings.embed(X if origin is None else X - origin, exact=count <= EXACT_ROWS)
    effort = Effort(0.01 * task.in_units_of(rows).unit, max(LEAST_EFFORT, SOLVER_STEPS // count))
    machine = task.loss.train(basis, rows.truth, np.full(count, settings.C), settings, None, effort)
    return Model(settings.kernel, X[machine.support()], machine.take(machine.support()), np.arange(len(task.classes)))


def tune(
    rows: Rows,
    task: Task,
    chosen: Array,
    rng: np.random.Generator,
    learner: Learner = quick_svm,
    *,
    start: Settings | None = None,
    also: Settings | None = None,
) -> Settings:
    """The best settings found for `learner` on the `chosen` ones of `rows`. Any gain counts, however unclear.

    The search opens with a grid, and `also` beside it; or with `start` alone, which is known to be near.
    """
    best, count = start, FIRST_ROWS * (1 if start is None else GROWTH)
    while True:
        is_last = 2 * count > len(chosen)
        part = chosen if is_last else rows.only(chosen).draw(count, rng)
        trial = Trial(partial(_risks, learner, folds_for(rows, part, rng), task))
        openings = [[best]] if best else _opening_grids(rows, task, rng) + ([[also]] if also else [])
        best = trial.best_of([tuning.tune(trial, _best_of(grid, trial), tuning.Freedom()) for grid in openings])
        if best.epsilon and learner is quick_svm:
            best = _best_of([best.scaled(epsilon=step) for step in EPSILON_STEPS], trial)
        if is_last:
            return best
        count *= GROWTH


def draw_judges(rows: Rows, rng: np.random.Generator) -> Rows:
    count = np.clip(2 * JUDGE_DECISIONS // rows.n_classes**2, LEAST_JUDGE_ROWS, JUDGE_ROWS)
    return rows.only(rows.draw(int(count), rng)).copied()


def folds_for(rows: Rows, chosen: Array, rng: np.random.Generator) -> list[Split]:
    """Judge by the rows that are not tied to the `chosen` ones if there are enough, or else cross-validate."""
    splitter = rows.splitter
    outside = splitter.unseen_by(chosen, chosen[:0])
    if len(outside) >= min(len(chosen) / 2, LEAST_JUDGE_ROWS) and all(map(len, rows.only(outside).by_class())):
        pairs = [(chosen, outside)]
    else:
        folds = splitter.folds(chosen, FOLDS, rng)[-math.ceil(FOLDS * FOLDED_JUDGE_ROWS / len(chosen)) :]
        pairs = [(fitted, splitter.unseen_by(fitted, test)) for fitted, test in folds] or [(chosen, chosen)]
    return [Split(rows.only(fitted).copied(), draw_judges(rows.only(judges), rng)) for fitted, judges in pairs]


def _risks(learner: Learner, folds: list[Split], task: Task, settings: Settings) -> Array:
    """Of each fold, weighted such that their mean is the risk."""
    risks = np.array([risk(learner(fold.training, task, settings), fold.unseen, task) for fold in folds])
    sizes = np.array([len(fold.unseen) for fold in folds])
    return np.asarray(risks * sizes / sizes.mean())


def _best_of(candidates: list[Settings], trial: Trial) -> Settings:
    """They are tried in parallel."""
    return candidates[np.argmin(np.mean(cores.each(trial.risks, candidates), axis=1))]


def _opening_grids(rows: Rows, task: Task, rng: np.random.Generator) -> list[list[Settings]]:
    """One for the RBF kernel, around the scale of the data; for wide data, one for the linear kernel too."""
    X = rows.X[rows.draw(FIRST_ROWS, rng)]
    variance = float((X * X).sum() / X.shape[0] - (X.mean(axis=0) ** 2).sum())
    unit = 1 / variance if variance > 1e-12 else 1.0
    rbf, linear = (
        Settings(Kernel(name), task.unit, None, task.start_epsilon * task.unit) for name in ("rbf", "linear")
    )
    grids = [[rbf.scaled(C, unit * gamma) for C, gamma in START_GRID]]
    if X.shape[1] > min(WIDE, len(rows)):
        grids.append([linear.scaled(unit * C) for C in (0.25, 4, 64)])
    return grids
