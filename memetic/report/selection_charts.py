"""The charts that a selection alone can give. Each is None where the selection has nothing to show."""

from collections.abc import Sequence

import numpy as np

from memetic.data.types import Array
from memetic.report.chart import BLUE, GREEN, GREY, INK, ORANGE, Axis, Chart, Dots, Layer, Line, bars, joined, points
from memetic.report.columns import column_name, heaviest_columns
from memetic.report.verdict import Spell, measure
from memetic.selection import Selection

MOST_BARS = 12
GENERATION = Axis("generation", whole=True)
GUIDING_SCORE = Axis("score that guided the search")


def convergence_chart(selection: Selection) -> Chart | None:
    if not selection.history:
        return None
    caption = "The leading subset of each generation. Once it is good enough, the search trades score for size."
    layers = _traces(selection, *_scores(selection))
    return Chart("Convergence", f"{caption} These are not test scores.", GENERATION, GUIDING_SCORE, layers)


def growth_chart(selection: Selection) -> Chart | None:
    if not selection.history:
        return None
    layers = _traces(selection, ("limit", "size aimed at", GREY), ("size", "leading subset", BLUE))
    caption = "The size that each generation aimed at, and that of its leading subset. A last step may add rows."
    return Chart("Size of the subset", caption, GENERATION, Axis("rows", whole=True), layers)


def frontier_chart(selection: Selection) -> Chart:
    sizes = np.array([len(point.indices) for point in selection.frontier])
    layers: list[Layer] = []
    chosen, last = [], selection.frontier[-1]
    for field, label, colour in _scores(selection):
        xy = points(sizes, [getattr(point, field) for point in selection.frontier])
        if last.full:
            layers.append(
                Line(points([sizes[0] / 1.1, sizes[-1] * 1.1], xy[[-1, -1], 1]), colour, width=1, dashed=True)
            )
        layers += [Line(xy, colour, label), Dots(xy, colour)]
        chosen.append(Dots(xy[sizes == len(selection.indices)], colour, size=9, ringed=True))
    layers += [*chosen, Dots(np.empty((0, 2)), "#fff", "chosen", size=8, ringed=True)]
    caption = "The best subsets found at each size"
    if last.full:
        name = "full SVM" if last.full == "exact" else "stand-in SVM"
        layers.append(Line(np.empty((0, 2)), INK, name, width=1, dashed=True))
        caption += f", up to the {name}'s {sizes[-1]:,} support vectors"
    caption += ". These scores guided the search, so they are not test scores."
    return Chart("Size against quality", caption, Axis("rows", log=True), GUIDING_SCORE, layers)


def roc_chart(selection: Selection) -> Chart | None:
    report = selection.report
    if report is None or not report.roc:
        return None
    curves = [("full", "full SVM" if report.full.exact else "stand-in SVM", INK)] if report.full else []
    curves += [("random", "random rows", ORANGE), ("subset", "chosen rows", BLUE)]
    curves += [("model", "refitted model", GREEN)] * (selection.adjustment == "refit")
    layers = [Line(points([0, 1], [0, 1]), GREY, width=1, dashed=True)]
    for name, label, colour in curves:
        layers.append(Line(points([0, *report.roc["false_rate"]], [0, *report.roc[name]]), colour, label))
    caption = f"From {report.source}{', averaged over the pairs of classes' * (len(selection.classes) > 2)}."
    x, y = (Axis(f"{kind} positive rate", limits=(-0.01, 1.01)) for kind in ("false", "true"))
    return Chart("ROC curve", f"{caption} Nearer the top left corner is better.", x, y, layers)


def predictions_chart(selection: Selection) -> Chart | None:
    report = selection.report
    if report is None or not report.predictions:
        return None
    xy = points(report.predictions["target"], report.predictions["subset"])
    ends = [xy.min(), xy.max()]
    layers = [_unseen_dots(xy), Line(points(ends, ends), INK, "exact", width=1, dashed=True)]
    caption = f"The stock SVR on the chosen rows, for {len(xy):,} rows that it never saw."
    return Chart("Predicted against true", caption, Axis("true value"), Axis("predicted value"), layers)


def residuals_chart(selection: Selection) -> Chart | None:
    report = selection.report
    if report is None or not report.predictions:
        return None
    targets, values = (np.array(report.predictions[name]) for name in ("target", "subset"))
    along = np.linspace(values.min(), values.max(), 100)
    calibration = selection.model.calibration
    reach, coverage = calibration.bounds(along, 0.9).T - along, min(0.9, calibration.most_coverage)
    layers = [
        _unseen_dots(points(values, targets - values)),
        Line(points(along[[0, -1]], [0, 0]), INK, width=1, dashed=True),
        Line(joined([points(along, bound) for bound in reach]), ORANGE, f"{coverage:.0%} interval", width=1.5),
    ]
    caption = "The same rows, with the model's interval. A cloud that bends away from zero shows a bias."
    return Chart("Residuals", caption, Axis("predicted value"), Axis("true less predicted"), layers)


def classes_chart(selection: Selection, spell: Spell = str) -> Chart | None:
    if not len(selection.classes):
        return None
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


def influence_chart(selection: Selection, feature_names: Sequence[str] | None = None) -> Chart | None:
    heaviest = heaviest_columns(selection, feature_names, MOST_BARS)
    if not heaviest:
        return None
    shares = 100 * np.array(list(heaviest.values()))
    caption = "Each column's share in what the model tells rows apart by. One that gives the label away stands out."
    x = Axis("% of the decision", limits=(0, 1.05 * shares.max()))
    return Chart("Columns that weigh most", caption, x, Axis(names=list(heaviest)), [bars(shares, BLUE)])


def _unseen_dots(xy: Array) -> Layer:
    return Dots(xy, BLUE, "unseen row", opacity=0.4, size=4)


def _scores(selection: Selection) -> list[tuple[str, str, str]]:
    """The field, label and colour of each score that the search had."""
    has_auc = all(point.auc is not None for point in selection.frontier)
    return [("auc", "AUC", BLUE)] * has_auc + [("accuracy", measure(selection), ORANGE)]


def _traces(selection: Selection, *traces: tuple[str, str, str]) -> list[Layer]:
    layers: list[Layer] = []
    for key, label, colour in traces:
        xy = np.array([(entry["generation"], entry[key]) for entry in selection.history], np.float64)
        layers += [Line(xy, colour, label), Dots(xy[-1:], colour)]
    return layers
