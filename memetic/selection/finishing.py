"""From the chosen individual to a model: an exact solve, then a refit or a threshold, and calibration."""

from dataclasses import replace

import numpy as np

from memetic.evolution.individual import Child, Individual
from memetic.evolution.problem import Problem
from memetic.evolution.stopping import Deadline
from memetic.selection.refitting import Refitting, can_refit
from memetic.selection.tuning import is_clearly_lower
from memetic.svm.calibration import Calibration, calibrate
from memetic.svm.machine import Machine
from memetic.svm.solver import train

EXACT_ROWS = 3000  # past this, float64 only where float32 is too coarse
FINAL_EFFORT = 3000
CALIBRATION_ROWS = 20_000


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
        problem.embed(rows, individual.settings, individual.is_exact) for rows in (individual.rows, sample.rows)
    )
    return calibrate(individual.machine.margins(basis, points, sample.labels), sample.labels, sample.weights)


def with_threshold(machine: Machine, calibration: Calibration) -> tuple[Machine, Calibration]:
    """Move the calibration's offsets into the bias, so that each decision is zero at even odds."""
    bias = machine.bias + calibration.shifts(machine.n_classes) / calibration.sharpness
    return replace(machine, bias=bias), Calibration(calibration.sharpness)


def refitted(
    problem: Problem,
    child: Child,
    machine: Machine,
    rival: Individual | None,
    deadline: Deadline,
    rng: np.random.Generator,
) -> tuple[Machine, Calibration] | None:
    """A refit on all rows, if it is affordable and the validation rows lose less under it than under any `rival`."""
    if not can_refit(problem, child, machine) or deadline():
        return None
    refitting = Refitting(problem, child, machine, rng)
    judges, judged = refitting.judges, refitting.judged(deadline)
    if judged is None:
        return None
    if rival is not None and not is_clearly_lower(
        judged[1], (judges.weights * rival.unseen_losses)[refitting.is_outside]
    ):
        return None
    calibration = calibrate(refitting.margins(judged[0], refitting.is_judge), judges.labels, judges.weights)
    machine = refitting.whole(deadline)
    return None if deadline() else (machine, calibration)
