"""Subsets chosen by where the rows lie, without training an SVM."""

import warnings

import numpy as np
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import pairwise_distances_argmin
from sklearn.neighbors import NearestNeighbors

from memetic.comparison.entry import Entry, Unaffordable
from memetic.comparison.rivals.stock import tuned_entry
from memetic.data.rows import Rows
from memetic.data.sampling import share_out
from memetic.data.types import Array, Matrix
from memetic.problem.task import Task

SURVEY_ROWS, SURVEY_FACTOR = 20_000, 5  # rows looked at: this many, or this many for each one chosen
SEEDED_CENTRES = 1000  # past this, k-means++ costs more than the clustering
MAX_CENTRE_VALUES = 100_000_000
NEIGHBOURS = 7


def survey(training: Rows, size: int, rng: np.random.Generator) -> Array:
    return training.draw(max(SURVEY_ROWS, SURVEY_FACTOR * size), rng)


def kmeans_centres(X: Matrix, count: int, rng: np.random.Generator) -> Array:
    if count * X.shape[1] > MAX_CENTRE_VALUES:
        raise Unaffordable(f"{count:,} dense centres of {X.shape[1]:,} columns would take too much memory")
    start = "k-means++" if count <= SEEDED_CENTRES else "random"
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # fewer distinct rows than centres
        return (
            KMeans(count, init=start, n_init=1, max_iter=30, random_state=rng.integers(2**31)).fit(X).cluster_centers_
        )


def kmeans_rows(training: Rows, task: Task, size: int, rng: np.random.Generator) -> Entry:
    """In each class, the rows nearest to its k-means centres."""
    groups = training.only(survey(training, size, rng)).by_class()
    counts = share_out(np.array([len(group) for group in groups]), size)
    rows = [_spread(training, group, count, rng) for group, count in zip(groups, counts, strict=True)]
    return tuned_entry(training, task, np.sort(np.concatenate(rows)), rng)


def nearest_enemy_rows(training: Rows, task: Task, size: int, rng: np.random.Generator) -> Entry:
    """Rows along the borders: those that are the nearest enemy of some row, spread out by k-means.

    Rows that their neighbours outvote are left out first (Wilson's editing), or the choice would be mostly noise.
    """
    rows = survey(training, size, rng)
    X, labels = training.X[rows], training.labels[rows]
    neighbours = NearestNeighbors(n_neighbors=min(NEIGHBOURS, len(rows) - 1)).fit(X).kneighbors(return_distance=False)
    is_sound = (labels[neighbours] == labels[:, None]).mean(axis=1) > 0.5
    is_sound |= np.bincount(labels, is_sound)[labels] == 0
    gaps, is_enemy = np.full(len(rows), np.inf), np.zeros(len(rows), bool)
    for own in range(len(training.classes)):
        friends, enemies = np.flatnonzero(is_sound & (labels == own)), np.flatnonzero(is_sound & (labels != own))
        distances, nearest = NearestNeighbors(n_neighbors=1).fit(X[enemies]).kneighbors(X[friends])
        gaps[friends], is_enemy[enemies[nearest]] = distances[:, 0], True

    chosen = []
    for own, count in enumerate(share_out(np.bincount(labels), size)):
        members = np.flatnonzero(labels == own)
        # Where the nearest enemies are too few, the rows nearest to an enemy fill the gap.
        ranked = members[np.lexsort((gaps[members], ~is_enemy[members]))]
        chosen.append(_spread(training, rows[ranked[: max(count, is_enemy[members].sum())]], count, rng))
    return tuned_entry(training, task, np.sort(np.concatenate(chosen)), rng)


def _spread(training: Rows, rows: Array, count: int, rng: np.random.Generator) -> Array:
    """`count` distinct ones of `rows`: the nearest to each k-means centre, topped up where two centres share one."""
    if count >= len(rows):
        return rows
    X = training.X[rows]
    nearest = np.unique(rows[pairwise_distances_argmin(kmeans_centres(X, count, rng), X)])
    return np.append(nearest, rng.choice(np.setdiff1d(rows, nearest), count - len(nearest), replace=False))
