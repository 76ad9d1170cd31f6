"""A measure of the user's own: a function of true and predicted labels or values, or a scikit-learn scorer."""

import inspect
import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

from memetic.data.errors import InputError
from memetic.data.labels import plain_labels
from memetic.data.types import Array
from memetic.svm.machine import rival_in

MetricLike: TypeAlias = str | Callable[..., float]

OWN_METRICS = ("auc", "accuracy", "balanced")
FLIPPED_SHARE = 0.05  # of the rarest class's rows, to see what an error costs


@dataclass(frozen=True, eq=False)
class Metric:
    """It scores *outputs*: the decision values for the second of two classes, the winners among more, or values.

    The *truth* is each row's class from 0, or its target.
    """

    name: str
    scorer: Callable[..., float]  # of an estimator, rows and their truth, as in scikit-learn
    labels: Array  # what the scorer takes each class for; empty in a regression
    is_weighted: bool  # if not, a weight counts copies of a row

    def __call__(self, truth: Array, outputs: Array, weights: Array) -> float:
        from memetic.problem.precomputed import Precomputed  # imports scikit-learn, which is slow to load

        keywords = {"sample_weight": weights} if self.is_weighted else {}
        if not self.is_weighted:
            truth, outputs = (np.repeat(each, weights.round().astype(int)) for each in (truth, outputs))
        try:
            score = float(self.scorer(Precomputed(self.labels), outputs, self._named(truth), **keywords))
        except (AttributeError, TypeError, ValueError) as error:
            cause = (
                str(error).partition("\n")[0].replace("Precomputed has none of the following attributes:", "it needs")
            )
            raise self._refusal(truth, outputs, cause) from error
        if not math.isfinite(score):
            raise self._refusal(truth, outputs, f"it gave {score}")
        return score

    def outputs(self, truth: Array, margins: Array, predicted: Array | None = None) -> Array:
        """Unless it is `predicted`, a row that loses to any rival goes to the worst."""
        if len(self.labels) == 2:
            return margins[:, 0] * (2 * truth - 1)
        if predicted is not None:
            return predicted
        if not len(self.labels):
            return truth + margins[:, 0]
        return np.where(margins.min(axis=1) > 0, truth, rival_in(margins.argmin(axis=1), truth))

    def scale(self, truth: Array, weights: Array) -> tuple[float, float]:
        """The perfect score, and what a hundred points are: 1 if that is 1, or else the way to it from no skill.

        So a loss needs no minus sign, and the points of a squared error are those of R².
        """
        best = self(truth, self._outputs_for(truth), weights)
        if math.isclose(best, 1):
            return best, 1.0
        useless = (truth + 1) % len(self.labels) if len(self.labels) else np.full(len(truth), truth.mean())
        return best, best - self(truth, self._outputs_for(useless), weights) or 1.0

    def error_costs(self, truth: Array, outputs: Array, weights: Array, rng: np.random.Generator) -> Array:
        """What one more error on each class would cost. Near `outputs`, the metric is a count of errors so weighted."""
        n_classes, score = len(self.labels), self(truth, outputs, weights)
        if n_classes == 2 and self(truth, outputs - outputs.min() + 1, weights) == score:
            return np.ones(2)  # it sees the ranking only
        span, costs = self.scale(truth, weights)[1], np.zeros(n_classes)
        predicted = (outputs > 0).astype(int) if n_classes == 2 else outputs
        count = FLIPPED_SHARE * np.bincount(truth)[np.unique(truth)].min()
        for own in np.unique(truth):
            rows = rng.permutation(np.flatnonzero(truth == own))
            rows = rows[np.argsort(predicted[rows] == own, kind="stable")]  # its errors first, as those are the likely
            rows, right, wrong = rows[: math.ceil(count)], predicted.copy(), predicted.copy()
            right[rows], wrong[rows] = own, np.where(predicted[rows] == own, (own + 1) % n_classes, predicted[rows])
            high, low = (self(truth, self._outputs_for(each), weights) for each in (right, wrong))
            costs[own] = (high - low) / span / weights[rows].sum()
        return costs

    def _refusal(self, truth: Array, outputs: Array, cause: str) -> InputError:
        """A metric is first tried on the targets alone, so it is values beyond them that it cannot take."""
        if len(self.labels) or truth.min() <= outputs.min() <= outputs.max() <= truth.max():
            return InputError(f"the metric {self.name} cannot score these data: {cause}")
        return InputError(
            f"the metric {self.name} takes the targets, but not an SVR's predictions, which run from "
            f"{outputs.min():.4g} to {outputs.max():.4g} here; choose another, or select on the target's logarithm"
        )

    def _named(self, truth: Array) -> Array:
        return self.labels[truth] if len(self.labels) else truth

    def _outputs_for(self, predicted: Array) -> Array:
        return 2.0 * predicted - 1 if len(self.labels) == 2 else predicted


