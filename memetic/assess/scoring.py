"""Scores on rows that took no part in the selection, beside those of the full SVM and of a random subset."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from memetic.assess.baseline import random_baseline
from memetic.assess.gap import estimate_auc_gap, estimate_gap, gaps_to_constant
from memetic.assess.splits import TEST_ROWS, Split
from memetic.data.rows import Rows
from memetic.data.types import Array
from memetic.fit.class_costs import measured
from memetic.fit.finish import build_model
from memetic.fit.fitted import Evolved, Finished, Fit
from memetic.fit.training import Fitter
from memetic.problem.deadline import Deadline
from memetic.problem.reference import EFFORT
from memetic.problem.task import Answers
from memetic.result import Full, Report
from memetic.svm import cores
from memetic.svm.calibration import Calibration
from memetic.svm.scores import roc_curve, score_regression

MAX_ROC_CLASSES, STRETCH_ROWS = 30, 10_000
SCORED_ROWS, SCORED_MARGINS = 4096, 400_000  # between looks at the clock


class Examination(NamedTuple):
    """What each predictor made of some unseen rows."""

    unseen: Rows  # in the order of the answers
    answers: dict[str, Answers]  # of "subset", "model", "random" and "constant"; of "full" if there is one
    sizes: dict[str, int]  # in rows or vectors; over several splits, their mean
    source: str

    def model_on(self, rows: Array) -> tuple[Array, Array]:
        """Those of the training data's `rows` that were scored, and what the model predicted for them."""
        is_among = np.isin(self.unseen.active, rows) & (self.source != TEST_ROWS)
        return self.unseen.active[is_among], self.answers["model"].predicted[is_among]


def examine(
    splits: Sequence[Split], final: Finished[Fit], fitter: Fitter | None, deadline: Deadline
) -> Examination | None:
    """Of `final`. A split that trains on fewer rows than its own is given to the `fitter`.

    None if there is no split, or if one was not fitted in time.
    """

    def examined(split: Split) -> Examination | None:
        finished = final if fitter is None or len(split.training) == len(final.fit.rows) else fitter(split.training)
        return _examine(finished, split, deadline) if finished else None

    parts = [part for part in cores.each(examined, splits) if part is not None]
    return _joined(parts) if 0 < len(parts) == len(splits) else None


def assess(examination: Examination | None, final: Finished[Fit]) -> Report | None:
    if examination is None:
        return None
    (unseen, answers, sizes, source), fit, task = examination, final.fit, final.fit.problem.task
    truth, weights = unseen.truth[unseen.active], unseen.mass[unseen.active]
    scores = {name: task.scores(own, truth, weights) for name, own in answers.items()}
    roc, split = _roc_curves(examination), "test" if source == TEST_ROWS else unseen.splitter.kind
    report = Report(source, len(unseen), scores["subset"], scores["model"], scores["random"], roc, split)
    # Whoever weighs the classes gives up accuracy on purpose.
    favours_rare = fit.options.metric == "balanced" or task.class_weight is not None or bool(task.metric)
    is_balanced = favours_rare and unseen.n_classes > 1
    constant_gap, constant_auc_gap = gaps_to_constant(answers["model"], answers["constant"], unseen, task, is_balanced)
    report = replace(
        report,
        predictions=task.predictions(answers["subset"].predicted, truth),
        constant=scores["constant"],
        sizes=sizes,
        constant_gap=constant_gap,
        constant_auc_gap=constant_auc_gap,
        wild=_with_wild_targets(examination, final),
    )
    if metric := task.metric:  # which may not be defined for a constant
        measured_ones = {name: own for name, own in answers.items() if name != "constant"}
        by_name = {name: metric(truth, metric.outputs(truth, *own), weights) for name, own in measured_ones.items()}
        report = replace(report, metric=by_name)
    if fit.full is None:
        return report
    gap, model_gap = (
        estimate_gap(answers[name], answers["full"], unseen, task, fit.options.metric == "balanced")
        for name in ("subset", "model")
    )
    full = Full(scores["full"], len(fit.full), fit.is_full_exact)
    auc_gap = estimate_auc_gap(answers["subset"], answers["full"], unseen)
    return replace(report, full=full, gap=gap, model_gap=model_gap, auc_gap=auc_gap)


