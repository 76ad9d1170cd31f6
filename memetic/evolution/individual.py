"""A subset with its settings, before and after it is trained and judged."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from deap import base

from memetic.data.types import Array
from memetic.svm.machine import Machine
from memetic.svm.settings import Settings


class Fitness(base.Fitness):
    """The lower error, with ties to the smaller subset."""

    weights = (-1.0, -1.0)


@dataclass(frozen=True, eq=False)
class Child:
    rows: Array  # ascending and distinct, with every class
    settings: Settings
    start: Array | None = None  # coefficients to warm the solver with
    offered: Array = field(default_factory=lambda: np.empty(0, np.int64))  # rows for education to consider
    is_exact: bool = False  # whether float32 is too coarse for it
    reshapes: bool = False  # whether education first fits its kernel to the loss, feature by feature
    reach: int = 0  # if set, this is a pioneer: it grows by the margin rule alone, up to this many rows


@dataclass(frozen=True, eq=False)
class Individual:
    """`auc`, `accuracy` and `loss` (the mean) are those of the panel; the arrays are those of the validation rows."""

    rows: Array
    settings: Settings
    machine: Machine
    is_exact: bool
    auc: float
    accuracy: float
    loss: float
    error: float  # what the method minimizes
    unseen_losses: Array
    unseen_hits: Array
    unseen_auc: float

    def __len__(self) -> int:
        return len(self.rows)

    def __deepcopy__(self, memo: object) -> "Individual":
        """DEAP copies what it archives, but an individual never changes."""
        return self

    @cached_property
    def fitness(self) -> Fitness:
        return Fitness((self.error, len(self)))

    @cached_property
    def support(self) -> Array:
        return self.rows[self.machine.support()]

    def as_child(self) -> Child:
        return Child(self.rows, self.settings, self.machine.alpha, is_exact=self.is_exact)
