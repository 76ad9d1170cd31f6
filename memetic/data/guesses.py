"""Columns whose role is a guess: dates that the rows follow, ids and counters. Each guess gets a trial.

Unseen rows can decide on a date. They cannot on an id or a counter, because a leak helps on them too; there the trial
only says what the other reading would score.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from memetic.data.arrays import dense
from memetic.data.columns import columns_worth_keeping, keep_columns
from memetic.data.guess_trial import TRIAL_ROWS, GuessTrial, Outcome, trial_sample
from memetic.data.labels import name_some
from memetic.data.quantities import extreme_tiers
from memetic.data.types import Array, Matrix

LEAST_GAIN = 0.02  # in accuracy or R², that is worth a warning
TRIED_VALUES = 45  # of an id, at the least, so that new ones can be scored
PERIODS = 20
RUNS_PER_CLASS = 3


@dataclass(frozen=True, eq=False)
class Guesses:
    """Training rows without the columns in question. Its methods take those columns' values, one for each row."""

    X: Matrix
    truth: Array  # a class from 0, or a value
    is_quantity: bool
    weights: Array | None = None  # a row of weight zero is absent

    def are_in_runs(self, times: Array) -> bool:
        """Whether each class was recorded in one go. A date then predicts later rows, but only till the next class."""
        if self.is_quantity:
            return False
        labels = self.truth[self._rows][np.argsort(times[self._rows], kind="stable")]
        return int(np.count_nonzero(np.diff(labels))) < RUNS_PER_CLASS * len(np.unique(labels))

    def doubt_runs(self, names: list[str]) -> list[str]:
        return [
            f"The classes follow one another in time, so {name_some(names)} would give them away, and is left out. "
            "If it truly decides the class, name it with --numeric (in Python, numeric=)."
        ]

    def helps_later_rows(self, dates: Array, times: Array) -> bool:
        """Whether `dates`, which has a column for each, is a trend or an age that carries on."""
        rows = trial_sample(self._rows)
        trial = GuessTrial.forward(self.truth[rows], self.is_quantity, times[rows])
        return trial.prefers(*self._with_and_without(trial, rows, dates[rows]))

    def doubt_dates(self, names: list[str], dates: Array, times: Array) -> list[str]:
        """A warning, if dates that fail on later rows do help in the periods between known ones."""
        rows = trial_sample(self._rows)
        periods = np.searchsorted(np.sort(times[rows]), times[rows]) * PERIODS // len(rows)
        trial = GuessTrial.mixed(self.truth[rows], self.is_quantity, periods)
        return [
            f"{name_some(names)} is left out, as it does not help to predict later rows. Between known dates it does: "
            f"{scores}. If new rows will lie among the present ones, pass --split random (in Python, split='random')."
            for scores in self._gain(trial, rows, dates[rows])
        ]

    def doubt_counter(self, name: str, values: Array) -> list[str]:
        """A warning, if a column that counts the rows would help."""
        rows = trial_sample(self._rows)
        trial = GuessTrial.mixed(self.truth[rows], self.is_quantity)
        return [
            f"{name} is left out as a row number, but it predicts the target: {scores}. "
            "If it is a setting that new rows will have too, name it with --numeric (in Python, numeric=)."
            for scores in self._gain(trial, rows, values[rows, None])
        ]

    def doubt_id(self, name: str, codes: Array) -> list[str]:
        """A warning, if an id that is no feature would help on further rows of its known values."""
        rows = self._of_some_values(codes)
        trial = GuessTrial.mixed(self.truth[rows], self.is_quantity)
        return [
            f"{name_some([name])} is an id and no feature, but on rows of its known values it helps: {scores}. "
            "If new rows will have these same values, name it with --categorical (in Python, categorical=)."
            for scores in self._gain(trial, rows, codes[rows, None] == np.unique(codes[rows]))
        ]

    def describe_category(self, name: str, codes: Array) -> tuple[str, bool]:
        """A line on an id that is among the features, and whether the id alone gives the target away."""
        rows = self._of_some_values(codes)
        trials = (GuessTrial.mixed(self.truth[rows], self.is_quantity, ties) for ties in (None, codes[rows]))
        known, new = (trial.of(self.X[rows]).score for trial in trials)
        is_target = len(np.unique(np.c_[codes, self.truth], axis=0)) == len(np.unique(codes))
        return (
            f"{name_some([name])} is an id that is taken as a category{', and it settles the target' * is_target}. "
            f"A quick trial gives an {self._score_name} of {known:.2f} on its known values and {new:.2f} on new ones. "
            "If new rows will have new values, name it with --group (in Python, groups=)."
        ), is_target

    @cached_property
    def _rows(self) -> Array:
        """An extreme target would decide every trial."""
        rows = np.arange(len(self.truth)) if self.weights is None else np.flatnonzero(self.weights)
        tiers = extreme_tiers(self.truth[rows]) if self.is_quantity else []
        return np.delete(rows, np.concatenate([rows[:0], *tiers]))

    @property
    def _score_name(self) -> str:
        return "R²" if self.is_quantity else "accuracy"

    def _of_some_values(self, codes: Array) -> Array:
        """A sample in which values repeat, as they might not among random rows."""
        rng = np.random.default_rng(0)
        rows = rng.permutation(self._rows)
        ranks = rng.permutation(codes.max() + 1)[codes[rows]]
        rows, ranks = rows[np.argsort(ranks, kind="stable")], np.sort(ranks)
        turns = np.arange(len(rows)) - np.searchsorted(ranks, ranks)
        return np.sort(rows[turns < TRIAL_ROWS / min(TRIED_VALUES, len(np.unique(ranks)))][:TRIAL_ROWS])

    def _with_and_without(self, trial: GuessTrial, rows: Array, columns: Array) -> tuple[Outcome, Outcome]:
        X = self.X[rows]
        if sparse.issparse(X):
            X = keep_columns(X, columns_worth_keeping(X, np.arange(len(rows))))
        return trial.of(beside(X, columns)), trial.of(X)

    def _gain(self, trial: GuessTrial, rows: Array, columns: Array) -> list[str]:
        """Both scores in words, if the columns clearly help."""
        richer, plain = self._with_and_without(trial, rows, columns)
        scores = (
            f"a quick trial gives an {self._score_name} of {richer.score:.2f} with it and {plain.score:.2f} without"
        )
        return [scores] * (trial.prefers(richer, plain) and richer.score > plain.score + LEAST_GAIN)


def beside(X: Matrix, columns: Array) -> Matrix:
    if sparse.issparse(X):
        return sparse.hstack([X, sparse.csr_array(columns, dtype=np.float64)], format="csr")
    return np.hstack([dense(X), columns])
