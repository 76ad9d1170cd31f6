"""How the decision function of one class pair moves when a row enters or leaves, predicted without retraining.

The free support vectors must stay on their margins and the coefficients must keep their sum, so a push on one
coefficient fixes the reaction of the others (Cauwenberghs and Poggio, 2000).
"""

from typing import NamedTuple

import numpy as np

from memetic.data.types import Array
from memetic.svm.kernel import Points


class Pushes(NamedTuple):
    """Rows that are not free support vectors: the entrants, then the support vectors at their bound."""

    points: Points
    shortfall: Array  # of the entrants: the signed change of their decision value that would put them on the margin
    cost: Array  # of the entrants
    beta: Array  # of the bounded rows


def predict_effects(
    free: Points, free_beta: Array, pushes: Pushes, probes: Points, field: Points, field_weights: Array
) -> tuple[Array, Array]:
    """What happens as each pushed row enters or leaves, and then as each free row leaves.

    Returns the change at each probe, of shape (moves, probes), and the weighted sum of the changes over `field`,
    which costs far less than each of them would.
    """
    dtype, n_free, n_pushed = probes.half_norms.dtype, len(free), len(pushes.points)
    diagonal = pushes.points.diagonal()
    system = np.ones((n_free + 1, n_free + 1))
    system[:-1, :-1] = free.gram(free)
    ridge = (1e-8 if free.is_exact else 1e-5) * (float(np.abs(system.diagonal()).mean()) + 1e-12)
    system[np.diag_indices(n_free)] += ridge
    system[-1, -1] = 0 if n_free else -1e6  # with no free row, nothing ties the sum
    inverse = np.linalg.inv(system).astype(dtype)

    at_pushed, at_probes = _bordered(free.gram(pushes.points)), _bordered(free.gram(probes))
    reaction = at_pushed.T @ inverse
    room = np.maximum(diagonal - np.einsum("ij,ji->i", reaction, at_pushed), ridge)[: len(pushes.shortfall)]
    steps = np.concatenate([np.clip(pushes.shortfall / room, -pushes.cost, pushes.cost), -pushes.beta]).astype(dtype)
    leaves = (-free_beta / np.maximum(inverse.diagonal()[:-1], 1e-12)).astype(dtype)

    shifts = np.concatenate([reaction * -steps[:, None], inverse[:-1] * leaves[:, None]])
    effects = shifts @ at_probes
    direct = pushes.points.gram(probes)
    direct *= steps[:, None]
    effects[:n_pushed] += direct
    sums = shifts @ np.append(field.combine(field_weights[:, None], free), field_weights.sum())
    sums[:n_pushed] += steps * field.combine(field_weights[:, None], pushes.points)[0]
    return effects.astype(np.float32, copy=False), sums


def _bordered(kernel: Array) -> Array:
    return np.concatenate([kernel, np.ones((1, kernel.shape[1]), kernel.dtype)])
