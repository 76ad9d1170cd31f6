"""The scores that `predict` gives for rows that have labels or targets, gathered a block at a time."""

import numpy as np

from memetic.cli.terminal import figure, indented, shortened, table
from memetic.data.blocks import Block
from memetic.data.labels import counted, places_among
from memetic.data.types import Array, Matrix
from memetic.selection import StoredSelection
from memetic.svm.scores import macro_auc

MAX_MATRIX_CLASSES, MISTAKES_SHOWN = 30, 10
MAX_MARGINS = 1 << 22  # kept for the AUC, which past that is the AUC of a sample


class Tally:
    """What the scores need of one block of rows after another."""

    def __init__(self, stored: StoredSelection) -> None:
        self._stored, n_classes = stored, len(stored.classes)
        self._counts = np.zeros((n_classes, n_classes), np.int64)
        self._sample: list[tuple[Array, Array, Array]] = []  # lots, labels and margins
        self._share, self._rng = 1.0, np.random.default_rng(0)

    def add(self, block: Block, scaled: Matrix, predicted: Array) -> None:
        if block.y is None:
            return
        rows = np.flatnonzero(block.labelled)
        given, found = (places_among(self._stored.classes, labels) for labels in (block.y, predicted[rows]))
        np.add.at(self._counts, (given, found), 1)
        lots = self._rng.random(len(rows))
        if (drawn := lots < self._share).any():
            margins = self._stored.model.examine(scaled[rows[drawn]], given[drawn])[0]
            self._sample.append((lots[drawn], given[drawn], margins))
        self._thin(self._share)

    def merge(self, other: "Tally") -> None:
        self._counts, self._sample = self._counts + other._counts, self._sample + other._sample
        self._thin(min(self._share, other._share), is_due=self._share != other._share)

    def _thin(self, share: float, is_due: bool = False) -> None:
        self._share = share
        while self._share * self._counts.sum() * (len(self._counts) - 1) > MAX_MARGINS:
            self._share, is_due = self._share / 2, True
        if is_due:
            lots, given, margins = map(np.concatenate, zip(*self._sample, strict=True))
            self._sample = [(lots[lots < self._share], given[lots < self._share], margins[lots < self._share])]

    def describe(self) -> list[list[str]]:
        """Sections for `terminal.show`; none, if no row had a label."""
        if not self._sample:
            return []
        _, given, margins = map(np.concatenate, zip(*self._sample, strict=True))
        auc = figure(macro_auc(margins, given, np.ones(len(given))))
        auc += f" (on a sample of {len(given):,})" * (self._share < 1)
        return _describe(self._counts, auc, list(map(shortened, self._stored.schema.spell_all(self._stored.classes))))


def _describe(counts: Array, auc: str, names: list[str]) -> list[list[str]]:
    recalls = [row[own] / sum(row) if any(row) else None for own, row in enumerate(counts.tolist())]
    balanced = float(np.mean([recall for recall in recalls if recall is not None]))
    figures = f"accuracy {figure(counts.trace() / counts.sum())}, balanced {figure(balanced)}, AUC {auc}"
    headline = [f"{counts.trace():,} of {counts.sum():,} labelled rows are right", f"  {figures}"]
    if len(names) > MAX_MATRIX_CLASSES:
        return [headline, _commonest_mistakes(counts, names)]
    lines = zip(names, counts.tolist(), recalls, strict=True)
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


class Misses:
    """As `Tally`. It keeps only sums, so its memory does not grow with the file."""

    def __init__(self, stored: StoredSelection, coverage: float | None) -> None:
        self._coverage, self._calibration = coverage, stored.model.calibration
        self._sums, self._origin = np.zeros(6), 0.0

    def add(self, block: Block, scaled: Matrix, predicted: Array) -> None:
        if block.y is None:
            return
        if not self._sums.any():
            self._origin = float(block.y[0])  # squares about zero would lose the spread of targets near 1e9
        values = predicted[block.labelled]
        misses, targets = np.abs(values - block.y), block.y - self._origin
        low, high = self._calibration.bounds(values, self._coverage or 0).T
        is_held = (low <= block.y) & (block.y <= high)
        parts = np.ones(len(misses)), targets, targets**2, misses, misses**2, is_held
        self._sums += np.sum(parts, axis=1)

    def merge(self, other: "Misses") -> None:
        if not self._sums.any():
            self._origin = other._origin
        (count, total), shift = other._sums[:2], other._origin - self._origin
        self._sums += other._sums + np.array([0, count * shift, (2 * total + count * shift) * shift, 0, 0, 0])

    def describe(self) -> list[list[str]]:
        """Sections for `terminal.show`; none, if no row had a target."""
        if not (count := int(self._sums[0])):
            return []
        mean, square, mae, mse, covered = self._sums[1:] / count
        r2 = 1 - mse / variance if (variance := square - mean**2) > 0 else None
        lines = [
            f"Scores on {counted(count, 'row')} with a target",
            f"  R² {figure(r2)}, RMSE {mse**0.5:.5g}, MAE {mae:.5g}",
        ]
        if self._coverage:
            lines.append(f"  the {100 * self._coverage:g}% intervals hold {covered:.1%} of the targets")
        return [lines]
