"""The charts that a selection alone can give. Each is None where the selection has nothing to show."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from memetic.report.chart import BLUE, GREEN, GREY, INK, ORANGE, Axis, Chart, Dots, Layer, Line, bars, points
from memetic.selection.result import Selection

Spell = Callable[[Any], str]

MOST_BARS = 12
GENERATION = Axis("generation", whole=True)


def convergence_chart(selection: Selection) -> Chart | None:
    if not selection.history:
        return None
    layers = _traces(selection, ("auc", "AUC", BLUE), ("accuracy", "accuracy", ORANGE))
    caption = "The best subset of each generation, scored on training rows. These are not test scores."
    return Chart("Convergence", caption, GENERATION, Axis("score on training rows"), layers)


def growth_chart(selection: Selection) -> Chart | None:
    if not selection.history:
        return None
    layers = _traces(selection, ("limit", "rows allowed", GREY), ("size", "best subset", BLUE))
    caption = "The rows allowed in each generation, and those that its best subset used. A last step may add more."
    return Chart("Size of the subset", caption, GENERATION, Axis("rows", whole=True), layers)


def frontier_chart(selection: Selection) -> Chart:
    sizes = np.array([len(point.indices) for point in selection.frontier])
    layers: list[Layer] = []
    chosen = []
    for field, label, colour in (("auc", "AUC", BLUE), ("accuracy", "accuracy", ORANGE)):
        xy = points(sizes, [getattr(point, field) for point in selection.frontier])
        layers += [Line(xy, colour, label), Dots(xy, colour)]
        chosen.append(Dots(xy[sizes == len(selection.indices)], colour, size=9, ringed=True))
    layers += [*chosen, Dots(np.empty((0, 2)), "#fff", "chosen", size=8, ringed=True)]
    caption = "The best subsets found at each size. These scores guided the search, so they are not test scores."
    return Chart("Size against quality", caption, Axis("rows", log=True), Axis("score that guided the search"), layers)


def roc_chart(selection: Selection) -> Chart | None:
    report = selection.report
    if report is None or not report.roc:
        return None
    curves = [("random", "random rows", ORANGE), ("subset", "chosen rows", BLUE)]
    curves += [("model", "refitted model", GREEN)] * (selection.adjustment == "refit")
    layers = [Line(points([0, 1], [0, 1]), GREY, width=1, dashed=True)]
    for name, label, colour in curves:
        layers.append(Line(points([0, *report.roc["false_rate"]], [0, *report.roc[name]]), colour, label))
    caption = f"From {report.source}{', averaged over the pairs of classes' * (len(selection.classes) > 2)}."
    x, y = (Axis(f"{kind} positive rate", limits=(-0.01, 1.01)) for kind in ("false", "true"))
    return Chart("ROC curve", f"{caption} Nearer the top left corner is better.", x, y, layers)


def classes_chart(selection: Selection, spell: Spell = str) -> Chart:
    given, chosen = (100 * counts / counts.sum() for counts in (selection.class_counts, selection.subset_counts))
    caption = "The subset need not mirror the data: a class with a longer or harder border needs more rows."
    if len(given) > MOST_BARS:
        ends = [given.min() / 1.1, given.max() * 1.1]
        layers: list[Layer] = [
            Line(points(ends, ends), INK, "in proportion", width=1, dashed=True),
            Dots(points(given, chosen), BLUE, "a class", opacity=0.7),
        ]
        return Chart("Class make-up", caption, Axis("% of all rows", True), Axis("% of chosen rows", True), layers)
    layers = [bars(given, GREY, "all rows", (-0.36, -0.02)), bars(chosen, BLUE, "chosen rows", (0.02, 0.36))]
    x = Axis("% of rows", limits=(0, 1.05 * max(given.max(), chosen.max())))
    return Chart("Class make-up", caption, x, Axis(names=[spell(c) for c in selection.classes.tolist()]), layers)


def weights_chart(selection: Selection, feature_names: Sequence[str] | None = None) -> Chart | None:
    weights = selection.feature_weights
    if weights is None:
        return None
    top = np.argsort(-weights, kind="stable")[:MOST_BARS]
    names = [column_name(column, feature_names) for column in selection.scaler.columns[top]]
    caption = "The learned factor on each scaled feature; a heavier one counts for more in the kernel."
    caption += f" These are the heaviest {len(top)} of {len(weights):,}." * (len(top) < len(weights))
    x = Axis("weight", limits=(0, 1.05 * weights.max()))
    return Chart("Feature weights", caption, x, Axis(names=names), [bars(weights[top], BLUE)])


def column_name(column: int, feature_names: Sequence[str] | None) -> str:
    return f"feature {column + 1}" if feature_names is None else str(feature_names[column])


def _traces(selection: Selection, *traces: tuple[str, str, str]) -> list[Layer]:
    layers: list[Layer] = []
    for key, label, colour in traces:
        xy = np.array([(entry["generation"], entry[key]) for entry in selection.history], np.float64)
        layers += [Line(xy, colour, label), Dots(xy[-1:], colour)]
    return layers
