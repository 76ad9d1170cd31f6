"""Draws a chart with matplotlib."""

from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.patches import PathPatch
from matplotlib.path import Path

from memetic.report.chart import INK, Chart, Dots, Layer, Line, shortened, strokes_of
from memetic.report.scales import scales_of

POINTS_PER_PIXEL = 0.75


def draw(chart: Chart, ax: Axes | None) -> Axes:
    if ax is None:
        from matplotlib import pyplot  # it starts a backend, which a caller with axes may not want

        ax = pyplot.subplots(layout="constrained")[1]
    artists = [_add(layer, ax, order) for order, layer in enumerate(chart.layers, start=2)]
    x, y = scales_of(chart)
    ax.set(xscale="log" if x.log else "linear", yscale="log" if y.log else "linear")
    ax.set(xlim=(x.start, x.end), ylim=(y.start, y.end), axisbelow=True)
    ax.set_title(chart.title, loc="left")
    # Without `parse_math=False`, a user's name with two dollar signs would be read as a formula.
    for axis, scale, label in ((ax.xaxis, x, chart.x.label), (ax.yaxis, y, chart.y.label)):
        axis.set_ticks(list(scale.ticks), list(scale.ticks.values()), parse_math=False)
        axis.set_ticks([], minor=True)
        axis.set_label_text(label, parse_math=False)
    ax.grid(axis="x" if chart.y.names else "both", color="#e6eaee")
    ax.spines[["top", "right"]].set_visible(False)
    keys = {artist: shortened(layer.label) for artist, layer in zip(artists, chart.layers, strict=True) if layer.label}
    if keys:
        legend = ax.legend(
            keys, keys.values(), loc="upper left", bbox_to_anchor=(1, 1), frameon=False, fontsize="small"
        )
        for text in legend.get_texts():
            text.set_parse_math(False)
    return ax


def _add(layer: Layer, ax: Axes, order: int) -> Artist:
    style: dict[str, Any] = {"color": layer.colour, "alpha": layer.opacity, "zorder": order}
    if isinstance(layer, Dots):
        style |= {"markersize": (layer.size + 1.5 * layer.ringed) * POINTS_PER_PIXEL}
        return ax.plot(*layer.xy.T, "o", markeredgecolor=INK, markeredgewidth=1.1 * layer.ringed, **style)[0]
    if isinstance(layer, Line):
        return ax.plot(*layer.xy.T, "--" if layer.dashed else "-", linewidth=layer.width * POINTS_PER_PIXEL, **style)[0]
    rings = [Path(np.vstack([ring, ring[:1]]), closed=True) for ring in strokes_of(layer.xy)]
    return ax.add_patch(PathPatch(Path.make_compound_path(*rings), linewidth=0, **style))
