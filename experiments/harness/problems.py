"""Generated problems of several kinds, of which any number of rows can be drawn."""

from collections.abc import Callable

import numpy as np
from sklearn.datasets import make_classification, make_friedman1, make_moons

from harness.sets import Split
from memetic.data.types import Array

Draw = Callable[[int, np.random.Generator], tuple[Array, Array]]


def overlap(count: int, rng: np.random.Generator) -> tuple[Array, Array]:
    X = rng.normal(size=(count, 10))
    return X, (X[:, 0] + X[:, 1] + rng.normal(size=count) > 0).astype(int)


def saddle(count: int, rng: np.random.Generator) -> tuple[Array, Array]:
    X = rng.normal(size=(count, 6))
    return X, (X[:, 0] * X[:, 1] + 0.6 * X[:, 2] + 0.4 * rng.normal(size=count) > 0).astype(int)


def moons(count: int, rng: np.random.Generator) -> tuple[Array, Array]:
    return make_moons(count, noise=0.3, random_state=_seed(rng))


def chequers(count: int, rng: np.random.Generator) -> tuple[Array, Array]:
    X = rng.uniform(0, 4, (count, 2))
    return X + rng.normal(0, 0.05, X.shape), X.astype(int).sum(axis=1) % 2


def rings(count: int, rng: np.random.Generator) -> tuple[Array, Array]:
    X = rng.normal(size=(count, 3))
    return X, np.digitize(np.linalg.norm(X, axis=1) + rng.normal(0, 0.2, count), [1.3, 1.9])


def clusters(count: int, rng: np.random.Generator) -> tuple[Array, Array]:
    return make_classification(count, 12, n_informative=6, n_classes=4, class_sep=1.3, random_state=_seed(rng))


def rare(count: int, rng: np.random.Generator) -> tuple[Array, Array]:
    y = (rng.random(count) < 0.04).astype(int)
    return rng.normal(size=(count, 5)) + np.outer(y, [1.8, 1.2, 0, 0, 0]), y


def friedman(count: int, rng: np.random.Generator) -> tuple[Array, Array]:
    return make_friedman1(count, 8, noise=1.5, random_state=_seed(rng))


def amounts(count: int, rng: np.random.Generator) -> tuple[Array, Array]:
    X = rng.normal(size=(count, 4))
    return X, np.exp(0.5 * X[:, 0] + 0.3 * np.sin(2 * X[:, 1]) + 0.3 * rng.normal(size=count))


PROBLEMS: tuple[Draw, ...] = (overlap, saddle, moons, chequers, rings, clusters, rare, friedman, amounts)


def drawn(problem: Draw, n_rows: int, n_test: int, seed: int) -> Split:
    X, y = problem(n_rows + n_test, np.random.default_rng([seed, n_rows]))
    return Split(X[:n_rows], y[:n_rows], X[n_rows:], y[n_rows:])


def _seed(rng: np.random.Generator) -> int:
    return int(rng.integers(2**31))
