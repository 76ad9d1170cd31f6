"""The operators of the published methods. Each keeps a subset's rows distinct, and every class in it."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from memetic.data.types import Array

EDUCATION_CHANCE = 0.3
MUTATION_CHANCE, MUTATION_SHARE = 0.3, 0.3

T = TypeVar("T")


def select_parents(ranked: Sequence[T], is_local: bool, rng: np.random.Generator) -> tuple[T, T]:
    """Two from one half of the ranking if `is_local`, or else one from each; the better comes first."""
    halves = [half for half in np.array_split(np.arange(len(ranked)), 2) if len(half)]
    if is_local:
        half = halves[rng.integers(len(halves))]
        first, second = np.sort(rng.choice(half, 2, replace=len(half) < 2))
    else:
        first, second = rng.choice(halves[0]), rng.choice(halves[-1])
    return ranked[first], ranked[second]


def balanced_quotas(class_sizes: Array, limit: int) -> Array:
    """Equally many rows of each class, at most `limit` in all. What a rare class cannot use goes to the others."""
    quotas, left = np.zeros_like(class_sizes), limit
    for done, label in enumerate(np.argsort(class_sizes, kind="stable")):
        quotas[label] = min(class_sizes[label], left // (len(class_sizes) - done))
        left -= quotas[label]
    return quotas


def fill(sources: Sequence[list[Array]], quotas: Array, rng: np.random.Generator) -> Array:
    """Draw each class's quota from the first source, then from the next, and so on. A source lists rows by class."""
    chosen = []
    for label, quota in enumerate(quotas):
        rows = np.empty(0, np.int64)
        for source in sources:
            rows = np.concatenate([rows, _draw_new(source[label], rows, quota - len(rows), rng)])
        chosen.append(rows)
    return np.sort(np.concatenate(chosen))


def replace_rows(rows: Array, leaving: Array, labels: Array, source: list[Array], rng: np.random.Generator) -> Array:
    """Replace each of `leaving` by a row of its class from `source`, as far as that has new ones."""
    rows = rows.copy()
    for label in np.unique(labels[leaving]):
        places = np.flatnonzero(np.isin(rows, leaving) & (labels[rows] == label))
        entering = _draw_new(source[label], rows, len(places), rng)
        rows[places[: len(entering)]] = entering
    return np.sort(rows)


def educate_from_pool(rows: Array, support: Array, labels: Array, pool: list[Array], rng: np.random.Generator) -> Array:
    """A member that is not in `support` is, by chance, replaced from the pool."""
    weak = np.setdiff1d(rows, support)
    return replace_rows(rows, weak[rng.random(len(weak)) < EDUCATION_CHANCE], labels, pool, rng)


def mutate(rows: Array, labels: Array, groups: list[Array], rng: np.random.Generator) -> Array:
    """By chance, replace some members by any rows at all, so that none is ever out of reach."""
    if rng.random() >= MUTATION_CHANCE:
        return rows
    leaving = rng.choice(rows, max(1, round(MUTATION_SHARE * len(rows))), replace=False)
    return replace_rows(rows, leaving, labels, groups, rng)


def _draw_new(source: Array, held: Array, count: int, rng: np.random.Generator) -> Array:
    if count <= 0:
        return source[:0]
    drawn = rng.choice(source, min(len(source), count + len(held)), replace=False)
    return drawn[~np.isin(drawn, held)][:count]
