import io

import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.figure import Figure

from memetic import InputError
from memetic.report import plots


@pytest.fixture
def ax():
    return Figure().subplots()


def texts(ax):
    """Rendering first, since that is when a label that is read as a formula fails."""
    ax.figure.savefig(io.BytesIO(), format="png", dpi=30)
    legend = ax.get_legend().get_texts() if ax.get_legend() else []
    return [text.get_text() for text in [*legend, *ax.get_yticklabels()]]


def test_convergence_draws_the_history(plane, ax):
    assert plots.plot_convergence(plane.selection, ax) is ax
    assert np.array_equal(ax.lines[0].get_ydata(), [entry["auc"] for entry in plane.selection.history])


@pytest.mark.parametrize(
    ("plot", "text"),
    [
        (plots.plot_growth, "size aimed at"),
        (plots.plot_frontier, "full SVM"),
        (plots.plot_roc, "full SVM"),
        (plots.plot_influence, "feature 2"),
        (plots.plot_frontier, "chosen"),
        (plots.plot_roc, "random rows"),
        (plots.plot_classes, "all rows"),
        (plots.plot_feature_weights, "feature 2"),
    ],
)
def test_a_selections_plot_renders(plane, ax, plot, text):
    assert text in texts(plot(plane.selection, ax))


@pytest.mark.parametrize("name", ["plane", "crowd", "text", "line"])
def test_the_subset_renders_over_any_shape_of_data(request, ax, name):
    case = request.getfixturevalue(name)
    drawn = texts(plots.plot_subset(case.selection, case.X, case.y, ax))
    assert "support vector" in drawn
    assert ("decision boundary" in drawn) == (name == "plane")


def test_a_name_with_dollar_signs_is_no_formula(plane, ax):
    assert "$\\bad{$" in texts(plots.plot_feature_weights(plane.selection, ax, feature_names=["$\\bad{$", "b"]))


@pytest.mark.parametrize("plot", [plots.plot_scores, plots.plot_times, plots.plot_learning_curves])
def test_a_comparisons_plot_names_its_methods(comparison, ax, plot):
    assert {"guided", "random"} <= set(texts(plot(comparison, ax)))


def test_without_axes_a_plot_makes_its_own(plane):
    pyplot.switch_backend("agg")
    assert plots.plot_frontier(plane.selection) is pyplot.gca()
    pyplot.close()


def test_a_plot_of_what_the_result_lacks_says_so(crowd, ax):
    with pytest.raises(InputError, match="no ROC curve"):
        plots.plot_roc(crowd.selection, ax)


def test_the_frontier_is_drawn_against_the_full_svms_line(plane, ax):
    level = [line.get_ydata().tolist() for line in plots.plot_frontier(plane.selection, ax).lines if line.is_dashed()]
    assert [plane.selection.frontier[-1].accuracy] * 2 in level
