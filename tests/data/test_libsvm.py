import bz2
import gzip
import io
import lzma
import shutil
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest

from memetic.data import libsvm
from memetic.data.dataset import read_dataset
from memetic.data.errors import InputError

CLEAN = "1 1:0.5 3:2\n-1 2:-1e-3\n1 1:7\n"
X = [[0.5, 0, 2], [0, -0.001, 0], [7, 0, 0]]

SAVED_AGAIN = {
    "comments": "# header, with commas\n1 1:0.5 3:2 # 4:1\n  # more\n-1 2:-1e-3#x\n1 1:7\n",
    "comment in Windows-1252": b"# caf\xe9\n" + CLEAN.encode(),
    "blank lines": "\n" + CLEAN.replace("\n", "\n \t\n"),
    "tabs and padding": CLEAN.replace(" ", "\t ").replace("\n", "  \n"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "byte order mark": "\ufeff" + CLEAN,
    "no final newline": CLEAN.rstrip(),
    "qid": "1 qid:3 1:0.5 3:2\n-1 qid:3 2:-1e-3\n1 qid:4 1:7\n",
    "label spellings": "+1 1:0.5 3:2\n-1.0 2:-1e-3\n1e0 1:7\n",
    "unsorted": CLEAN.replace("1:0.5 3:2", "3:2 1:0.5"),
    "written zeros": CLEAN.replace("1:7", "1:7 2:0 3:-0.0"),
    "zero-based": "1 0:0.5 2:2\n-1 1:-1e-3\n1 0:7\n",
    "UTF-16": CLEAN.replace("\n", "\r\n").encode("utf-16"),
    "gzip": gzip.compress(CLEAN.encode(), mtime=0),
    "bzip2": bz2.compress(CLEAN.encode()),
    "xz": lzma.compress(CLEAN.encode()),
}
SVM_SCALE_READS = {"tabs and padding", "CRLF", "no final newline", "label spellings", "written zeros"}


@pytest.mark.parametrize("variant", SAVED_AGAIN)
def test_a_file_saved_another_way_gives_the_same_rows(read, variant, tmp_path):
    data = read(SAVED_AGAIN[variant])
    assert data.X.toarray().tolist() == X
    assert data.X.nnz == 4
    assert data.X.has_canonical_format
    assert data.y.tolist() == [1, -1, 1]
    assert data.y.dtype == np.int64
    assert data.positions.tolist() == [0, 1, 2]
    assert data.file.svm_scale_reads == (variant in SVM_SCALE_READS)
    data.write_subset([2, 0], tmp_path / data.subset_name)
    assert read_dataset(tmp_path / "subset.libsvm", schema=data.schema).X.toarray().tolist() == [X[0], X[2]]


@pytest.mark.skipif(not shutil.which("svm-scale"), reason="needs libsvm-tools")
@pytest.mark.parametrize("variant", sorted(SVM_SCALE_READS))
def test_svm_scale_does_read_the_files_that_are_said_to_suit_it(saved, variant):
    def scaled(content):
        return subprocess.run(["svm-scale", saved(content)], capture_output=True, check=True, timeout=20).stdout

    assert scaled(SAVED_AGAIN[variant]) == scaled(CLEAN)


@pytest.mark.parametrize("text", ["0.5 1:1\n0.5 1:2\n", "3000000000 1:1\n", "1 3000000000:1\n", "1 1:1\n2"])
def test_svm_scale_is_not_offered_what_its_c_code_would_misread(read, text):
    assert not read(text).file.svm_scale_reads


def test_a_subset_is_the_chosen_lines_unchanged_and_nothing_else(read, tmp_path):
    data = read("\ufeff+1  2:1.50 1:1 # first\n# note\n\n-1 1:2\n1.0\t1:3e0 ")
    data.write_subset([2, 0], tmp_path / "out")
    assert (tmp_path / "out").read_bytes() == b"+1  2:1.50 1:1 # first\n1.0\t1:3e0 \n"


def test_labels_are_spelled_as_the_file_first_did(read):
    assert read("+1 1:1\n1 1:2\n-1.0 1:3\n").schema.spell_all(np.array([1, -1])) == ["+1", "-1.0"]


def test_a_label_alone_is_a_row_of_zeros(read):
    assert read("1\n2 2:1\n1 \n").X.toarray().tolist() == [[0, 0], [0, 1], [0, 0]]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("1 1:1 1:2", "index 1 appears twice"),
        ("1 2:0 1:1 2:0", "index 2 appears twice"),
        ("1 1:nan", "'1:nan' is not a finite number"),
        ("1 1:inf", "'1:inf' is not a finite number"),
        ("1 1:1e999", "not a finite number"),
        ("1 1:1,5", "decimals with a point"),
        ("1 1:2:3", "'1:2:3'"),
        ("1 3:", "cut off"),
        ("1 1:1 3", "expected index:value"),
        ("1 -1:1", "index"),
        ("1 1.5:1", "index"),
        ("1 99999999999999999999:1", "limit"),
        ("1,3 1:1", "several labels"),
        ("cat 1:1", "label 'cat'"),
        ("1:1 2:1", "no label"),
        ("1 1:1\x1b[0m", "not plain text"),
    ],
)
def test_a_malformed_line_is_refused_with_its_number(refusal, line, cause):
    message = refusal(f"# note\n1 1:1\n\n{line}\n2 1:1\n")
    assert message.startswith("line 4: ")
    assert cause in message


