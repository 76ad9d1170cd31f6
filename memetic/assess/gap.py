"""How far one model is behind another on the same unseen rows."""

import numpy as np

from memetic.data.rows import Rows
from memetic.data.types import Array
from memetic.problem.judge import standard_error
from memetic.problem.metric import Metric
from memetic.problem.task import Answers, Task
from memetic.result import Gap

JACKKNIFE_GROUPS = 40


def estimate_gap(own: Answers, other: Answers, unseen: Rows, task: Task, is_balanced: bool) -> Gap:
    """In points of the user's metric, or else of accuracy or R². Rows that are tied count as one piece of evidence."""
    at = unseen.active
    truth, weights, units = unseen.truth[at], unseen.mass[at], unseen.splitter.evidence[at]
    if task.metric:
        outputs, others = (task.metric.outputs(truth, *answers) for answers in (own, other))
        gap, error = _by_jackknife(task.metric, truth, outputs, others, weights, units)
    else:
        excess = 100 * (task.errors(own.predicted, truth, weights) - task.errors(other.predicted, truth, weights))
        weights = weights / np.bincount(truth, weights)[truth] if is_balanced else weights
        excess = excess * weights / weights.mean()
        gap, error = float(excess.mean()), standard_error(excess, units)
    quantile = 1.96 + 3 / max(1, len(np.unique(units)) - 1)  # about Student's, for few groups or batches
    margin = quantile * float(np.hypot(error, 100 / len(at)))  # one more row might have differed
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
