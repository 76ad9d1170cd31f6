"""From decision values to probabilities, and from predicted values to intervals."""

from dataclasses import dataclass

import numpy as np

from memetic.data.types import Array
from memetic.svm.machine import rival_in

BORDER = 0.25  # decision values nearer to zero are near the border
FEWEST_NEAR = 10  # rows there, to say how many there are
COVERAGES = 101
BAND_ROWS, MOST_BANDS, LEAST_SPREAD = 80, 10, 0.02


@dataclass(frozen=True)
class Calibration:
    """The log-odds of class a against class b are `sharpness * decision + offsets[a] - offsets[b]`."""

    sharpness: float = 2.0
    offsets: tuple[float, ...] = ()  # one for each class, or none
    near_border: float | None = None  # the share of unseen rows, if known; an export rounds by it
    # A regression's errors grow or shrink with the value, by a factor that is `spreads` at `knots`, straight between.
    knots: tuple[float, ...] = ()
    spreads: tuple[float, ...] = ()
    # How far an interval reaches down and up, over that factor, for coverages in even steps from 0 to the most.
    below: tuple[float, ...] = ()
    above: tuple[float, ...] = ()
    most_coverage: float = 1.0  # that the rows can vouch for
    stops_at_zero: bool = False  # as no training target is negative

    @classmethod
    def of_values(cls, values: Array, targets: Array, weights: Array, stops_at_zero: bool) -> "Calibration":
        """From the predicted `values` of rows that the machine was not trained on.

        Each side has its own quantiles, as in split conformal prediction: a new row lies beyond the kth farthest of n
        with a chance of k / (n + 1).
        """
        values = cls(stops_at_zero=stops_at_zero).floored(values)
        misses, count = targets - values, min(MOST_BANDS, max(1, len(values) // BAND_ROWS))
        bands = np.array_split(values.argsort(kind="stable"), count)
        knots = tuple(float(np.median(values[band])) for band in bands)
        usual = np.array([np.median(np.abs(misses[band])) + np.abs(misses[band]).mean() for band in bands])
        spreads = tuple(np.maximum(usual / (usual.mean() or 1), LEAST_SPREAD).tolist())
        ratios, most = misses / np.interp(values, knots, spreads), 1 - 2 / (len(values) + 1)
        levels = np.minimum(1, (1 + np.linspace(0, most, COVERAGES)) / 2 * (1 + 1 / len(values)))
        below, above = (
            tuple(np.quantile(side, levels, weights=weights, method="inverted_cdf").tolist())
            for side in (-ratios, ratios)
        )
        return cls(
            knots=knots, spreads=spreads, below=below, above=above, most_coverage=most, stops_at_zero=stops_at_zero
        )

    def floored(self, values: Array) -> Array:
        return np.maximum(values, 0) if self.stops_at_zero else values

    def bounds(self, values: Array, coverage: float) -> Array:
        """Around a regression's predicted `values`: shape (rows, 2). Past the most coverage they widen no more."""
        coverages = np.linspace(0, self.most_coverage, len(self.below))
        spreads = np.interp(values, self.knots, self.spreads)
        down, up = (np.interp(coverage, coverages, side) for side in (self.below, self.above))
        return self.floored(values[:, None] + np.outer(spreads, [-down, up]))

    def shifts(self, n_classes: int) -> Array:
        """`offsets[a] - offsets[b]` at [a, b]."""
        offsets = np.array(self.offsets or [0.0] * n_classes)
        return offsets[:, None] - offsets

    def log_odds(self, margins: Array, labels: Array) -> Array:
        """Of each row's own class against each other, from its `Machine.margins`."""
        own, n_slots = labels[:, None], margins.shape[1]
        return np.asarray(self.sharpness * margins + self.shifts(n_slots + 1)[own, rival_in(np.arange(n_slots), own)])

    def probabilities(self, decisions: Array, n_classes: int) -> Array:
        """Couple the pairs' odds as Price et al. (1994) do: a class's chance is 1 / (1 + the odds against it)."""
        first, second = np.triu_indices(n_classes, 1)
        log_odds = np.clip(self.sharpness * decisions + self.shifts(n_classes)[first, second], -300, 300)
        against = np.zeros((len(decisions), n_classes, n_classes))
        against[:, first, second], against[:, second, first] = np.exp(-log_odds), np.exp(log_odds)
        chances = 1 / (1 + against.sum(axis=2))
        return chances / chances.sum(axis=1, keepdims=True)


def calibrate(margins: Array, labels: Array, weights: Array) -> Calibration:
    """Fit by penalized maximum likelihood to the `Machine.margins` of rows that the machine was not trained on."""
    n_classes = margins.shape[1] + 1
    rivals = rival_in(np.arange(n_classes - 1), labels[:, None])
    margins, weights = margins.astype(np.float64), weights / weights.mean()
    prior = np.array([Calibration.sharpness] + [0.0] * n_classes)  # a weak pull, for separable or scarce rows

    def fit_at(theta: Array) -> tuple[float, Array]:
        odds = np.exp(np.minimum(-theta[0] * margins - theta[1:][labels, None] + theta[1:][rivals], 300))
        total = 1 + odds.sum(axis=1)
        return float(weights @ np.log(total) + ((theta - prior) ** 2).sum() / 8), odds / total[:, None]

    theta = prior
    loss, chances = fit_at(theta)
    for _ in range(30):
        # Each rival's features are (margin, own class - rival class); the Hessian is their covariance under `chances`.
        mean = np.zeros((len(labels), n_classes + 1))
        np.put_along_axis(mean, rivals + 1, -chances, axis=1)
        mean[np.arange(len(labels)), labels + 1] = chances.sum(axis=1)
        mean[:, 0] = (chances * margins).sum(axis=1)
        hessian = _second_moments(chances * weights[:, None], margins, labels, rivals) - mean.T @ (
            mean * weights[:, None]
        )
        step = np.linalg.solve(hessian + np.eye(len(theta)) / 4, weights @ mean - (theta - prior) / 4)
        while (trial := fit_at(theta + step))[0] > loss and np.abs(step).max() > 1e-4:
            step /= 2
        theta, (loss, chances) = theta + step, trial
        if np.abs(step).max() < 1e-3:
            break
    return Calibration(max(float(theta[0]), 1e-3), tuple(theta[1:].tolist()), _near_border(margins, weights))


def _near_border(margins: Array, weights: Array) -> float | None:
    """With room for chance. Of rows that the machine was trained on there may be none, so a few tell nothing."""
    is_near = np.abs(margins.min(axis=1)) < BORDER
    count = np.count_nonzero(is_near)
    return min(1.0, float(np.mean(weights * is_near) * (1 + count**-0.5))) if count >= FEWEST_NEAR else None


def _second_moments(mass: Array, margins: Array, labels: Array, rivals: Array) -> Array:
    n_classes = margins.shape[1] + 1
    pairs = (labels[:, None] * n_classes + rivals).ravel()
    plain, signed = (np.bincount(pairs, v.ravel(), n_classes**2).reshape(n_classes, -1) for v in (mass, mass * margins))
    moments = np.empty((n_classes + 1, n_classes + 1))
    moments[0, 0] = (mass * margins**2).sum()
    moments[0, 1:] = moments[1:, 0] = signed.sum(axis=1) - signed.sum(axis=0)
    moments[1:, 1:] = np.diag((plain + plain.T).sum(axis=1)) - plain - plain.T
    return moments
