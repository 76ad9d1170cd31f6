"""All that differs between the default method and the published ones."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from memetic.data.types import Array
from memetic.evolution.individual import Child, Individual, Subset
from memetic.evolution.methods import Method
from memetic.evolution.state import State
from memetic.problem.deadline import Deadline
from memetic.problem.judge import Judge, Verdict
from memetic.problem.problem import Svm
from memetic.problem.reference import Reference
from memetic.problem.tuning import Freedom
from memetic.svm.settings import Settings


@dataclass(frozen=True, eq=False)
class Incumbent:
    """The subset that an earlier search chose. Its settings and its verdict are given only if they still hold."""

    rows: Array  # those that are left
    share: float  # its size, over the full SVM's
    settings: Settings | None = None
    verdict: Verdict | None = None


@dataclass(frozen=True, eq=False)
class Goal:
    """What the user asks of a search."""

    method: Method
    freedom: Freedom
    n_rows: int  # to choose from
    ceiling: int | None  # on those chosen
    tolerance: float | None  # as a share
    incumbent: Incumbent | None = None


class Followed(NamedTuple):
    source: Individual  # as the search had it, but with the verdict on what it has become
    svm: Svm


class Strategy(ABC):
    """Its defaults are those of the published methods."""

    tunes_settings: ClassVar[bool] = False  # for each subset
    learns_weights: ClassVar[bool] = False  # of the features
    needs_threshold: ClassVar[bool] = True  # as AUC alone does not see where the border lies
    follows_new_rows: ClassVar[bool] = False  # without another search

    judge: Judge
    method: Method

    @classmethod
    @abstractmethod
    def begin(
        cls, judge: Judge, full: Individual, goal: Goal, deadline: Deadline, rng: np.random.Generator
    ) -> "Strategy":
        """`judge` has measured the `full` SVM. A strategy may go by a judge of its own."""

    @abstractmethod
    def breed(self, state: State, rng: np.random.Generator) -> list[Child]:
        """Select parents, and mate and mutate them."""

    @abstractmethod
    def adapt(self, state: State, newcomers: list[Individual]) -> None:
        """Choose the survivors, and set the course of the next generation."""

    @abstractmethod
    def has_converged(self, state: State) -> bool: ...

    @abstractmethod
    def leader(self, state: State) -> Individual:
        """The fittest that was bred."""

    @abstractmethod
    def best(self, state: State) -> Individual:
        """The result, if the search ended now."""

    def is_futile(self) -> bool:
        """Whether the full SVM will be the result, whatever is bred."""
        return False

    def fill_frontier(self, state: State, deadline: Deadline) -> None:
        """Add sizes that were not bred."""
        return

    def held_to(self, one: Individual) -> float | None:
        """The tolerance under which it became the result."""
        return None

    def gap_bound(self, one: Individual) -> float | None:
        """The points that it may be behind the full SVM, if that was measured."""
        return None

    def follow(
        self,
        chosen: Individual,
        state: State,
        whole: Reference,
        full: Svm,
        deadline: Deadline,
        rng: np.random.Generator,
    ) -> Followed | None:
        """The result, now that the reference has learned from more rows; or None if that is `full`, its SVM."""
        return Followed(chosen, chosen.svm)

    def pruned(self, subset: Subset, whole: Reference, size: int, deadline: Deadline) -> Svm:
        """Down to `size` rows, if it can be."""
        return subset.svm
