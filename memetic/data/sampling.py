"""Stratified draws, and finding duplicate rows."""

import numpy as np
from scipy import sparse

from memetic.data.arrays import spans
from memetic.data.types import Array, Matrix


def group_by_class(rows: Array, labels: Array, n_classes: int) -> list[Array]:
    theirs = labels[rows]
    return [rows[theirs == label] for label in range(n_classes)]


def share_out(counts: Array, total: int, least: int = 1) -> Array:
    """Split `total` rows in proportion to `counts`, giving each class `least` if it has them and `total` allows."""
    total = min(total, int(counts.sum()))
    shares = np.minimum(counts, min(least, total // len(counts)))
    spare = counts - shares
    exact = spare * (total - shares.sum()) / max(1, spare.sum())
    shares = shares + exact.astype(np.int64)
    shares[np.argsort(-(exact % 1), kind="stable")[: total - shares.sum()]] += 1
    return shares


def draw_stratified(groups: list[Array], total: int, rng: np.random.Generator, least: int = 1) -> Array:
    """Draw `total` distinct rows, or all there are, in ascending order."""
    shares = share_out(np.array([len(group) for group in groups]), total, least)
    return draw_from_each(groups, shares, rng)


def draw_from_each(groups: list[Array], counts: Array, rng: np.random.Generator) -> Array:
    drawn = [g if n >= len(g) else rng.choice(g, n, replace=False) for g, n in zip(groups, counts, strict=True)]
    return np.sort(np.concatenate(drawn))


def fingerprints(X: Matrix, rows: Array) -> Array:
    """A 64-bit hash of each row's values, the same whether they are stored densely or sparsely."""
    hashes = []
    for span in spans(X, len(rows)):
        part = X[rows[span]]
        values, columns = (part.data, part.indices) if sparse.issparse(part) else (part, np.arange(X.shape[1]))
        terms = mix(mix((values + np.float64(0)).view(np.uint64)) * (mix(columns.astype(np.uint64) + 1) | 1))
        if sparse.issparse(part):
            hashes.append(np.diff(np.concatenate([np.zeros(1, np.uint64), terms.cumsum()])[part.indptr]))
        else:
            hashes.append(terms.sum(axis=1))
    return np.concatenate(hashes)


def mix(bits: Array) -> Array:
    """SplitMix64's finalizer, which maps zero to zero."""
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB
    return bits ^ (bits >> 31)
