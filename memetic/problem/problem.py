"""The data of one search. It never changes, so workers can share it or receive it once."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from memetic.data.sampling import draw_stratified, group_by_class
from memetic.data.scaled_rows import ScaledRows
from memetic.data.scaler import Scaler
from memetic.data.types import Array
from memetic.problem.losses import Loss
from memetic.problem.task import Task
from memetic.svm.dot_table import DotTable, is_worth_a_table, tabulate
from memetic.svm.kernel import Points
from memetic.svm.machine import Machine
from memetic.svm.settings import Settings
from memetic.svm.solver import Effort

MAX_ROUNDING = 0.02  # of a decision value, before the search turns to float64


@dataclass(frozen=True, eq=False)
class Svm:
    """An SVM that was trained on some of a problem's rows."""

    rows: Array  # ascending and distinct, with every class
    settings: Settings
    machine: Machine
    is_exact: bool = False  # whether float32 is too coarse for it

    def __len__(self) -> int:
        return len(self.rows)

    def support(self) -> "Svm":
        """The same SVM on its support vectors alone."""
        kept = self.machine.support()
        return Svm(self.rows[kept], self.settings, self.machine.take(kept), self.is_exact)

    def coefficients_for(self, rows: Array) -> Array:
        """A warm start for other ascending rows."""
        start = np.zeros((len(rows), self.machine.alpha.shape[1]))
        _, here, there = np.intersect1d(rows, self.rows, assume_unique=True, return_indices=True)
        start[here] = self.machine.alpha[there]
        return start


@dataclass(frozen=True, eq=False)
class Problem:
    """Rows are named by their position in the user's data, and arrays called "of each row" cover all of it."""

    data: ScaledRows
    task: Task
    y: Array  # of each row: its class from 0, or its standardized target
    labels: Array  # of each row: its class, which is 0 in a regression
    costs: Array  # of each row: the factor on C, as in SVC
    copies: Array  # of each row: how many rows like it the full SVM is trained on
    weights: Array  # of each row: its say in the loss, about 1
    units: Array  # of each row: shared by rows that are not separate evidence
    rows: Array  # that may be learned from and chosen
    validation: Array  # kept from the search for now, to judge it
    twins: Array  # of each row: the one that stands for it and its identical rows
    table: DotTable | None = None  # has all those rows, under the feature weights that all its SVMs then have

    @property
    def loss(self) -> Loss:
        return self.task.loss

    @property
    def n_classes(self) -> int:
        return self.loss.n_classes

    @property
    def judging(self) -> Array:
        """The validation rows or, with none, the training rows."""
        return self.validation if len(self.validation) else self.rows

    @cached_property
    def groups(self) -> list[Array]:
        """`rows` by class."""
        return group_by_class(self.rows, self.labels, self.n_classes)

    def draw(self, count: int, rng: np.random.Generator) -> Array:
        """A stratified sample in which rare classes are whole."""
        return draw_stratified(self.groups, count, rng, least=max(1, count // (20 * self.n_classes)))

    def sample(self, count: int, rng: np.random.Generator) -> "Problem":
        """The problem on a draw of its rows, weighted such that each class keeps its say."""
        if count >= len(self.rows):
            return self
        rows, weights = self.draw(count, rng), self.weights.copy()
        stands_for = np.bincount(self.labels[self.rows]) / np.bincount(self.labels[rows]) * len(rows) / len(self.rows)
        weights[rows] *= stands_for[self.labels[rows]]
        return replace(self, rows=rows, weights=weights)

    def tabulated(self, feature_weights: Array | None, is_over: Callable[[], bool]) -> "Problem":
        """With a table of dot products, if that pays and there is time."""
        rows = np.union1d(self.rows, self.validation)
        if self.table or not is_worth_a_table(self.data[rows[:: 1 + len(rows) // 100]], len(rows)):
            return self
        return replace(self, table=tabulate(self.data[rows], rows, feature_weights, is_over))

    def embed(self, rows: Array, settings: Settings, exact: bool = False) -> Points:
        if self.table is None or exact:
            return settings.embed(self.data[rows], exact)
        return self.table.embed(settings.kernel, rows)

    def fit(
        self, rows: Array, settings: Settings, effort: Effort, start: Svm | None = None, with_copies: bool = False
    ) -> Svm:
        """Train as a stock solver would on `rows`, or on all their copies.

        Where float32 proves too coarse, the solver has fitted its rounding, so the work is done again in float64.
        """
        cost = settings.C * self.costs[rows] * (self.copies[rows] if with_copies else 1)
        guess = None if start is None else start.coefficients_for(rows)
        for is_exact in (start is not None and start.is_exact, True):
            basis = self.embed(rows, settings, is_exact)
            machine = self.loss.train(basis, self.y[rows], cost, settings, guess, effort)
            is_coarse = not machine.rounding(basis) < MAX_ROUNDING
            if is_exact or not is_coarse or effort.is_over():
                break
        return Svm(rows, settings, machine, is_coarse)

    def rejoined(self) -> "Problem":
        """With the validation rows back among those that may be learned from."""
        return replace(self, rows=np.union1d(self.rows, self.validation), validation=self.validation[:0])

    def with_twins(self, svm: Svm) -> Svm:
        """The full SVM as a stock solver finds it, in which identical rows share their coefficient."""
        rows = np.flatnonzero(np.isin(self.twins, svm.rows))
        machine, twins = svm.machine.take(np.searchsorted(svm.rows, self.twins[rows])), self.twins[rows]
        shares = self.costs[rows] / (self.costs[twins] * self.copies[twins])
        return replace(svm, rows=rows, machine=replace(machine, alpha=machine.alpha * shares[:, None]))

    def scaler_of(self, svm: Svm) -> Scaler:
        """With its feature weights."""
        return self.data.scaler.weighted(svm.settings.feature_weights)

    def margins(self, svm: Svm, rows: Array) -> Array:
        svm = svm.support()
        basis, points = (self.embed(part, svm.settings, svm.is_exact) for part in (svm.rows, rows))
        return self.loss.margins(svm.machine, basis, points, self.y[rows])
