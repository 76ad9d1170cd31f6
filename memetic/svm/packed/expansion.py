"""A model's decisions as plain float64 arithmetic, which is what an export repeats in its own language."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from memetic.data.arrays import dense
from memetic.data.types import Array, Matrix
from memetic.svm.kernel import Kernel
from memetic.svm.machine import rival_in
from memetic.svm.model import Model

LINEAR = Kernel("poly", gamma=1.0, degree=1)
SMALL = 1 << 20  # entries that are kept dense, however many are zero
CHUNK_VALUES = 1 << 21


@dataclass(frozen=True, eq=False)
class Expansion:
    """The decisions are `kernel(rows - centre, vectors) @ weights + bias`, one for each pair of classes.

    `labels` ascend, and they and `alpha` are as in `Machine`. Regression has no classes, and one decision.
    """

    kernel: Kernel
    centre: Array
    vectors: Matrix
    labels: Array
    alpha: Array
    bias: Array
    n_classes: int

    @classmethod
    def of(cls, model: Model) -> "Expansion":
        """The same for a model and for its copy from a folder."""
        machine, n_classes = model.machine, len(model.classes)
        order = np.argsort(machine.labels, kind="stable")
        vectors = _best_stored(model.support_vectors[order])
        bias = machine.bias[np.triu_indices(n_classes, 1)] if n_classes else machine.bias[0]
        kernel, centre = LINEAR if model.kernel.name == "linear" else model.kernel, np.zeros(vectors.shape[1])
        return cls(kernel, centre, vectors, machine.labels[order], machine.alpha[order], bias, n_classes)

    def centred(self) -> "Expansion":
        """The same decisions from smaller numbers, where the kernel allows it and no zeros are lost."""
        if self.kernel.name != "rbf" or sparse.issparse(self.vectors):
            return self
        # Unlike the mean, a middle value turns the zeros of a shifted column into zeros again.
        centre = np.quantile(self.vectors, 0.5, axis=0, method="lower")
        return replace(self, centre=centre, vectors=self.vectors - centre)

    def collapsed(self) -> "Expansion":
        """The same decisions from one vector each, if the kernel is linear and that takes fewer numbers."""
        if self.kernel != LINEAR:
            return self
        normals = sparse.csr_array(self.weights.T @ sparse.csr_array(self.vectors))
        if normals.nnz > sparse.csr_array(self.vectors).nnz + self.weights.nnz:
            return self
        first, second = np.triu_indices(self.n_classes or 2, 1)
        alpha = np.eye(self.alpha.shape[1])[second - 1]
        return replace(self, vectors=_best_stored(normals), labels=first, alpha=alpha)

    def take(self, rows: Array) -> "Expansion":
        return replace(self, vectors=self.vectors[rows], labels=self.labels[rows], alpha=self.alpha[rows])

    @cached_property
    def weights(self) -> Matrix:
        """Signed and sparse, of shape (vectors, decisions)."""
        rows, slots = np.nonzero(self.alpha)
        own = self.labels[rows]
        rival = rival_in(slots, own)
        entries = self.alpha[rows, slots] * np.sign(rival - own), (rows, pair_places(self.n_classes or 2)[own, rival])
        return sparse.csr_array(entries, shape=(len(self.labels), len(self.bias)))

    def arguments(self, rows: Matrix) -> Array:
        """What the kernel's exponential, power or tangent is taken of: shape (rows, vectors)."""
        rows = dense(rows) - self.centre if self.centre.any() else rows
        dots = dense(rows @ self.vectors.T)
        if self.kernel.name == "rbf":
            return self.kernel.gamma * np.minimum(2 * dots - squares(rows)[:, None] - squares(self.vectors), 0)
        return self.kernel.gamma * dots + self.kernel.coef0

    def kernel_values(self, arguments: Array) -> Array:
        if self.kernel.name == "poly":
            return arguments**self.kernel.degree
        return np.exp(np.maximum(arguments, -100)) if self.kernel.name == "rbf" else np.tanh(arguments)

    def decisions(self, rows: Matrix) -> Array:
        """For scaled rows: shape (rows, decisions)."""
        step = max(1, CHUNK_VALUES // max(1, len(self.labels)))
        parts = (self.kernel_values(self.arguments(rows[at : at + step])) for at in range(0, rows.shape[0], step))
        return np.concatenate([part @ self.weights for part in parts]) + self.bias


def pair_places(n_classes: int) -> Array:
    """At [a, b] and [b, a], the place of that pair's decision."""
    places = np.zeros((n_classes, n_classes), np.int64)
    places[np.triu_indices(n_classes, 1)] = np.arange(n_classes * (n_classes - 1) // 2)
    return places + places.T


def closest_rivals(decisions: Array, winners: Array, n_classes: int) -> Array:
    """For each row, the class whose decision against the winner is nearest to zero."""
    margins = np.abs(np.take_along_axis(decisions, pair_places(n_classes)[winners], axis=1))
    margins[np.arange(len(winners)), winners] = np.inf
    return margins.argmin(axis=1)


def squares(rows: Matrix) -> Array:
    """The squared length of each row."""
    return np.asarray((rows * rows).sum(axis=1))


def _best_stored(vectors: Matrix) -> Matrix:
    stored = sparse.csr_array(vectors, dtype=np.float64, copy=True)
    stored.eliminate_zeros()
    stored.sort_indices()
    return stored.toarray() if stored.shape[0] * stored.shape[1] <= SMALL + 8 * stored.nnz else stored
