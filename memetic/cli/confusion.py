"""The scores and the confusion matrix that `predict` gives for labelled rows."""

import numpy as np

from memetic.cli.terminal import figure, indented, shortened, table
from memetic.data.dataset import Dataset
from memetic.data.types import Array, Matrix
from memetic.selection.folder.loading import StoredSelection
from memetic.svm.scores import score_model

MAX_MATRIX_CLASSES, MISTAKES_SHOWN = 30, 10


def describe_predictions(stored: StoredSelection, data: Dataset, scaled: Matrix, predicted: Array) -> list[list[str]]:
    """Sections for `terminal.show`."""
    rows, n_classes = np.flatnonzero(data.labelled), len(stored.classes)
    given, found = (np.searchsorted(stored.classes, labels) for labels in (np.asarray(data.y), predicted[rows]))
    scores = score_model(stored.model, scaled[rows], given, np.ones(len(rows)))
    counts = np.bincount(given * n_classes + found, minlength=n_classes**2).reshape(n_classes, n_classes)
    names = list(map(shortened, stored.schema.spell_all(stored.classes)))
    figures = f"accuracy {figure(scores.accuracy)}, balanced {figure(scores.balanced)}, AUC {figure(scores.auc)}"
    headline = [f"{counts.trace():,} of {len(rows):,} labelled rows are right", f"  {figures}"]
    if n_classes > MAX_MATRIX_CLASSES:
        return [headline, _commonest_mistakes(counts, names)]
    lines = zip(names, counts.tolist(), scores.recall, strict=True)
    matrix = [
        ["", *names, "recall"],
        *([name, *map("{:,}".format, row), figure(recall)] for name, row, recall in lines),
    ]
    return [headline, ["Confusion matrix (given labels down, predicted across)", *indented(table(matrix))]]


def _commonest_mistakes(counts: Array, names: list[str]) -> list[str]:
    mistakes = counts - np.diag(counts.diagonal())
    worst = (divmod(at, len(names)) for at in np.argsort(-mistakes, axis=None, kind="stable")[:MISTAKES_SHOWN])
    rows = [[f"  {names[a]} predicted as {names[b]}", f"{mistakes[a, b]:,}"] for a, b in worst if mistakes[a, b]]
    return table([["Commonest confusions", "rows"], *rows]) if rows else []
