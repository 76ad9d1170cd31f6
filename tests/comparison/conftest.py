import numpy as np
import pytest
from sklearn.datasets import make_blobs, make_moons

from memetic.comparison.training import Training


def as_training(X, y):
    return Training(X, y, np.unique(y), threads=1)


@pytest.fixture(scope="session")
def moons():
    return as_training(*make_moons(800, noise=0.2, random_state=0))


@pytest.fixture(scope="session")
def blobs():
    return as_training(*make_blobs([300, 200, 100, 1], n_features=5, cluster_std=2.5, random_state=0))


@pytest.fixture
def rng():
    return np.random.default_rng(0)
