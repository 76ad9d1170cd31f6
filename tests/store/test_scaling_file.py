import numpy as np

from memetic.data.scaler import Scaler
from memetic.store.scaling_file import format_range, parse_range


def test_a_line_gives_the_values_that_scale_to_zero_and_one():
    scaler = Scaler(9, np.array([0, 4, 8]), np.array([10.0, 0, -1.5]), np.array([0.25, 0, 2]))
    assert format_range(scaler, scaler.columns + 1) == "x\n0 1\n1 10 14\n5 0 0\n9 -1.5 -1\n"


def test_slopes_and_offsets_come_back_even_beside_a_large_offset():
    scaler = Scaler(3, np.arange(3), np.array([1.7e9, 0, 1 / 3]), np.array([1 / 29.7, 0, 1e-12]))
    indices, offset, slope = parse_range(format_range(scaler, np.array([1, 2, 3])))
    assert indices.tolist() == [1, 2, 3] and offset.tolist() == scaler.offset.tolist()
    np.testing.assert_allclose(slope, scaler.slope, rtol=1e-8)
