from itertools import combinations

import numpy as np
import pytest
from scipy.special import softmax

from memetic.svm.calibration import Calibration, calibrate


def pair_decisions(scores):
    return np.column_stack([scores[:, a] - scores[:, b] for a, b in combinations(range(scores.shape[1]), 2)])


def margins_of(scores, labels):
    return np.array([row[own] - np.delete(row, own) for row, own in zip(scores, labels, strict=True)])


@pytest.mark.parametrize("n_classes", [2, 5])
def test_consistent_odds_give_the_softmax(n_classes):
    scores, offsets = np.random.default_rng(0).normal(size=(50, n_classes)), np.linspace(0, 1, n_classes)
    chances = Calibration(1.5, tuple(offsets)).probabilities(pair_decisions(scores), n_classes)
    np.testing.assert_allclose(chances, softmax(1.5 * scores + offsets, axis=1))


@pytest.mark.filterwarnings("error")
def test_huge_circular_decisions_still_give_probabilities():
    np.testing.assert_allclose(Calibration().probabilities(np.array([[1e9, -1e9, 1e9]]), 3), 1 / 3)


@pytest.mark.parametrize("n_classes", [2, 4])
def test_the_fit_recovers_the_law_that_drew_the_labels(n_classes):
    rng, offsets = np.random.default_rng(0), np.linspace(0, 1.5, n_classes)
    scores = rng.normal(size=(10_000, n_classes))
    labels = (0.8 * scores + offsets + rng.gumbel(size=scores.shape)).argmax(axis=1)
    fitted = calibrate(margins_of(scores, labels), labels, np.ones(len(labels)))
    assert fitted.sharpness == pytest.approx(0.8, abs=0.06)
    np.testing.assert_allclose(fitted.shifts(n_classes), offsets[:, None] - offsets, atol=0.12)


def test_weighting_a_class_shifts_its_odds():
    rng = np.random.default_rng(0)
    labels = np.arange(10_000) % 2
    fitted = calibrate(rng.normal(1, 1, (10_000, 1)), labels, np.where(labels, 5.0, 1.0))
    assert fitted.shifts(2)[1, 0] == pytest.approx(np.log(5), abs=0.1)


@pytest.mark.parametrize("margin", [-1000.0, 0.0, 1.0, 1000.0])
def test_separable_or_useless_margins_give_a_finite_rising_law(margin):
    fitted = calibrate(np.full((40, 1), margin), np.arange(40) % 2, np.ones(40))
    assert 0 < fitted.sharpness < 20
    assert np.isfinite(fitted.offsets).all()


def test_the_share_near_the_border_is_known_only_if_enough_rows_are_there():
    margins, labels, weights = np.linspace(-1, 4, 5000)[:, None], np.arange(5000) % 2, np.ones(5000)
    assert 0.1 < calibrate(margins, labels, weights).near_border < 0.11
    assert calibrate(margins + 2, labels, weights).near_border is None
