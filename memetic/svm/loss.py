"""The logistic loss of one-against-one margins, which unlike AUC also judges the threshold."""

from dataclasses import dataclass, replace

import numpy as np

from memetic.data.types import Array

MAX_SHARPNESS = 4.0  # Uncapped, the loss sharpens until every move looks harmful and the search stalls.


@dataclass(frozen=True)
class Loss:
    """A row's own class has the chance `1 / (1 + Σ exp(-sharpness * margin))`.

    With chance `noise`, a label is instead taken to be one of the other classes at random. That bounds what a
    mislabelled row can cost.
    """

    noise: float = 0.0
    sharpness: float = 2.0
    most: float = MAX_SHARPNESS

    def of_rows(self, margins: Array) -> Array:
        _, total = self._odds(margins)
        floor, kept = self._mixture(margins)
        return -np.log(floor + kept / total) if self.noise else np.log(total)

    def beliefs(self, margins: Array) -> tuple[Array, Array]:
        """The chance of each rival class, and the chance that each row's label is sound."""
        odds, total = self._odds(margins)
        floor, kept = self._mixture(margins)
        return odds / total[:, None], kept / (kept + floor * total)

    def fitted(self, margins: Array, weights: Array, steps: int = 8) -> "Loss":
        """This loss at its best sharpness. There is no free offset, so a wrong threshold costs."""
        loss = self
        for _ in range(steps):
            rivals, trust = loss.beliefs(margins)
            pull = rivals * margins
            mean = _row_sums(pull)
            spread = _row_sums(pull * margins) - mean**2
            step = float((weights * trust) @ mean) / (float((weights * trust) @ spread) + 1e-9)
            sharpness = min(max(loss.sharpness + step, loss.sharpness / 2), 2 * loss.sharpness, self.most)
            loss, change = replace(loss, sharpness=sharpness), abs(sharpness / loss.sharpness - 1)
            if change < 0.02:
                break
        return loss

    def _odds(self, margins: Array) -> tuple[Array, Array]:
        odds = np.exp(np.clip(-self.sharpness * margins, -30, 30))
        return odds, 1 + _row_sums(odds)

    def _mixture(self, margins: Array) -> tuple[float, float]:
        floor = self.noise / margins.shape[1]
        return floor, 1 - self.noise - floor


def _row_sums(values: Array) -> Array:
    return values[:, 0] if values.shape[1] == 1 else np.einsum("ij->i", values)
