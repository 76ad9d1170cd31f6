import errno
import os
import shutil
import subprocess
import sys

import pytest

from memetic.cli import select
from memetic.cli.flags import default_folder


@pytest.fixture
def earlier(table_run, tmp_path):
    return shutil.copytree(table_run.folder, tmp_path / "out")


@pytest.mark.parametrize(
    ("data", "name"), [("a/train.csv.gz", "train"), ("-", "stdin"), ("-x.txt", "x"), ("a9a", "a9a"), ("..", "data")]
)
def test_the_default_folder_is_named_after_the_input(data, name):
    assert default_folder(data, "selection") == f"{name}-selection"


def test_a_second_run_takes_the_next_free_name(command, quick, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "quick-selection").mkdir()
    assert command(*quick).status == 0
    assert (tmp_path / "quick-selection-2" / "model").exists()


def test_a_folder_in_use_is_refused_before_the_data_is_read(refusal_of, earlier, contents):
    before = contents(earlier)
    assert "not empty; pass --overwrite" in refusal_of("select", "no-such-file", "-o", earlier)
    assert contents(earlier) == before


def test_overwrite_replaces_all_of_an_earlier_run_and_nothing_else(command, quick, earlier, contents):
    (earlier / "notes.txt").write_text("mine")
    before = contents(earlier)
    assert command(*quick, "-o", earlier, "--overwrite").status == 0
    after = contents(earlier)
    assert set(after) == set(before) - {"subset.csv", "subset.sorted"} | {"subset.libsvm"}
    assert [name for name in before if after.get(name) == before[name]] == ["notes.txt"]


def test_overwrite_spares_a_users_file_that_has_one_of_our_names(refusal_of, quick, earlier, contents):
    (earlier / "subset.libsvm").write_text("mine")
    before = contents(earlier)
    assert "subset.libsvm is not known to be from an earlier run" in refusal_of(*quick, "-o", earlier, "--overwrite")
    assert contents(earlier) == before


def test_a_disk_that_fills_at_the_end_leaves_the_earlier_result_whole(
    refusal_of, quick, earlier, contents, monkeypatch
):
    def fill_the_disk(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(select, "write_files", fill_the_disk)
    before = contents(earlier)
    assert "No space left" in refusal_of(*quick, "-o", earlier, "--overwrite")
    assert contents(earlier).items() >= before.items()


def test_a_lack_of_room_is_found_before_the_data_is_read(earlier, contents):
    resource = pytest.importorskip("resource")
    before = contents(earlier)
    done = subprocess.run(
        [sys.executable, "-B", "-m", "memetic.select", "no-such-file", "-o", earlier, "--overwrite"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)),
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stderr) == (2, f"error: cannot write to {earlier}: File too large\n")
    assert contents(earlier) == before


def test_a_folder_that_cannot_be_made_is_refused(refusal_of, quick):
    assert "is a file" in refusal_of(*quick, "-o", quick[1])
    assert "cannot write to" in refusal_of(*quick, "-o", quick[1] / "out")
