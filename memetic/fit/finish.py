"""From the chosen rows to a model: an exact solve, then a refit or a threshold, and calibration."""

import math
from dataclasses import replace
from typing import TypeVar

import numpy as np

from memetic.data.evidence import is_clearly_lower
from memetic.data.types import Array
from memetic.fit.fitted import Finished, Fit
from memetic.fit.run import Run
from memetic.options import Options
from memetic.problem.deadline import Deadline
from memetic.problem.problem import MAX_ROUNDING, Problem, Svm
from memetic.svm.calibration import Calibration
from memetic.svm.model import Model
from memetic.svm.refit import MAX_PAIRS, Refit, refit_cost
from memetic.svm.solver import Effort

EXACT_ROWS = 2000  # past this, float64 only where float32 is too coarse
FINAL_STEPS = 3000
GRACE_SECONDS = 1.0  # for the last solve, once time is up
CALIBRATION_MARGINS, CALIBRATION_FOLDS = 300_000, 10
ROWS_PER_VECTOR = 10  # so many validation rows cannot have been fitted by a subset, and may calibrate it
RIDGES = (0.3, 0.03, 0.003, 0.0003)
MOST_MULTIPLICATIONS = 5e10  # of a refit, which can gain little on a subset that is within the tolerance
MOST_UNDER_A_CEILING = 1e12

AnyFit = TypeVar("AnyFit", bound=Fit)


def finish(fit: AnyFit, run: Run) -> Finished[AnyFit]:
    problem, (svm, judged, settled) = fit.problem, fit.choice
    with run.phase("finish"):
        svm = _solved_exactly(svm, problem, fit.options, run.deadline.later(GRACE_SECONDS))
        is_small = ROWS_PER_VECTOR * len(svm) < len(problem.validation)
        calibration = settled[0] if settled else calibrated(fit, svm if is_small else judged)
        adjustment, adjusted = None, (svm, calibration)
    with run.phase("refit", 0.5) as deadline:
        if fit.options.strategy.needs_threshold:
            adjustment, adjusted = "threshold", _shifted(svm, calibration, calibrated(fit, judged, problem.weights))
        wants_refit = fit.options.refit and (settled is None or settled[1])
        if wants_refit and (refitted := _refitted(fit, svm, None if settled else judged, deadline)):
            adjustment, adjusted = "refit", refitted
    model, support = build_model(problem, *adjusted)
    return Finished(fit, svm, calibration, model, support, adjustment)


def build_model(problem: Problem, svm: Svm, calibration: Calibration) -> tuple[Model, Array]:
    """The model, with its support vectors in class order as LIBSVM keeps them, and their rows."""
    svm = svm.support()
    order = np.argsort(svm.machine.labels, kind="stable")
    rows, machine = svm.rows[order], problem.task.in_own_units(svm.machine.take(order))
    vectors = problem.scaler_of(svm).apply(problem.data.X[rows])
    return Model(svm.settings.kernel, vectors, machine, problem.task.classes, calibration), rows


def calibrated(fit: Fit, svm: Svm, weights: Array | None = None) -> Calibration:
    """On the validation rows or, with none, on training rows. Class weights have no say: chances are to be true."""
    problem = fit.problem
    rows = problem.judging[:: 1 + len(problem.judging) * problem.n_classes // CALIBRATION_MARGINS]
    margins = problem.margins(svm, rows)
    if problem.task.fits_own_rows and not len(problem.validation):
        rng = np.random.default_rng(fit.options.random_state)
        for train, test in fit.rows.splitter.folds(rows, CALIBRATION_FOLDS, rng):
            if len(kept := np.intersect1d(svm.rows, train)):
                margins[np.searchsorted(rows, test)] = problem.margins(problem.fit(kept, svm.settings, Effort()), test)
    weights = fit.rows.mass * problem.copies if weights is None else weights
    return problem.task.calibration(margins, fit.rows.truth[rows], weights[rows])


def _solved_exactly(svm: Svm, problem: Problem, options: Options, deadline: Deadline) -> Svm:
    """The SVM that LIBSVM trains on these rows, under the settings as they are written."""
    task, rows = problem.task, svm.rows
    settings = task.settings_of(options.params_of(svm.settings, task), svm.settings.feature_weights)
    is_exact = svm.is_exact or (len(rows) <= EXACT_ROWS and not problem.data.is_sparse)
    basis, costs = settings.embed(problem.data.unrounded(rows), is_exact), settings.C * problem.costs[rows]
    effort = Effort(options.tol, FINAL_STEPS, deadline)
    machine = problem.loss.train(basis, problem.y[rows], costs, settings, svm.machine.alpha, effort)
    if deadline() and not machine.converged and svm.machine.alpha.any():
        return svm
    return Svm(rows, settings, machine, not machine.rounding(basis) < MAX_ROUNDING)


def _shifted(svm: Svm, calibration: Calibration, aim: Calibration) -> tuple[Svm, Calibration]:
    """With its borders where the chances of `aim` are even. Its own chances stay as they are."""
    n_classes = svm.machine.n_classes
    shifts = aim.shifts(n_classes) / calibration.sharpness
    offsets = calibration.shifts(n_classes)[:, 0] - calibration.sharpness * shifts[:, 0]
    moved = replace(svm, machine=replace(svm.machine, bias=svm.machine.bias + shifts))
    return moved, replace(calibration, offsets=tuple(offsets.tolist()))


def _refitted(fit: Fit, svm: Svm, rival: Svm | None, deadline: Deadline) -> tuple[Svm, Calibration] | None:
    """The coefficients fitted to all rows, if affordable, and if the validation rows clearly prefer that to `rival`."""
    problem = replace(fit.problem, table=None)
    most = MOST_UNDER_A_CEILING if fit.options.has_ceiling else MOST_MULTIPLICATIONS
    svm, unseen = svm.support(), np.setdiff1d(problem.validation, svm.rows)
    if not len(unseen) or not _can_refit(problem, svm, most) or deadline():
        return None
    rows = np.concatenate([problem.rows, problem.validation])
    basis, points = (problem.embed(part, svm.settings, svm.is_exact) for part in (svm.rows, rows))
    refit, weights = Refit(svm.machine, basis, points, problem.y[rows]), problem.weights[rows]

    def risks(one: Svm) -> Array:
        margins, theirs = problem.margins(one, unseen), problem.weights[unseen]
        return theirs * problem.loss.calibrated(margins, theirs).risks(margins)

    seen_weights = weights * (np.arange(len(rows)) < len(problem.rows))
    best, best_ridge, least = svm, RIDGES[0], np.full(len(unseen), np.inf)
    for ridge in RIDGES:
        trial = replace(svm, machine=refit.solve(seen_weights, ridge, deadline))
        if deadline() or (own := risks(trial)).mean() > 0.995 * least.mean():
            break
        best, best_ridge, least = trial, ridge, own
    if deadline() or (rival is not None and not is_clearly_lower(least, risks(rival), problem.units[unseen])):
        return None
    whole = replace(svm, machine=refit.solve(weights, best_ridge, deadline))
    return None if deadline() else (whole, calibrated(replace(fit, problem=problem), best))


def _can_refit(problem: Problem, svm: Svm, most: float) -> bool:
    class_sizes = np.array([len(group) for group in problem.groups])
    return (
        svm.settings.kernel.name != "sigmoid"  # it has no norm to penalize
        and math.comb(problem.n_classes, 2) <= MAX_PAIRS
        and refit_cost(svm.machine, class_sizes, problem.data[svm.rows].size / len(svm)) <= most
    )
