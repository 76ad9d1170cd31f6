"""What `select` says at the end."""

import numpy as np

from memetic.cli.inputs import notices_of
from memetic.cli.terminal import figure, indented, shortened, table
from memetic.data.labels import counted
from memetic.data.rows import Rows
from memetic.data.schema import Schema
from memetic.fit.search import SMALL_ROWS
from memetic.report import verdict as words
from memetic.report.columns import column_notes
from memetic.result import FrontierPoint, Report
from memetic.selection import Selection
from memetic.store.numbering import Numbering
from memetic.svm.packed.footprint import compiled_bytes, prediction_seconds

MAX_CLASSES_SHOWN, FRONTIER_POINTS = 10, 5

_ENDINGS = {
    "converged": "",
    "time limit": ", stopped by the time limit",
    "interrupted": ", the best found before the interruption",
    "taken from the frontier": ", from the stored frontier",
}


def summarize(selection: Selection, data: Rows, test: Rows | None, seconds: float) -> list[list[str]]:
    """Sections for `terminal.show`."""
    schema = data.schema
    notes = [_task(schema), *words.remarks(selection, schema.spell), *column_notes(selection, schema.feature_names)]
    notes += [*dict.fromkeys([*notices_of(data, test), *selection.notices]), *_numbering(selection)]
    return [
        *([f"Warning: {warning}"] for warning in selection.warnings),
        _headline(selection, seconds),
        _scores(selection, selection.report) if selection.report else _no_scores(selection),
        _classes(selection, schema) if len(selection.classes) else [],
        _frontier(selection),
        ["Notes", *indented(notes)] if notes else [],
    ]


def frontier_sample(selection: Selection) -> list[FrontierPoint]:
    """A few points, evenly spread over the logarithm of the size, with the chosen one and the largest among them."""
    sizes = np.log([len(point.indices) for point in selection.frontier])
    targets = np.linspace(sizes[0], sizes[-1], FRONTIER_POINTS)
    chosen = np.log(len(selection.indices))
    targets[np.abs(targets[:-1] - chosen).argmin() if chosen < sizes[-1] else -1] = chosen
    return [selection.frontier[at] for at in np.unique(np.abs(sizes - targets[:, None]).argmin(axis=1))]


def _headline(selection: Selection, seconds: float) -> list[str]:
    size, total = len(selection.indices), int(selection.class_counts.sum())
    model = f"a model of {counted(selection.model.n_support, 'vector')}"
    ending = _ENDINGS.get(selection.stop_reason, f", {selection.stop_reason}")
    return [
        f"Chose {size:,} of {total:,} rows ({100 * size / total:.3g}%), and made {model}, in {seconds:.1f} s{ending}",
        *indented([words.verdict(selection), words.describe_settings(selection), _footprint(selection)]),
    ]


def _footprint(selection: Selection) -> str:
    size, seconds = compiled_bytes(selection.model, selection.scaler), prediction_seconds(selection.model)
    return f"The model takes up to {size:,} bytes as C; in a batch here, a prediction takes {1e6 * seconds:.2g} µs."


def _scores(selection: Selection, report: Report) -> list[str]:
    lines = table(words.score_table(selection, report)) + words.evidence(selection)
    return [f"Scores {words.describe_source(report)}", *indented(lines)]


def _no_scores(selection: Selection) -> list[str]:
    causes = {
        "converged": "too few rows or too little time to cross-validate",
        "taken from the frontier": "no rows are unseen",
    }
    if selection.update and selection.class_counts.sum() >= SMALL_ROWS:
        causes["converged"] = "the earlier run has seen nearly all rows"
    return [f"No scores: {causes.get(selection.stop_reason, 'the run ended first')}; --test FILE gives them"]


def _classes(selection: Selection, schema: Schema) -> list[str]:
    """Of many classes, those with the lowest recall: a sacrificed class is never hidden."""
    report, shown = selection.report, list(range(len(schema.classes)))
    recalls = {"recall": report.subset.recall} if report else {}
    if report and report.full:
        recalls["full SVM's" if report.full.exact else "stand-in's"] = report.full.recall
    if report and selection.adjustment:
        recalls["model's"] = report.model.recall
    if len(shown) > MAX_CLASSES_SHOWN:
        own = [report.subset.recall, report.model.recall] if report else []
        shown.sort(key=lambda c: min((2 if recall[c] is None else recall[c] for recall in own), default=0))
    rows = [["Class", "rows", "chosen", *recalls]]
    for c in shown[:MAX_CLASSES_SHOWN]:
        counts = f"{selection.class_counts[c]:,}", f"{selection.subset_counts[c]:,}"
        label = shortened(schema.spell(schema.classes[c]))
        rows.append([f"  {label}", *counts, *(figure(recall[c]) for recall in recalls.values())])
    hidden = len(shown) - MAX_CLASSES_SHOWN
    return table(rows) + [f"  and {hidden:,} more{', none with a lower recall' * bool(report)}"] * (hidden > 0)


def _frontier(selection: Selection) -> list[str]:
    points = frontier_sample(selection)
    if len(points) < 2:
        return []
    sizes = [f"{len(point.indices):,}" + "*" * (len(point.indices) == len(selection.indices)) for point in points]
    rows = [["rows", *sizes]]
    if any(point.auc is not None for point in points):
        rows.append(["AUC", *(figure(point.auc) for point in points)])
    rows.append([words.measure(selection), *(figure(point.accuracy) for point in points)])
    if points[-1].full:
        rows.insert(0, [""] * len(points) + ["full SVM" if points[-1].full == "exact" else "stand-in"])
    return ["Size against quality (the search's own scores, not test scores; * is chosen)", *indented(table(rows))]


def _task(schema: Schema) -> str:
    if not schema.classes:
        return "Task: regression; -s 0 would take the values as classes."
    may_be_quantity = len(schema.classes) > 2 and not isinstance(schema.classes[0], str)
    return f"Task: classification{'; -s 3 would take the labels as a quantity' * may_be_quantity}."


def _numbering(selection: Selection) -> list[str]:
    numbering, notes = Numbering.of(selection), []
    if not numbering.keeps_labels:
        notes.append("LIBSVM's files number the classes from 0; selection.json has the map.")
    if not numbering.keeps_indices:
        notes.append("LIBSVM's files number the features anew; selection.json has the map.")
    return notes
