"""What `select` says at the end."""

import numpy as np

from memetic.cli.inputs import notices_of
from memetic.cli.terminal import figure, indented, shortened, table
from memetic.data.dataset import Dataset
from memetic.data.schema import Schema
from memetic.selection.folder.numbering import Numbering
from memetic.selection.result import FrontierPoint, Report, Selection
from memetic.svm.model_file import KERNEL_SETTINGS
from memetic.svm.scores import Scores

MAX_CLASSES_SHOWN, FRONTIER_POINTS = 10, 5

_ENDINGS = {
    "converged": "",
    "time limit": ", stopped by the time limit",
    "interrupted": ", the best found before the interruption",
    "taken from the frontier": ", from the stored frontier",
}
_MODELS = {"refit": "model (refitted)", "threshold": "model (calibrated)"}


def summarize(selection: Selection, data: Dataset, test: Dataset | None, seconds: float) -> list[list[str]]:
    """Sections for `terminal.show`."""
    notes = notices_of(data, test) + _notes(selection)
    return [
        _headline(selection, seconds),
        _scores(selection, selection.report) if selection.report else _no_scores(selection),
        _classes(selection, data.schema),
        _frontier(selection),
        ["Notes", *indented(notes)] if notes else [],
    ]


def frontier_sample(selection: Selection) -> list[FrontierPoint]:
    """A few points, evenly spread over the logarithm of the size, with the chosen one among them."""
    sizes = np.log([len(point.indices) for point in selection.frontier])
    targets = np.linspace(sizes[0], sizes[-1], FRONTIER_POINTS)
    chosen = np.log(len(selection.indices))
    targets[np.abs(targets - chosen).argmin()] = chosen
    return [selection.frontier[at] for at in np.unique(np.abs(sizes - targets[:, None]).argmin(axis=1))]


def _headline(selection: Selection, seconds: float) -> list[str]:
    size, total, svc = len(selection.indices), int(selection.class_counts.sum()), selection.svc_params
    ending = _ENDINGS.get(selection.stop_reason, f", {selection.stop_reason}")
    settings = ", ".join(f"{name} {svc[name]:.4g}" for name in ("C", *KERNEL_SETTINGS[svc["kernel"]]))
    weighted = "" if selection.feature_weights is None else ", learned feature weights"
    return [
        f"Chose {size:,} of {total:,} rows ({100 * size / total:.3g}%) in {seconds:.1f} s{ending}",
        f"  {svc['kernel']} kernel, {settings}{weighted}; {selection.model.n_support:,} support vectors",
    ]


def _scores(selection: Selection, report: Report) -> list[str]:
    def row(name: str, scores: Scores) -> list[str]:
        return [f"  {name}", *map(figure, (scores.auc, scores.accuracy, scores.balanced))]

    source = f"by {report.source}" if report.source == "cross-validation" else f"on {report.n_rows:,} {report.source}"
    rows = [[f"Scores {source}", "AUC", "accuracy", "balanced"], row("stock SVM on the subset", report.subset)]
    if selection.adjustment:
        rows.append(row(_MODELS[selection.adjustment], report.model))
    return table([*rows, row("random subset, same size", report.random)])


def _no_scores(selection: Selection) -> list[str]:
    causes = {"converged": "there are too few rows to set any aside", "taken from the frontier": "no rows are unseen"}
    return [f"No scores: {causes.get(selection.stop_reason, 'the run ended first')}; --test FILE gives them"]


def _classes(selection: Selection, schema: Schema) -> list[str]:
    """Of many classes, those with the lowest recall: a sacrificed class is never hidden."""
    report, shown = selection.report, list(range(len(schema.classes)))
    recalls = {"recall": report.subset.recall} if report else {}
    if report and selection.adjustment:
        recalls["model's"] = report.model.recall
    if len(shown) > MAX_CLASSES_SHOWN:
        shown.sort(key=lambda c: min((2 if r[c] is None else r[c] or 0 for r in recalls.values()), default=0))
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
    rows = [
        ["rows", *sizes],
        ["AUC", *(figure(point.auc) for point in points)],
        ["accuracy", *(figure(point.accuracy) for point in points)],
    ]
    return ["Size against quality (the search's own scores, not test scores; * is chosen)", *indented(table(rows))]


def _notes(selection: Selection) -> list[str]:
    numbering, notes = Numbering.of(selection), []
    if selection.label_noise:
        notes.append(f"About {selection.label_noise:.0%} of the labels look wrong; suspects.csv ranks the rows.")
    if not numbering.keeps_labels:
        notes.append("LIBSVM's files number the classes from 0; selection.json has the map.")
    if not numbering.keeps_indices:
        notes.append("LIBSVM's files number the features anew; selection.json has the map.")
    return notes
