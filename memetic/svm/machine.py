"""The coefficients of a one-against-one SVM, apart from the rows that they multiply.

As in LIBSVM, a row of one class has a *slot* for each other class, in class order. A regression is a machine of
one class, with one slot.
"""

from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np

from memetic.data.types import Array
from memetic.svm.kernel import Points
from memetic.svm.voting import elect, pair_margins

TILE_ENTRIES = 1 << 20


def rival_in(slot: Array | int, own: Array | int) -> Array:
    return np.asarray(slot + (slot >= own))


def members_by_class(labels: Array, n_classes: int) -> list[Array]:
    """The ascending positions of each class."""
    return np.split(np.argsort(labels, kind="stable"), np.cumsum(np.bincount(labels, minlength=n_classes))[:-1])


@dataclass(frozen=True, eq=False)
class Machine:
    """The decision for class a against b is `Σ_{j in a} alpha[j, b] K_j - Σ_{j in b} alpha[j, a] K_j + bias[a, b]`."""

    labels: Array  # (n,) class of each basis row
    alpha: Array  # (n, classes - 1), by slot; signed in a regression
    bias: Array  # (classes, classes), antisymmetric but in a regression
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
        """Each point's decision values for its own class against each other: shape (len(points), slots)."""
        if self.n_classes <= 2:
            return self.decisions(basis, points) * (1 - 2 * labels[:, None]).astype(np.float32)
        margins = np.empty((len(points), self.n_classes - 1), points.half_norms.dtype)
        vectors = basis[self._by_class]
        for run in _runs(np.lexsort((points.rows, labels)), len(basis)):
            # Few classes meet in a run, and only the rows with a say on those are multiplied out.
            near, present = vectors.near(points[run]), np.unique(labels[run])
            used = near[self._against[present].any(axis=0)[near]]
            margins[run] = pair_margins(
                points[run].gram(vectors[used]), *self._tables(used), labels[run].astype(np.int64)
            )
        return margins

    def winners(self, basis: Points, points: Points) -> tuple[Array, Array]:
        """The class that wins each point's vote, and how near to zero a decision that bore on it came."""
        if self.n_classes == 2:
            decisions = self.decisions(basis, points)[:, 0]
            return (~(decisions > 0)).astype(np.int64), np.abs(decisions)
        winners, closest, vectors = np.empty(len(points), np.int64), np.empty(len(points)), basis[self._by_class]
        for run in _runs(np.argsort(points.rows), len(basis)):
            used = vectors.near(points[run])
            winners[run], closest[run] = elect(points[run].gram(vectors[used]), *self._tables(used))
        return winners, closest

    @cached_property
    def _by_class(self) -> Array:
        return np.argsort(self.labels, kind="stable")

    @cached_property
    def _against(self) -> Array:
        """The coefficient of each row, by class, against each class: shape (classes, rows). 1 against its own."""
        classes, labels = np.arange(self.n_classes)[:, None], np.sort(self.labels)
        by_slot = self.alpha[self._by_class].T
        earlier, later = np.vstack([by_slot, by_slot[-1]]), np.vstack([by_slot[0], by_slot])
        return np.ascontiguousarray(np.where(classes < labels, earlier, np.where(classes > labels, later, 1)))

    def _tables(self, used: Array) -> tuple[Array, Array, Array]:
        """What the voting needs to know of some of the rows by class."""
        starts = np.searchsorted(self.labels[self._by_class[used]], np.arange(self.n_classes + 1))
        return starts, self._against if len(used) == len(self.labels) else self._against.take(used, axis=1), self.bias

    def __getstate__(self) -> dict[str, object]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def decisions(self, basis: Points, points: Points) -> Array:
        """Decision values for the pairs (0, 1), (0, 2), ..., positive for the first: shape (len(points), pairs)."""
        if self.n_classes <= 2:
            return basis.combine(self.alpha * (1 - 2 * self.labels[:, None]), points).T + float(self.bias[0, -1])
        groups = members_by_class(self.labels, self.n_classes)
        pulls = np.stack([basis[members].combine(self.alpha[members], points) for members in groups])
        a, b = np.triu_indices(self.n_classes, 1)
        return (pulls[a, b - 1] - pulls[b, a] + self.bias[a, b, None].astype(pulls.dtype)).T


def _runs(points: Array, n_basis: int) -> list[Array]:
    step = 128 * max(4, TILE_ENTRIES // (128 * n_basis))
    return [points[start : start + step] for start in range(0, len(points), step)]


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
