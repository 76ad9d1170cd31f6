"""A second bar and a second teacher for the AUC, where the full SVM is a poor one.

An SVM ranks rows well only near its border. A rare class that is nowhere in the majority has none, so the full SVM
orders its rows no better than chance does, and any subset would pass.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from memetic.data.sampling import draw_stratified
from memetic.data.splitter import Splitter
from memetic.data.types import Array
from memetic.problem.judge import DEFAULT_TOLERANCE, Judge
from memetic.problem.model_selection import START_C, starting_settings
from memetic.problem.problem import Problem
from memetic.problem.reference import Ranker
from memetic.problem.tuning import EFFORT, Freedom, trial_on, tune
from memetic.svm.calibration import calibrate

RANKER_ROWS, FOLDS = 1200, 3


def fit_ranker(
    judge: Judge, freedom: Freedom, splitter: Splitter, is_over: Callable[[], bool], rng: np.random.Generator
) -> Ranker | None:
    """An SVM on a balanced sample, if the full SVM overlooks a class.

    None if the validation rows can tell half a point of AUC anyway, or if they show that it ranks worse.
    """
    problem, full = judge.reference.problem, judge.reference.svm
    if not judge.overlooks_a_class or is_over():
        return None
    whole, labels, freedom = replace(problem.rejoined(), table=None), problem.labels, replace(freedom, C=True)
    pilot = _balanced_sample(whole, rng)
    if not (folds := splitter.folds(pilot.rows, FOLDS, rng)):
        return None
    start = starting_settings(pilot, full.settings, freedom, rng).scaled(C=1 / START_C)
    unseen = problem.validation
    seen = np.union1d(np.setdiff1d(pilot.rows, unseen), [group[0] for group in problem.groups])  # with every class
    if judge.auc_lag(pilot.margins(pilot.fit(seen, start, EFFORT), unseen))[1] < DEFAULT_TOLERANCE:
        return None
    settings = tune(trial_on(pilot, folds, is_over), start, freedom)
    behind, error = judge.auc_lag(pilot.margins(svm := pilot.fit(seen, settings, EFFORT), unseen))
    if behind >= error:
        return None

    tested = np.concatenate([test for _, test in folds])
    margins = np.concatenate([pilot.margins(pilot.fit(train, settings, EFFORT), test) for train, test in folds])
    totals = np.bincount(labels[whole.rows], whole.weights[whole.rows])
    calibration = calibrate(margins, labels[tested], totals[labels[tested]] * pilot.weights[tested])
    log_odds = np.zeros((len(labels), problem.n_classes - 1), np.float32)
    log_odds[whole.rows] = calibration.log_odds(pilot.margins(svm, whole.rows), labels[whole.rows])
    return Ranker(tested, margins, log_odds, behind < -error)


def _balanced_sample(problem: Problem, rng: np.random.Generator) -> Problem:
    count = max(RANKER_ROWS, 2 * problem.n_classes)
    rows = draw_stratified(problem.groups, count, rng, least=count // problem.n_classes)
    even: Array = (len(rows) / problem.n_classes / np.bincount(problem.labels[rows]))[problem.labels]
    return replace(problem, rows=rows, costs=even, copies=np.ones(len(even)), weights=even)
