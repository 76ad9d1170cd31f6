"""The coefficients of a one-against-one SVM, apart from the rows that they multiply.

As in LIBSVM, a row of one class has a *slot* for each other class, in class order.
"""

from dataclasses import dataclass, replace

import numpy as np

from memetic.data.types import Array
from memetic.svm.kernel import Points


def slot_of(rival: Array | int, own: Array | int) -> Array:
    return np.asarray(rival - (rival > own))


def rival_in(slot: Array | int, own: Array | int) -> Array:
    return np.asarray(slot + (slot >= own))


def members_by_class(labels: Array, n_classes: int) -> list[Array]:
    """The ascending positions of each class."""
    return np.split(np.argsort(labels, kind="stable"), np.cumsum(np.bincount(labels, minlength=n_classes))[:-1])


@dataclass(frozen=True, eq=False)
class Machine:
    """The decision for class a against b is `Σ_{j in a} alpha[j, b] K_j - Σ_{j in b} alpha[j, a] K_j + bias[a, b]`."""

    labels: Array  # (n,) class of each basis row
    alpha: Array  # (n, classes - 1), by slot
    bias: Array  # (classes, classes), antisymmetric
    converged: bool = True

    @property
    def n_classes(self) -> int:
        return len(self.bias)

    def support(self) -> Array:
        """Positions of the rows with a coefficient; a class with none keeps its first row."""
        used = np.count_nonzero(self.alpha, axis=1) > 0
        classes, firsts = np.unique(self.labels, return_index=True)
        used[firsts[~np.isin(classes, self.labels[used])]] = True
        return np.flatnonzero(used)

    def take(self, rows: Array) -> "Machine":
        return replace(self, labels=self.labels[rows], alpha=self.alpha[rows])

    def rounding(self, basis: Points) -> float:
        """About how far float32 is off in a decision value."""
        errors = np.abs(self.alpha).max(axis=1) * basis.rounding()
        if basis.kernel.name != "rbf":
            return float(np.linalg.norm(errors))
        near = basis[:: 1 + len(basis) // 32].gram(basis)  # only the rows near a point add to its error
        return float(np.linalg.norm(near * errors, axis=1).max())

    def margins(self, basis: Points, points: Points, labels: Array) -> Array:
        """Each point's decision values for its own class against each other: shape (len(points), classes - 1)."""
        if self.n_classes == 2:
            return self.decisions(basis, points) * (1 - 2 * labels[:, None]).astype(np.float32)
        margins = np.empty((len(points), self.n_classes - 1), points.half_norms.dtype)
        for own, members in enumerate(members_by_class(labels, self.n_classes)):
            if len(members):
                others = np.flatnonzero(self.labels != own)
                weights = np.where((self.labels == own)[:, None], self.alpha, 0)
                theirs = self.labels[others]
                weights[others, slot_of(theirs, own)] = -self.alpha[others, slot_of(own, theirs)]
                used = np.flatnonzero(weights.any(axis=1))
                margins[members] = basis[used].combine(weights[used], points[members]).T + np.delete(
                    self.bias[own], own
                )
        return margins

    def decisions(self, basis: Points, points: Points) -> Array:
        """Decision values for the pairs (0, 1), (0, 2), ..., positive for the first: shape (len(points), pairs)."""
        if self.n_classes == 2:
            return basis.combine(self.alpha * (1 - 2 * self.labels[:, None]), points).T + float(self.bias[0, 1])
        groups = members_by_class(self.labels, self.n_classes)
        pulls = np.stack([basis[members].combine(self.alpha[members], points) for members in groups])
        a, b = np.triu_indices(self.n_classes, 1)
        return (pulls[a, b - 1] - pulls[b, a] + self.bias[a, b, None].astype(pulls.dtype)).T


def count_votes(decisions: Array, n_classes: int) -> Array:
    """The pairs won by each class: shape (points, classes). Its `argmax` breaks ties as LIBSVM does."""
    votes = np.zeros((n_classes, len(decisions)), np.int32)
    wins, start = decisions.T > 0, 0
    for own in range(n_classes - 1):
        against_later = wins[start : start + n_classes - 1 - own]
        votes[own] += against_later.sum(axis=0)
        votes[own + 1 :] += ~against_later
        start += len(against_later)
    return votes.T
