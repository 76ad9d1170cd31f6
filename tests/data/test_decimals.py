import math

import numpy as np
import pytest

from memetic.data.decimals import parse_decimal


def parsed(text):
    value, end = parse_decimal(np.frombuffer(f"{text}\n".encode(), np.uint8), 0)
    return value if end == len(text) else math.nan


@pytest.mark.parametrize("spelling", ["{!r}", "{:.6g}", "{:.16g}", "{:+.17g}", "{:.18e}", "{:.30E}"])
def test_floats_are_rounded_as_python_rounds_them(spelling):
    rng = np.random.default_rng(0)
    exponents = np.concatenate([rng.integers(-300, 300, 2000), rng.integers(-25, 25, 4000)])
    texts = [spelling.format(value) for value in (rng.normal(size=6000) * 10.0**exponents).tolist()]
    assert [text for text in texts if parsed(text) != float(text)] == []


@pytest.mark.parametrize(
    "text",
    [
        *["0", "5.", ".5", "007", "1e23", "9007199254740993", "1.7976931348623157e308", "5e-324"],
        *["1e-999", "1e999", "0e999", "1e99999999999999999999", "0." + "0" * 400 + "1e401", "1" + "0" * 300],
    ],
)
def test_edge_cases_are_read_as_python_reads_them(text):
    assert parsed(text) == float(text)


@pytest.mark.parametrize("text", ["", "-", ".", "e5", "1e", "1e+", "1.2.3", "--1", "nan", "inf", "0x10", "1_0", "1,5"])
def test_other_text_is_no_number(text):
    assert math.isnan(parsed(text))
