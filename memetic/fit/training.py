"""The steps in order: for any rows, for a fold, for the latest rows, and for a stored point of a frontier."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from memetic.data.rows import Rows
from memetic.fit.budget import within_budget
from memetic.fit.finish import finish
from memetic.fit.fitted import Choice, Evolved, Finished, Fit
from memetic.fit.outcome import search_result
from memetic.fit.preparation import Scalings, formulate, scaled_rows
from memetic.fit.run import Run
from memetic.fit.search import fit, follow
from memetic.fit.warm_start import Start, WarmStart, warm_start
from memetic.options import Options
from memetic.problem.deadline import Deadline
from memetic.problem.problem import Problem, Svm
from memetic.problem.reference import EFFORT
from memetic.problem.task import Task
from memetic.result import FrontierPoint, Result

LATEST_LEARNED = "The latest rows gave the scores, and the result was then brought up to date with them."

Fitter = Callable[[Rows], Finished[Fit] | None]  # None if time runs out


def train(
    rows: Rows,
    task: Task,
    options: Options,
    run: Run,
    scalings: Scalings,
    start: WarmStart | None = None,
    needs_frontier: bool = True,
) -> Finished[Evolved]:
    """From rows whose ties are known to a model."""
    found = fit(rows, task, options, run, scalings, start, needs_frontier)
    return within_budget(finish(follow(found, run), run), run)


def fold_fitter(final: Fit, task: Task, scalings: Scalings, deadline: Deadline) -> Fitter:
    """Repeats the whole selection on fewer rows. Where all of them vouched for no subset, those need not try."""

    def fitter(rows: Rows) -> Finished[Fit] | None:
        run = Run(deadline)
        finished = None if deadline() else train(rows, task, final.options, run, scalings, None, not final.chose_full)
        return finished if run.stop_reason == "converged" else None

    return fitter


def with_latest_rows(scored: Result, rows: Rows, task: Task, options: Options, run: Run, scalings: Scalings) -> Result:
    """Under time, the held-out rows are the most like those to come, so the result is brought up to date with them."""
    are_latest = rows.splitter.kind == "time" and len(scored.held_out)
    if not (are_latest and options.strategy.follows_new_rows and scored.stop_reason == "converged"):
        return scored
    quiet, seen = replace(run, callback=None, journal=None), rows.without(scored.held_out).active
    places = np.full(len(rows.truth), -1)
    places[seen] = seen
    start = warm_start(Start(scored, rows.X, rows.schema.table), rows, task, options, scalings.scaler, places)
    later = search_result(train(rows, task, options, quiet, scalings, start), quiet.stop_reason)
    if later.stop_reason != "converged":
        return replace(scored, stop_reason=later.stop_reason)
    later = start.with_frontier(later)
    return replace(later, report=scored.report, history=scored.history, notices=(LATEST_LEARNED,))


def finish_point(
    origin: Result, point: FrontierPoint, rows: Rows, task: Task, options: Options, run: Run
) -> Finished[Fit]:
    """The model of a point of the frontier that `origin` found on these rows. It has no full SVM as yet."""
    with run.phase("prepare"):
        stored = replace(options, class_weight=origin.params.get("class_weight"))  # a metric may have set them
        task, training = replace(task, class_weight=stored.class_weights(rows)), rows.without(origin.held_out)
        problem = formulate(training, task, options, scaled_rows(rows, origin.plain_scaler, options))
        svm = judged = _svm_of(point, problem)
        if point.full and point.calibration is None and np.isin(svm.rows, problem.validation).any():
            # It has learned from the validation rows, which would make it seem surer than it is.
            judged = problem.fit(problem.rows, svm.settings, EFFORT, svm, with_copies=True)
    settled = None if point.calibration is None else (point.calibration, point.adjustment == "refit")
    if is_same := np.array_equal(point.indices, origin.indices):
        settled = origin.model.calibration, False
    choice = Choice(svm, judged, settled)
    finished = finish(Fit(training, options, problem, choice, None, False), run)
    if is_same:
        return replace(finished, model=origin.model, support=origin.support, adjustment=origin.adjustment)
    return finished


def with_stored_full(fit: Fit, origin: Result) -> Fit:
    """With the full SVM that ends the frontier, if one does."""
    last = origin.frontier[-1]
    return replace(fit, full=_svm_of(last, fit.problem), is_full_exact=last.full == "exact") if last.full else fit


def _svm_of(point: FrontierPoint, problem: Problem) -> Svm:
    return problem.fit(point.indices, problem.task.settings_of(point.params, point.feature_weights), EFFORT)
