from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import make_blobs, make_moons

from memetic import compare_methods, select_subset
from memetic.result import Suspects

HOSTILE = ["<script>document.title='run'</script>", "\"'><img src=x onerror=alert(1)>$\\bad{$ é"]


def selected(X, y, max_size, **options):
    selection = select_subset(X, y, max_size=max_size, random_state=0, n_jobs=1, **options)
    return SimpleNamespace(selection=selection, X=X, y=y)


@pytest.fixture(scope="session")
def plane():
    """Two columns, with labels that look like markup, and every part of the page present."""
    X, numbers = make_moons(900, noise=0.3, random_state=0)
    y = np.array(HOSTILE)[numbers]
    case = selected(X[:600], y[:600], 12, test=(X[600:], y[600:]))
    suspects = Suspects(np.array([5]), *np.array(HOSTILE)[:, None], np.array([0.9]), 600)
    case.selection = replace(case.selection, feature_weights=np.array([0.5, 2.0]), suspects=suspects)
    return case


@pytest.fixture(scope="session")
def crowd():
    """Many classes and columns, and no score."""
    return selected(*make_blobs(280, 6, centers=14, random_state=0), 28, report=False)


@pytest.fixture(scope="session")
def text():
    y = np.arange(200) % 2
    noise = sparse.random_array((200, 50_000), density=2e-4, rng=np.random.default_rng(0))
    return selected(sparse.hstack([noise, np.eye(2)[y]], format="coo"), y, 10, report=False)


@pytest.fixture(scope="session")
def line():
    X = np.linspace(1.7e9, 1.7e9 + 100, 60)[:, None]
    return selected(X, np.arange(60) < 25, 4, report=False)


@pytest.fixture(scope="session")
def comparison(plane):
    return compare_methods(
        plane.X,
        plane.y,
        methods=["guided", "random", "full", "linear"],
        sizes=[4, 8],
        repeats=1,
        random_state=0,
        n_jobs=1,
    )
