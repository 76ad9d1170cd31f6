"""One selection on training rows, from scaling to the finished model."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from joblib import Parallel

from memetic.data.scaler import Scaler
from memetic.data.types import Array
from memetic.evolution.fitness import evaluate
from memetic.evolution.individual import Child, Individual
from memetic.evolution.problem import Problem
from memetic.evolution.search import Search
from memetic.selection.choice import choose, graduate, whole_instead
from memetic.selection.distillation import distilled
from memetic.selection.finishing import calibrated, refitted, solve_exactly, with_threshold
from memetic.selection.options import Options
from memetic.selection.pilot import run_pilot, with_noise
from memetic.selection.result import FrontierPoint
from memetic.selection.run import Run
from memetic.selection.tabling import with_table
from memetic.selection.task import Labelled, pose_problem
from memetic.selection.teacher import without_wrong_labels
from memetic.svm.calibration import Calibration
from memetic.svm.kernel import Kernel
from memetic.svm.machine import Machine
from memetic.svm.model import Model
from memetic.svm.settings import Settings

SMALL_ROWS = 2000
PILOT_SHARE, LAST_STEP_SHARE = 0.3, 0.7  # of the time left


@dataclass(frozen=True, eq=False)
class Outcome:
    posed: Problem
    problem: Problem  # as it was searched: less any wrong labels
    child: Child
    source: Individual  # the child as it was before the validation rows rejoined
    scaler: Scaler
    stock: Model  # what a stock SVC trains on the child
    model: Model
    support: Array
    adjustment: str | None
    frontier: list[Individual] = field(default_factory=list)
    history: list[dict[str, Any]] = field(default_factory=list)
    stop_reason: str = "converged"


def select(data: Labelled, options: Options, class_weight: Array, run: Run) -> Outcome:
    """Search for a subset, and build its model."""
    state = run.resume()
    posed, rng = _pose(data, options, class_weight, run)
    problem = posed
    with run.phase("tune"):
        with run.preparing(PILOT_SHARE, is_resumed=state is not None) as deadline:
            settings = run_pilot(problem, options, deadline, rng)
        if options.configuration.guided:
            with run.preparing(PILOT_SHARE, is_resumed=state is not None) as deadline:
                problem, settings = without_wrong_labels(problem, settings, options, deadline, rng)
    if state is not None and len(state.best.unseen_losses) != len(problem.validation):
        state = None  # it is from a release that set other rows aside, so its scores say nothing about these
    method, is_small = options.configuration, problem.n_rows + len(problem.validation) <= SMALL_ROWS
    tunes_gamma = options.gamma is None and settings.kernel.name != "linear"
    search = Search(method, settings, options.C is None, tunes_gamma, options.max_size, options.random_state)
    with run.phase("search"):
        problem = with_table(problem, posed, settings.feature_weights, run, is_resumed=state is not None)
        with Parallel(1 if is_small else run.n_jobs, prefer="threads", batch_size=1, pre_dispatch="all") as parallel:
            state, reason = search.run(problem, parallel, run.deadline, state, run.observe)
        source = choose(list(state.frontier), problem, options.metric, options.max_size is None)
        child = source.as_child()
        # The full SVM knows nothing of a balanced metric, unless through class weights.
        may_keep_all = method.guided and is_small and (options.metric != "balanced" or bool(options.class_weight))
        if may_keep_all and (whole := whole_instead(source, problem, settings, search.ceiling(problem))):
            source, child = whole
        elif len(problem.validation) and reason != "interrupted":
            deadline = run.deadline.after_share(LAST_STEP_SHARE)
            # Where labels were wrong, a teacher has smoothed them already.
            if not posed.noise and (copied := distilled(source, problem, search, options.metric, deadline, rng)):
                source, child = copied
            elif reason == "converged":
                child = graduate(source, problem, search, deadline, rng)
            reason = deadline.reason() or reason
    outcome = _finish(data, problem, child, source, options, run)
    reason = run.deadline.reason() or reason  # the last steps can be cut short too
    return replace(outcome, posed=posed, frontier=list(state.frontier), history=list(state.logbook), stop_reason=reason)


def take(data: Labelled, options: Options, class_weight: Array, run: Run, point: FrontierPoint) -> Outcome:
    """Build the model of a subset that a search found."""
    problem, _ = _pose(data, options, class_weight, run)
    params = point.svc_params
    kernel = Kernel(params["kernel"], params["gamma"], params["degree"], params["coef0"])
    source = evaluate(problem, Child(point.indices, Settings(kernel, params["C"], point.feature_weights)), by_loss=True)
    if point.calibration is not None:
        options = replace(options, refit=options.refit and point.adjustment == "refit")
    outcome = _finish(data, problem, source.as_child(), source, options, run, point.calibration)
    return replace(outcome, stop_reason="taken from the frontier")


def build_model(
    data: Labelled, scaler: Scaler, child: Child, machine: Machine, calibration: Calibration
) -> tuple[Model, Array]:
    """The model, with its support vectors in class order as LIBSVM keeps them, and their rows."""
    support = machine.support()
    support = support[np.argsort(machine.labels[support], kind="stable")]
    rows = child.rows[support]
    vectors = scaler.apply(data.X[rows])
    return Model(child.settings.kernel, vectors, machine.take(support), data.classes, calibration), rows


def _pose(data: Labelled, options: Options, class_weight: Array, run: Run) -> tuple[Problem, np.random.Generator]:
    rng = np.random.default_rng([options.random_state, 1 << 32])
    with run.phase("prepare"):
        return with_noise(pose_problem(data, options, class_weight, rng), rng), rng


def _finish(
    data: Labelled,
    problem: Problem,
    child: Child,
    source: Individual,
    options: Options,
    run: Run,
    settled: Calibration | None = None,
) -> Outcome:
    """A `settled` calibration is from the search that chose the child, and so is the verdict in `options.refit`."""
    rng = np.random.default_rng([options.random_state, 2 << 32])
    with run.phase("finish"):
        machine = solve_exactly(problem, child, options.tol)
        calibration = settled or calibrated(problem, source, rng)
        scaler = problem.data.scaler.weighted(child.settings.feature_weights)
        stock, support = build_model(data, scaler, child, machine, calibration)
    with run.phase("refit"):
        adjustment, adjusted, rival = None, None, None if settled else source
        if not options.configuration.guided:
            adjustment, adjusted = "threshold", with_threshold(machine, calibration)
        elif options.refit and (
            adjusted := refitted(problem, child, machine, rival, run.deadline.after_share(0.6), rng)
        ):
            adjustment = "refit"
        model, support = build_model(data, scaler, child, *adjusted) if adjusted else (stock, support)
    return Outcome(problem, problem, child, source, scaler, stock, model, support, adjustment)
