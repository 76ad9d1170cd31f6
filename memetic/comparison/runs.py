"""The runs of a comparison, and the tests between them."""

from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np

from memetic.comparison.methods import OURS, UNSIZED
from memetic.comparison.significance import LEVEL, holm, repeats_needed, wilcoxon
from memetic.data.types import Array
from memetic.problem.metric import OWN_METRICS

SCORE_NAMES = {"accuracy": "accuracy", "auc": "AUC", "balanced_accuracy": "balanced accuracy", "r2": "R²"}
SCORE_NAMES["metric"] = "metric"
OWN_FIELDS = {
    "classification": ("accuracy", "auc", "balanced_accuracy"),
    "regression": ("r2", "rmse", "mae", "epsilon"),
}


@dataclass(frozen=True)
class Outcome:
    """A method's scores on the test rows of one repeat: a line of results.csv. The other task's fields are None."""

    method: str
    repeat: int  # from 0
    size: int | None  # the point of the learning curve; None without one, and for a method that takes all rows
    rows: int
    support_vectors: int | None
    accuracy: float | None
    auc: float | None  # None if the test rows are of one class
    balanced_accuracy: float | None
    seconds: float  # to choose, tune and fit
    fit_seconds: float | None  # of the last fit alone
    kernel: str | None
    C: float | None
    gamma: float | None
    epsilon: float | None = None
    r2: float | None = None
    rmse: float | None = None
    mae: float | None = None
    parameters: int | None = None  # the numbers that the model holds, zeros aside
    metric: float | None = None  # the user's own, negated if it is a loss
    class_weights: list[float] | None = None  # that the metric called for


@dataclass(frozen=True)
class Skip:
    method: str
    size: int | None
    reason: str


@dataclass(frozen=True)
class PairedTest:
    """One of ours against one rival, on one score."""

    ours: str
    rival: str
    size: int | None
    score: str
    difference: float  # ours less the rival's, on average
    wins: int
    losses: int
    repeats: int
    p: float
    p_holm: float  # corrected over all tests of `ours` on this score
    repeats_needed: int  # for any outcome to be significant
    finding: str  # "ahead", "behind", "no clear difference" or "too few repeats"


@dataclass(frozen=True, eq=False)
class PairedRuns:
    """The data of a `Comparison`, which describes each field."""

    outcomes: list[Outcome]
    skipped: list[Skip]
    sizes: list[int | None]
    repeats: int
    n_rows: int
    n_test_rows: int | None
    seed: int
    split: str = "random"
    notices: tuple[str, ...] = ()  # on how a frame was encoded, and on rows left out
    task: str = "classification"
    metric: str = "auc"  # its name
    span: float = 1.0  # of a hundred points of `score`

    @property
    def score(self) -> str:
        """The one that the verdict is on."""
        if self.metric not in OWN_METRICS:
            return "metric"
        return "balanced_accuracy" if self.metric == "balanced" else OWN_FIELDS[self.task][0]

    @property
    def fields(self) -> list[str]:
        """Those of `Outcome` that this task fills."""
        foreign = [name for task, names in OWN_FIELDS.items() if task != self.task for name in names]
        foreign += ["class_weights", *["metric"] * (self.score != "metric")]
        return [field.name for field in fields(Outcome) if field.name not in foreign]

    @property
    def methods(self) -> list[str]:
        return list(dict.fromkeys(outcome.method for outcome in self.outcomes))

    def values(self, method: str, field: str, size: int | None = None) -> Array:
        """A field of `Outcome` for each repeat, NaN where it has none. Empty if the method was not run at `size`."""
        wanted = (method, None if method in UNSIZED else size)
        return np.array([getattr(o, field) for o in self.outcomes if (o.method, o.size) == wanted], np.float64)

    @cached_property
    def tests(self) -> list[PairedTest]:
        """Each of ours against each rival, at each size and on each score."""
        return [
            test for ours in OURS if ours in self.methods for score in SCORE_NAMES for test in self._family(ours, score)
        ]

    def _family(self, ours: str, score: str) -> list[PairedTest]:
        gaps = {}
        for size in self.sizes:
            for rival in self.methods:
                if rival not in OURS and len(theirs := self.values(rival, score, size)):
                    gap = (self.values(ours, score, size) - theirs).round(12)
                    if not np.isnan(gap).all():
                        gaps[rival, size] = gap[~np.isnan(gap)]
        ranked, needed, tests = [wilcoxon(gap) for gap in gaps.values()], repeats_needed(max(1, len(gaps))), []
        for ((rival, size), gap), (p, leads), p_holm in zip(
            gaps.items(), ranked, holm([p for p, _ in ranked]), strict=True
        ):
            finding = "no clear difference" if p_holm >= LEVEL else "ahead" if leads else "behind"
            finding = "too few repeats" if len(gap) < needed else finding
            tally = float(gap.mean()), int((gap > 0).sum()), int((gap < 0).sum()), len(gap)
            tests.append(PairedTest(ours, rival, size, score, *tally, p, p_holm, needed, finding))
        return tests
