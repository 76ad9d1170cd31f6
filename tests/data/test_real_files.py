"""The published samples in the folder that MEMETIC_DATA names."""

import os
from pathlib import Path

import numpy as np
import pytest
from sklearn.datasets import load_svmlight_file

from memetic.data.dataset import read_dataset
from memetic.data.errors import InputError

DATA = Path(os.environ.get("MEMETIC_DATA", "absent"))
pytestmark = pytest.mark.skipif(not (DATA / "tables").is_dir(), reason="needs the samples in MEMETIC_DATA")


@pytest.mark.parametrize("path", sorted(DATA.glob("formats/*")), ids=lambda path: path.name)
def test_libsvm_files_of_other_tools_are_read_as_scikit_learn_reads_them(path):
    if path.stem.endswith(("invalid", "multilabel")):
        with pytest.raises(InputError, match=r"line \d"):
            read_dataset(path)
    elif path.stem.endswith("invalid_order"):
        assert read_dataset(path).X.indices.tolist() == [1, 4, 14]
    else:
        data, (X, y) = read_dataset(path), load_svmlight_file(path)
        assert np.array_equal(data.X.toarray(), X.toarray())
        assert np.array_equal(data.y, y)


@pytest.mark.parametrize(
    ("name", "label", "shape", "classes"),
    [
        ("adult.data", None, (32_561, 108), 2),
        ("letter.arff", None, (20_000, 16), 26),
        ("mammography.csv", None, (11_183, 6), 2),
        ("mushroom.arff", None, (8124, 117), 2),
        ("mushroom.csv", "edibility", (8124, 117), 2),
    ],
)
def test_published_tables_are_read_whole(name, label, shape, classes):
    data = read_dataset(DATA / "tables" / name, label=label)
    assert (data.X.shape, len(data.schema.classes)) == (shape, classes)


def test_the_adult_test_file_is_read_once_its_full_stops_are_gone(read):
    schema = read_dataset(DATA / "tables/adult.data").schema
    with pytest.raises(InputError, match=r"'<=50K\.', '>50K\.'"):
        read_dataset(DATA / "tables/adult.test", schema=schema)
    data = read((DATA / "tables/adult.test").read_text().replace("K.", "K"), schema=schema)
    assert (data.X.shape, np.sum(data.y == ">50K")) == ((16_281, 108), 3846)


def test_teams_without_a_division_are_skipped_and_counted():
    data = read_dataset(DATA / "tables/Teams.csv", label="DivWin", drop=["Rank", "WCWin", "LgWin", "WSWin"])
    assert data.schema.classes == ("N", "Y")
    assert f"Rows skipped because they have no label: {2955 - len(data.y):,}." in data.notices
    assert "Rank" not in data.schema.feature_names
