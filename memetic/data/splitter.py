"""Setting rows aside so that nothing tied to them is learned from."""

import math
from dataclasses import dataclass, replace

import numpy as np

from memetic.data.types import Array

STRETCHES = 20
FEW_UNITS, FEW_ROWS = 10, 100
RARE_CLASS = 20  # rows; a smaller class is never set aside


@dataclass(frozen=True, eq=False)
class Splitter:
    """Its arrays have a number for each row of X, and its methods take and give ascending rows.

    Rows of one unit stay on one side. Only under time are copies parted, as a row may truly recur in the future.
    """

    kind: str  # "random", "group" or "time"
    labels: Array  # the strata
    units: Array  # shared by exact copies, near copies and the rows of a group
    copies: Array  # shared by exact and near copies
    moments: Array | None = None  # rising with time
    notes: tuple[str, ...] = ()
    is_ordered: bool = False  # there are no times, but rows resemble their neighbours in the file
    how: str = ""  # rows are held out, in words

    @property
    def evidence(self) -> Array:
        """Shared by rows that are one piece of evidence. Over time errors come in runs, so those are batches.

        A time with more rows than a batch is cut into several, as a single piece shows no spread at all.
        """
        if self.kind != "time" or self.moments is None:
            return self.units
        size, firsts = math.isqrt(len(self.moments)), np.searchsorted(np.sort(self.moments), self.moments)
        places = np.argsort(np.argsort(self.moments, kind="stable"))
        return firsts // size + (places - firsts) // size

    def hold_out(self, rows: Array, count: int, rng: np.random.Generator) -> tuple[Array, Array]:
        """The rows that are kept, and about `count` others: the latest, or else a stratified draw.

        Every class is among the kept rows, and a rare class wholly so. With too few units nothing is set aside.
        """
        labels, blocks = self.labels[rows], self._blocks(rows)
        sizes, is_rare = np.bincount(blocks), (np.bincount(labels) < RARE_CLASS)[labels]
        if self.kind == "time":
            is_aside = _first(np.arange(len(sizes))[::-1], sizes, count)[blocks] & ~is_rare
            for label in _lost(labels, is_aside):  # it is new, and its own latest rows are all that can judge it
                theirs = np.flatnonzero(labels == label)
                is_aside[theirs] = blocks[theirs] > np.median(blocks[theirs])
        else:
            is_free = np.bincount(blocks, is_rare) == 0
            if sizes[is_free].sum() < min(count, int(np.sum(~is_rare))) / 2:  # as most groups have a rare row
                is_free = np.bincount(blocks, is_rare) < sizes / 2
            is_free &= ~hold_a_class(blocks, labels)
            if is_free.any():  # a giant is taken only for want of others
                is_free &= sizes <= max(1.5 * count, sizes[is_free].min())
            order = self._order(rows, blocks, rng)
            is_aside = _keeping_classes(labels, blocks, _first(order[is_free[order]], sizes, count)[blocks])
        return rows[~is_aside], rows[is_aside]

    def folds(self, rows: Array, n_folds: int, rng: np.random.Generator) -> list[tuple[Array, Array]]:
        """Up to `n_folds` pairs of training and test rows: stratified, or contiguous under time.

        Every class is trained on in each, so a unit that holds a whole class is never tested.
        """
        labels, blocks = self.labels[rows], self._blocks(rows)
        sizes = np.bincount(blocks)
        if self.kind == "time":
            dealt = _periods(blocks, n_folds)
        else:
            order = np.lexsort((rng.random(len(sizes)), -sizes, _strata(labels, blocks)))
            dealt = np.empty(len(sizes), np.int64)
            dealt[order] = np.arange(len(sizes)) % n_folds
        tests = (_keeping_classes(labels, blocks, dealt[blocks] == fold) for fold in range(n_folds))
        return [(rows[~is_test], rows[is_test]) for is_test in tests if is_test.any()]

    def turns(self, rows: Array, n_folds: int, rng: np.random.Generator) -> list[tuple[Array, Array]]:
        """`folds` that are scored as new rows would be: under time, the later half's periods, each by its past."""
        if self.kind != "time":
            return self.folds(rows, n_folds, rng)
        labels, blocks = self.labels[rows], self._blocks(rows)
        periods, pairs = _periods(blocks, 2 * n_folds)[blocks], []
        for period in np.unique(periods[periods >= max(n_folds, periods.min() + 1)]):
            is_later = _keeping_classes(labels, blocks, periods >= period)
            pairs.append((rows[~is_later], rows[is_later & (periods == period)]))
        return [pair for pair in pairs if len(pair[1])]

    def are_few(self, aside: Array, rows: Array) -> bool:
        """Whether the rows `aside` hold too few groups, or too few of some class, to judge by without taking turns."""
        if self.kind == "time":  # other rows are less like those to come
            return False
        is_judged = np.bincount(self.labels[rows]) >= RARE_CLASS
        counts = np.bincount(self.labels[aside], minlength=len(is_judged))[is_judged]
        # Were the classes balanced, so many rows would give a mean over classes the same standard error.
        worth = len(counts) ** 2 / np.sum(1 / np.maximum(counts, 1)) if len(counts) else len(aside)
        return bool(len(np.unique(self.units[aside])) < FEW_UNITS or worth < min(FEW_ROWS, len(aside) / 2))

    def unseen_by(self, trained: Array, tested: Array) -> Array:
        """All rows of X that may join `tested` in judging a model of `trained`: under time, those of its period."""
        if self.kind != "time" or self.moments is None:
            return np.flatnonzero(~np.isin(self.units, self.units[trained]))
        if not len(tested):
            return tested
        is_within = (self.moments >= self.moments[tested].min()) & (self.moments <= self.moments[tested].max())
        return np.setdiff1d(np.flatnonzero(is_within), trained)

    def in_stretches(self) -> "Splitter":
        """A splitter whose units are long runs of the file, for rows that are `is_ordered`."""
        _, firsts, units = np.unique(self.units, return_index=True, return_inverse=True)
        return replace(self, kind="group", units=(firsts * STRETCHES // len(units))[units], moments=None)

    def _blocks(self, rows: Array) -> Array:
        """What cannot be parted, numbered from 0 without gaps."""
        keys = self.moments if self.kind == "time" and self.moments is not None else self.units
        is_used = np.zeros(keys.max() + 1, bool)
        is_used[keys[rows]] = True
        return (is_used.cumsum() - 1)[keys[rows]]

    def _order(self, rows: Array, blocks: Array, rng: np.random.Generator) -> Array:
        """The blocks, the latest first; or shuffled so that any first few hold each class in proportion."""
        sizes = np.bincount(blocks)
        order = rng.permutation(len(sizes))
        if self.moments is not None:
            return order[np.argsort(-(np.bincount(blocks, self.moments[rows]) / sizes)[order], kind="stable")]
        strata = _strata(self.labels[rows], blocks)
        order = order[np.argsort(strata[order], kind="stable")]
        totals, strata, sizes = np.bincount(strata, sizes), strata[order], sizes[order]
        before = sizes.cumsum() - sizes * rng.random(len(totals))[strata] - (totals.cumsum() - totals)[strata]
        return order[np.argsort(before / totals[strata])]


def hold_a_class(units: Array, labels: Array) -> Array:
    """For each unit from 0, whether some class has no row outside it."""
    somewhere = np.empty(labels.max() + 1, units.dtype)
    somewhere[labels] = units
    is_spread = np.bincount(labels, units != somewhere[labels]) > 0
    return np.bincount(units, ~is_spread[labels]) > 0


def _periods(blocks: Array, count: int) -> Array:
    """For each block, which of `count` runs of about as many rows it lies in."""
    sizes = np.bincount(blocks)
    return (sizes.cumsum() - sizes / 2) * count // len(blocks)


def _strata(labels: Array, blocks: Array) -> Array:
    """The label of one row of each block."""
    strata = np.empty(blocks.max() + 1, labels.dtype)
    strata[blocks] = labels
    return strata


def _first(order: Array, sizes: Array, count: int) -> Array:
    """Marks the first blocks in `order` that come nearest to `count` rows: at least one, and never all there are."""
    taken = max(count > 0, np.searchsorted(sizes[order].cumsum() - sizes[order] / 2, count))
    is_taken = np.zeros(len(sizes), bool)
    is_taken[order[: min(taken, len(sizes) - 1)]] = True
    return is_taken


def _lost(labels: Array, is_aside: Array) -> Array:
    return np.flatnonzero((np.bincount(labels) > 0) & (np.bincount(labels, ~is_aside) == 0))


def _keeping_classes(labels: Array, blocks: Array, is_aside: Array) -> Array:
    """Of a class that is wholly aside, take back the first half of its blocks."""
    while len(lost := _lost(labels, is_aside)):
        theirs = np.unique(blocks[labels == lost[0]])
        is_aside = is_aside & ~np.isin(blocks, theirs[: (len(theirs) + 1) // 2])
    return is_aside
