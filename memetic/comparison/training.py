"""The training rows of one repeat, as the rivals see them."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from memetic.data.sampling import draw_stratified, fingerprints, group_by_class
from memetic.data.scaler import Scaler
from memetic.data.scaling import fit_scaler
from memetic.data.types import Array, Matrix

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Training:
    X: Matrix  # unscaled
    labels: Array  # positions in `classes`, each of which occurs
    classes: Array
    threads: int

    def __len__(self) -> int:
        return len(self.labels)

    @cached_property
    def scaler(self) -> Scaler:
        return fit_scaler(self.X, np.arange(len(self)), "auto")

    @cached_property
    def keys(self) -> Array:
        """Equal for rows that are copies of each other."""
        return fingerprints(self.X, np.arange(len(self)))

    def scaled(self, rows: Array) -> Matrix:
        return self.scaler.apply(self.X[rows])

    def groups(self, among: Array | None = None) -> list[Array]:
        return group_by_class(np.arange(len(self)) if among is None else among, self.labels, len(self.classes))

    def draw(self, count: int, rng: np.random.Generator, among: Array | None = None) -> Array:
        """A stratified sample that has every class, of `count` rows or all there are."""
        return draw_stratified(self.groups(among), max(count, len(self.classes)), rng)

    def each(self, work: Callable[[Any], T], items: Iterable[Any]) -> list[T]:
        """Map over the cores that the selection had. The tasks are often too brief for joblib's polling."""
        with ThreadPoolExecutor(self.threads) as pool:
            return list(pool.map(work, items))
