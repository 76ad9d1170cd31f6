"""Guided mutation of an RBF kernel: its width along each feature follows the gradient of the loss.

A subset's rows are fitted to its kernel, so with the SVM's own coefficients every change looks harmful. Education
can set those coefficients almost at will, so here they are free: a logistic regression on the rows' kernel columns.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit

from memetic.data.types import Array
from memetic.evolution.problem import Problem
from memetic.evolution.pupil import Pupil, inclusion_chances
from memetic.geometry.feature_weights import descend
from memetic.svm.settings import Settings

MOST_MEMBERS = 600  # the cost is cubic in them
ROWS_PER_COLUMN = 100  # with fewer, the widths would be fitted to chance
PROBES, PROBES_PER_MEMBER = 3000, 12
STEPS, RATE = 12, 0.1
RIDGE = 0.03  # over C
SHRINKAGE = 1.0  # nats for a squared unit of change in a log-weight


def can_reshape(problem: Problem, settings: Settings, n_members: int) -> bool:
    """Not for a worker, whose `problem.data` is a bare matrix."""
    is_suited = settings.kernel.name == "rbf" and problem.n_classes == 2 and problem.fits_weights
    return is_suited and n_members <= MOST_MEMBERS and 1 < problem.data.n_columns <= problem.n_rows / ROWS_PER_COLUMN


def reshaped(
    problem: Problem, pupil: Pupil, settings: Settings, rng: np.random.Generator, is_over: Callable[[], bool]
) -> Settings:
    """The pupil's `settings` with new feature weights. What the weights share goes into gamma."""
    lesson = pupil.lesson
    interest = lesson.weights * (np.sqrt(pupil.beliefs[0][:, 0]) + 0.05)
    chance = inclusion_chances(interest, max(PROBES, PROBES_PER_MEMBER * len(pupil)))
    probes = np.flatnonzero(rng.random(len(chance)) < chance)
    signs = (1 - 2 * lesson.labels[probes]).astype(np.float32)
    basis, X = problem.data[lesson.rows[pupil.members]], problem.data[lesson.rows[probes]]
    logits = (pupil.loss.sharpness * signs * pupil.margins[probes, 0]).astype(np.float32)
    network = Network(basis, X, signs, (lesson.weights[probes] / chance[probes]).astype(np.float32), logits)
    old = np.ones(X.shape[1]) if settings.feature_weights is None else settings.feature_weights

    def gradient(change: Array) -> Array:
        total = network.gradient(settings, old * np.exp(change)) + 2 * SHRINKAGE * change
        return total / network.weights.sum()

    new, variance = old * np.exp(descend(gradient, len(old), STEPS, RATE, is_over)), X.var(axis=0) + 1e-12
    stretch = float(variance @ new**2 / (variance @ old**2))
    return replace(settings.scaled(gamma=stretch), feature_weights=new / np.sqrt(stretch))


@dataclass(eq=False)
class Network:
    """A logistic regression of the `signs` of rows `X` on their kernel values with the rows `basis`."""

    basis: Array
    X: Array
    signs: Array
    weights: Array  # of the rows, in the loss
    logits: Array  # of the rows, under the last coefficients

    def gradient(self, settings: Settings, feature_weights: Array) -> Array:
        """Take a Newton step in the coefficients, and return the penalized loss's gradient in the log-weights."""
        B, X = self.basis, self.X
        basis, points = (settings.kernel.embed(rows, feature_weights) for rows in (B, X))
        kernel, penalty = basis.gram(points), RIDGE * settings.C_unit / settings.C * basis.gram(basis)
        beta = self._refit(kernel, penalty)
        kernel *= self._slopes()
        penalty *= np.outer(beta, beta)
        # The loss's derivative by each log-kernel value, summed against the squared differences of its two rows.
        to_probes = (beta * kernel.sum(axis=1)) @ B**2 + (beta @ kernel) @ X**2 - 2 * beta @ (B * (kernel @ X))
        within = penalty.sum(axis=1) @ B**2 - (B * (penalty @ B)).sum(axis=0)
        return -2 * settings.kernel.gamma * feature_weights**2 * (to_probes + within)

    def _slopes(self) -> Array:
        return -self.weights * self.signs * expit(-self.signs * self.logits)

    def _refit(self, kernel: Array, penalty: Array) -> Array:
        chance = expit(self.logits)
        curvature = self.weights * np.maximum(chance * (1 - chance), 0.01)
        features = np.vstack([kernel, np.ones(len(chance), np.float32)])
        scaled = features * np.sqrt(curvature)
        system = (scaled @ scaled.T).astype(np.float64) + np.pad(penalty, (0, 1))
        system[np.diag_indices(len(system))] *= 1 + 1e-6
        theta = np.linalg.solve(system, features @ (curvature * self.logits - self._slopes())).astype(np.float32)
        self.logits = theta @ features
        return theta[:-1]
