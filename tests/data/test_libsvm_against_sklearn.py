import io
import math
import re

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from sklearn.datasets import load_svmlight_file

from memetic.data.errors import InputError

seeded = settings(
    max_examples=150, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)

values = st.builds(
    str.format,
    st.sampled_from(["{!r}", "{:g}", "{:+.3f}", "{:.16g}", "{:.18E}"]),
    st.floats(-1e200, 1e200).filter(lambda value: value == 0 or abs(value) > 1e-200),
)


@st.composite
def lines(draw, fewest_entries=0):
    entries = draw(st.dictionaries(st.integers(0, 40), values, min_size=fewest_entries, max_size=5))
    fields = [draw(st.sampled_from(["1", "+1", "-1", "0", "2.0", "1e1"])), *draw(st.sampled_from([[], ["qid:3"]]))]
    fields += [f"{index}:{entries[index]}" for index in sorted(entries)]
    ending = draw(st.sampled_from(["\n", " \n", "\r\n", " # 1:2\n", "\n\n", "\n# note\n"]))
    return draw(st.sampled_from([" ", "\t", "  "])).join(fields) + ending


files = st.builds(lambda first, rest: first + "".join(rest), lines(fewest_entries=1), st.lists(lines(), max_size=5))


def obvious_reading(text):
    """Return each row's label and non-zero entries. A malformed line fails the test."""
    rows = []
    for line in re.split("[\r\n]", text):
        if fields := line.partition("#")[0].split():
            pairs = [field.split(":") for field in fields[1:] if not field.startswith("qid:")]
            entries = {int(index): float(value) for index, value in pairs}
            assert len(entries) == len(pairs)
            assert all(index >= 0 and math.isfinite(value) for index, value in entries.items())
            rows.append((float(fields[0]), {index: value for index, value in entries.items() if value}))
    return rows


@seeded
@given(files)
def test_valid_files_are_read_as_scikit_learn_reads_them(read, text):
    X, y = load_svmlight_file(io.BytesIO(text.encode()))
    data = read(text, "data.txt")
    assert np.array_equal(data.X.toarray(), X.toarray())
    assert np.array_equal(data.y, y)


@settings(seeded, max_examples=400)
@given(files, st.floats(0, 1), st.sampled_from([0, 1, 2, 1000]), st.text("019:.-+e,# \nxq\0é", max_size=2))
def test_damaged_files_are_refused_or_read_rightly(read, text, where, lost, added):
    at = int(where * len(text))
    damaged = text[:at] + added + text[at + lost :]
    try:
        data = read(damaged, "data.libsvm")
    except InputError as error:
        assert re.search(r"data\.libsvm: (line \d+: |.*(no data rows|no row has|regression|text))", str(error))
        assert str(error).isprintable()
        return
    X, base = data.X, data.schema.index_base
    bounds = zip(X.indptr[:-1], X.indptr[1:], strict=True)
    entries = [dict(zip((X.indices[a:b] + base).tolist(), X.data[a:b].tolist(), strict=True)) for a, b in bounds]
    # Damage far into a long number can leave it all but on a tie, where the reader may be one unit off.
    expected = [(label, pytest.approx(row, rel=2.3e-16, abs=5e-324)) for label, row in obvious_reading(damaged)]
    assert list(zip(data.y.tolist(), entries, strict=True)) == expected
