"""Deciding which rows are tied to each other: as copies, by a group, or by time."""

import numpy as np
from scipy import sparse

from memetic.data.near_copies import link_near_copies, project
from memetic.data.recurrence import are_observations
from memetic.data.sampling import fingerprints
from memetic.data.scaled_rows import ScaledRows
from memetic.data.splitter import Splitter, hold_a_class
from memetic.data.types import Array

PAIRS, LEAST_PAIRS = 2000, 100
ORDERED_ABOVE = 0.7  # the share of rows that are nearer to the next in the file than to a random one


def find_split(
    scaled: ScaledRows,
    labels: Array,
    rows: Array,
    groups: Array | None,
    times: Array | None,
    is_random: bool,
    rng: np.random.Generator,
) -> Splitter:
    """Find how the ascending `rows` are tied. `labels` are strata from 0; they, `groups` and `times` cover all of X.

    With `is_random`, only exact copies are tied. With both groups and times, the latest groups are held out.
    """
    strata = labels[rows]
    parts = map(scaled.__getitem__, scaled.batches(rows))
    keys = np.concatenate([fingerprints(part, np.arange(part.shape[0])) for part in parts])
    exact = np.unique(keys, return_inverse=True)[1]
    firsts, recurs = _one_of_each(exact), are_observations(scaled.X, rows, exact, strata, np.random.default_rng(0))
    copies = _untied(exact, recurs)
    n_distinct = int(copies.max()) + 1
    notes = _count_copies(len(rows) - n_distinct, "Exact")
    if n_recurring := n_distinct - len(firsts):
        notes.append(f"Repeats that chance explains, and that count as observations: {n_recurring:,}.")
    if is_random:
        tied = _for_all_rows(copies, rows, len(labels))
        return Splitter("random", labels, tied, tied, notes=tuple(notes), how="rows are held out at random, as asked")

    points = project(scaled, rows[firsts], rng)
    copies = _untied(link_near_copies(points, strata[firsts], rng)[exact], recurs)
    notes += _count_copies(n_distinct - int(copies.max()) - 1, "Near")
    moments = None if times is None else _moments(times)
    if moments is not None and not np.ptp(moments[rows]):
        moments = None
        notes.append("All rows have the same time, so it cannot part them.")
    kind, units = "random" if moments is None else "time", copies
    how = "rows are held out at random" if moments is None else "the latest rows are held out"
    if groups is not None:
        members = np.unique(groups[rows], return_inverse=True)[1]
        if not hold_a_class(joined := _join(members, copies), strata).all():
            kind, units = "group", joined
            which = "whole" if moments is None else "the latest"
            how = f"{which} groups are held out, from among {members.max() + 1:,}"
        else:
            notes.append("No group can be held out without losing a class, so scores hold for known groups only.")
    is_ordered = moments is None and _is_ordered(points, exact, strata, units, rng)
    if is_ordered:
        notes.append("Rows resemble their neighbours in the file. If that order is time, a random split flatters.")
    units, copies = (_for_all_rows(numbers, rows, len(labels)) for numbers in (units, copies))
    return Splitter(kind, labels, units, copies, moments, tuple(notes), is_ordered, how)


def _untied(numbers: Array, is_alone: Array) -> Array:
    if not is_alone.any():
        return numbers
    return np.unique(np.where(is_alone, -1 - np.arange(len(numbers)), numbers), return_inverse=True)[1]


def _one_of_each(numbers: Array) -> Array:
    places = np.empty(numbers.max() + 1, np.int64)
    places[numbers] = np.arange(len(numbers))
    return places


def _count_copies(count: int, kind: str) -> list[str]:
    return [f"{kind} copies of other rows: {count:,}."] if count else []


def _moments(times: Array) -> Array:
    """Ranks. An unknown time counts as the earliest."""
    is_known = times == times
    moments = np.zeros(len(times), np.int64)
    moments[is_known] = np.unique(times[is_known], return_inverse=True)[1] + 1
    return moments


def _join(groups: Array, copies: Array) -> Array:
    """Groups that share copies are one unit, unless that chains them: a row that many groups have is just common."""
    others = groups[_one_of_each(copies)][copies]
    if (others == groups).all():
        return groups
    from scipy.sparse.csgraph import connected_components  # slow to load

    links = sparse.coo_array((np.ones(len(groups)), (groups, others)), shape=(groups.max() + 1,) * 2)
    joined = connected_components(links, directed=False)[1][groups]
    return joined if np.bincount(joined).max() <= max(np.bincount(groups).max(), len(groups) / 10) else groups


def _is_ordered(points: Array, places: Array, labels: Array, units: Array, rng: np.random.Generator) -> bool:
    """Compares each row with the next of its class and with any of its class, so sorting by label does not count."""
    order, counts = np.argsort(labels, kind="stable"), np.bincount(labels)
    pairs = np.flatnonzero((np.diff(labels[order]) == 0) & (np.diff(units[order]) != 0))
    if len(pairs) < LEAST_PAIRS:
        return False
    pairs = rng.choice(pairs, min(PAIRS, len(pairs)), replace=False)
    theirs = labels[order[pairs]]
    anywhere = counts.cumsum()[theirs] - 1 - rng.integers(counts[theirs])
    own, following, random = (points[places[order[at]]] for at in (pairs, pairs + 1, anywhere))
    nearer = np.sign(np.linalg.norm(own - random, axis=1) - np.linalg.norm(own - following, axis=1))
    return bool((1 + nearer.mean()) / 2 > ORDERED_ABOVE)


def _for_all_rows(numbers: Array, rows: Array, n_rows: int) -> Array:
    """Each row of X that is not among `rows` gets a number of its own."""
    if len(rows) == n_rows:
        return numbers
    everywhere = numbers.max() + 1 + np.arange(n_rows)
    everywhere[rows] = numbers
    return everywhere
