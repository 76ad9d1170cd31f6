"""Choosing a batch of rows to add and remove by their predicted effect on the loss.

Prediction is cubic in the support vectors, so it is cut up by class pair and, where a pair has many, by region.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import numpy as np

from memetic.data.types import Array
from memetic.evolution.operators.draft import Draft, inclusion_chances
from memetic.evolution.operators.effects import Pushes, predict_effects
from memetic.svm.kernel import Points
from memetic.svm.machine import members_by_class

ENTRANTS, ENTRANTS_PER_MEMBER = 200, 0.6
PROBES, PROBES_PER_MEMBER = 600, 2
PROBES_PER_PAIR = 100
FIELD_PER_PROBE = 30
REGION_ROWS = 500


class Region(NamedTuple):
    first: int  # the class for which decisions are positive
    second: int
    members: Array  # positions among the draft's members
    entrants: Array  # positions in the working set
    field: Array  # positions in the working set: the rows that bear on the loss


@dataclass(frozen=True, eq=False)
class Forecast:
    """For each move, by the row that it adds or removes: its own gain, and how it bears on the others'."""

    rows: Array
    enters: Array
    gains: Array
    regions: list[tuple[Array, Array, Array]]  # moves, their effects at the probes, and the loss's curvature there


def forecast_moves(draft: Draft, offered: Array, barred: Array, rng: np.random.Generator) -> Forecast:
    """Entrants are drawn first from the `offered` rows. The `barred` rows are given no chance to move."""
    working, loss = draft.working, draft.loss
    entrants = _draw_entrants(draft, offered, rng)
    rows = np.union1d(entrants, draft.members)
    slopes, curvatures = loss.derivatives(draft.margins, working.aims)
    # Probe where the loss is, and weigh each probe by its inverse chance. A move's own row always probes it.
    interest = working.weights[:, None] * np.sqrt(curvatures + np.abs(slopes))
    n_pairs = math.comb(draft.machine.n_classes, 2)
    chance = inclusion_chances(interest, max(PROBES, PROBES_PER_MEMBER * len(draft), PROBES_PER_PAIR * n_pairs))
    chance[rows] = np.where(draft.margins[rows] < 1.1, 1, chance[rows])
    draw = rng.random(slopes.size, np.float32).reshape(chance.shape)
    field_chance = np.minimum(1, FIELD_PER_PROBE * chance)

    gains, regions = np.zeros(len(rows)), []
    for region in cut_regions(draft, entrants, draw < field_chance, rng):
        sign, slots = _sides(draft, region, region.field)
        at = region.field, slots
        is_probe, weights = draw[at] < chance[at], working.weights[region.field]
        # The first order is summed over the whole field, which is cheap; the probes give the rest.
        field_weights = sign * slopes[at] * weights / field_chance[at]
        moved, effects, first_order = _effects_in(draft, region, region.field[is_probe], field_weights)
        effects *= sign[is_probe].astype(np.float32)
        probed = slopes[at], working.aims[at], curvatures[at], weights / chance[at]
        slope, aim, curvature, weight = (values[is_probe].astype(np.float32) for values in probed)
        moves = np.searchsorted(rows, moved)
        gains[moves] -= first_order + loss.remainders(effects, slope, aim, weight)
        regions.append((moves, effects, weight * loss.curvatures_ahead(curvature)))
    gains[np.isin(rows, barred) | np.isnan(gains)] = -np.inf
    return Forecast(rows, np.isin(rows, entrants), gains, regions)


def choose_moves(draft: Draft, forecast: Forecast, batch: int, limit: int) -> Array:
    """Take up to `batch` moves greedily, each seeing the earlier ones, and then as many removals as `limit` needs.

    At the limit, a row makes room for a better one. No class loses its last row.
    """
    enters, labels = forecast.enters, draft.working.labels[forecast.rows]
    gains = forecast.gains
    shortlist = _shortlist(gains, enters, 2 * batch + 20)
    overlaps = _Overlaps(forecast, shortlist)
    gains, enters, labels = gains[shortlist], enters[shortlist], labels[shortlist]
    removals = np.flatnonzero(~enters)
    counts, size = np.bincount(draft.machine.labels), len(draft)
    chosen: list[int] = []
    while len(chosen) < batch or size > limit:
        options = removals if size > limit else np.arange(len(gains))
        if not len(options) or gains[best := options[gains[options].argmax()]] == -np.inf:
            break
        gain, gains[best] = gains[best], -np.inf
        if gain <= 0 and size <= limit:
            break
        if not enters[best] and counts[labels[best]] == 1:
            continue
        chosen.append(best)
        change = 1 if enters[best] else -1
        size += change
        counts[labels[best]] += change
        overlaps.discount(best, gains)
    return forecast.rows[shortlist[chosen]]


