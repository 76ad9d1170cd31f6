"""The chosen rows and the support vectors, over a sample of the data."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from contourpy import contour_generator
from scipy import sparse

from memetic.data.arrays import as_matrix, dense
from memetic.data.blas import one_blas_thread
from memetic.data.errors import InputError
from memetic.data.types import Array, Matrix
from memetic.evolution.candidates import principal_coordinates
from memetic.report.chart import BLUE, GREY, INK, ORANGE, PALETTE, Area, Axis, Chart, Dots, Layer, Line, joined
from memetic.report.columns import column_name
from memetic.report.verdict import Spell
from memetic.selection import Selection

MOST_ROWS, LEAST_ROWS = 4000, 100
MOST_VALUES = 400_000  # of the rows drawn; a value of a dense row counts a fifth
BANDS = 8  # the classes' background dots take turns, so that none buries the others
NOWHERE = np.empty((0, 2))
MARKS: list[Layer] = [
    Dots(NOWHERE, INK, "other row", opacity=0.4, size=3.5),
    Dots(NOWHERE, GREY, "chosen row", size=8),
    Dots(NOWHERE, GREY, "support vector", size=7, ringed=True),
]
Limits = tuple[float, float]

EFFORT = 1e7  # kernel values for the whole grid; a pair of classes costs about twenty


def data_chart(
    selection: Selection, X: Any, y: Any, feature_names: Sequence[str] | None = None, spell: Spell = str
) -> Chart:
    X, y = sparse.csr_array(X) if sparse.issparse(X) else np.asarray(X), np.asarray(y).ravel()
    if X.shape != (len(y), selection.scaler.width) or len(y) <= selection.indices[-1]:
        raise InputError("X and y must be the data that the selection was made on")
    rng = np.random.default_rng(0)
    rows = _draw(selection, X, rng)
    if len(selection.classes):
        rows = rows[np.isin(y[rows], selection.classes)]  # a class may have had no weight
        place = {label: number for number, label in enumerate(selection.classes.tolist())}
        labels, (colours, key) = np.array([place[label] for label in y[rows].tolist()]), _colours(selection, spell)
    else:
        labels, colours, key = _thirds(y[rows].astype(np.float64))
    xy, axis_labels, caption = _project(selection, as_matrix(X[rows]), feature_names, rng)
    limits = _frame(xy[:, 0]), _frame(xy[:, 1])

    is_chosen = np.isin(rows, selection.indices)
    layers: list[Layer] = []
    if X.shape[1] == 2 and len(selection.classes):
        regions = class_regions(selection, *limits)
        layers += [Area(rings, colour, opacity=0.09) for rings, colour in zip(regions, colours, strict=True)]
        layers.append(Line(np.concatenate(regions), INK, "decision boundary", width=1.2))
        caption += " Where no class beats every other, the ground is left white." * (len(regions) > 2)
    layers += _dots(xy, colours[labels], is_chosen, np.isin(rows, selection.support)) + MARKS + key

    caption += f" Drawn: {is_chosen.sum():,} of the {len(selection.indices):,} chosen rows"
    caption += f" and {(~is_chosen).sum():,} of the {len(y) - len(selection.indices):,} others."
    if outside := (xy.clip(*np.transpose(limits)) != xy).any(axis=1).sum():
        caption += f" Outliers beyond the frame: {outside:,}."
    x_axis, y_axis = (Axis(label, limits=ends) for label, ends in zip(axis_labels, limits, strict=True))
    return Chart("The chosen rows", caption, x_axis, y_axis, layers)


def _draw(selection: Selection, X: Matrix, rng: np.random.Generator) -> Array:
    per_row = X.nnz / X.shape[0] if sparse.issparse(X) else X.shape[1] / 5
    count = int(np.clip(MOST_VALUES / max(1, per_row), LEAST_ROWS, MOST_ROWS))
    chosen = rng.permutation(selection.indices)[: count // 4]
    others = rng.choice(X.shape[0], min(X.shape[0], count - len(chosen)), replace=False)
    return np.union1d(chosen, np.setdiff1d(others, selection.indices))


def _project(
    selection: Selection, X: Matrix, feature_names: Sequence[str] | None, rng: np.random.Generator
) -> tuple[Array, list[str], str]:
    """Two coordinates for each row, their names, and a sentence on them."""
    if X.shape[1] <= 2:
        xy = np.column_stack([dense(X), rng.random(X.shape[0])])[:, :2]
        names = [column_name(column, feature_names) for column in range(X.shape[1])]
        return xy, [*names, "spread at random"][:2], "The data in its own units."
    scaled = selection.scaler.apply(X)
    if sparse.issparse(scaled) and scaled.nnz:
        scaled = scaled[:, np.flatnonzero(np.bincount(scaled.indices))]
    with one_blas_thread():
        xy = principal_coordinates(scaled.astype(np.float32), 2, rng).astype(np.float64)
    caption = f"A flat view of {X.shape[1]:,} scaled features: rows that overlap here may lie apart in full."
    return np.pad(xy, [(0, 0), (0, 2 - xy.shape[1])]), ["first principal axis", "second principal axis"], caption


def _frame(values: Array) -> Limits:
    """All values, unless a few outliers would squeeze the rest into a corner."""
    low, high = np.quantile(values, [0.01, 0.99])
    reach = (high - low) / 2 or np.inf
    low, high = max(values.min(), low - reach), min(values.max(), high + reach)
    pad = 0.03 * (high - low) or max(1, abs(low))
    return float(low - pad), float(high + pad)


def _colours(selection: Selection, spell: Spell) -> tuple[Array, list[Layer]]:
    """A colour for each class, grey for those beyond the palette's largest, and the legend."""
    classes = selection.classes.tolist()
    largest = np.sort(np.argsort(-selection.class_counts, kind="stable")[: len(PALETTE)])
    colours = np.full(len(classes), GREY)
    colours[largest] = PALETTE[: len(largest)]
    legend: list[Layer] = [Area(NOWHERE, colours[own], spell(classes[own])) for own in largest]
    if rest := len(classes) - len(largest):
        legend.append(Area(NOWHERE, GREY, f"{rest:,} more {'class' if rest == 1 else 'classes'}"))
    return colours, legend


def _thirds(targets: Array) -> tuple[Array, Array, list[Layer]]:
    """The third of the targets that each lies in, a colour for each third, and the legend."""
    low, high = np.quantile(targets, [1 / 3, 2 / 3])
    thirds, colours = np.searchsorted([low, high], targets), np.array([BLUE, GREY, ORANGE])
    names = f"target ≤ {low:.4g}", f"≤ {high:.4g}", f"> {high:.4g}"
    return thirds, colours, [Area(NOWHERE, colours[own], names[own]) for own in np.unique(thirds)]


def _dots(xy: Array, colours: Array, is_chosen: Array, is_support: Array) -> list[Layer]:
    size = 7.0 if is_chosen.sum() <= 300 else 4.5
    band = np.arange(len(xy)) % BANDS
    styles: list[tuple[Array, dict[str, Any]]] = [
        *((~is_chosen & (band == turn), {"size": 3.5, "opacity": 0.35}) for turn in range(BANDS)),
        (is_chosen & ~is_support, {"size": size + 1}),
        (is_support, {"size": size, "ringed": True}),
    ]
    return [
        Dots(xy[drawn], colour, **style)
        for rows, style in styles
        for colour in (GREY, *PALETTE)
        if (drawn := rows & (colours == colour)).any()
    ]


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
