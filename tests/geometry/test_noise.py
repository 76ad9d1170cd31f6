import numpy as np
import pytest
from sklearn.datasets import make_blobs

from memetic.geometry.noise import estimate_label_noise
from memetic.svm.kernel import Kernel


def estimate(flipped, n_classes=2, distance=6.0, n_rows=3000):
    rng = np.random.default_rng(0)
    X, labels = make_blobs(n_rows, centers=distance * np.eye(n_classes) / np.sqrt(2), random_state=0)
    labels = (labels + (rng.random(n_rows) < flipped) * rng.integers(1, n_classes, n_rows)) % n_classes
    return estimate_label_noise(Kernel("rbf", 0.1).embed(X), labels, rng)


@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize("flipped", [0.1, 0.25])
def test_random_errors_are_estimated_with_caution(flipped, n_classes):
    assert flipped / 2 < estimate(flipped, n_classes) < flipped + 0.03


@pytest.mark.parametrize("distance", [2.5, 6.0])
def test_overlapping_classes_are_not_noise(distance):
    assert estimate(0, distance=distance) == 0


def test_ordered_classes_that_blur_into_their_neighbours_are_not_noise():
    rng = np.random.default_rng(0)
    X = rng.uniform(size=(3000, 2))
    labels = np.digitize(X[:, 0] + rng.normal(0, 0.08, 3000), np.linspace(0, 1, 7)[1:-1])
    assert estimate_label_noise(Kernel("rbf", 6).embed(X), labels, rng) == 0


def test_labels_that_mean_nothing_are_not_noise():
    assert estimate(0, distance=0) == 0


def test_too_few_rows_give_no_estimate():
    assert estimate(0.2, n_rows=100) == 0
