"""Scores on rows that took no part in the selection, beside those of a random subset."""

from dataclasses import replace

import numpy as np

from memetic.data.sampling import deal_folds, draw_stratified, group_by_class
from memetic.data.types import Array
from memetic.evolution.fitness import fit
from memetic.evolution.individual import Child
from memetic.evolution.stopping import Deadline
from memetic.selection.options import Options
from memetic.selection.pipeline import Outcome, build_model, select
from memetic.selection.result import Report
from memetic.selection.run import Run
from memetic.selection.task import Labelled
from memetic.selection.tuning import make_trial, tune
from memetic.svm.calibration import Calibration
from memetic.svm.model import Model
from memetic.svm.scores import margins_and_votes, roc_curve, score

FOLDS = 4
START_C = 16.0
LEAST_ROWS = 10  # to cross-validate
TUNING_ROWS = 1500
MAX_ROC_CLASSES = 30
NAMES = ("subset", "model", "random")

Verdicts = list[tuple[Array, Array]]  # margins and predicted classes, for each of NAMES


def report_on(unseen: Labelled, source: str, data: Labelled, outcome: Outcome, options: Options, run: Run) -> Report:
    return _summarize(unseen, source, _judge(unseen, data, outcome, options, run.deadline))


def cross_validate(data: Labelled, options: Options, class_weight: Array, run: Run) -> Report | None:
    """Repeat the whole selection without each fold. None if the rows are too few, or time runs out."""
    folds = deal_folds(data.labels[data.rows], FOLDS, np.random.default_rng([options.random_state, 3 << 32]))
    held = [data.rows[folds == fold] for fold in range(FOLDS) if fold in folds]
    if sum(map(len, held)) < LEAST_ROWS:
        return None

    def judge_fold(rows: Array) -> Verdicts | None:
        if run.deadline():
            return None
        rest = data.only(np.setdiff1d(data.rows, rows))
        outcome = select(rest, options, class_weight, Run(run.deadline))
        return (
            None
            if outcome.stop_reason != "converged"
            else _judge(data.only(rows), rest, outcome, options, run.deadline)
        )

    by_fold = [verdicts for rows in held if (verdicts := judge_fold(rows))]
    if len(by_fold) < len(held):
        return None
    verdicts = [
        (np.concatenate([m for m, _ in parts]), np.concatenate([p for _, p in parts]))
        for parts in zip(*by_fold, strict=True)
    ]
    return _summarize(data.only(np.concatenate(held)), "cross-validation", verdicts)


def _judge(unseen: Labelled, data: Labelled, outcome: Outcome, options: Options, deadline: Deadline) -> Verdicts:
    X, labels = outcome.scaler.apply(unseen.X[unseen.rows]), unseen.labels[unseen.rows]
    subset = margins_and_votes(outcome.stock, X, labels)
    model = margins_and_votes(outcome.model, X, labels) if outcome.adjustment else subset
    return [subset, model, margins_and_votes(_random_model(data, outcome, options, deadline), X, labels)]


def _random_model(data: Labelled, outcome: Outcome, options: Options, deadline: Deadline) -> Model:
    """An SVM on as many random rows, with the same scaling and kernel. What the user left open is tuned for it."""
    rng = np.random.default_rng([options.random_state, 4 << 32])
    groups, size = group_by_class(data.rows, data.labels, len(data.classes)), len(outcome.child.rows)
    # Duplicates count here, as they do in a user's own random sample.
    copies = np.broadcast_to(1.0, len(data.labels))
    problem = replace(outcome.posed, groups=groups, copies=copies, validation=data.rows[:0])
    rows, chosen = draw_stratified(problem.groups, size, rng), outcome.child.settings
    unit = problem.C_unit(rows)
    child = Child(rows, replace(chosen, C=options.C or min(chosen.C, START_C * unit), C_unit=unit))
    tuning_rows = child.rows if size <= TUNING_ROWS else draw_stratified(problem.groups, TUNING_ROWS, rng)
    if not deadline() and (trial := make_trial(problem, tuning_rows, rng)):
        tunes_gamma = options.gamma is None and child.settings.kernel.name != "linear"
        child = replace(child, settings=tune(trial, child.settings, options.C is None, tunes_gamma, deadline)[0])
    return build_model(data, outcome.scaler, child, fit(problem, child)[0], Calibration())[0]


def _summarize(unseen: Labelled, source: str, verdicts: Verdicts) -> Report:
    labels, weights = unseen.labels[unseen.rows], unseen.weights[unseen.rows]
    subset, model, random = (score(margins, predicted == labels, labels, weights) for margins, predicted in verdicts)
    roc = {}
    if subset.auc is not None and len(unseen.classes) <= MAX_ROC_CLASSES:
        for name, (margins, _) in zip(NAMES, verdicts, strict=True):
            roc["false_rate"], roc[name] = (rates.round(5).tolist() for rates in roc_curve(margins, labels, weights))
    return Report(source, len(labels), subset, model, random, roc)
