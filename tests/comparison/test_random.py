"""What tests/comparison/rivals asks of every rival. `random` needs a selection, so it runs through a comparison."""

import numpy as np
from scipy import sparse
from sklearn.datasets import make_blobs

from memetic import compare_methods


def random_run(X, y, size):
    """Scored on the training rows."""
    comparison = compare_methods(
        X, y, test=(X, y), methods=["guided", "random"], sizes=[size], repeats=1, random_state=0
    )
    return next(outcome for outcome in comparison.outcomes if outcome.method == "random")


def test_it_keeps_to_its_size_and_learns_many_classes():
    run = random_run(*make_blobs([300, 200, 100, 1], n_features=5, cluster_std=2.5, random_state=0), 24)
    assert run.rows == 24 and run.accuracy > 0.85


def test_it_takes_wide_sparse_rows(rng):
    labels = np.arange(120) % 2
    X = sparse.hstack([sparse.random_array((120, 1500), density=0.004, rng=rng), 3 * np.eye(2)[labels]], format="csr")
    assert random_run(sparse.csr_array(X), labels, 20).accuracy > 0.9


def test_it_may_be_given_every_row_of_data_that_is_mostly_copies():
    labels = np.arange(12) % 2
    assert random_run(labels[:, None] * 1.0, labels, 12).accuracy == 1
