"""The regions that a model over two columns gives to each class."""

import numpy as np
from contourpy import contour_generator

from memetic.data.types import Array
from memetic.report.chart import joined
from memetic.selection.result import Selection

Limits = tuple[float, float]

EFFORT = 1e7  # kernel values for the whole grid; a pair of classes costs about twenty


def class_regions(selection: Selection, x_limits: Limits, y_limits: Limits) -> list[Array]:
    """For each class, the rings around where it wins against every other. They close outside the limits."""
    n_classes = len(selection.classes)
    side = int(np.clip(np.sqrt(EFFORT / (selection.model.n_support + 10 * n_classes**2)), 32, 140))
    x, y = (low + (high - low) * np.linspace(-0.02, 1.02, side) for low, high in (x_limits, y_limits))
    grid = selection.scaler.transform(np.stack(np.meshgrid(x, y), axis=-1).reshape(-1, 2))
    decisions = np.concatenate(list(selection.model.pair_decisions(grid))).T
    first, second = np.triu_indices(n_classes, 1)
    regions = []
    for own in range(n_classes):
        lead = np.concatenate([decisions[first == own], -decisions[second == own]]).min(axis=0)
        tracer = contour_generator(x, y, lead.reshape(side, side), fill_type="OuterOffset")
        outlines = zip(*tracer.filled(0, np.inf), strict=True)
        regions.append(joined([ring for xy, starts in outlines for ring in np.split(xy, starts[1:-1])]))
    return regions
