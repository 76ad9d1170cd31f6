"""What is predicted: classes, or a quantity. All that differs between the two is here, or in their losses."""

import zlib
from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from memetic.data.labels import find_among, places_among, plain_labels
from memetic.data.rows import Rows
from memetic.data.types import Array
from memetic.problem.losses import Logistic, Loss, Squared
from memetic.problem.metric import Metric, MetricLike, resolve_metric
from memetic.svm.calibration import Calibration, calibrate
from memetic.svm.kernel import Kernel
from memetic.svm.label_noise import LabelNoise, estimate_noise
from memetic.svm.machine import Machine, rival_in
from memetic.svm.model import Model
from memetic.svm.packed.expansion import pair_places
from memetic.svm.scores import RegressionScores, Scores, score, score_regression
from memetic.svm.settings import Settings

TARGET_STRATA = 10
START_EPSILON = 0.1  # of the target's deviation
WILD_SPREAD = 3.0  # of a wrong target, in deviations of the targets
WRONG_TARGETS = 0.01
KEPT_PREDICTIONS = 1500


class Answers(NamedTuple):
    """What a model makes of some rows, as `Model.examine` gives it."""

    margins: Array
    predicted: Array  # as `Rows.truth` has them


@dataclass(frozen=True, eq=False)
class Task(ABC):
    """Its methods take a row's target as `Rows.truth` has it. The search has it less `origin`, over `unit`."""

    classes: Array = field(default_factory=lambda: np.empty(0))
    metric: Metric | None = None  # the user's own
    class_weight: Array | None = None  # the factor on C of each class
    origin: float = 0.0
    unit: float = 1.0
    is_never_negative: bool = True  # until a regression's target shows otherwise

    name: ClassVar[str]
    svm_name: ClassVar[str]  # the key of its settings in a stored result
    score_key: ClassVar[str]  # and that of its usual score
    score_name: ClassVar[str]
    target_name: ClassVar[str]
    start_epsilon: ClassVar[float] = 0.0  # in `unit`; zero if there is no tube
    fits_own_rows: ClassVar[bool] = False  # so closely that they can tell nothing of the errors

    @property
    @abstractmethod
    def loss(self) -> Loss: ...

    @property
    def wants_class_costs(self) -> bool:
        """Whether weights for the classes are still to be found, to suit the metric."""
        return False

    def in_units_of(self, rows: Rows) -> Self:
        return self

    def standardized(self, truth: Array) -> Array:
        return truth

    def strata(self, rows: Rows) -> Array:
        """What a split keeps in proportion."""
        return rows.labels

    def in_own_units(self, machine: Machine) -> Machine:
        return replace(machine, alpha=machine.alpha * self.unit, bias=machine.bias * self.unit + self.origin)

    def outside(self, value: float) -> float:
        """A setting of the search, as the user's solver takes it."""
        return value if self.unit == 1 else float(f"{value * self.unit:.4g}")

    def settings_of(self, params: dict[str, Any], feature_weights: Array | None) -> Settings:
        """The inverse of `Options.params_of`. What is None gets a placeholder."""
        kernel = Kernel(params["kernel"], float(params["gamma"] or 1), int(params["degree"]), float(params["coef0"]))
        epsilon = self.start_epsilon * self.unit if params.get("epsilon") is None else params["epsilon"]
        return Settings(kernel, (params["C"] or self.unit) / self.unit, feature_weights, epsilon / self.unit)

    @abstractmethod
    def own_params(self, settings: Settings, given_epsilon: float | None) -> dict[str, Any]:
        """The keywords that only its kind of SVM takes."""

    @abstractmethod
    def scores(self, answers: Answers, truth: Array, weights: Array) -> Scores | RegressionScores: ...

    @abstractmethod
    def errors(self, predicted: Array, truth: Array, weights: Array) -> Array:
        """Of each row, such that their weighted mean is 1 less the usual score."""

    @abstractmethod
    def constant(self, training: Rows, labels: Array) -> Answers:
        """What the best guess without features makes of rows with these `Rows.labels`."""

    def spread(self, y: Array, weights: Array) -> float:
        """What the search's mean error on rows with these targets is a share of, in the usual score."""
        return 1.0

    @abstractmethod
    def calibration(self, margins: Array, truth: Array, weights: Array) -> Calibration:
        """From the search's margins of rows that the SVM was not trained on."""

    def predictions(self, predicted: Array, truth: Array) -> dict[str, list[float]] | None:
        """`Report.predictions`."""
        return None

    @abstractmethod
    def label_noise(self, answers: Answers, truth: Array, calibration: Calibration) -> LabelNoise:
        """From what a model makes of a sample of the rows."""

    @abstractmethod
    def doubts(self, answers: Answers, truth: Array, noise: LabelNoise) -> Array:
        """The odds that each row's target is wrong; zero where the model agrees with it."""

    @abstractmethod
    def deciding_pairs(self, lower: Array, higher: Array) -> tuple[Array, int]:
        """For pairs of rows with these targets: which decision tells them apart, and its sign at the higher."""

    @abstractmethod
    def hashes(self, truth: Array) -> Array:
        """64 bits for each target, which do not depend on what other classes there are."""

    def truth_of(self, model: Model, predicted: Array) -> Array:
        """What a model of other rows has `predicted`. A class that these rows lack is -1."""
        return predicted


