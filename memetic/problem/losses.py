"""The losses of classification and of regression, which are all that a search knows of its task.

Both speak of *margins*, of shape (rows, slots): a row's decision values for its own class against each other, or a
prediction less the row's target. *Aims* have that shape too, and say what a subset should make of each row: the chance
of each rival class, or the margin itself. Aims of zero are the targets as given.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple, TypeAlias

import numpy as np

from memetic.data.compiled import vectorized
from memetic.data.types import Array
from memetic.svm.fastmath import exp32, f32, log32
from memetic.svm.kernel import Points
from memetic.svm.machine import Machine
from memetic.svm.settings import Settings
from memetic.svm.solver import Effort, train, train_regression

MAX_SHARPNESS = 8  # uncapped, the loss sharpens until every move looks harmful and education stalls
LEAST_CLASS_SHARE = 0.01  # of a mean class's weight: AUC counts all classes alike, so none may be worth nothing
GROSS_MISS = 0.25  # of a target's deviation: a few times what a gap of half a point allows
TUBE = 1.2  # times the full SVR's median miss
LABEL_SHARE = 0.5  # of an aim
AIM_SHARPNESS = 4  # of the full SVM's chances: more than is true, as the border matters most


class Founder(NamedTuple):
    """Where a search begins: the least sureness of its rows, and factors on the full SVM's settings."""

    bar: float
    C: float
    gamma: float
    epsilon: float = 1.0


@dataclass(frozen=True)
class Logistic:
    """A row's own class has the chance `1 / (1 + Σ exp(-sharpness * margin))`."""

    n_classes: int
    sharpness: float = 2.0

    def founders(self, full_margins: Array, settings: Settings) -> list[Founder]:
        """Sure rows are separable, and a wider kernel with a hard margin draws their border with few of them."""
        return [Founder(0.7, 10 / 0.7, 0.7), Founder(1.3, 10 / 0.35, 0.35)]

    def train(
        self, points: Points, y: Array, cost: Array, settings: Settings, start: Array | None, effort: Effort
    ) -> Machine:
        return train(points, y, self.n_classes, cost, start, effort)

    def margins(self, machine: Machine, basis: Points, points: Points, y: Array) -> Array:
        return machine.margins(basis, points, y)

    def errors(self, margins: Array) -> Array:
        """A row that loses to any rival counts as wrong, though it may yet win a tied vote."""
        return (margins.min(axis=1) <= 0).astype(np.float64)

    def risks(self, margins: Array) -> Array:
        """A smooth count of the errors: the Brier score, which no wrong label can dominate."""
        chances = _chances(margins, self.sharpness)
        return (_sums(chances) ** 2 + _sums(chances**2)).astype(np.float64)

    def calibrated(self, margins: Array, weights: Array) -> "Logistic":
        """At the sharpness of least risk."""
        best, least = self, weights @ self.risks(margins)
        for step in (2, 1 / 2, 1.3, 1 / 1.3):
            while 0.1 < (trial := replace(best, sharpness=best.sharpness * step)).sharpness < 20:
                if (risk := weights @ trial.risks(margins)) >= least:
                    break
                best, least = trial, risk
        return best

    def regrets(self, margins: Array, full_margins: Array) -> Array:
        """The errors to expect from departing from the full SVM, if that one's chances are true."""
        differs = self.errors(margins) != self.errors(full_margins)
        return differs * np.tanh(self.sharpness * np.abs(full_margins.min(axis=1)) / 2)

    def shortfalls(self, margins: Array, settings: Settings) -> Array:
        """How far each margin would have to move for the SVM to be content with it."""
        return np.maximum(1 - margins, 0)

    def sureness(self, margins: Array) -> Array:
        """How well the full SVM's `margins` agree with each row's target: about 1 if well, and 0 if barely."""
        return margins.min(axis=1)

    def doubts(self, margins: Array, full_margins: Array, settings: Settings) -> Array:
        """How badly a subset serves each sure row: 1 or more if it errs, 0 if the row would change nothing."""
        return 1 - margins.min(axis=1)

    def aims(self, margins: Array, noise: float) -> Array:
        """Partly the full SVM's chances and partly the label, which lets a subset surpass it, if likely to be sound."""
        chances = _chances(margins, AIM_SHARPNESS)
        own = np.maximum(1 - _sums(chances), 1e-9)
        return chances * (1 - LABEL_SHARE * own / (own + noise * (1 - own)))[:, None]

    def of_rows(self, margins: Array, aims: Array) -> Array:
        odds = -self.sharpness * margins
        top = np.maximum(odds.max(axis=1), 0)
        return top + np.log(np.exp(-top) + _sums(np.exp(np.maximum(odds - top[:, None], -30)))) - _sums(aims * odds)

    def fitted(self, margins: Array, aims: Array, weights: Array) -> "Logistic":
        """After a Newton step in the sharpness. There is no free offset, so a wrong threshold costs."""
        pull = _chances(margins, self.sharpness) * margins
        mean = _sums(pull)
        step = float(weights @ (mean - _sums(aims * margins))) / (
            float(weights @ (_sums(pull * margins) - mean**2)) + 1e-9
        )
        return replace(self, sharpness=min(max(self.sharpness + step, self.sharpness / 2), MAX_SHARPNESS))

    def derivatives(self, margins: Array, aims: Array) -> tuple[Array, Array]:
        """The slope and the curvature in each margin."""
        chances = _chances(margins, self.sharpness)
        return self.sharpness * (aims - chances), self.sharpness**2 * np.maximum(chances * (1 - chances), 0)

    def curvatures_ahead(self, curvatures: Array) -> Array:
        """Far from a border, a move soon meets more curvature than there is where it starts."""
        return np.maximum(curvatures, 0.1 * self.sharpness * np.sqrt(curvatures))

    def remainders(self, effects: Array, slopes: Array, aims: Array, weights: Array) -> Array:
        """For each line of changes in some margins, the change in the loss beyond its first order."""
        return _logistic_remainders(effects, f32(-self.sharpness), aims - slopes / f32(self.sharpness), weights)

    def ridge_targets(self, y: Array) -> Array:
        """What kernel ridge regression is fitted to: a column for each class that is present."""
        return (y[:, None] == np.unique(y)).astype(np.float64)

    def ridge_slopes(self, predictions: Array, targets: Array) -> Array:
        odds = np.exp(AIM_SHARPNESS * (predictions - predictions.max(axis=1, keepdims=True)))
        return odds / odds.sum(axis=1, keepdims=True) - targets


