import numpy as np
import pytest

from memetic.svm.fastmath import exp32, log32


def test_exp32_is_exp_to_float32_precision():
    values = np.linspace(-30, 30, 5001, dtype=np.float32)
    np.testing.assert_allclose([exp32(value) for value in values], np.exp(values.astype(np.float64)), rtol=3e-6)


@pytest.mark.parametrize("value", [-np.inf, -1e30, -31, 31, 1e30, np.inf])
def test_exp32_clips_its_argument(value):
    assert exp32(np.float32(value)) == exp32(np.float32(np.sign(value) * 30))


def test_log32_is_log_to_float32_precision():
    values = np.concatenate([np.geomspace(1e-37, 1e38, 3001), np.linspace(0.5, 2, 3001)]).astype(np.float32)
    np.testing.assert_allclose([log32(value) for value in values], np.log(values.astype(np.float64)), 1e-6, 2e-7)
