"""Patches of near rows, on which a small fit shows what a fit to all rows would do there.

A random sample is sparser than the data, and so asks for a wider kernel than the data does. A patch is as dense.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from memetic.data.types import Array, Matrix
from memetic.problem.problem import Problem
from memetic.problem.tuning import EFFORT
from memetic.svm.settings import Settings

PILOT_ROWS, SURVEYED_ROWS = 600, 10_000


@dataclass(frozen=True, eq=False)
class Patches:
    """Cuts patches from the training side of a fold, each with the rows of the test side that lie at its heart."""

    problem: Problem
    risks: Array  # of the problem's rows; a patch is centred on a row in proportion to it

    @cached_property
    def _X(self) -> Matrix:
        return self.problem.data[self.problem.rows]

    @cached_property
    def _squares(self) -> Matrix:
        return self._X * self._X

    def cut(
        self, is_train: Array, is_test: Array, sizes: tuple[int, int], weights: Array | None, rng: np.random.Generator
    ) -> tuple[Array, Array]:
        """Up to `sizes` rows of each side, near a random row under the feature `weights`."""
        metric = np.ones(self._X.shape[1], np.float32) if weights is None else (weights**2).astype(np.float32)
        centre = self._X[[np.searchsorted(self._shares, rng.random())]].sum(axis=0)
        distance = self._squares @ metric - 2 * (self._X @ (metric * centre))
        train, test = (
            _least(np.flatnonzero(side), distance, n) for side, n in zip((is_train, is_test), sizes, strict=True)
        )
        return self.problem.rows[train], self.problem.rows[test]

    @cached_property
    def _shares(self) -> Array:
        totals = self.risks.cumsum()
        return totals / totals[-1]


def survey(problem: Problem, settings: Settings, rng: np.random.Generator) -> Patches:
    """Patches that lie where a small SVM is at a loss. Elsewhere all settings do equally well."""
    pilot, rows = (
        problem.fit(problem.draw(max(PILOT_ROWS, problem.n_classes), rng), settings, EFFORT),
        problem.draw(SURVEYED_ROWS, rng),
    )
    risks = np.full(len(problem.rows), 1e-12)
    risks[np.searchsorted(problem.rows, rows)] += problem.weights[rows] * problem.loss.errors(
        problem.margins(pilot, rows)
    )
    return Patches(problem, risks)


def _least(among: Array, values: Array, count: int) -> Array:
    return among if count >= len(among) else np.sort(among[np.argpartition(values[among], count)[:count]])
