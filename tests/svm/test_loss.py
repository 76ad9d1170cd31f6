import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memetic.svm.loss import MAX_SHARPNESS, Loss


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.integers(1, 5), st.sampled_from([0, 0.1, 0.3]), st.floats(0.1, 4), st.integers(0, 2**32))
def test_loss_and_beliefs_follow_bayes_rule(n_rivals, noise, sharpness, seed):
    margins, loss = np.random.default_rng(seed).normal(size=(8, n_rivals)), Loss(noise, sharpness)
    for row, value, rivals in zip(margins, loss.of_rows(margins), loss.beliefs(margins)[0], strict=True):
        odds = [math.exp(-sharpness * margin) for margin in row]
        own = 1 / (1 + sum(odds))
        assert value == pytest.approx(-math.log((1 - noise) * own + noise / n_rivals * (1 - own)), abs=1e-5)
        assert rivals == pytest.approx([own * one for one in odds], abs=1e-5)


def test_noise_bounds_the_cost_of_a_hopeless_row_and_discredits_it():
    margins = np.array([[-1e6], [1e6]], np.float32)
    assert Loss(0.1).of_rows(margins) == pytest.approx([-math.log(0.1), -math.log(0.9)], abs=1e-5)
    assert Loss(0.1).beliefs(margins)[1].round().tolist() == [0, 1]
    assert np.isfinite(Loss().of_rows(margins)).all()


@pytest.mark.parametrize("noise", [0, 0.1])
@pytest.mark.parametrize("n_rivals", [1, 3])
@pytest.mark.parametrize("spread", [0.8, 3])
def test_the_fitted_sharpness_is_as_good_as_the_best_of_a_grid(noise, n_rivals, spread):
    rng = np.random.default_rng(0)
    margins, weights = rng.normal(1, spread, (1000, n_rivals)), rng.random(1000)
    least = min(weights @ Loss(noise, value).of_rows(margins) for value in np.geomspace(0.02, MAX_SHARPNESS, 100))
    assert weights @ Loss(noise).fitted(margins, weights).of_rows(margins) < 1.02 * least


def test_separable_rows_stop_at_the_cap():
    assert Loss().fitted(np.ones((10, 1)), np.ones(10)).sharpness == MAX_SHARPNESS
