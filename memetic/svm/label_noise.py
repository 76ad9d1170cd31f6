"""Telling labels that are wrong at random from classes that overlap.

Overlap errs less and less as a model grows surer. Wrong labels leave a floor under the errors, however sure it is.
"""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from memetic.data.types import Array
from memetic.svm.calibration import Calibration

SHARES = np.r_[0, np.geomspace(2e-4, 0.35, 60)]
SHARPENINGS = np.geomspace(0.7, 16, 14)  # the calibration has taken the wrong labels for doubt
CLEAR_GAIN = 7.0  # in the log-likelihood, of a floor over none: about 3.7 standard errors
LEAST_TOLD = 0.015  # a model's own mistakes, where it is wrongly sure, can make a floor about this high


@dataclass(frozen=True)
class LabelNoise:
    """A row's true class follows `calibration`, and then a `share` of the labels turn into another at random."""

    calibration: Calibration
    share: float = 0.0
    is_clear: bool = False  # whether overlap alone explains the labels clearly worse

    @property
    def told(self) -> float:
        """The share, if it may be claimed."""
        return self.share if self.is_clear and self.share >= LEAST_TOLD else 0.0

    def odds_of_wrong(self, margins: Array, labels: Array) -> Array:
        against = np.exp(np.clip(-self.calibration.log_odds(margins, labels), -30, 30))
        return np.asarray(self.share / (1 - self.share) * against.mean(axis=1))


def estimate_noise(margins: Array, labels: Array, calibration: Calibration) -> LabelNoise:
    """By maximum likelihood on a grid. Unless a floor is clear, one label among them is taken to be wrong."""
    tried, likelihoods = [], []
    for factor, has_offsets in product(SHARPENINGS, (True, False)):
        offsets = tuple(factor * offset * has_offsets for offset in calibration.offsets)
        tried.append(replace(calibration, sharpness=factor * calibration.sharpness, offsets=offsets))
        own = 1 / (1 + np.exp(np.clip(-tried[-1].log_odds(margins, labels), -30, 30)).sum(axis=1))
        chances = np.outer(own, 1 - SHARES) + np.outer(1 - own, SHARES / margins.shape[1])
        likelihoods.append(np.log(chances.astype(np.float32)).sum(axis=0, dtype=np.float64))
    table = np.array(likelihoods)
    best, share = np.unravel_index(table.argmax(), table.shape)
    if table.max() - table[:, 0].max() > CLEAR_GAIN:
        return LabelNoise(tried[best], float(SHARES[share]), True)
    return LabelNoise(calibration, 1 / (len(labels) + 1))
