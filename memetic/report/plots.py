"""The report's pictures, drawn with matplotlib. Each takes a result and optional axes, and returns the axes."""

from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes

from memetic.data.errors import InputError
from memetic.report import selection_charts
from memetic.report.axes import draw
from memetic.report.chart import Chart
from memetic.report.data_chart import data_chart
from memetic.selection.result import Selection


def plot_convergence(result: Selection, ax: Axes | None = None) -> Axes:
    """The best subset's AUC and accuracy on training rows, by generation."""
    return draw(_given(selection_charts.convergence_chart(result), "this selection has no history"), ax)


def plot_growth(result: Selection, ax: Axes | None = None) -> Axes:
    """The rows allowed and the rows used, by generation."""
    return draw(_given(selection_charts.growth_chart(result), "this selection has no history"), ax)


def plot_frontier(result: Selection, ax: Axes | None = None) -> Axes:
    """Size against the scores that guided the search, with the chosen subset ringed."""
    return draw(selection_charts.frontier_chart(result), ax)


def plot_roc(result: Selection, ax: Axes | None = None) -> Axes:
    """ROC curves on unseen rows, for the chosen rows and for as many random ones."""
    lack = "this selection has no ROC curve: that takes unseen rows of two classes, and at most a few dozen classes"
    return draw(_given(selection_charts.roc_chart(result), lack), ax)


def plot_classes(result: Selection, ax: Axes | None = None) -> Axes:
    """Each class's share of all rows, and of the chosen rows."""
    return draw(selection_charts.classes_chart(result), ax)


def plot_feature_weights(
    result: Selection, ax: Axes | None = None, *, feature_names: Sequence[str] | None = None
) -> Axes:
    """The heaviest of the learned feature weights."""
    chart = selection_charts.weights_chart(result, feature_names)
    return draw(_given(chart, "this selection uses no feature weights"), ax)


def plot_subset(
    result: Selection, X: Any, y: Any, ax: Axes | None = None, *, feature_names: Sequence[str] | None = None
) -> Axes:
    """The chosen rows and support vectors over a sample of the `X` and `y` that they were chosen from.

    Two columns are drawn as they are, with the decision boundary; more, on their first two principal axes.
    """
    return draw(data_chart(result, X, y, feature_names), ax)


def _given(chart: Chart | None, lack: str) -> Chart:
    if chart is None:
        raise InputError(lack)
    return chart
