import gzip
import tracemalloc

import pytest

from memetic.data import limits


def test_too_many_classes_are_refused(refusal):
    rows = range(5 * limits.MAX_CLASSES)
    assert "more than 1,000" in refusal("".join(f"{row % 1001} 1:1\n" for row in rows), task="classification")
    assert "more than 1,000" in refusal("x,y\n" + "".join(f"1,c{row % 1001}\n" for row in rows))


def test_too_many_columns_are_refused(refusal):
    assert "more than 100,000 columns" in refusal(("1," * limits.MAX_COLUMNS + "1\n") * 2)


def test_too_many_categories_are_refused(refusal):
    rows = "".join(f"c{row // 3},1,{row % 2}\n" for row in range(3 * limits.MAX_CATEGORIES + 3))
    assert "column 'code' has 10,001 categories" in refusal("code,x,y\n" + rows)


@pytest.mark.parametrize(("start", "piece", "name"), [(b"1 1:1\n1", b" 1:1", "a.gz"), (b"x,y\n1", b",123", "a.csv.gz")])
def test_an_endless_line_is_refused_without_being_read(refusal, start, piece, name):
    gigabyte = gzip.compress(start) + gzip.compress(piece * 250_000) * 1000
    tracemalloc.start()
    message = refusal(gigabyte, name)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert message.startswith("line 2: longer than the limit")
    assert peak < 4 * limits.MAX_LINE_LENGTH