class Classification(Task):
    name, svm_name, score_key, score_name, target_name = "classification", "svc", "accuracy", "accuracy", "label"

    @cached_property
    def loss(self) -> Loss:
        return Logistic(len(self.classes))

    @property
    def wants_class_costs(self) -> bool:
        return self.metric is not None and self.class_weight is None

    def own_params(self, settings: Settings, given_epsilon: float | None) -> dict[str, Any]:
        weights = self.class_weight
        by_label = None if weights is None else dict(zip(self.classes.tolist(), weights.tolist(), strict=True))
        return {"class_weight": by_label}

    def scores(self, answers: Answers, truth: Array, weights: Array) -> Scores:
        return score(answers.margins, answers.predicted == truth, truth, weights)

    def errors(self, predicted: Array, truth: Array, weights: Array) -> Array:
        return (predicted != truth).astype(np.float64)

    def constant(self, training: Rows, labels: Array) -> Answers:
        commonest = np.bincount(training.labels[training.active], training.mass[training.active]).argmax()
        rivals = rival_in(np.arange(len(self.classes) - 1), labels[:, None])
        margins = (labels[:, None] == commonest).astype(np.float32) - (rivals == commonest)
        return Answers(margins, np.full(len(labels), commonest))

    def calibration(self, margins: Array, truth: Array, weights: Array) -> Calibration:
        return calibrate(margins, truth, weights)

    def label_noise(self, answers: Answers, truth: Array, calibration: Calibration) -> LabelNoise:
        return estimate_noise(answers.margins, truth, calibration)

    def doubts(self, answers: Answers, truth: Array, noise: LabelNoise) -> Array:
        return noise.odds_of_wrong(answers.margins, truth) * (answers.predicted != truth)

    def deciding_pairs(self, lower: Array, higher: Array) -> tuple[Array, int]:
        return pair_places(len(self.classes))[lower, higher], -1

    def hashes(self, truth: Array) -> Array:
        texts = (one if isinstance(one, str) else repr(float(one)) for one in plain_labels(self.classes).tolist())
        return np.array([zlib.crc32(text.encode()) for text in texts], np.uint64)[truth]

    def truth_of(self, model: Model, predicted: Array) -> Array:
        places = find_among(plain_labels(self.classes), plain_labels(model.classes))
        return places[places_among(model.classes, predicted)]


