from dataclasses import replace

import numpy as np
import pytest
from sklearn.datasets import make_blobs, make_moons

from memetic.comparison.repeat import Tied
from memetic.data.features import as_rows
from memetic.options import Options
from memetic.problem.task import task_of


@pytest.fixture(scope="session")
def for_rivals():
    """Return rows as a rival is given them, and their task."""

    def prepare(X, y):
        rows, scaler = Tied.of(as_rows(X, y, task="classification"), Options())
        return replace(rows, X=scaler.apply(rows.X)), task_of(rows)

    return prepare


@pytest.fixture(scope="session")
def moons(for_rivals):
    return for_rivals(*make_moons(800, noise=0.2, random_state=0))


@pytest.fixture(scope="session")
def blobs(for_rivals):
    return for_rivals(*make_blobs([300, 200, 100, 1], n_features=5, cluster_std=2.5, random_state=0))


@pytest.fixture
def rng():
    return np.random.default_rng(0)
