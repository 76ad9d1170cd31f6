"""Aiming a search at the user's metric: by a weight for each class, and by the judge's yardstick."""

from dataclasses import replace

import numpy as np

from memetic.data.rows import Rows
from memetic.data.types import Array
from memetic.options import Options
from memetic.problem.deadline import Deadline
from memetic.problem.judge import Judge
from memetic.problem.metric import Yardstick
from memetic.problem.model_selection import starting_settings, tuned_for
from memetic.problem.problem import Problem, Svm
from memetic.problem.reference import EFFORT

PILOT_ROWS, ROUNDS = 2000, 2
LEAST_COST = 0.1  # of what a class would have if all were balanced, or of the dearest: recall alone would ignore one


def with_class_costs(problem: Problem, rows: Rows, options: Options, deadline: Deadline) -> Problem:
    """Weigh each class by what an error on it costs in the metric, near the predictions of a small pilot SVM.

    For F1 and its kind, the best classifier is the one that is best under such weights (Koyejo et al., 2014).
    """
    task, metric, judging = problem.task, problem.task.metric, problem.judging
    if metric is None or not task.wants_class_costs:
        return problem
    rng, freedom = np.random.default_rng([options.random_state, 9 << 32]), options.freedom(task)
    totals, truth = np.bincount(rows.truth[rows.active], rows.mass[rows.active]), rows.truth[judging]
    pilot, costs = problem.sample(PILOT_ROWS, rng), totals**-0.5  # halfway to balanced, so that no class is lost
    settings = starting_settings(pilot, options.given(task), freedom, rng)
    for turn in range(ROUNDS):
        weighed = _weighed(pilot, costs * totals.sum() / (costs @ totals), True)
        settings = settings if turn else tuned_for(weighed, weighed.rows, settings, freedom, deadline)
        margins = weighed.margins(weighed.fit(weighed.rows, settings, EFFORT, with_copies=True), judging)
        costs = metric.error_costs(truth, metric.outputs(truth, margins), _mass(rows, problem, judging), rng)
        costs = costs / costs.max() if costs.max() > 0 else np.ones(len(totals))
        costs = np.where(np.isin(np.arange(len(totals)), truth), costs, 1)
        costs = np.maximum(costs, LEAST_COST * totals.min() / totals)
    costs = np.array([float(f"{cost:.3g}") for cost in costs * totals.sum() / (costs @ totals)])
    is_open = freedom.C and bool(np.ptp(costs))  # a given C is for the SVM as the user trains it
    return replace(_weighed(problem, costs, is_open), task=replace(task, class_weight=costs if is_open else None))


def yardstick_of(judge: Judge, rows: Rows) -> Yardstick | None:
    problem = judge.reference.problem
    if (metric := problem.task.metric) is None:
        return None
    judging, margins = problem.judging, judge.full_margins
    error = float(np.average(problem.loss.errors(margins), weights=problem.weights[judging]))
    return Yardstick(metric, rows.truth[judging], _mass(rows, problem, judging), problem.task.unit, margins, error)


def measured(svm: Svm, rows: Rows, problem: Problem, among: Array) -> float:
    """The user's metric or, without one, the accuracy or R², on some of the problem's rows."""
    margins, metric = problem.margins(svm, among), problem.task.metric
    if metric is None:
        weights = problem.weights[among]
        error = float(np.average(problem.loss.errors(margins), weights=weights))
        return 1 - error / problem.task.spread(problem.y[among], weights)
    truth = rows.truth[among]
    return metric(truth, metric.outputs(truth, problem.task.unit * margins), _mass(rows, problem, among))


def _mass(rows: Rows, problem: Problem, among: Array) -> Array:
    return rows.mass[among] * problem.copies[among]


def _weighed(problem: Problem, costs: Array, in_training: bool) -> Problem:
    factors = costs[problem.labels]
    weights = problem.weights * factors
    return replace(problem, costs=problem.costs * factors**in_training, weights=weights / weights[problem.rows].mean())