@dataclass(frozen=True, eq=False)
class Yardstick:
    """A metric on the rows that judge a search."""

    metric: Metric
    truth: Array
    weights: Array
    unit: float  # of a regression's margins
    full_margins: Array
    full_error: float  # in the search's own loss

    def score(self, margins: Array) -> float:
        return self.metric(self.truth, self.metric.outputs(self.truth, self.unit * margins), self.weights)

    def behind(self, score: float) -> float:
        """The gap from the full SVM, as a share."""
        return (self._full_score - score) / self._scale[1]

    @cached_property
    def rate(self) -> float:
        """How much of the metric the full SVM loses for each unit of its error."""
        one_row = 1 / len(self.truth)
        return (abs(self.behind(self._scale[0])) + one_row) / (self.full_error + one_row)

    @cached_property
    def _full_score(self) -> float:
        return self.score(self.full_margins)

    @cached_property
    def _scale(self) -> tuple[float, float]:
        return self.metric.scale(self.truth, self.weights)


def metric_name(metric: MetricLike) -> str:
    """A function's name has brackets, so that a stored one is never taken for a scorer's."""
    if isinstance(metric, str):
        return metric
    function = getattr(metric, "func", metric)  # of a `functools.partial`
    return f"{getattr(function, '__name__', 'metric').replace('<lambda>', 'metric')}()"


def resolve_metric(metric: MetricLike, classes: Array, truth: Array, weights: Array) -> Metric | None:
    """None for one of `OWN_METRICS`. The metric is tried on the `truth`, so that an unfit one fails at once."""
    if metric in OWN_METRICS:
        return None
    from joblib import wrap_non_picklable_objects  # predicting loads none of it

    labels = classes
    if isinstance(metric, str):
        scorer = _scorer_named(metric)
        labels = classes if plain_labels(classes) is classes else np.arange(len(classes))  # such as intervals
        if len(classes) == 2 and 1 not in classes.tolist():  # scorers take 1 for the positive class; so be the rarer
            labels = np.array([0, 1] if truth.mean() <= 0.5 else [1, 0])
    elif "estimator" in inspect.signature(metric).parameters:
        scorer = metric
    else:

        def scorer(estimator: Any, outputs: Array, true: Array, **keywords: Any) -> float:
            return metric(true, estimator.predict(outputs), **keywords)

    scorer = wrap_non_picklable_objects(scorer)  # workers in other processes get a lambda too
    resolved = Metric(metric_name(metric).removesuffix("()"), scorer, labels, bool((weights != 1).any()))
    some = np.union1d(np.unique(truth, return_index=True)[1][:1000], np.arange(0, len(truth), 1 + len(truth) // 1000))
    resolved.scale(truth[some], weights[some])
    return resolved


def _scorer_named(name: str) -> Callable[..., float]:
    from sklearn.metrics import get_scorer, get_scorer_names  # slow to load

    if name.endswith("()"):
        raise InputError(f"the metric was the function {name}, which is not stored; in Python, pass it as metric=")
    if name not in get_scorer_names():
        raise InputError(
            f"metric must be {', '.join(OWN_METRICS)}, a function, or a scikit-learn scorer's name such as f1, "
            f"f1_macro or neg_mean_absolute_error, not {name!r}"
        )
    return get_scorer(name)
