"""The report's pictures, drawn with matplotlib. Each takes a result and optional axes, and returns the axes."""

from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes

from memetic.comparison.result import Comparison
from memetic.data.errors import InputError
from memetic.report import comparison_charts, selection_charts
from memetic.report.axes import draw
from memetic.report.chart import Chart
from memetic.report.data_chart import data_chart
from memetic.selection import Selection


def plot_convergence(result: Selection, ax: Axes | None = None) -> Axes:
    """The leading subset's scores in the search, by generation."""
    return draw(_given(selection_charts.convergence_chart(result), "this selection has no history"), ax)


def plot_growth(result: Selection, ax: Axes | None = None) -> Axes:
    """The size aimed at and that of the leading subset, by generation."""
    return draw(_given(selection_charts.growth_chart(result), "this selection has no history"), ax)


def plot_frontier(result: Selection, ax: Axes | None = None) -> Axes:
    """Size against the scores that guided the search, with the full SVM dashed and the chosen subset ringed."""
    return draw(selection_charts.frontier_chart(result), ax)


def plot_roc(result: Selection, ax: Axes | None = None) -> Axes:
    """ROC curves on unseen rows, for the chosen rows, the full SVM and as many random rows."""
    lack = "this selection has no ROC curve: that takes unseen rows of two classes, and at most a few dozen classes"
    return draw(_given(selection_charts.roc_chart(result), lack), ax)


def plot_predictions(result: Selection, ax: Axes | None = None) -> Axes:
    """A regression's predicted values against the true ones, on unseen rows."""
    return draw(_given(selection_charts.predictions_chart(result), "this takes a regression with a report"), ax)


def plot_residuals(result: Selection, ax: Axes | None = None) -> Axes:
    """A regression's errors on unseen rows against its predicted values, with the 90% interval."""
    return draw(_given(selection_charts.residuals_chart(result), "this takes a regression with a report"), ax)


def plot_classes(result: Selection, ax: Axes | None = None) -> Axes:
    """Each class's share of all rows, and of the chosen rows."""
    return draw(_given(selection_charts.classes_chart(result), "a regression has no classes"), ax)


def plot_feature_weights(
    result: Selection, ax: Axes | None = None, *, feature_names: Sequence[str] | None = None
) -> Axes:
    """The heaviest of the learned feature weights."""
    chart = selection_charts.weights_chart(result, result.feature_names if feature_names is None else feature_names)
    return draw(_given(chart, "this selection uses no feature weights"), ax)


def plot_influence(result: Selection, ax: Axes | None = None, *, feature_names: Sequence[str] | None = None) -> Axes:
    """The columns that weigh most in the model."""
    chart = selection_charts.influence_chart(result, result.feature_names if feature_names is None else feature_names)
    return draw(_given(chart, "no column is known to weigh in this selection's model"), ax)


def plot_subset(
    result: Selection, X: Any, y: Any, ax: Axes | None = None, *, feature_names: Sequence[str] | None = None
) -> Axes:
    """The chosen rows and support vectors over a sample of the `X` and `y` that they were chosen from.

    Two columns are drawn as they are, with the decision boundary; more, on their first two principal axes.
    """
    names = result.feature_names if feature_names is None else feature_names
    return draw(data_chart(result, result.encode(X), y, names), ax)


def plot_scores(result: Comparison, ax: Axes | None = None, *, score: str | None = None) -> Axes:
    """Each method's "accuracy", "auc", "balanced_accuracy" or "r2" on test rows in each repeat, at the largest size."""
    return draw(
        _given(comparison_charts.scores_chart(result, score or result.score), "the test rows gave no such score"), ax
    )


def plot_times(result: Comparison, ax: Axes | None = None) -> Axes:
    """Each method's seconds in each repeat, at the largest size."""
    return draw(_given(comparison_charts.times_chart(result), "this comparison has no runs"), ax)


def plot_learning_curves(result: Comparison, ax: Axes | None = None, *, score: str | None = None) -> Axes:
    """Each method's mean test score by size."""
    lack = "learning curves take a comparison with sizes, and test rows that give the score"
    return draw(_given(comparison_charts.learning_chart(result, score or result.score), lack), ax)


def _given(chart: Chart | None, lack: str) -> Chart:
    if chart is None:
        raise InputError(lack)
    return chart
