"""Training an SVM on a subset, and judging it over the training set."""

import numpy as np

from memetic.data.types import Array
from memetic.evolution.individual import Child, Individual
from memetic.evolution.problem import Problem, Sample
from memetic.svm.kernel import Points
from memetic.svm.loss import Loss
from memetic.svm.machine import Machine, count_votes
from memetic.svm.scores import macro_auc
from memetic.svm.settings import Settings
from memetic.svm.solver import train

SEARCH_TOLERANCE = 0.003  # of the solver; the result is solved again at LIBSVM's
FITNESS_SHARPNESS = 8.0  # above education's, so that errors outweigh the many rows that are merely near a border
AS_GOOD = 0.005  # a gain in accuracy that does not justify many times the rows
MEMORIZING_ROWS = (500, 2000)  # between these sizes, the validation rows' say in the fitness grows to its full share
NATS_PER_ERROR = 2.5  # about what the loss comes to, over the error rate
VALIDATION_SAY = 0.75
MAX_ROUNDING = 0.01  # of a decision value, before the search turns to float64


def fit(problem: Problem, child: Child) -> tuple[Machine, bool]:
    """Train on the child's rows. Also says whether the machine needs float64."""
    basis = problem.embed(child.rows, child.settings, child.is_exact)
    cost = problem.cost(child.rows, child.settings.C)
    machine = train(basis, problem.labels[child.rows], problem.n_classes, cost, child.start, SEARCH_TOLERANCE)
    return machine, not machine.rounding(basis) < MAX_ROUNDING


def evaluate(problem: Problem, child: Child, by_loss: bool) -> Individual:
    machine, is_exact = fit(problem, child)
    support = machine.support()
    basis, used = problem.embed(child.rows[support], child.settings, is_exact), machine.take(support)

    def judge(sample: Sample) -> tuple[Array, Array, float]:
        points = problem.embed(sample.rows, child.settings, is_exact)
        margins = used.margins(basis, points, sample.labels)
        losses = Loss(problem.noise, most=FITNESS_SHARPNESS).fitted(margins, sample.weights).of_rows(margins)
        auc = macro_auc(margins, sample.labels, sample.weights)
        return losses, _hits(used, basis, points, sample.labels, margins), 0.5 if auc is None else auc

    panel = problem.panel()
    losses, hits, auc = judge(panel)
    accuracy, loss = (float(np.average(values, weights=panel.weights)) for values in (hits, losses))
    unseen = judge(problem.weigh(problem.validation)) if len(problem.validation) else (losses[:0], hits[:0], 0.5)
    error = 1 - auc
    if by_loss:
        weights = child.settings.feature_weights
        n_weights = len(weights) if weights is not None and problem.fits_weights else 0
        error = loss + problem.row_charge * (len(child.rows) + n_weights) / float(panel.weights.sum())
        # A large subset can learn the panel by heart. A wide kernel can win on loss yet err more, so both count.
        if len(unseen[0]) and (say := np.interp(len(child.rows), MEMORIZING_ROWS, (0, VALIDATION_SAY))):
            costs = (unseen[0] + NATS_PER_ERROR * ~unseen[1]) / 2
            error += float(say * (np.average(costs, weights=problem.weigh(problem.validation).weights) - error))
    return Individual(child.rows, child.settings, machine, is_exact, auc, accuracy, loss, error, *unseen)


def with_C_in_reach(problem: Problem, child: Child, slack: float) -> Settings:
    """The child's settings with C at most `slack` times what its coefficients use. Past that, C changes nothing."""
    if child.start is None:
        return child.settings
    used = float((child.start.max(axis=1) / problem.cost(child.rows, child.settings.C)).max())
    return child.settings.scaled(C=min(1, slack * used))


def is_faultless(individual: Individual) -> bool:
    """Or as good as. Only then are its errors likely to be gaps to fill, and not overlap that it should leave alone."""
    return individual.accuracy >= 1 - AS_GOOD


def _hits(machine: Machine, basis: Points, points: Points, labels: Array, margins: Array) -> Array:
    """Whether each row wins the vote. Only one that loses a pair, but few, needs the other pairs counted."""
    lost = (margins <= 0).sum(axis=1)
    hits = lost == 0
    doubtful = np.flatnonzero(~hits & (2 * lost <= margins.shape[1]))
    step = max(64, (1 << 23) // machine.n_classes**2)
    for rows in (doubtful[start : start + step] for start in range(0, len(doubtful), step)):
        votes = count_votes(machine.decisions(basis, points[rows]), machine.n_classes)
        hits[rows] = votes.argmax(axis=1) == labels[rows]
    return hits