def test_fractions_are_the_target_of_a_regression(read):
    data = read("0.37 1:1\n1.52 1:2\n-0.8 1:3\n")
    assert (data.schema.task, data.y.tolist()) == ("regression", [0.37, 1.52, -0.8])


@pytest.mark.parametrize("text", ["", "\n\n", "# only this\n"])
def test_a_file_without_rows_is_refused(refusal, text):
    assert "no data rows" in refusal(text)


def test_the_index_base_of_training_holds_for_later_files(read):
    schema = read("1 0:5 1:7\n2 0:1\n", "train").schema
    assert schema.index_base == 0
    assert read("1 1:7\n", schema=schema).X.toarray().tolist() == [[0, 7]]


def test_a_later_file_gets_the_training_width(read):
    schema = read(CLEAN, "train").schema
    narrow, wide = read("1 1:4\n", "narrow", schema=schema), read("1 0:1 2:4 9:1 4294967296:1\n", schema=schema)
    assert (narrow.X.toarray().tolist(), narrow.notices) == ([[4, 0, 0]], [])
    assert wide.X.toarray().tolist() == [[0, 4, 0]]
    assert wide.notices == ["Columns dropped because training did not have them: 3."]


def test_unknown_labels_are_named_or_ignored(read, refusal):
    schema = read(CLEAN, "train").schema
    assert "did not have: 0, 5" in refusal("0 1:1\n5 1:1\n1 1:1\n", schema=schema)
    assert read("0 1:1\n", schema=schema, ignore_labels=True).y is None


def test_rows_without_labels_can_be_predicted(read):
    schema = read(CLEAN, "train").schema
    assert read("1:1 2:1\n3:1\n", schema=schema).y is None
    partly = read("1:1\n-1 3:1\n", schema=schema, keep_unlabelled=True)
    assert (partly.X.shape, partly.labelled.tolist(), partly.y.tolist()) == ((2, 3), [False, True], [-1])


@pytest.mark.parametrize("index", [10_000_000, 2**31 - 1, 2**31, 4_294_967_296])
def test_a_huge_index_costs_no_memory(read, index):
    read(CLEAN, "first")  # compiles
    tracemalloc.start()
    data = read(f"1 1:1 {index}:2\n-1 2:1\n" * 100)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert data.X.shape == (200, index)
    assert data.X.indices[:2].tolist() == [0, index - 1]
    assert peak < 5e6


def test_the_text_is_never_held_whole(saved, read):
    read(CLEAN, "first")
    path = saved(f"1 1:1 #{'x' * 1000}\n" * 20_000)
    tracemalloc.start()
    assert read_dataset(path).X.shape == (20_000, 1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < path.stat().st_size / 3


def test_rows_and_line_numbers_carry_across_blocks(read, refusal, monkeypatch, tmp_path):
    monkeypatch.setattr(libsvm, "_BLOCK", 16)
    text = "".join(f"{row % 2} 1:{row}\n# note\n" for row in range(50))
    data = read(text)
    assert data.X.toarray().ravel().tolist() == list(range(50))
    data.write_subset([49, 7], tmp_path / "out")
    assert (tmp_path / "out").read_text() == "1 1:7\n1 1:49\n"
    assert refusal(text + "1 1:x\n").startswith("line 101: ")


def test_reading_imports_no_slow_library(saved):
    code = "import sys; from memetic.data.dataset import read_dataset; read_dataset(sys.argv[1]); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code, saved(CLEAN)], capture_output=True, check=True, text=True)
    assert not {"pandas", "pyarrow", "sklearn"} & set(modules.stdout.split())


def test_standard_input_is_kept_for_the_subset(monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(CLEAN.encode()))))
    data = read_dataset("-")
    data.write_subset([1], tmp_path / "out")
    assert (tmp_path / "out").read_text() == "-1 2:-1e-3\n"
    assert not data.file.svm_scale_reads


def test_a_subset_is_never_copied_from_a_changed_file(read, saved, tmp_path):
    data = read(CLEAN)
    saved("2 1:1\n" + CLEAN)
    with pytest.raises(InputError, match="data: the file has changed"):
        data.write_subset([0], tmp_path / "out")


def test_the_labels_of_a_dataset_can_be_edited_in_place(read):
    data = read("0 1:1\n1 1:2\n")
    data.y[data.y == 0] = -1
    assert data.y.tolist() == [-1, 1]
