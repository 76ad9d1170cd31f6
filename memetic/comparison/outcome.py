"""One run of one method."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Outcome:
    """A method's scores on the test rows of one repeat: a line of results.csv."""

    method: str
    repeat: int  # from 0
    size: int | None  # the point of the learning curve; None without one, and for a method that takes all rows
    rows: int
    support_vectors: int | None
    accuracy: float
    auc: float | None  # None if the test rows are of one class
    balanced_accuracy: float
    seconds: float  # to choose, tune and fit
    fit_seconds: float | None  # of the last fit alone
    kernel: str | None
    C: float | None
    gamma: float | None


@dataclass(frozen=True)
class Skip:
    method: str
    size: int | None
    reason: str
