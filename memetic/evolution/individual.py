"""A subset with its settings: as operators see it, and as it stands in the population."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TypeAlias

import numpy as np
from deap import base

from memetic.data.types import Array
from memetic.problem.judge import Verdict
from memetic.problem.problem import Problem, Svm
from memetic.problem.reference import Reference
from memetic.problem.tuning import Freedom
from memetic.svm.settings import Settings
from memetic.svm.solver import Effort


@dataclass(frozen=True, eq=False)
class Subset:
    """A trained SVM on a few rows, and the gene that says which rows may join them."""

    svm: Svm
    bar: float = 0.0  # the least `Reference.sureness` of a row that condensation admits

    def __len__(self) -> int:
        return len(self.svm)


@dataclass(frozen=True, eq=False)
class Context:
    """What an operator may draw on."""

    reference: Reference
    freedom: Freedom
    size: int  # the rows to aim at
    reach: int  # the rows that it may use on the way
    rounds: int  # of education
    prunes: bool  # whether education goes on until the size is reached
    mate: Subset | None  # the other parent
    offered: Array  # rows for education to consider, from the support-vector pool and the candidates
    effort: Effort
    rng: np.random.Generator

    @property
    def problem(self) -> Problem:
        return self.reference.problem

    def refit(self, subset: Subset, rows: Array | None = None, settings: Settings | None = None) -> Subset:
        """The subset with other rows or settings, trained again. Only its support vectors stay."""
        svm = subset.svm
        rows = svm.rows if rows is None else np.unique(rows)
        return replace(subset, svm=self.problem.fit(rows, settings or svm.settings, self.effort, svm).support())


Operator: TypeAlias = Callable[[Subset, Context], Subset]


@dataclass(frozen=True, eq=False)
class Child:
    """The work of making one individual: train on `rows`, and apply the `operators` in turn."""

    rows: Array
    settings: Settings
    start: Svm | None = None
    bar: float = 0.0
    operators: tuple[Operator, ...] = ()
    size: int = 0  # without one, rows that are no support vectors stay
    reach: int = 0
    rounds: int = 0
    prunes: bool = False
    mate: Subset | None = None
    offered: Array = field(default_factory=lambda: np.empty(0, np.int64))


class Fitness(base.Fitness):
    """The lower error, and the smaller subset."""

    weights = (-1.0, -1.0)


@dataclass(frozen=True, eq=False)
class Individual:
    subset: Subset
    verdict: Verdict

    def __len__(self) -> int:
        return len(self.subset)

    @property
    def svm(self) -> Svm:
        return self.subset.svm

    @cached_property
    def fitness(self) -> Fitness:
        return Fitness((self.verdict.error, len(self)))
