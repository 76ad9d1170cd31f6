import gzip

import pytest

from memetic.data.dataset import read_dataset
from memetic.data.errors import InputError


@pytest.mark.parametrize(
    ("content", "name", "subset"),
    [
        ("1 1:1\n2 1:2\n", "a.data", "subset.libsvm"),
        ("1 1:1\n2 1:2\n", "a.csv", "subset.libsvm"),
        ("1.5,a\n2.5,b\n", "a.data", "subset.csv"),
        ("1.5 7 1\n2.5 3 2\n", "a.txt", "subset.csv"),
        ("7\t12:30\ta\n3\t13:45\tb\n", "a.txt", "subset.tsv"),
        (gzip.compress(b"x\ty\n1\ta\n2\tb\n", mtime=0), "A.TSV.GZ", "subset.tsv"),
        ("% note\n@RELATION r\n@attribute x real\n@attribute y {a,b}\n@data\n1,a\n2,b\n", "a.txt", "subset.arff"),
    ],
)
def test_the_content_decides_the_format(read, content, name, subset):
    data = read(content, name)
    assert (data.subset_name, len(data.y)) == (subset, 2)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"PK\x03\x04\x14\x00", "save the sheet as CSV"),
        (b"\x89PNG\x00\x00\x00\x00\x01\x02", "not text"),
        (b"PAR1 cut off", "Parquet"),
        (gzip.compress(b"1 1:1\n" * 1000, mtime=0)[:-10], "cannot be read"),
        (b"\xfd7zXZ\x00 damaged, damaged", "cannot be read"),
        ("1 1:1\n2 1:2\n".encode("utf-16")[:-1], "save it as UTF-8"),
    ],
)
def test_other_and_damaged_files_are_refused(refusal, content, cause):
    assert cause in refusal(content)


def test_a_missing_file_or_a_folder_is_refused(tmp_path):
    for path in tmp_path / "absent", tmp_path:
        with pytest.raises(InputError, match=f"{path.name}: cannot be read"):
            read_dataset(path)


def test_table_options_are_refused_for_a_libsvm_file(refusal):
    assert "only a table" in refusal("1 1:1\n2 1:2\n", label="1")


def test_a_table_can_follow_libsvm_training_but_not_the_reverse(read, refusal):
    schema = read("1 1:1 2:3\n2 1:2\n", "train").schema
    data = read("a,b,y\n4,5,2\n", schema=schema)
    assert (data.X.tolist(), data.y.tolist()) == ([[4, 5]], [2])
    assert "line 2, column 'b'" in refusal("a,b,y\n4,,2\n", schema=schema)
    assert "training was on a table" in refusal("1 1:1\n", schema=read("x,y\na,1\nb,2\n", "table").schema)
