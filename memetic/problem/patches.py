"""Patches of near rows, on which a small fit shows what a fit to all rows would do there.

A random sample is sparser than the data, and so asks for a wider kernel than the data does. A patch is as dense.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from memetic.data.columns import WIDE
from memetic.data.types import Array, Matrix
from memetic.problem.problem import Problem
from memetic.problem.tuning import EFFORT
from memetic.svm.settings import Settings

PILOT_ROWS, SURVEYED_ROWS = 600, 10_000


@dataclass(frozen=True, eq=False)
class Patches:
    """Cuts patches from the training side of a fold, each with the rows of the test side that lie at its heart.

    Rows are named by their place in the problem's.
    """

    problem: Problem
    risks: Array  # of the problem's rows; a patch is centred on a row in proportion to it

    @cached_property
    def _X(self) -> Matrix:
        return self.problem.data[self.problem.rows]

    @cached_property
    def _squares(self) -> Matrix:
        return self._X * self._X

    def centre(self, among: Array, rng: np.random.Generator) -> int:
        totals = self.risks[among].cumsum()
        return int(among[np.searchsorted(totals, rng.random() * totals[-1])])

    def cut(
        self, centre: int, is_train: Array, is_test: Array, sizes: tuple[int, int], weights: Array | None
    ) -> tuple[Array, Array]:
        """Up to `sizes` rows of each side, near `centre` under the feature `weights`."""
        metric = np.ones(self._X.shape[1], np.float32) if weights is None else (weights**2).astype(np.float32)
        norms, dots = self._squares @ metric, self._X @ (metric * self._X[[centre]].sum(axis=0))
        # Among rows that are nearly orthogonal, as documents are, the shortest would be everyone's neighbours.
        distance = -dots / np.sqrt(norms + 1e-20) if self._X.shape[1] > WIDE else norms - 2 * dots
        return _least(np.flatnonzero(is_train), distance, sizes[0]), _least(np.flatnonzero(is_test), distance, sizes[1])


def survey(problem: Problem, settings: Settings, rng: np.random.Generator) -> Patches:
    """Patches that lie where a small SVM is at a loss. Elsewhere all settings do equally well."""
    pilot, rows = (
        problem.fit(problem.draw(max(PILOT_ROWS, problem.n_classes), rng), settings, EFFORT),
        problem.draw(SURVEYED_ROWS, rng),
    )
    risks = np.full(len(problem.rows), 1e-12)
    errors = problem.loss.errors(problem.margins(pilot, rows))
    risks[np.searchsorted(problem.rows, rows)] += problem.weights[rows] * np.sqrt(errors)
    return Patches(problem, risks)


def _least(among: Array, values: Array, count: int) -> Array:
    return among if count >= len(among) else np.sort(among[np.argpartition(values[among], count)[:count]])
