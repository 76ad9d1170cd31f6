"""From the chosen individual to a model: an exact solve, then a refit or a threshold, and calibration."""

import math
from dataclasses import replace

import numpy as np

from memetic.evolution.individual import Child, Individual
from memetic.evolution.problem import PANEL_ROWS, Problem
from memetic.evolution.stopping import Deadline
from memetic.selection.tuning import is_clearly_lower
from memetic.svm.calibration import Calibration, calibrate
from memetic.svm.loss import Loss
from memetic.svm.machine import Machine
from memetic.svm.refit import MAX_PAIRS, Refit, refit_cost
from memetic.svm.solver import train

EXACT_ROWS = 3000  # past this, float64 only where float32 is too coarse
FINAL_EFFORT = 3000
CALIBRATION_ROWS = 20_000
RIDGES = (0.3, 0.03, 0.003, 0.0003)
MAX_REFIT_COST = 1.2e12


def solve_exactly(problem: Problem, child: Child, tolerance: float) -> Machine:
    """The SVM that LIBSVM trains on the child."""
    is_exact = child.is_exact or (len(child.rows) <= EXACT_ROWS and not problem.data.is_sparse)
    basis = child.settings.embed(problem.data.unrounded(child.rows), is_exact)
    cost = problem.cost(child.rows, child.settings.C)
    return train(basis, problem.labels[child.rows], problem.n_classes, cost, child.start, tolerance, FINAL_EFFORT)


def calibrated(problem: Problem, individual: Individual, rng: np.random.Generator) -> Calibration:
    """On the validation rows or, with none, on training rows."""
    sample = problem.weigh(problem.validation) if len(problem.validation) else problem.draw(CALIBRATION_ROWS, rng)
    basis, points = (
        individual.settings.embed(problem.data[rows], individual.is_exact) for rows in (individual.rows, sample.rows)
    )
    return calibrate(individual.machine.margins(basis, points, sample.labels), sample.labels, sample.weights)


def with_threshold(machine: Machine, calibration: Calibration) -> tuple[Machine, Calibration]:
    """Move the calibration's offsets into the bias, so that each decision is zero at even odds."""
    bias = machine.bias + calibration.shifts(machine.n_classes) / calibration.sharpness
    return replace(machine, bias=bias), Calibration(calibration.sharpness)


def refitted(
    problem: Problem, child: Child, machine: Machine, rival: Individual, deadline: Deadline, rng: np.random.Generator
) -> tuple[Machine, Calibration] | None:
    """A refit on all rows, if it is affordable and the validation rows lose less under it than under `rival`."""
    sizes = problem.class_sizes * min(1, PANEL_ROWS / problem.n_rows)
    outside = ~np.isin(problem.validation, child.rows)
    if (
        outside.sum() < 50
        or child.settings.kernel.name == "sigmoid"  # it has no norm to penalize
        or math.comb(problem.n_classes, 2) > MAX_PAIRS
        or refit_cost(machine, sizes) > MAX_REFIT_COST
        or deadline()
    ):
        return None
    sample, judges = problem.draw(PANEL_ROWS, rng), problem.weigh(problem.validation)
    basis = child.settings.embed(problem.data[child.rows], child.is_exact)
    points = child.settings.embed(problem.data[np.append(sample.rows, judges.rows)], child.is_exact)
    labels, weights = np.append(sample.labels, judges.labels), np.append(sample.weights, judges.weights)
    is_judge, loss = np.arange(len(points)) >= len(sample.rows), Loss(problem.noise)

    refit, best = Refit(machine, basis, points, labels), None
    for ridge in RIDGES:
        trial = refit.solve(weights * ~is_judge, ridge, deadline)
        margins = trial.margins(basis, points[len(sample.rows) :], judges.labels)
        losses = (judges.weights * loss.fitted(margins, judges.weights).of_rows(margins))[outside]
        if deadline() or (best is not None and losses.mean() > 0.995 * best[0].mean()):
            break
        best = losses, ridge, margins
    if best is None or not is_clearly_lower(best[0], (judges.weights * rival.unseen_losses)[outside]):
        return None
    machine = refit.solve(weights, best[1], deadline)
    return None if deadline() else (machine, calibrate(best[2], judges.labels, judges.weights))