class Regression(Task):
    name, svm_name, score_key, score_name, target_name = "regression", "svr", "r2", "R²", "value"
    start_epsilon, fits_own_rows = START_EPSILON, True

    @cached_property
    def loss(self) -> Loss:
        return Squared()

    def in_units_of(self, rows: Rows) -> Self:
        targets = rows.truth[rows.active]
        origin, unit = float(np.median(targets)), float(targets.std()) or 1.0
        return replace(
            self, origin=origin, unit=unit, is_never_negative=self.is_never_negative and bool(targets.min() >= 0)
        )

    def standardized(self, truth: Array) -> Array:
        return (truth - self.origin) / self.unit

    def strata(self, rows: Rows) -> Array:
        if rows.times is not None:  # under a trend, strata would keep the latest rows in
            return rows.labels
        count = min(TARGET_STRATA, 1 + len(rows) // 200)
        edges = np.quantile(rows.truth[rows.active], np.arange(1, count) / count)
        return np.unique(np.searchsorted(edges, rows.truth), return_inverse=True)[1]

    def own_params(self, settings: Settings, given_epsilon: float | None) -> dict[str, Any]:
        return {"epsilon": self.outside(settings.epsilon) if given_epsilon is None else float(given_epsilon)}

    def scores(self, answers: Answers, truth: Array, weights: Array) -> RegressionScores:
        return score_regression(answers.predicted, truth, weights)

    def errors(self, predicted: Array, truth: Array, weights: Array) -> Array:
        return (predicted - truth) ** 2 / (float(np.cov(truth, aweights=weights, ddof=0)) or self.unit**2)

    def constant(self, training: Rows, labels: Array) -> Answers:
        mean = np.average(training.truth[training.active], weights=training.mass[training.active])
        return Answers(np.full((len(labels), 1), mean), np.full(len(labels), mean))

    def spread(self, y: Array, weights: Array) -> float:
        return float(np.cov(y, aweights=weights, ddof=0)) or 1.0

    def calibration(self, margins: Array, truth: Array, weights: Array) -> Calibration:
        values = truth + self.unit * margins[:, 0].astype(np.float64)
        return Calibration.of_values(values, truth, weights, self.is_never_negative)

    def predictions(self, predicted: Array, truth: Array) -> dict[str, list[float]]:
        step = 1 + (len(truth) - 1) // KEPT_PREDICTIONS
        return {"target": truth[::step].tolist(), "subset": predicted[::step].tolist()}

    def label_noise(self, answers: Answers, truth: Array, calibration: Calibration) -> LabelNoise:
        """A heavy tail cannot be told from wrong targets, so a share is assumed, and not claimed."""
        return LabelNoise(calibration, WRONG_TARGETS)

    def doubts(self, answers: Answers, truth: Array, noise: LabelNoise) -> Array:
        """Sound targets miss by a Laplace law, and wrong ones by a far wider one."""
        misses, spread = np.abs(answers.predicted - truth), WILD_SPREAD * self.unit
        unbounded = replace(noise.calibration, stops_at_zero=False)
        reach = np.abs(unbounded.bounds(answers.predicted, 0.9) - answers.predicted[:, None]).max(axis=1)
        usual = reach / np.log(10) + 1e-12 * spread
        odds = noise.share / (1 - noise.share) * usual / np.maximum(spread, usual)
        return np.asarray(odds * np.exp(np.minimum(misses / usual, 600)))

    def deciding_pairs(self, lower: Array, higher: Array) -> tuple[Array, int]:
        return np.zeros(len(lower), np.intp), 1

    def hashes(self, truth: Array) -> Array:
        return truth.astype(np.float64).view(np.uint64)


def task_with(classes: Array) -> Task:
    return Classification(classes) if len(classes) else Regression()


def task_of(rows: Rows, metric: MetricLike = "auc") -> Task:
    resolved = resolve_metric(metric, rows.classes, rows.truth[rows.active], rows.mass[rows.active])
    return replace(task_with(rows.classes), metric=resolved).in_units_of(rows)
