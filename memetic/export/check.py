"""Checking an export against `Model.predict`."""

from typing import Any, NamedTuple

import numpy as np

from memetic.data.arrays import dense, stack
from memetic.data.errors import InputError
from memetic.data.labels import places_among
from memetic.data.types import Array, Matrix
from memetic.svm.calibration import BORDER
from memetic.svm.machine import count_votes
from memetic.svm.model import Model
from memetic.svm.packed.expansion import Expansion
from memetic.svm.packed.packing import WIDEST, Packer, Packing
from memetic.svm.packed.probes import rows_between, unscaled
from memetic.svm.packed.sensitivity import CLOSE_CHANCE, CLOSE_VALUE, MOST_DIFFERING, closest_pairs

N_ROWS = 6000
MOST_STORED = 1500
LUCK = 1.65  # deviations of a count, which it falls short of one time in twenty
MOST_CHANCES = 1 << 25  # pairs of classes in all rows, so that hundreds of classes get fewer rows


class Agreement(NamedTuple):
    """Of `n_rows` checked, `n_agreeing` got the same label and nearly the same probabilities, or nearly the value."""

    n_agreeing: int
    n_rows: int

    @property
    def is_enough(self) -> bool:
        return self.n_rows - self.n_agreeing <= MOST_DIFFERING * self.n_rows

    @property
    def is_surely_enough(self) -> bool:
        """With room for luck, as the first of many tries that passes is apt to be a lucky one."""
        allowed = MOST_DIFFERING * self.n_rows
        return self.n_rows - self.n_agreeing <= max(0, allowed - LUCK * allowed**0.5)


class Check:
    """`features` are unscaled, in the input columns that the model reads: by default, support vectors and rows between.

    `value_type` is that in which a regression's export answers: float32, unless its values differ too little for that.
    """

    value_type: Any

    def __init__(self, model: Model, packer: Packer, features: Matrix | None = None) -> None:
        self._model, self._packer = model, packer
        self.is_realistic = bool(model.calibration.near_border)
        self.features = near_vectors(model, packer) if features is None else features
        scaled = packer.scaler.apply(self.features)
        if len(model.classes):
            self._expected = places_among(model.classes, model.predict(packer.widened(scaled)))
            self._chances = model.predict_proba(packer.widened(scaled))
            self._allowed, self.value_type = 0.0, np.float32
        else:
            self._expected = model.predict(packer.widened(scaled))
            largest = float(np.abs(self._expected).max())
            self._allowed = CLOSE_VALUE * (float(self._expected.std()) if np.ptp(self._expected) else largest)
            fits = 1 / WIDEST < 2 * largest * float(np.finfo(np.float32).eps) <= self._allowed < WIDEST
            self.value_type = np.float32 if fits else np.float64

    def of(self, predicted: Array, chances: Array | None = None) -> Agreement:
        """`predicted` are places among the classes, or values."""
        agrees = np.abs(predicted - self._expected) <= self._allowed
        if chances is not None:
            agrees &= np.abs(chances - self._chances).max(axis=1) <= CLOSE_CHANCE
        return Agreement(int(agrees.sum()), len(agrees))

    def of_packing(self, packing: Packing) -> Agreement:
        decisions, n_classes = packing.decisions(self.features), len(self._model.classes)
        if not n_classes:
            return self.of(self._model.calibration.floored(decisions[:, 0]).astype(self.value_type))
        chances = self._model.calibration.probabilities(decisions, n_classes)
        return self.of(count_votes(decisions, n_classes).argmax(axis=1), chances)

    def refusal(self, best: Agreement) -> InputError:
        """For an export that disagrees at full precision. What is left to blame is its input, which is float32."""
        scaler = self._packer.scaler
        largest = dense(abs(self.features).max(axis=0)).ravel()
        column = scaler.columns[np.argmax(largest * np.abs(scaler.slope))]
        return InputError(
            f"even at full precision the export agrees with predict on only {best.n_agreeing:,} of {best.n_rows:,} "
            f"rows; its features are 32-bit floats, which are coarsest for feature {column} (from 0): "
            "subtract a typical value from that column, and select again"
        )


def near_vectors(model: Model, packer: Packer) -> Matrix:
    stored, n_rows = packer.stored, min(N_ROWS, max(N_ROWS // 10, MOST_CHANCES // max(1, len(model.classes)) ** 2))
    some = stored[:: 1 + stored.shape[0] * N_ROWS // (MOST_STORED * n_rows)]
    rows = stack([some, rows_between(stored, n_rows - some.shape[0])])
    return unscaled(_as_crowded(rows, packer.exact, model.calibration.near_border), packer.scaler)


def _as_crowded(rows: Matrix, exact: Expansion, near_border: float | None) -> Matrix:
    """Leave out rows until as many are near the border as unseen rows were, or until few are left."""
    if not near_border:
        return rows
    decisions = exact.decisions(rows)
    is_near = np.abs(decisions[np.arange(len(decisions)), closest_pairs(decisions, exact.n_classes)]) < BORDER
    near, far = (np.random.default_rng(0).permutation(np.flatnonzero(side)) for side in (is_near, ~is_near))
    total = max(min(len(near) / near_border, len(far) / max(1 - near_border, 1e-9)), len(decisions) / 3)
    n_near = round(max(total * near_border, total - len(far)))
    return rows[np.append(near[:n_near], far[: round(total) - min(n_near, len(near))])]
