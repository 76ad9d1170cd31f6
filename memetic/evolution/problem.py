"""The data of one search. It never changes, so workers can share it or receive it once."""

from dataclasses import dataclass

import numpy as np

from memetic.data.rows import ScaledRows
from memetic.data.sampling import draw_stratified
from memetic.data.types import Array
from memetic.svm.dot_table import DotTable
from memetic.svm.kernel import Points
from memetic.svm.settings import Settings

PANEL_ROWS = 100_000  # past this many training rows, a generation reads samples and its cost stops growing


@dataclass(frozen=True, eq=False)
class Sample:
    """Ascending rows, with their classes and their weights in the fitness."""

    rows: Array
    labels: Array
    weights: Array


@dataclass(frozen=True, eq=False)
class Problem:
    """Rows are named by their position in the user's data, and arrays called "of each row" cover all of it."""

    data: ScaledRows
    labels: Array  # of each row, from 0
    sample_weight: Array  # of each row
    copies: Array  # of each row: how many identical rows it stands for
    class_weight: Array  # of each class: multiplies C, as in SVC
    emphasis: Array  # of each class: multiplies its rows' weight in the fitness, such that a mean row weighs 1
    groups: list[Array]  # of each class: the rows that may be chosen
    validation: Array  # training rows kept from the search for now, to judge its choices
    noise: float = 0.0  # the share of labels taken to be wrong at random
    row_charge: float = 0.8  # nats that fitness adds for each chosen row, which flatters the loss that chose it
    fits_weights: bool = False  # whether the search may fit feature weights, which are then charged like rows
    table: DotTable | None = None  # has the groups and the validation rows, under one set of feature weights

    @property
    def n_classes(self) -> int:
        return len(self.groups)

    @property
    def class_sizes(self) -> Array:
        return np.array([len(group) for group in self.groups])

    @property
    def n_rows(self) -> int:
        return int(self.class_sizes.sum())

    def embed(self, rows: Array, settings: Settings, exact: bool = False) -> Points:
        if self.table is None or exact or not self.table.holds_for(settings.feature_weights):
            return settings.embed(self.data[rows], exact)
        return self.table.embed(settings.kernel, rows)

    def C_unit(self, rows: Array) -> float:
        return 1 / float(self.cost(rows, 1).mean())

    def cost(self, rows: Array, C: float) -> Array:
        return C * self.sample_weight[rows] * self.class_weight[self.labels[rows]]

    def weigh(self, rows: Array) -> Sample:
        labels = self.labels[rows]
        return Sample(rows, labels, self.sample_weight[rows] * self.copies[rows] * self.emphasis[labels])

    def draw(self, count: int, rng: np.random.Generator) -> Sample:
        """A stratified sample in which rare classes are whole, weighted to stand for all rows up to `PANEL_ROWS`."""
        sample = self.weigh(draw_stratified(self.groups, count, rng, least=max(1, count // (20 * self.n_classes))))
        stands_for = self.class_sizes / np.bincount(sample.labels) * min(1, PANEL_ROWS / self.n_rows)
        return Sample(sample.rows, sample.labels, sample.weights * stands_for[sample.labels])

    def panel(self) -> Sample:
        """The rows that fitness is measured on: all, or always the same sample."""
        return self.draw(PANEL_ROWS, np.random.default_rng(0))
