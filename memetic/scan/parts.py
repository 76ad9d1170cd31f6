"""What a scan reads, and what it gets back."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np

from memetic.data.blocks import Block
from memetic.data.rows import Rows
from memetic.data.schema import Schema
from memetic.data.types import Array

LOOK_ROWS = 1000  # at the start of a part, which show the columns that only count rows

Strata = tuple[Sequence[object], Array]  # distinct labels as they are written, and each row's place among them


class RawBlock(NamedTuple):
    addresses: Array  # a line for each row: its place in the part, then whatever else the part finds it by
    strata: Callable[[], Strata]
    encode: Callable[[Schema], Block]


class Excerpt(NamedTuple):
    """Some rows of a part."""

    n_rows: int  # of the whole part
    addresses: Array
    weights: Array  # how many rows each stands for
    labels: Array  # each one's class from 0, once the classes are known
    counts: Array  # of all the part's rows in each class, likewise
    cells: Any = None  # the rows themselves, as the part has them


class Part(Protocol):
    """Rows that one task reads from first to last."""

    def blocks(self) -> Iterator[RawBlock]: ...

    def extract(self, addresses: Array) -> Any: ...


Work = Callable[[Iterator[RawBlock]], Excerpt]


@dataclass(frozen=True, eq=False)
class WorkingSet:
    excerpts: list[Excerpt]
    task: str | None = None  # None if these are all the rows, which have yet to show it

    @property
    def positions(self) -> Array:
        """Counted across the parts."""
        starts = np.cumsum([0, *(each.n_rows for each in self.excerpts)])
        return np.concatenate([start + each.addresses[:, 0] for start, each in zip(starts, self.excerpts)])  # noqa: B905

    @property
    def stands_for(self) -> Array | None:
        """The inverse of each row's chance, corrected such that each class adds up to its true count."""
        if self.task is None:
            return None
        weights, labels = (np.concatenate([getattr(each, n) for each in self.excerpts]) for n in ("weights", "labels"))
        counts = np.sum([each.counts for each in self.excerpts], axis=0)
        return np.asarray(weights * counts[labels] / np.bincount(labels, weights)[labels])


class Parts(Protocol):
    @property
    def sizes(self) -> Sequence[float]:
        """Of each part, in any unit."""

    def run(self, step: str, works: Sequence[Work]) -> list[Excerpt]:
        """`excerpt_of` each part, in order, under its own work."""

    def learn(self, excerpts: Sequence[Excerpt]) -> Rows:
        """The labelled rows of a sample. Their positions are among the excerpts' rows."""


def excerpt_of(part: Part, work: Work, on_rows: Callable[[int], object] = bool) -> Excerpt:
    def blocks() -> Iterator[RawBlock]:
        for block in part.blocks():
            yield block
            on_rows(len(block.addresses))

    excerpt = work(blocks())
    return excerpt._replace(cells=part.extract(excerpt.addresses))


def take_everything(parts: Parts) -> WorkingSet:
    return WorkingSet(parts.run("gathering", [_take_all for _ in parts.sizes]))


def _take_all(blocks: Iterator[RawBlock]) -> Excerpt:
    addresses = np.concatenate([block.addresses for block in blocks] or [np.empty((0, 1), np.int64)])
    return Excerpt(len(addresses), addresses, np.ones(len(addresses)), np.empty(0, np.intp), np.empty(0))
