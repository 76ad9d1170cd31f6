"""Scores on rows that took no part in the selection, beside those of the full SVM and of a random subset."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple, TypeVar

import numpy as np

from memetic.assess.baseline import random_baseline
from memetic.assess.gap import estimate_gap
from memetic.assess.splits import TEST_ROWS, Split
from memetic.data.rows import Rows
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
from memetic.svm.scores import roc_curve

MAX_ROC_CLASSES, STRETCH_ROWS = 30, 10_000
SCORED_ROWS, SCORED_MARGINS = 4096, 400_000  # between looks at the clock

Value = TypeVar("Value")


class Examination(NamedTuple):
    """What each SVM made of some unseen rows."""

    unseen: Rows  # in the order of the answers
    answers: dict[str, Answers]  # of "subset" and "random"; of "model" if that is adjusted; of "full" if there is one


def assess(splits: Sequence[Split], final: Finished[Fit], fitter: Fitter | None, deadline: Deadline) -> Report | None:
    """The report on `final`. A split that trains on fewer rows than its own is given to the `fitter`.

    None if there is no split, or if one was not fitted in time.
    """

    def examined(split: Split) -> Examination | None:
        finished = final if fitter is None or len(split.training) == len(final.fit.rows) else fitter(split.training)
        return _examine(finished, split.unseen, deadline) if finished else None

    parts = [part for part in cores.each(examined, splits) if part is not None]
    return _report(_joined(parts), splits[0].source, final.fit) if 0 < len(parts) == len(splits) else None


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


def _examine(finished: Finished[Fit], unseen: Rows, deadline: Deadline) -> Examination:
    """Past the deadline, only a first part of the rows is scored."""
    fit, problem, chosen = finished.fit, finished.fit.problem, finished.svm
    settings = replace((fit.full or chosen).settings, feature_weights=chosen.settings.feature_weights)
    random = random_baseline(fit.rows, problem, settings, len(chosen), fit.options, deadline)
    models = {"subset": finished.stock, "random": build_model(problem, random, Calibration())[0]}
    models |= {"model": finished.model} if finished.adjustment else {}
    models |= {"full": build_model(problem, fit.full, Calibration())[0]} if fit.full else {}
    n_parts, labels = 1 + len(unseen) // min(SCORED_ROWS, SCORED_MARGINS // problem.n_classes), unseen.labels
    parts: list[Examination] = []
    for at in (unseen.active[part::n_parts] for part in range(n_parts)):
        if not parts or not deadline():
            scaled = finished.scaler.apply(unseen.X[at])
            answers = {name: Answers(*model.examine(scaled, labels[at])) for name, model in models.items()}
            parts.append(Examination(unseen.only(at), answers))
    return _joined(parts)


def _joined(parts: Sequence[Examination]) -> Examination:
    def join(name: str) -> Answers:
        theirs = [part.answers.get(name, part.answers["subset"]) for part in parts]
        return Answers(*map(np.concatenate, zip(*theirs, strict=True)))

    names = dict.fromkeys(name for part in parts for name in part.answers)
    unseen = parts[0].unseen.only(np.concatenate([part.unseen.active for part in parts]))
    return Examination(unseen, {name: join(name) for name in names})


def _report(examination: Examination, source: str, fit: Fit) -> Report:
    (unseen, answers), task = examination, fit.problem.task
    truth, weights = unseen.truth[unseen.active], unseen.mass[unseen.active]
    scores = _with_model({name: task.scores(own, truth, weights) for name, own in answers.items()})
    roc, split = _roc_curves(examination), "test" if source == TEST_ROWS else unseen.splitter.kind
    report = Report(source, len(unseen), scores["subset"], scores["model"], scores["random"], roc, split)
    report = replace(report, predictions=task.predictions(answers["subset"].predicted, truth))
    if metric := task.metric:
        by_name = {name: metric(truth, metric.outputs(truth, *own), weights) for name, own in answers.items()}
        report = replace(report, metric=_with_model(by_name))
    if fit.full is None:
        return report
    gap = estimate_gap(answers["subset"], answers["full"], unseen, task, fit.options.metric == "balanced")
    return replace(report, full=Full(scores["full"], len(fit.full), fit.is_full_exact), gap=gap)


def _roc_curves(examination: Examination) -> dict[str, list[float]]:
    unseen, curves = examination.unseen, dict[str, list[float]]()
    labels, weights = unseen.labels[unseen.active], unseen.mass[unseen.active]
    if not np.ptp(labels) or unseen.n_classes > MAX_ROC_CLASSES:
        return curves
    for name, (margins, _) in examination.answers.items():
        curves["false_rate"], curves[name] = (rates.round(5).tolist() for rates in roc_curve(margins, labels, weights))
    return _with_model(curves)


def _with_model(by_name: dict[str, Value]) -> dict[str, Value]:
    """A model that is not adjusted is the stock SVM."""
    return {"model": by_name["subset"]} | by_name
