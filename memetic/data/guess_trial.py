"""The one trial of guesses about data: how well a quick model predicts unseen rows under each reading of it.

The model is kernel ridge regression on a sample. It is near enough to an SVM to rank two readings, it serves classes
and quantities alike, and it takes a tenth of a second. No seed of the user's has a say, so a file always reads alike.
"""

from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np

from memetic.data.arrays import dense
from memetic.data.evidence import ratio_error, widened
from memetic.data.scaled_rows import ScaledRows
from memetic.data.scaling import fit_scaler
from memetic.data.splitter import Splitter
from memetic.data.types import Array, Matrix

TRIAL_ROWS, FOLDS = 900, 3
GAMMAS, RIDGES = (0.05, 0.5, 4.0), (0.01, 1.0)  # a gamma is over the rows' total variance
CLEAR_ERRORS = 2.5  # standard errors; each reading has the luck of the best of several settings

Folds = list[tuple[Array, Array]]


class Outcome(NamedTuple):
    risks: Array  # of each tested row: its squared error, or for classes a blend of its Brier score and its error
    score: float  # accuracy, or R²


@dataclass(frozen=True, eq=False)
class GuessTrial:
    """Its rows are a sample, named by their places in it."""

    truth: Array  # a class from 0, or a value
    is_quantity: bool
    folds: Folds  # of rows to train on, and rows to test
    units: Array  # shared by rows that are one piece of evidence

    @classmethod
    def mixed(cls, truth: Array, is_quantity: bool, groups: Array | None = None) -> "GuessTrial":
        """The rows take turns at random, or in whole `groups`."""
        rows = np.arange(len(truth))
        units = rows if groups is None else groups
        splitter = Splitter("random", np.zeros(len(rows), np.intp), units, rows)
        return cls(truth, is_quantity, splitter.folds(rows, FOLDS, np.random.default_rng(0)), units)

    @classmethod
    def forward(cls, truth: Array, is_quantity: bool, times: Array) -> "GuessTrial":
        """The later periods take turns, and each is predicted from the rows before it."""
        rows, moments = np.arange(len(truth)), np.unique(times, return_inverse=True)[1]
        splitter = Splitter("time", np.zeros(len(rows), np.intp), rows, rows, moments)
        return cls(truth, is_quantity, splitter.turns(rows, FOLDS, np.random.default_rng(0)), splitter.evidence)

    def of(self, X: Matrix) -> Outcome:
        """With these features of the sample, under the best of a few settings."""
        if not self.folds or not X.shape[1]:
            return self.constant
        from memetic.data.blas import one_blas_thread  # loads SciPy's BLAS, which predicting may not need

        with one_blas_thread():
            distances, targets, outcomes = _squared_distances(X), self._targets.astype(np.float32), []
            blocks = [(distances[seen][:, seen], distances[test][:, seen], targets[seen]) for seen, test in self.folds]
            for gamma, ridge in product(GAMMAS, RIDGES):
                outcomes.append(self._outcome(np.concatenate([_predicted(*block, gamma, ridge) for block in blocks])))
        return min(outcomes, key=lambda outcome: outcome.risks.mean())

    @property
    def constant(self) -> Outcome:
        """Without any feature."""
        targets = self._targets
        means = [np.tile(targets[train].mean(axis=0), (len(test), 1)) for train, test in self.folds]
        return self._outcome(np.concatenate(means)) if means else Outcome(np.empty(0), 0.0)

    def prefers(self, outcome: Outcome, other: Outcome) -> bool:
        """Whether it is clearly the better. With too few rows to test, none is."""
        if not self.folds:
            return False
        risks, others, units = outcome.risks, other.risks, self.units[self._tested]
        return bool(others.mean() - risks.mean() > widened(CLEAR_ERRORS, units) * ratio_error(risks, others, units))

    @property
    def _tested(self) -> Array:
        return np.concatenate([test for _, test in self.folds])

    @property
    def _targets(self) -> Array:
        if self.is_quantity:
            return ((self.truth - self.truth.mean()) / (self.truth.std() or 1))[:, None]
        return (self.truth[:, None] == np.unique(self.truth)).astype(np.float64)

    def _outcome(self, predicted: Array) -> Outcome:
        targets = self._targets[self._tested]
        if self.is_quantity:
            risks = (predicted - targets)[:, 0] ** 2
            return Outcome(risks, float(1 - risks.mean() / (targets.var() or 1)))
        # The Brier score sees a rare class that is never predicted. Only the errors see one of hundreds of classes.
        errors = predicted.argmax(axis=1) != targets.argmax(axis=1)
        return Outcome(((predicted.clip(0, 1) - targets) ** 2).sum(axis=1) + errors / 2, float(1 - errors.mean()))


def trial_sample(rows: Array, count: int = TRIAL_ROWS) -> Array:
    return np.sort(np.random.default_rng(0).choice(rows, min(count, len(rows)), replace=False))


def _predicted(within: Array, across: Array, targets: Array, gamma: float, ridge: float) -> Array:
    """From the squared distances among the training rows, and from the tested rows to those."""
    from scipy.linalg import cho_factor, cho_solve  # slow to load

    system, mean = _kernel(gamma * within), targets.mean(axis=0)
    system[np.diag_indices(len(system))] += ridge
    factor = cho_factor(system.T, overwrite_a=True, check_finite=False)
    return np.asarray(mean + _kernel(gamma * across) @ cho_solve(factor, targets - mean, check_finite=False))


def _kernel(exponents: Array) -> Array:
    """Smaller values would count for nothing, and are slow to compute with."""
    return np.asarray(np.exp(-np.minimum(exponents, 14)))


def _squared_distances(X: Matrix) -> Array:
    """Between the scaled rows, over their total variance."""
    everyone = np.arange(X.shape[0])
    points = ScaledRows(X, fit_scaler(X, everyone, "auto"), everyone, centre=True).unrounded(everyone)
    dots = dense(points @ points.T)
    distances = np.maximum(dots.diagonal() + dots.diagonal()[:, None] - 2 * dots, 0)
    return (2 * distances / (distances.mean() or 1)).astype(np.float32)
