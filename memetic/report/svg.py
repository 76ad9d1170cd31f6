"""Draws a chart as inline SVG. The plot stretches with the page, while text, lines and dots keep their size."""

from xml.etree.ElementTree import Element

import numpy as np

from memetic.data.types import Array
from memetic.report.chart import INK, Chart, Dots, Layer, Line, shortened, strokes_of
from memetic.report.markup import card, tag
from memetic.report.scales import Scale, scales_of

SIDE = 2000  # of the plot, in the whole units that paths are written in
LETTER_WIDTH, ROW_HEIGHT, PLOT_HEIGHT, LARGE_HEIGHT = 7, 26, 230, "min(520px, 85vw)"


def chart_card(chart: Chart, large: bool = False) -> Element:
    x, y = scales_of(chart)
    indent = 10 + LETTER_WIDTH * max(map(len, y.ticks.values()))
    height = f"{ROW_HEIGHT * max(3, len(chart.y.names)) if chart.y.names else PLOT_HEIGHT}px"
    paths = [path for layer in chart.layers for path in _paths(layer, _placed(layer.xy, x, y))]
    plot = tag(
        "svg",
        *_grid(chart, x, y),
        tag("svg", *paths, viewBox=f"0 0 {SIDE} {SIDE}", preserveAspectRatio="none"),
        class_="plot",
        role="img",
        aria_label=chart.title,
        style=f"height: {LARGE_HEIGHT if large else height}",
    )
    figure = tag(
        "figure",
        tag("ul", *(_key(layer) for layer in chart.layers if layer.label), class_="legend"),
        tag("p", chart.y.label, class_="y-label") if chart.y.label else None,
        tag("div", plot, tag("p", chart.x.label, class_="x-label"), style=f"margin: 0 14px 0 {indent}px"),
    )
    return card(chart.title, figure, chart.caption, wide=large)


def _grid(chart: Chart, x: Scale, y: Scale) -> list[Element]:
    elements = []
    for value, text in x.ticks.items():
        at = f"{x.share(value):.2%}"
        elements.append(tag("line", x1=at, x2=at, y2="100%"))
        elements.append(tag("text", text, x=at, y="100%", dy=17, text_anchor="middle"))
    for place, (value, text) in enumerate(y.ticks.items()):
        at = f"{1 - y.share(value):.2%}"
        full_name = tag("title", chart.y.names[place]) if chart.y.names else None
        elements.append(tag("text", text, full_name, x=-7, y=at, dy=4, text_anchor="end"))
        if not chart.y.names:
            elements.append(tag("line", y1=at, y2=at, x2="100%"))
    return elements


def _placed(xy: Array, x: Scale, y: Scale) -> Array:
    return np.column_stack([x.share(xy[:, 0]), 1 - y.share(xy[:, 1])]).clip(-50, 50) * SIDE


def _paths(layer: Layer, xy: Array) -> list[Element]:
    if isinstance(layer, Dots):
        # A dot is a stroke of no length with round ends, which stays round however the plot is stretched.
        route = "".join(f"M{x} {y}h0" for x, y in xy.round().astype(int).tolist())
        coats = [(INK, layer.size + 3)] * layer.ringed + [(layer.colour, layer.size)]
        return [tag("path", d=route, stroke=c, stroke_width=w, opacity=layer.opacity, fill="none") for c, w in coats]
    route = "".join("M" + " ".join(map(str, part.round().astype(int).ravel().tolist())) for part in strokes_of(xy))
    if isinstance(layer, Line):
        pen = {"stroke_width": layer.width, "stroke_dasharray": "4 6" if layer.dashed else "none"}
        return [tag("path", d=route, stroke=layer.colour, opacity=layer.opacity, fill="none", **pen)]
    return [tag("path", d=route, fill=layer.colour, opacity=layer.opacity)]


def _key(layer: Layer) -> Element:
    if isinstance(layer, Dots | Line):
        sample = [[10, 6]] if isinstance(layer, Dots) else [[2, 6], [18, 6]]
    else:
        sample = [[4, 1], [16, 1], [16, 11], [4, 11]]
    swatch = tag("svg", *_paths(layer, np.array(sample)), width=20, height=12, aria_hidden="true")
    return tag("li", swatch, shortened(layer.label), title=layer.label)
