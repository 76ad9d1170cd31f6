"""Per-feature weights that make a row's neighbours share its class (neighbourhood components analysis, diagonal)."""

from collections.abc import Callable

import numpy as np

from memetic.data.types import Array
from memetic.svm.kernel import Kernel

STEPS, QUERIES = 80, 128
RATE = 0.07
SHRINKAGE = 1.0  # nats for a squared unit of log-weight, against the loss summed over all rows
LEAST_FLAG_WEIGHT = 0.5
FLOOR = 0.05  # under a row's vote, so that hopeless rows do not steer


def learn_feature_weights(X: Array, labels: Array, rng: np.random.Generator, is_over: Callable[[], bool]) -> Array:
    """Maximize the leave-one-out kernel vote among the dense rows `X` by Adam steps on log-weights.

    The weights keep the total variance about as it was. Learning ends early once `is_over()`.
    """
    variance = X.var(axis=0)
    kernel = Kernel("rbf", 5 / max(float(variance.sum()), 1e-12))

    def gradient(log_weights: Array) -> Array:
        queries = rng.choice(len(X), min(len(X), QUERIES), replace=False)
        shrinking = 2 * SHRINKAGE * (log_weights - log_weights.mean()) / len(X)
        return _gradient(kernel, X, labels, np.exp(log_weights), queries) + shrinking

    weights = np.exp(descend(gradient, X.shape[1], STEPS, RATE, is_over))
    weights *= np.sqrt(variance.sum() / max(float(variance @ weights**2), 1e-12))
    # A vote mutes two-valued columns because they thin out its neighbours, but an SVM can still use them.
    is_two_valued = ((X.min(axis=0) == X) | (X.max(axis=0) == X)).all(axis=0)
    return np.where(is_two_valued, np.maximum(weights, LEAST_FLAG_WEIGHT), weights)


def descend(
    gradient: Callable[[Array], Array], size: int, steps: int, rate: float, is_over: Callable[[], bool]
) -> Array:
    """Adam steps from zero, which shorten over the last third. `gradient` is that of a loss's mean over rows."""
    position, momentum, power = np.zeros((3, size))
    for step in range(1, steps + 1):
        if is_over():
            break
        slope = gradient(position)
        momentum += 0.2 * (slope - momentum)
        power += 0.05 * (slope**2 - power)
        direction = momentum / (1 - 0.8**step) / (np.sqrt(power / (1 - 0.95**step)) + 1e-4)
        position -= rate * min(1, 3 * (1 - step / steps)) * direction
    return position


def _gradient(kernel: Kernel, X: Array, labels: Array, weights: Array, queries: Array) -> Array:
    points = kernel.embed(X, weights)
    affinity = points[queries].gram(points)
    affinity[np.arange(len(queries)), queries] = 0
    friendly = affinity * (labels[queries, None] == labels)
    total = np.einsum("ij->i", affinity)
    vote = np.einsum("ij->i", friendly) / total
    affinity *= vote[:, None]
    affinity -= friendly
    # Each row of `affinity` now sums to zero, so the queries' own squares drop out of the squared differences.
    emphasis = 1 / (total * (vote + FLOOR) * len(queries))
    emphasis = emphasis.astype(np.float32)
    crossed = emphasis @ (X[queries] * (affinity @ X))
    return 2 * kernel.gamma * weights**2 * (2 * crossed - (emphasis @ affinity) @ X**2)
