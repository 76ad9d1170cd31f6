"""A kernel vote of near rows: a cheap look at what a narrow kernel over very many rows could achieve."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from memetic.data.types import Array, Matrix
from memetic.geometry.feature_weights import FLOOR
from memetic.svm.settings import Settings

MAX_ROUNDING = 0.1  # of a typical kernel value, which bounds how narrow the kernel can get
MAX_TRIALS = 200
STRETCHES = (1 / 3, 3, 30)


class Outcome(NamedTuple):
    loss: float
    error: float
    settings: Settings


@dataclass(frozen=True, eq=False)
class Vote:
    voters: Matrix
    ballots: Array  # (voters, classes): each voter's weight, under its class
    queries: Matrix
    labels: Array  # of the queries
    weights: Array  # of the queries

    def hold(self, settings: Settings) -> Outcome:
        queries = settings.embed(self.queries)
        if np.median(queries.rounding()) > MAX_ROUNDING:
            return Outcome(np.inf, 1.0, settings)
        tallies = settings.embed(self.voters).combine(self.ballots, queries)
        shares = tallies[self.labels, np.arange(len(queries))] / tallies.sum(axis=0)
        loss = np.average(-np.log((shares + FLOOR) / (1 + FLOOR)), weights=self.weights)
        return Outcome(
            float(loss), float(np.average(tallies.argmax(axis=0) != self.labels, weights=self.weights)), settings
        )

    def best_width(self, settings: Settings) -> Outcome:
        """Walk gamma downhill, in long steps and then short ones."""
        best = self.hold(settings)
        for factor in (8, 1 / 8, 2, 1 / 2):
            while (trial := self.hold(best.settings.scaled(gamma=factor))).loss < 0.999 * best.loss:
                best = trial
        return best

    def best_weights(self, start: Outcome, columns: Array, is_over: Callable[[], bool]) -> Outcome:
        """Stretch one of `columns` at a time, by long steps: a feature such as time may only help at a fine scale.

        Gradient steps cannot find such a feature, as they cross a plain on the way.
        """
        best = start
        for column in np.tile(columns, 2)[: MAX_TRIALS // len(STRETCHES)]:
            if is_over():
                break
            for stretch in STRETCHES:
                while True:
                    old = best.settings.feature_weights
                    weights = np.ones(self.voters.shape[1]) if old is None else old.copy()
                    weights[column] *= stretch
                    trial = self.hold(replace(best.settings, feature_weights=weights))
                    if not trial.loss < 0.98 * best.loss:
                        break
                    best = trial
        return self.best_width(best.settings)
