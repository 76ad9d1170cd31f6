"""What a comparison returns."""

from dataclasses import dataclass

from memetic.comparison.runs import PairedRuns
from memetic.comparison.wording import advice, standing
from memetic.data.types import Array
from memetic.selection import Selection


@dataclass(frozen=True, eq=False)
class Example:
    """One of the default method's selections. Its indices count within `rows`, the training rows of its repeat."""

    repeat: int
    selection: Selection
    rows: Array


@dataclass(frozen=True, eq=False)
class Comparison(PairedRuns):
    """Paired runs of several methods. `pandas.DataFrame(comparison.outcomes)` gives them as a table.

    Attributes
    ----------
    outcomes : one for each method, size and repeat.
    skipped : the methods that were left out, and why.
    sizes : the points of the learning curves, ascending; or just None.
    n_rows : the rows given, less any with a wild target.
    n_test_rows : the test rows given, or None if each repeat set its own aside.
    seed : repeats the comparison.
    example : the first selection made at the last size; None if a checkpoint held them all.
    split : how the test rows were set apart: "test" if they were given, or "random", "group" or "time".
    task : "classification" or "regression".
    """

    example: Example | None = None

    @property
    def verdict(self) -> str:
        """The default method's test accuracy or R² at the largest size, and any learner that is the better choice."""
        return " ".join([standing(self), *advice(self)])