def with_stretches(report: Report | None, fit: Evolved, deadline: Deadline) -> Report | None:
    """Where rows resemble their neighbours, also score the full SVM's settings on long runs that it never saw."""
    if report is None or report.source == TEST_ROWS or not fit.rows.splitter.is_ordered:
        return report
    rng, problem = np.random.default_rng([fit.options.random_state, 7 << 32]), fit.problem.rejoined()
    kept, aside = fit.rows.splitter.in_stretches().hold_out(problem.rows, len(problem.rows) // 4, rng)
    if not len(aside) or deadline():
        return report
    sample, aside = replace(problem, rows=kept).draw(STRETCH_ROWS, rng), aside[:: 1 + len(aside) // STRETCH_ROWS]
    svm = problem.fit(sample, fit.full.settings, replace(EFFORT, is_over=deadline), with_copies=True)
    return report if deadline() else replace(report, on_stretches=measured(svm, fit.rows, problem, aside))


def _examine(finished: Finished[Fit], split: Split, deadline: Deadline) -> Examination:
    """Past the deadline, only a first part of the rows is scored."""
    fit, problem, chosen, unseen = finished.fit, finished.fit.problem, finished.svm, split.unseen
    settings = replace((fit.full or chosen).settings, feature_weights=chosen.settings.feature_weights)
    svms = {
        "subset": chosen,
        "random": random_baseline(fit.rows, problem, settings, len(chosen), fit.options, deadline),
    }
    svms |= {"full": fit.full} if fit.full else {}
    # Without calibration, they are as stock solvers have them.
    models = {name: build_model(problem, svm, Calibration())[0] for name, svm in svms.items()}
    models |= {"model": finished.model} if finished.adjustment or finished.model.calibration.stops_at_zero else {}
    sizes = {"model": finished.model.n_support} | {name: len(svm) for name, svm in svms.items()}
    n_parts, labels = 1 + len(unseen) // min(SCORED_ROWS, SCORED_MARGINS // problem.n_classes), unseen.labels
    parts: list[Examination] = []
    for at in (unseen.active[part::n_parts] for part in range(n_parts)):
        if not parts or not deadline():
            scaled = finished.scaler.apply(unseen.X[at])
            answers = {name: Answers(*model.examine(scaled, labels[at])) for name, model in models.items()}
            answers = {"model": answers["subset"], "constant": problem.task.constant(fit.rows, labels[at])} | answers
            parts.append(Examination(unseen.only(at), answers, sizes, split.source))
    return _joined(parts)


def _joined(parts: Sequence[Examination]) -> Examination:
    first = parts[0]
    answers = {
        name: Answers(*map(np.concatenate, zip(*(part.answers[name] for part in parts), strict=True)))
        for name in first.answers
    }
    sizes = {name: round(float(np.mean([part.sizes[name] for part in parts]))) for name in first.sizes}
    unseen = first.unseen.only(np.concatenate([part.unseen.active for part in parts]))
    return Examination(unseen, answers, sizes, first.source)


def _with_wild_targets(examination: Examination, final: Finished[Fit]) -> dict[str, float] | None:
    """The model's R² if the rows that were left out had their share among those scored."""
    unseen, wild = examination.unseen, examination.unseen.wild
    if not len(wild):
        return None
    everyone = np.union1d(final.fit.rows.active, unseen.active)
    predicted = np.r_[examination.answers["model"].predicted, final.model.predict(final.scaler.apply(unseen.X[wild]))]
    weights = np.r_[unseen.mass[unseen.active], unseen.mass[wild] * len(unseen) / len(everyone)]
    return {
        "n_rows": len(wild),
        "r2": score_regression(predicted, unseen.truth[np.r_[unseen.active, wild]], weights).r2,
    }


def _roc_curves(examination: Examination) -> dict[str, list[float]]:
    unseen, curves = examination.unseen, dict[str, list[float]]()
    labels, weights = unseen.labels[unseen.active], unseen.mass[unseen.active]
    if not np.ptp(labels) or unseen.n_classes > MAX_ROC_CLASSES:
        return curves
    for name in (name for name in examination.answers if name != "constant"):
        rates = roc_curve(examination.answers[name].margins, labels, weights)
        curves["false_rate"], curves[name] = (each.round(5).tolist() for each in rates)
    return curves
