"""Tuning a rival's C and gamma for the very rows that it will train on, by other training rows."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy import sparse

from memetic.comparison.entry import scores_of
from memetic.comparison.training import Training
from memetic.data.columns import WIDE
from memetic.data.types import Array, Matrix
from memetic.svm.kernel import Kernel
from memetic.svm.model import Model
from memetic.svm.scores import Scores, Voter
from memetic.svm.settings import Settings
from memetic.svm.solver import Effort, train

Learner = Callable[[Matrix, Array, Settings], Voter]  # from scaled rows and their labels

JUDGE_ROWS, LEAST_JUDGE_ROWS = 5000, 1000
JUDGE_DECISIONS = 5_000_000  # for each setting, over all pairs of classes
FOLDS, FOLDED_JUDGE_ROWS = 5, 3000  # folds are used until they have judged this many rows
FIRST_ROWS, GROWTH = 1500, 5  # a large set is tuned on a sample first, then on ever more of it
START_GRID = list(product((0.25, 4, 64), (1 / 16, 1 / 4, 1, 4, 16)))  # factors on C and gamma
START_GRID += [(4, 64), (4, 256), (4, 1024), (1024, 1)]  # far probes, since no slope leads off a plateau
STRIDES = ((4, 2), (2, 2**0.5))
LEAST_GAIN = 1e-4
AUC_WEIGHT = 0.1  # accuracy is the aim; AUC shows the way where accuracy is flat
EXACT_ROWS = 500
SOLVER_STEPS, LEAST_EFFORT = 300_000, 50  # in all, and for each row


def merit(scores: Scores) -> float:
    return scores.accuracy + AUC_WEIGHT * (scores.auc or 0)


def quick_svm(X: Matrix, labels: Array, settings: Settings) -> Model:
    """What `SVC` would fit, several times sooner."""
    n_classes, count = int(labels.max()) + 1, len(labels)
    origin = X.mean(axis=0) if settings.kernel.name == "rbf" and not sparse.issparse(X) else None
    basis = settings.embed(X if origin is None else X - origin, exact=count <= EXACT_ROWS)
    effort = max(LEAST_EFFORT, SOLVER_STEPS // count)
    machine = train(basis, labels, n_classes, np.full(count, settings.C), effort=Effort(0.01, effort))
    support = machine.support()
    return Model(settings.kernel, X[support], machine.take(support), np.arange(n_classes))


def tune(
    training: Training,
    rows: Array,
    rng: np.random.Generator,
    learner: Learner = quick_svm,
    *,
    start: Settings | None = None,
    also: Settings | None = None,
) -> Settings:
    """The best settings found for `learner` on `rows`.

    The search opens with a grid, and `also` beside it; or with `start` alone, which is known to be near.
    """
    best, count = start, FIRST_ROWS * (1 if start is None else GROWTH)
    while True:
        is_last = 2 * count > len(rows)
        part = rows if is_last else training.draw(count, rng, rows)
        trial = Trial(training, learner, _folds(training, part, rng))
        openings = [[best]] if best else _opening_grids(training, rng) + ([[also]] if also else [])
        strides = STRIDES if len(part) < 2 * FIRST_ROWS else STRIDES[:1]
        best = max((trial.climb(opening, strides) for opening in openings), key=lambda found: found[0])[1]
        if is_last:
            return best
        count *= GROWTH


def draw_judges(training: Training, rng: np.random.Generator, among: Array | None = None) -> Array:
    count = np.clip(2 * JUDGE_DECISIONS // len(training.classes) ** 2, LEAST_JUDGE_ROWS, JUDGE_ROWS)
    return training.draw(int(count), rng, among)


@dataclass(frozen=True, eq=False)
class Fold:
    X: Matrix
    labels: Array
    judge_X: Matrix
    judge_labels: Array


@dataclass(frozen=True, eq=False)
class Trial:
    training: Training
    learner: Learner
    folds: list[Fold]

    def merit(self, settings: Settings) -> float:
        merits = [
            merit(scores_of(self.learner(fold.X, fold.labels, settings), fold.judge_X, fold.judge_labels))
            for fold in self.folds
        ]
        return float(np.average(merits, weights=[len(fold.judge_labels) for fold in self.folds]))

    def climb(self, opening: list[Settings], strides: Sequence[tuple[float, float]]) -> tuple[float, Settings]:
        """From the best of `opening`, step to the best neighbour for as long as that gains, by each stride in turn."""
        seen: dict[tuple[float, float], tuple[float, Settings]] = {}

        def best_of(candidates: list[Settings]) -> tuple[float, Settings]:
            fresh = [settings for settings in candidates if _place(settings) not in seen]
            for settings, value in zip(fresh, self.training.each(self.merit, fresh), strict=True):
                seen[_place(settings)] = value, settings
            return max((seen[_place(settings)] for settings in candidates), key=lambda found: found[0])

        best = best_of(opening)
        for stride in strides:
            while (found := best_of(_neighbours(best[1], *stride)))[0] > best[0] + LEAST_GAIN:
                best = found
        return best


def _place(settings: Settings) -> tuple[float, float]:
    """Rounded, so that a step there and back meets the same place."""
    return round(np.log2(settings.C), 1), round(np.log2(settings.kernel.gamma), 1)


def _neighbours(settings: Settings, C: float, gamma: float) -> list[Settings]:
    """The diagonal follows the ridge on which a wider kernel makes up for a higher C."""
    steps = [(1, 0), (-1, 0)] + [(0, 1), (0, -1), (1, -1), (-1, 1)] * (settings.kernel.name != "linear")
    return [settings.scaled(C=C**up, gamma=gamma**narrower) for up, narrower in steps]


def _opening_grids(training: Training, rng: np.random.Generator) -> list[list[Settings]]:
    """One for the RBF kernel, around the scale of the data; for wide data, one for the linear kernel too."""
    X = training.scaled(training.draw(FIRST_ROWS, rng))
    variance = float((X * X).sum() / X.shape[0] - (X.mean(axis=0) ** 2).sum())
    unit = 1 / variance if variance > 1e-12 else 1.0
    grids = [[Settings(Kernel("rbf"), 1.0).scaled(C, unit * gamma) for C, gamma in START_GRID]]
    if X.shape[1] > min(WIDE, len(training)):
        grids.append([Settings(Kernel("linear"), 1.0).scaled(unit * C) for C in (0.25, 4, 64)])
    return grids


def _folds(training: Training, rows: Array, rng: np.random.Generator) -> list[Fold]:
    """Judge by the rows that are not tied to `rows` if there are enough, or else cross-validate."""
    splitter = training.splitter
    outside = splitter.unseen_by(rows, rows[:0])
    if len(outside) >= min(len(rows) / 2, LEAST_JUDGE_ROWS) and all(map(len, training.groups(outside))):
        splits = [(rows, outside)]
    else:
        folds = splitter.folds(rows, FOLDS, rng)[-math.ceil(FOLDS * FOLDED_JUDGE_ROWS / len(rows)) :]
        splits = [(fitted, splitter.unseen_by(fitted, test)) for fitted, test in folds] or [(rows, rows)]
    splits = [(fitted, draw_judges(training, rng, judges)) for fitted, judges in splits]
    return [Fold(training.scaled(a), training.labels[a], training.scaled(b), training.labels[b]) for a, b in splits]