class _Overlaps:
    """The second-order cost of making two shortlisted moves together."""

    def __init__(self, forecast: Forecast, shortlist: Array) -> None:
        place = np.full(len(forecast.rows), -1)
        place[shortlist] = np.arange(len(shortlist))
        self._of_move: list[list[tuple[Array, Array]]] = [[] for _ in shortlist]
        for moves, effects, curvature in forecast.regions:
            listed = np.flatnonzero(place[moves] >= 0)
            scaled, places = effects[listed] * np.sqrt(curvature), place[moves[listed]]
            for own, overlap in zip(places.tolist(), scaled @ scaled.T, strict=True):
                self._of_move[own].append((places, overlap))

    def discount(self, move: int, gains: Array) -> None:
        for places, overlap in self._of_move[move]:
            gains[places] -= overlap


def _shortlist(gains: Array, enters: Array, count: int) -> Array:
    order = np.argsort(-gains)
    return np.concatenate([order[enters[order]][:count], order[~enters[order]][:count]])


def _draw_entrants(draft: Draft, offered: Array, rng: np.random.Generator) -> Array:
    """Rows that would change the SVM: up to a third from those offered, the rest at random."""
    count = ENTRANTS + int(ENTRANTS_PER_MEMBER * len(draft))
    offered = rng.permutation(offered[draft.pulls[offered] > 0])[: count // 3]
    return np.union1d(offered, rng.permutation(np.flatnonzero(draft.pulls))[: count - len(offered)])


def _sides(draft: Draft, region: Region, rows: Array) -> tuple[Array, Array]:
    """Each row's sign in the region's decision, and the slot of its rival."""
    is_first = draft.working.labels[rows] == region.first
    return np.where(is_first, 1.0, -1.0), np.where(is_first, region.second - 1, region.first)


def _effects_in(draft: Draft, region: Region, probes: Array, field_weights: Array) -> tuple[Array, Array, Array]:
    """The rows that can move in a region, and their `predict_effects`."""
    working, rows = draft.working, draft.members[region.members]
    sign, slots = _sides(draft, region, rows)
    beta = sign * draft.machine.alpha[region.members, slots]
    is_free = np.abs(beta) < 0.999 * working.cost[rows]
    sign, slots = _sides(draft, region, region.entrants)
    pushed = np.concatenate([region.entrants, rows[~is_free]])
    shortfall = sign * draft.shortfalls[region.entrants, slots]
    pushes = Pushes(working.points[pushed], shortfall, working.cost[region.entrants], beta[~is_free])
    free, field = working.points[rows[is_free]], working.points[region.field]
    effects, sums = predict_effects(free, beta[is_free], pushes, working.points[probes], field, field_weights)
    return np.concatenate([pushed, rows[is_free]]), effects, sums


def cut_regions(draft: Draft, entrants: Array, in_field: Array, rng: np.random.Generator) -> Iterator[Region]:
    """`in_field` has the shape of the margins: a row may bear on some of its pairs and not on others."""
    labels, n_classes = draft.working.labels, draft.machine.n_classes
    field = np.flatnonzero(in_field.any(axis=1))
    sides = [
        (np.arange(len(draft)), draft.machine.labels, draft.machine.alpha != 0),
        (entrants, labels[entrants], draft.shortfalls[entrants] != 0),
        (field, labels[field], in_field[field]),
    ]
    by_class = [
        [(rows[at], takes_part[at].T) for at in members_by_class(theirs, n_classes)]
        for rows, theirs, takes_part in sides
    ]
    for a, b in list(combinations(range(n_classes), 2)) or [(0, 1)]:  # a regression has only the first side
        ends = [(a, b - 1), (b, a)][:n_classes]
        parts = [np.concatenate([side[own][0][side[own][1][slot]] for own, slot in ends]) for side in by_class]
        yield from _halve(Region(a, b, *parts), draft.working.points, draft.members, REGION_ROWS, rng)


def _halve(region: Region, points: Points, member_rows: Array, most: int, rng: np.random.Generator) -> Iterator[Region]:
    """Split at the support vectors' median along a random direction, leaning to those in which they spread most."""
    if len(region.members) <= most:
        if len(region.field) and len(region.members):
            yield region
        return
    vectors = points[member_rows[region.members]].values
    heights = rng.standard_normal(len(region.members)).astype(np.float32)
    for _ in range(2):
        direction = vectors.T @ (heights - heights.mean())
        direction /= np.linalg.norm(direction) + 1e-20
        heights = vectors @ direction
    order = heights.argsort()
    lower, upper = np.array_split(region.members[order], 2)
    middle = heights[order[len(lower)]]
    entrant_is_low, field_is_low = (
        points[rows].values @ direction < middle for rows in (region.entrants, region.field)
    )
    for members, is_low in ((lower, True), (upper, False)):
        entrants, field = region.entrants[entrant_is_low == is_low], region.field[field_is_low == is_low]
        yield from _halve(Region(region.first, region.second, members, entrants, field), points, member_rows, most, rng)
