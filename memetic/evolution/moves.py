"""Choosing a batch of rows to add and remove by their predicted effect on the loss."""

import math
from dataclasses import dataclass

import numpy as np

from memetic.data.types import Array
from memetic.evolution.effects import Pushes, predict_effects, predict_gains
from memetic.evolution.patches import Patch, cut_patches
from memetic.evolution.pupil import Pupil, inclusion_chances

ENTRANTS, ENTRANTS_PER_MEMBER = 200, 0.6
PROBES, PROBES_PER_MEMBER = 600, 2
PROBES_PER_PAIR = 100
FIELD_PER_PROBE = 30


@dataclass(frozen=True, eq=False)
class Forecast:
    """For each move, by the lesson row that it adds or removes: its own gain, and how it bears on the others'."""

    rows: Array
    enters: Array
    gains: Array
    patches: list[tuple[Array, Array, Array]]  # moves, their effects at the probes, and the loss's curvature there


def forecast_moves(pupil: Pupil, barred: Array, rng: np.random.Generator) -> Forecast:
    """The `barred` rows are given no chance to move."""
    entrants = _draw_entrants(pupil, rng)
    rows = np.union1d(entrants, pupil.members)
    rivals, trust = pupil.beliefs
    n_pairs = math.comb(pupil.machine.n_classes, 2)
    # Probe where the loss is, and weigh each probe by its inverse chance. A move's own row always probes it.
    interest = (pupil.lesson.weights * trust)[:, None] * np.sqrt(rivals)
    chance = inclusion_chances(interest, max(PROBES, PROBES_PER_MEMBER * len(pupil), PROBES_PER_PAIR * n_pairs))
    chance[rows] = np.where(pupil.margins[rows] < 1.1, 1, chance[rows])
    draw = rng.random(rivals.size, np.float32).reshape(chance.shape)
    field_chance = np.minimum(1, FIELD_PER_PROBE * chance)

    gains, patches = np.zeros(len(rows)), []
    for patch in cut_patches(pupil, entrants, draw < field_chance, rng):
        sign, slots = _sides(pupil, patch, patch.field)
        at = patch.field, slots
        rate: Array = -pupil.loss.sharpness * sign
        rival, sound, weight = rivals[at], trust[patch.field], pupil.lesson.weights[patch.field]
        is_probe = draw[at] < chance[at]
        # The probes' error in the first-order gain would swamp the gains, so the larger field corrects it.
        correction = -rate * rival * sound * weight * (1 / field_chance[at] - is_probe / chance[at])
        moved, effects, corrections = _effects_in(pupil, patch, patch.field[is_probe], correction)
        rate, rival, sound, weight = (v[is_probe].astype(np.float32) for v in (rate, rival, sound, weight / chance[at]))
        moves = np.searchsorted(rows, moved)
        gains[moves] += predict_gains(effects, rate, rival, sound, weight) + corrections
        curvature = rate**2 * weight * sound * np.maximum(rival * (1 - rival), 0.1 * np.sqrt(rival))
        patches.append((moves, effects, curvature))
    return Forecast(
        rows, np.isin(rows, entrants), np.where(np.isin(rows, barred) | np.isnan(gains), -np.inf, gains), patches
    )


def choose_moves(pupil: Pupil, forecast: Forecast, price: float, batch: int, limit: int) -> Array:
    """Take up to `batch` moves greedily, each seeing the earlier ones, and then as many removals as `limit` needs.

    A row must gain `price` to enter. At the limit, one makes room for a better one. No class loses its last row.
    """
    enters, labels = forecast.enters, pupil.lesson.labels[forecast.rows]
    gains = forecast.gains + np.where(enters, -price, price)
    shortlist = _shortlist(gains, enters, 2 * batch + 20)
    overlaps = _Overlaps(forecast, shortlist)
    gains, enters, labels = gains[shortlist], enters[shortlist], labels[shortlist]
    removals = np.flatnonzero(~enters)
    counts, size = np.bincount(pupil.machine.labels), len(pupil)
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
        for moves, effects, curvature in forecast.patches:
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


def _draw_entrants(pupil: Pupil, rng: np.random.Generator) -> Array:
    """Rows inside the margin: up to a third from those offered, the rest at random."""
    count = ENTRANTS + int(ENTRANTS_PER_MEMBER * len(pupil))
    offered = pupil.lesson.offered[pupil.admissible[pupil.lesson.offered]]
    offered = rng.permutation(offered)[: count // 3]
    return np.union1d(offered, rng.permutation(np.flatnonzero(pupil.admissible))[: count - len(offered)])


def _sides(pupil: Pupil, patch: Patch, rows: Array) -> tuple[Array, Array]:
    """Each lesson row's sign in the patch's decision, and the slot of its rival."""
    is_first = pupil.lesson.labels[rows] == patch.first
    return np.where(is_first, 1.0, -1.0), np.where(is_first, patch.second - 1, patch.first)


def _effects_in(pupil: Pupil, patch: Patch, probes: Array, field_weights: Array) -> tuple[Array, Array, Array]:
    """The lesson rows that can move in a patch, and their `predict_effects`."""
    lesson, rows = pupil.lesson, pupil.members[patch.members]
    sign, slots = _sides(pupil, patch, rows)
    alpha = pupil.machine.alpha[patch.members, slots]
    is_free, beta = alpha < 0.999 * lesson.cost[rows], sign * alpha
    sign, slots = _sides(pupil, patch, patch.entrants)
    pushed = np.concatenate([patch.entrants, rows[~is_free]])
    shortfall = sign * (1 - pupil.margins[patch.entrants, slots])
    pushes = Pushes(lesson.points[pushed], shortfall, lesson.cost[patch.entrants], beta[~is_free])
    free, field = lesson.points[rows[is_free]], lesson.points[patch.field]
    effects, sums = predict_effects(free, beta[is_free], pushes, lesson.points[probes], field, field_weights)
    return np.concatenate([pushed, rows[is_free]]), effects, sums
