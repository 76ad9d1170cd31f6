"""Rivals that train on all rows."""

import time
from dataclasses import dataclass

import numpy as np
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

from memetic.comparison.entry import Entry, Unaffordable, stock_entry, svc_params
from memetic.comparison.training import Training
from memetic.comparison.tuning import FIRST_ROWS, tune
from memetic.data.types import Array, Matrix
from memetic.svm.scores import examine_pairs

TREES = 50
CHUNK_VALUES = 1 << 22
PILOT_ROWS = 2 * FIRST_ROWS - 1  # the most that `tune` takes at one go
TUNING_FACTOR = 4  # tuning and fitting over fitting alone, roughly


def full_svm(training: Training, rng: np.random.Generator, seconds: float) -> Entry:
    """A tuned stock SVM, unless a fit on a sample foretells that it would take more than `seconds`."""
    sample = training.draw(PILOT_ROWS, rng)
    settings = tune(training, sample, rng)
    pilot = stock_entry(training, sample, svc_params(settings))
    if len(sample) == len(training):
        return pilot
    expected = TUNING_FACTOR * (pilot.fit_seconds or 0) * (len(training) / len(sample)) ** 2
    if expected > seconds:
        span = f"{expected:.0f} seconds" if expected < 120 else f"{expected / 60:,.0f} minutes"
        raise Unaffordable(f"it would take roughly {span} on {len(training):,} rows; name it as a method to run it")
    rows = np.arange(len(training))
    return stock_entry(training, rows, svc_params(tune(training, rows, rng, start=settings)))


@dataclass(frozen=True, eq=False)
class Forest:
    trees: RandomForestClassifier | RandomForestRegressor
    classes: Array

    def examine(self, X: Matrix, labels: Array) -> tuple[Array, Array]:
        if not len(self.classes):
            return (values := self.trees.predict(X))[:, None], values
        first, second = np.triu_indices(len(self.classes), 1)
        chances = self.trees.predict_proba(X)
        chances -= 1e-12 * np.arange(len(self.classes))  # a tie goes to the earlier class, as in `predict`
        parts = np.array_split(chances, 1 + len(chances) * len(first) // CHUNK_VALUES)
        return examine_pairs((part[:, first] - part[:, second] for part in parts), len(self.classes), labels)


def forest(training: Training, rng: np.random.Generator) -> Entry:
    started = time.perf_counter()
    kind = RandomForestClassifier if training.targets is None else RandomForestRegressor
    trees = kind(TREES, n_jobs=training.threads, random_state=rng.integers(2**31))
    trees.fit(training.scaled(np.arange(len(training))), training.y)
    voter = Forest(trees.set_params(n_jobs=1), training.classes)  # threads would add up the votes in any order
    return Entry(voter, training.scaler, len(training), None, time.perf_counter() - started)