@dataclass(frozen=True)
class Squared:
    """Targets have unit variance, so the mean error is 1 - R²."""

    n_classes: int = 1

    def founders(self, full_margins: Array, settings: Settings) -> list[Founder]:
        """Values need about the full SVR's kernel. A tube that holds the sure rows' noise spends no rows on it."""
        widening = TUBE * float(np.median(np.abs(full_margins))) / (settings.epsilon or 1)
        return [Founder(0.3, 3 / 1.4, 1.4, widening), Founder(0.7, 3 / 0.7, 0.7, widening)]

    def train(
        self, points: Points, y: Array, cost: Array, settings: Settings, start: Array | None, effort: Effort
    ) -> Machine:
        finer = replace(effort, tolerance=effort.tolerance / 4)  # a miss that matters is well under a margin
        return train_regression(points, y, settings.epsilon, cost, start, finer)

    def margins(self, machine: Machine, basis: Points, points: Points, y: Array) -> Array:
        return machine.decisions(basis, points) - y[:, None].astype(np.float32)

    def errors(self, margins: Array) -> Array:
        return margins[:, 0].astype(np.float64) ** 2

    def risks(self, margins: Array) -> Array:
        return self.errors(margins)

    def calibrated(self, margins: Array, weights: Array) -> "Squared":
        return self

    def regrets(self, margins: Array, full_margins: Array) -> Array:
        return self.errors(margins - full_margins)

    def shortfalls(self, margins: Array, settings: Settings) -> Array:
        return margins.clip(-settings.epsilon, settings.epsilon) - margins

    def sureness(self, margins: Array) -> Array:
        misses = np.abs(margins[:, 0])
        return 2 - misses / (1.5 * np.median(misses) + 1e-12)

    def doubts(self, margins: Array, full_margins: Array, settings: Settings) -> Array:
        """How much nearer to the full SVR each row would draw the subset, by drawing it to the edge of its tube."""
        drawn = margins + self.shortfalls(margins, settings)
        return (np.abs(margins - full_margins) - np.abs(drawn - full_margins))[:, 0] / GROSS_MISS

    def aims(self, margins: Array, noise: float) -> Array:
        return margins

    def of_rows(self, margins: Array, aims: Array) -> Array:
        return self.errors(margins - aims)

    def fitted(self, margins: Array, aims: Array, weights: Array) -> "Squared":
        return self

    def derivatives(self, margins: Array, aims: Array) -> tuple[Array, Array]:
        return 2 * (margins - aims), np.full_like(margins, 2)

    def curvatures_ahead(self, curvatures: Array) -> Array:
        return curvatures

    def remainders(self, effects: Array, slopes: Array, aims: Array, weights: Array) -> Array:
        return effects**2 @ weights

    def ridge_targets(self, y: Array) -> Array:
        return y[:, None].astype(np.float64)

    def ridge_slopes(self, predictions: Array, targets: Array) -> Array:
        return predictions - targets


Loss: TypeAlias = Logistic | Squared


def _chances(margins: Array, sharpness: float) -> Array:
    """Of each rival."""
    odds = np.exp(np.clip(-sharpness * margins, -30, 30))
    return odds / (1 + _sums(odds))[:, None]


def _sums(values: Array) -> Array:
    return values[:, 0] if values.shape[1] == 1 else np.einsum("ij->i", values)


@vectorized
def _logistic_remainders(effects: Array, rate: np.float32, chances: Array, weights: Array) -> Array:
    remainders = np.empty(len(effects))
    for move in range(len(effects)):
        effect, total = effects[move], f32(0)
        for p in range(len(effect)):
            change = rate * effect[p]
            growth = max(f32(1) + chances[p] * (exp32(change) - f32(1)), f32(1e-7))
            total += weights[p] * (log32(growth) + max(change - f32(30), f32(0)) - chances[p] * change)
        remainders[move] = total
    return remainders
