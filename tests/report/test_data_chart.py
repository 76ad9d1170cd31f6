import numpy as np
import pytest
from matplotlib.path import Path

from memetic import InputError
from memetic.report.chart import Dots, strokes_of
from memetic.report.data_chart import MOST_ROWS, class_regions, data_chart


def dots(chart, wanted=lambda layer: True):
    return np.concatenate([layer.xy for layer in chart.layers if isinstance(layer, Dots) and wanted(layer)])


def test_the_ringed_dots_are_the_support_vectors(plane):
    ringed = dots(data_chart(plane.selection, plane.X, plane.y), lambda layer: layer.ringed)
    assert set(map(tuple, ringed)) == set(map(tuple, plane.X[plane.selection.support]))


def test_a_region_holds_the_points_that_the_model_gives_its_class(plane):
    probes = np.random.default_rng(0).uniform(-1, 2, (500, 2))
    rings = strokes_of(class_regions(plane.selection, (-1, 2), (-1, 2))[1])
    inside = sum(Path(ring).contains_points(probes) for ring in rings) % 2 == 1
    assert np.mean(inside == (plane.selection.predict(probes) == plane.selection.classes[1])) > 0.99


def test_a_million_rows_are_drawn_as_a_sample_that_keeps_the_chosen(crowd):
    X, y = np.tile(crowd.X, (4000, 1)), np.tile(crowd.y, 4000)
    chart = data_chart(crowd.selection, X, y)
    assert len(dots(chart)) <= MOST_ROWS
    assert len(dots(chart, lambda layer: layer.opacity == 1)) == len(crowd.selection.indices)


def test_an_outlier_is_counted_rather_than_let_squeeze_the_rest(plane):
    X = plane.X.copy()
    X[0] = 1e6
    chart = data_chart(plane.selection, X, plane.y)
    assert chart.x.limits[1] < 10
    assert "beyond the frame: 1." in chart.caption


def test_other_data_is_refused(plane):
    with pytest.raises(InputError, match="the data that the selection was made on"):
        data_chart(plane.selection, plane.X[:, :1], plane.y)
