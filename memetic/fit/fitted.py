"""What one step hands to the next."""

from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

from memetic.data.rows import Rows
from memetic.data.scaler import Scaler
from memetic.data.types import Array
from memetic.evolution.individual import Individual
from memetic.evolution.state import State
from memetic.evolution.strategy import Strategy
from memetic.options import Options
from memetic.problem.judge import Verdict
from memetic.problem.problem import Problem, Svm
from memetic.problem.reference import Reference
from memetic.svm.calibration import Calibration
from memetic.svm.model import Model


class Choice(NamedTuple):
    """A subset that is to become a model."""

    svm: Svm
    judged: Svm  # the same, before the validation rows had a say in it
    settled: tuple[Calibration, bool] | None = None  # where that is lost: its calibration, and whether to refit


@dataclass(frozen=True, eq=False)
class Fit:
    """A choice among some rows, and what it was made under."""

    rows: Rows
    options: Options
    problem: Problem  # under the scaling that was chosen
    choice: Choice
    full: Svm | None  # the bar, with a coefficient for each identical row
    is_full_exact: bool  # or else it is a stand-in, on a sample

    @property
    def chose_full(self) -> bool:
        return self.choice.svm is self.full


@dataclass(frozen=True, eq=False)
class Evolved(Fit):
    """A fit whose search is still at hand, so that it can follow more rows, or be pruned."""

    full: Svm
    full_verdict: Verdict
    reference: Reference  # the latest
    strategy: Strategy
    state: State
    source: Individual  # the choice, as the search judged it


AnyFit_co = TypeVar("AnyFit_co", bound=Fit, covariant=True)


@dataclass(frozen=True, eq=False)
class Finished(Generic[AnyFit_co]):
    """The models of a fit's choice."""

    fit: AnyFit_co
    svm: Svm  # as a stock solver trains it
    calibration: Calibration  # of that
    model: Model
    support: Array  # the rows of the model's support vectors
    adjustment: str | None  # how it differs from `svm`

    @property
    def scaler(self) -> Scaler:
        return self.fit.problem.scaler_of(self.svm)
