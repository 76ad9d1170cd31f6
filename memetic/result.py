"""What a selection has found, as plain data."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Self

import numpy as np

from memetic.data.scaler import Scaler
from memetic.data.schema import TableLayout
from memetic.data.types import Array, Matrix
from memetic.problem.task import Task, task_with
from memetic.svm.calibration import Calibration
from memetic.svm.model import Model
from memetic.svm.scores import RegressionScores, Scores

MOST_KEYS = 2_000_000  # rows; past these a result is too large to carry a key for each

_no_rows = partial(np.empty, 0, np.int64)


@dataclass(frozen=True)
class Full:
    """The SVM on all training rows or, unless `exact`, a stand-in on a sample. It also has its scores' fields."""

    scores: Scores | RegressionScores
    support_vectors: int
    exact: bool

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "scores"), name)


@dataclass(frozen=True)
class Gap:
    """The points by which one model is behind another on the same rows, and their 95% interval."""

    points: float
    low: float
    high: float


@dataclass(frozen=True)
class Report:
    """Scores on rows that took no part in the selection."""

    source: str  # "test rows", "held-out rows" or "cross-validation"
    n_rows: int
    subset: Any  # `Scores` or `RegressionScores` of a stock SVM trained on the subset
    model: Any  # of `Selection.model`, which differs from that if it was adjusted
    random: Any  # of an SVM on a stratified random subset of the same size, with C and gamma tuned for it
    roc: dict[str, list[float]]  # "false_rate", and the true rates of "subset", "model", "random" and "full"; or empty
    split: str = "random"  # or "test", "group" or "time"
    full: Full | None = None
    gap: Gap | None = None  # of the subset behind the full SVM: in accuracy or R², or in the metric asked for
    on_stretches: float | None = None  # where rows resemble their neighbours: the accuracy or R² on long runs of them
    predictions: dict[str, list[float]] | None = None  # of a regression: some rows' "target", and the "subset"'s value
    metric: dict[str, float] | None = None  # the user's own, for "subset", "model", "random" and "full"
    constant: Any = None  # of always the commonest class, or the mean, of the training rows
    sizes: dict[str, int] | None = None  # of the "model", "subset", "full" and "random" that were scored
    auc_gap: Gap | None = None  # as `gap`, in AUC
    model_gap: Gap | None = None  # as `gap`, of the model
    constant_gap: Gap | None = None  # of the model behind the constant, so negative if it is of use
    constant_auc_gap: Gap | None = None  # likewise, in AUC
    wild: dict[str, float] | None = None  # the "n_rows" of extreme targets that the scores lack, and the "r2" with them

    @property
    def beats_constant(self) -> bool:
        """Whether the model clearly predicts or ranks better. An older report did not ask."""
        if self.constant_gap is None:
            return True
        return any(gap and gap.high < 0 for gap in (self.constant_gap, self.constant_auc_gap))


@dataclass(frozen=True, eq=False)
class FrontierPoint:
    """The best subset found at about its size. Its scores guided the search, so they are not test scores.

    The one that the search chose keeps its `calibration` and `adjustment`: the validation rows had a say in its rows,
    so they cannot judge it again.
    """

    indices: Array
    params: dict[str, Any]
    feature_weights: Array | None
    auc: float | None
    accuracy: float  # or R², or the metric that was asked for
    calibration: Calibration | None = None
    adjustment: str | None = None
    bound: float | None = None  # the points that it may be behind the full SVM, if unlucky
    full: str | None = None  # "exact" or "stand-in", if it holds the full SVM's support vectors

    @property
    def svc_params(self) -> dict[str, Any]:
        return self.params


@dataclass(frozen=True, eq=False)
class Suspects:
    """The rows most likely mislabelled, likeliest first. `scores` estimate the chance that the given label is wrong."""

    indices: Array = field(default_factory=_no_rows)
    given: Array = field(default_factory=_no_rows)
    suggested: Array = field(default_factory=_no_rows)
    scores: Array = field(default_factory=_no_rows)
    n_examined: int = 0  # all rows, unless time ran out


@dataclass(frozen=True)
class Update:
    """What has changed since the result that a run started from. A row that was edited is both gone and new."""

    new_rows: int
    gone_rows: int
    old_score: float | None  # the accuracy or R² of the earlier model on the new rows
    is_matched: bool  # whether any earlier row was known again
    untuned_rows: int  # that have come or gone since the settings were tuned
    retuned: str | None = None  # why the scaling and settings were not kept
    kept: int = 0  # of the chosen rows
    dropped: int = 0
    added: int = 0
    scored_rows: int = 0  # new rows that the report was on, which neither model had learned from
    scored_old: float | None = None  # the accuracy or R² of each model on those
    scored_new: float | None = None


@dataclass(frozen=True, eq=False, kw_only=True)
class Result:
    """The data of a `Selection`, which describes each field."""

    indices: Array
    subset_X: Matrix
    subset_y: Array
    params: dict[str, Any]
    scaler: Scaler
    model: Model
    support: Array
    adjustment: str | None
    feature_weights: Array | None
    frontier: list[FrontierPoint]
    history: list[dict[str, Any]]
    stop_reason: str
    class_counts: Array
    subset_counts: Array
    options: dict[str, Any]
    tolerance: float | None
    layout: TableLayout | None = None
    report: Report | None = None
    held_out: Array = field(default_factory=_no_rows)
    suspects: Suspects = field(default_factory=Suspects)
    label_noise: float = 0.0
    influence: Array | None = None
    update: Update | None = None
    notices: tuple[str, ...] = ()
    warnings: list[str] = field(default_factory=list)
    seconds: dict[str, float] = field(default_factory=dict)
    data_digest: str = ""
    row_keys: Array | None = field(default=None, repr=False)
    working_rows: int | None = None

    def read_as(self, layout: TableLayout | None, notices: Sequence[str], warnings: Sequence[str]) -> Self:
        """With how its rows were encoded, where that was done before the search was given them."""
        return replace(self, layout=layout, notices=(*notices, *self.notices), warnings=[*self.warnings, *warnings])

    @property
    def task(self) -> Task:
        return task_with(self.classes)

    @property
    def plain_scaler(self) -> Scaler:
        """Without the feature weights."""
        return self.scaler.weighted(None if self.feature_weights is None else 1 / self.feature_weights)

    @property
    def svc_params(self) -> dict[str, Any]:
        return self.params

    @property
    def svr_params(self) -> dict[str, Any]:
        return self.params

    @property
    def chosen_point(self) -> FrontierPoint:
        return min(self.frontier, key=lambda point: abs(len(point.indices) - len(self.indices)))

    @property
    def classes(self) -> Array:
        return self.model.classes

    @property
    def feature_names(self) -> tuple[str, ...] | None:
        """The name of each feature, such as `age` or `sex=Male`. Only tables and frames have them."""
        return self.layout.feature_names if self.layout else None
