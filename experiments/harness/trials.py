"""Timed selections, and a stock SVC's test scores on their rows."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, TypeVar

from sklearn.svm import SVC, SVR

import memetic
from harness.sets import Split, load
from memetic.comparison.entry import as_model, scores_of
from memetic.data.rows import Rows
from memetic.data.schema import Schema
from memetic.data.types import Array
from memetic.svm.model import Model
from memetic.svm.scores import Scores

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Trial:
    split: Split
    selection: memetic.Selection
    seconds: float

    @property
    def rows(self) -> int:
        return len(self.selection.indices)

    @cached_property
    def stock(self) -> Model:
        """A stock SVC or SVR trained on the chosen rows."""
        X = self.selection.scaler.transform(self.selection.subset_X)
        kind = SVC if len(self.selection.classes) else SVR
        return as_model(kind(**self.selection.svc_params).fit(X, self.selection.subset_y), X)

    @cached_property
    def scores(self) -> Scores:
        return self.scores_on(*self.split.test)

    @property
    def model_accuracy(self) -> float:
        return float((self.selection.predict(self.split.X_test) == self.split.y_test).mean())

    def scores_on(self, X: Array, y: Array) -> Scores:
        rows = Rows.of(self.selection.scaler.transform(X), y, self.selection.classes, Schema(X.shape[1], ()))
        return scores_of(self.stock, rows, self.selection.task)

    def predict(self, X: Array) -> Array:
        return self.stock.predict(self.selection.scaler.transform(X))


def select(split: Split, seed: int, jobs: int, **options: Any) -> Trial:
    """The search sees no test row."""
    warm_up()
    options = {"report": False, "random_state": seed, "n_jobs": jobs} | options
    return Trial(split, *timed(lambda: memetic.select_subset(split.X, split.y, **options)))


def timed(work: Callable[[], T]) -> tuple[T, float]:
    started = time.perf_counter()
    return work(), time.perf_counter() - started


@cache
def warm_up() -> None:
    """Compile or load the kernels, so that the first timed run does not pay for that."""
    split = load("stand-in", True)
    memetic.select_subset(split.X, split.y, max_size=10, report=False, random_state=0, n_jobs=1)
