import tracemalloc

import numpy as np
import pandas as pd
import pytest

from memetic.data import blocks, libsvm
from memetic.data.arrays import dense
from memetic.data.errors import InputError

ROWS = np.arange(41)
FRAME = pd.DataFrame({"x": np.where(ROWS % 7, ROWS / 4, np.nan), "c": np.array(["p", "q"])[ROWS % 2], "y": ROWS % 3})
ARFF = "@relation r\n@attribute x real\n@attribute c {p,q}\n@attribute y {0,1,2}\n@data\n"
FILES = {
    "a.csv": FRAME.to_csv(index=False) + "Total,,\n",
    "a.parquet": FRAME.to_parquet(),
    "a.arff": ARFF + FRAME.to_csv(index=False, header=False, na_rep="?"),
    "a.libsvm": "".join(f"{row % 3} {1 + row % 5}:{row / 4}\n# note\n" for row in ROWS),
}


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(blocks, "FEWEST_ROWS", 4)
    monkeypatch.setattr(blocks, "BLOCK_VALUES", 1)
    monkeypatch.setattr(libsvm, "_BLOCK", 100)


def joined(path, schema):
    notices = []
    parts = list(blocks.read_blocks(path, schema, notices))
    assert max(part.X.shape[0] for part in parts) == 4
    y = [label for part in parts if part.y is not None for label in part.y]
    return np.concatenate([dense(part.X) for part in parts]).tolist(), y, notices


@pytest.mark.parametrize("name", FILES)
def test_blocks_give_the_rows_and_notices_of_the_whole_file(read, saved, name):
    schema = read(FILES[name], name).schema
    whole = read(FILES[name], name, schema=schema)
    assert joined(saved(FILES[name], name), schema) == (dense(whole.X).tolist(), whole.y.tolist(), whole.notices)


def test_a_date_format_is_settled_on_the_whole_file(read, saved):
    schema = read("d,y\n01/31/2024,a\n02/01/2024,b\n", "train").schema
    days = pd.date_range("2024-03-01", periods=20)
    X = joined(saved("d\n" + "\n".join(days.strftime("%d/%m/%Y"))), schema)[0]
    assert [[day.timestamp()] for day in days] == X


def test_a_block_of_words_is_missing_values_and_a_column_of_them_is_refused(read, saved):
    schema = read("x,z,y\n1,1,a\n3,2,b\n", "train").schema
    assert joined(saved("x,z\n" + "5,1\n" * 4 + "pending,1\n"), schema)[0][-1] == [2, 1]
    with pytest.raises(InputError, match="line 2, column 'x': 'low' is not a number"):
        joined(saved("x,z\n" + "low,1\n" * 5), schema)


def test_memory_does_not_grow_with_the_file(read, saved, monkeypatch):
    monkeypatch.setattr(blocks, "FEWEST_ROWS", 500)
    rows = "".join(f"city {row % 100},{row % 2}\n" for row in range(1000))
    schema, peaks = read("c,y\n" + rows, "train").schema, []
    for copies in (30, 90):
        path = saved("c,y\n" + rows * copies)
        tracemalloc.start()
        assert sum(len(block.y) for block in blocks.read_blocks(path, schema, [])) == 1000 * copies
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.2 * peaks[0]
