"""How far one model is behind another on the same unseen rows. Rows that are tied count as one piece of evidence."""

from dataclasses import replace

import numpy as np

from memetic.data.evidence import ratio_error, standard_error, widened
from memetic.data.rows import Rows
from memetic.data.types import Array
from memetic.problem.metric import Metric
from memetic.problem.task import Answers, Task
from memetic.result import Gap
from memetic.svm.scores import auc_lag, balanced, placements

JACKKNIFE_GROUPS = 40
WIDEST_MARGIN = 100.0  # points, that say anything. A single group shows no spread, but a stored interval is finite.


def estimate_gap(own: Answers, other: Answers, unseen: Rows, task: Task, is_balanced: bool) -> Gap:
    """In points of the user's metric, or else of accuracy or R²."""
    truth, weights, units = _evidence(unseen)
    if task.metric:
        outputs, others = (task.metric.outputs(truth, *answers) for answers in (own, other))
        return _interval(*_by_jackknife(task.metric, truth, outputs, others, weights, units), units)
    excess = np.subtract(*_errors(own, other, truth, weights, task, is_balanced))
    return _interval(float(excess.mean()), standard_error(excess, units), units)


def gaps_to_constant(
    own: Answers, constant: Answers, unseen: Rows, task: Task, is_balanced: bool
) -> tuple[Gap, Gap | None]:
    """In accuracy or R², and in AUC. On a single group it can still be told whether the model is of use there."""
    truth, weights, units = _evidence(unseen)
    if not np.ptp(units):
        unseen = replace(unseen, splitter=replace(unseen.splitter, kind="random", units=np.arange(len(unseen.truth))))
        units = _evidence(unseen)[2]
    errors, others = _errors(own, constant, truth, weights, task, is_balanced)
    gap = _interval(float(np.mean(errors - others)), ratio_error(errors, others, units), units)
    return gap, estimate_auc_gap(own, constant, unseen)


def estimate_auc_gap(own: Answers, other: Answers, unseen: Rows) -> Gap | None:
    """None unless the rows hold two classes."""
    labels, (_, weights, units) = unseen.labels[unseen.active], _evidence(unseen)
    if not np.ptp(labels):
        return None
    theirs, others = (placements(answers.margins, labels, weights) for answers in (own, other))
    gap, error = auc_lag(theirs, others, labels, weights, units)
    return _interval(100 * gap, 100 * error, units)


def _errors(
    own: Answers, other: Answers, truth: Array, weights: Array, task: Task, is_balanced: bool
) -> tuple[Array, Array]:
    """In points, weighted such that their means are the two predictors' errors."""
    says = 100 * (balanced(truth, weights) if is_balanced else weights / weights.mean())
    return says * task.errors(own.predicted, truth, weights), says * task.errors(other.predicted, truth, weights)


def _evidence(unseen: Rows) -> tuple[Array, Array, Array]:
    return unseen.truth[unseen.active], unseen.mass[unseen.active], unseen.splitter.evidence[unseen.active]


def _interval(gap: float, error: float, units: Array) -> Gap:
    error = float(np.hypot(error, 100 / len(units)))  # one more row might have differed
    margin = widened(1.96, units) * error if np.ptp(units) else 2 * WIDEST_MARGIN + abs(gap)
    return Gap(gap, gap - margin, gap + margin)


def _by_jackknife(
    metric: Metric, truth: Array, outputs: Array, others: Array, weights: Array, units: Array
) -> tuple[float, float]:
    """The gap and its standard error, for a metric that is no mean over rows."""
    span, groups = metric.scale(truth, weights)[1], np.unique(units, return_inverse=True)[1] % JACKKNIFE_GROUPS

    def among(kept: Array) -> float:
        own, other = (metric(truth[kept], each[kept], weights[kept]) for each in (outputs, others))
        return 100 * (other - own) / span

    without = [among(groups != group) for group in np.unique(groups) if groups.any()] or [0.0]
    return among(groups >= 0), float(np.std(without)) * (len(without) - 1) ** 0.5
