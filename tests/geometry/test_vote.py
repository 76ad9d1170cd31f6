from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse

from memetic.geometry.feature_weights import FLOOR
from memetic.geometry.vote import Vote
from memetic.svm.kernel import Kernel
from memetic.svm.settings import Settings

QUERIES = 200


def rbf(gamma):
    return Settings(Kernel("rbf", gamma), 1.0)


@pytest.fixture(scope="module")
def vote():
    """Three classes in thin stripes along the first of three columns."""
    rng = np.random.default_rng(0)
    X, weights = rng.uniform(-1, 1, (1200, 3)).astype(np.float32), rng.uniform(0.5, 2, 1200)
    labels = np.floor(6 * X[:, 0]).astype(int) % 3
    ballots = np.eye(3)[labels] * weights[:, None]
    return Vote(X[QUERIES:], ballots[QUERIES:], X[:QUERIES], labels[:QUERIES], weights[:QUERIES])


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
def test_a_vote_is_the_weighted_kernel_sum_of_each_class(vote, layout):
    tallies = np.exp(-20.0 * ((vote.queries[:, None] - vote.voters) ** 2).sum(axis=2)) @ vote.ballots
    shares = tallies[np.arange(QUERIES), vote.labels] / tallies.sum(axis=1)
    outcome = replace(vote, voters=layout(vote.voters), queries=layout(vote.queries)).hold(rbf(20))
    assert outcome.loss == pytest.approx(np.average(np.log((1 + FLOOR) / (shares + FLOOR)), weights=vote.weights), 1e-3)
    assert outcome.error == pytest.approx(np.average(tallies.argmax(axis=1) != vote.labels, weights=vote.weights))


def test_a_kernel_too_narrow_for_float32_loses(vote):
    assert vote.hold(rbf(1e8)).loss == np.inf


@pytest.mark.parametrize("start", [2, 2000])
def test_the_best_width_is_reached_from_either_side(vote, start):
    least = min(vote.hold(rbf(2.0**power)).loss for power in range(13))
    assert vote.best_width(rbf(start)).loss < 1.05 * least


def test_the_column_that_matters_at_a_fine_scale_is_stretched(vote):
    start = vote.best_width(rbf(32))
    best = vote.best_weights(start, np.arange(3), lambda: False)
    assert best.settings.feature_weights[0] > 3 * best.settings.feature_weights[1:].max()
    assert best.error < start.error / 2


def test_with_no_time_no_column_is_stretched(vote):
    assert vote.best_weights(vote.hold(rbf(32)), np.arange(3), lambda: True).settings.feature_weights is None
