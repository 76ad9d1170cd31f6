import json
import shutil
import signal
import subprocess
import sys

import pytest

import memetic
from memetic.cli import inputs, select
from memetic.cli.resuming import CHECKPOINT

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")]

DIES_ONCE_SAVED = """
import os, signal, sys, time
import memetic
from memetic.cli import main, select

def search(*data, callback, checkpoint, **settings):
    def dawdle(entry):
        if checkpoint.exists():
            os.kill(os.getpid(), signal.SIGKILL)
        time.sleep(1.05)
    return memetic.select_subset(*data, callback=dawdle, checkpoint=checkpoint, **settings)

select.select_subset = search
main.main(sys.argv[1:])
"""


@pytest.fixture(scope="module")
def killed_once(plain_run, tmp_path_factory):
    folder = tmp_path_factory.mktemp("killed")
    arguments = ["select", plain_run.data, *plain_run.flags, "-o", folder, "--quiet"]
    assert subprocess.run([sys.executable, "-c", DIES_ONCE_SAVED, *arguments]).returncode == -signal.SIGKILL
    return folder


@pytest.fixture
def killed(killed_once, tmp_path):
    return shutil.copytree(killed_once, tmp_path / "out")


@pytest.fixture
def again(plain_run):
    return ["select", plain_run.data, *plain_run.flags]


def signal_in_the_search(monkeypatch, number):
    def search(*data, callback, **settings):
        return memetic.select_subset(*data, callback=lambda _: signal.raise_signal(number), **settings)

    monkeypatch.setattr(select, "select_subset", search)


@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_a_signal_ends_the_search_with_the_best_so_far(command, again, tmp_path, monkeypatch, number, status):
    signal_in_the_search(monkeypatch, number)
    done = command(*again, "-o", tmp_path)
    assert done.status == status and "interruption" in done.out
    assert memetic.load(tmp_path).stop_reason == "interrupted"


def test_a_signal_before_the_search_leaves_nothing(command, again, tmp_path, monkeypatch):
    monkeypatch.setattr(inputs, "read_dataset", lambda *_, **__: signal.raise_signal(signal.SIGTERM))
    done = command(*again, "-o", tmp_path / "out", "--quiet")
    assert (done.status, done.err) == (143, "error: stopped by SIGTERM\n")
    assert not (tmp_path / "out").exists()


def test_a_killed_run_resumes_to_the_rows_of_an_unbroken_one(command, again, killed, plain_run, contents):
    done = command(*again, "-o", killed, "--resume")
    assert done.status == 0 and "resuming" in done.err and "generation 0:" not in done.err
    resumed, unbroken = contents(killed), contents(plain_run.folder)
    assert set(resumed) == set(unbroken)
    assert resumed["indices.txt"] == unbroken["indices.txt"]


def test_an_interrupted_run_keeps_its_checkpoint_and_resumes(command, again, killed, plain_run, monkeypatch):
    with monkeypatch.context() as patch:
        signal_in_the_search(patch, signal.SIGTERM)
        assert command(*again, "-o", killed, "--resume").status == 143
    assert (killed / CHECKPOINT).exists()
    assert command(*again, "-o", killed, "--resume").status == 0
    assert (killed / "indices.txt").read_text() == (plain_run.folder / "indices.txt").read_text()


def test_an_unfinished_run_is_not_lost_to_a_forgotten_flag(refusal_of, again, killed):
    assert "pass --resume" in refusal_of(*again, "-o", killed)
    assert "needs -o" in refusal_of(*again, "--resume")


@pytest.mark.parametrize("is_finished", [False, True])
def test_resume_refuses_changed_data_or_settings(refusal_of, again, killed, plain_run, write_libsvm, is_finished):
    folder = shutil.copytree(plain_run.folder, killed.with_name("finished")) if is_finished else killed
    other = write_libsvm(folder.with_name("other.libsvm"), 2500, seed=9)
    assert "changed since that run: C" in refusal_of(*again, "-c", "3", "-o", folder, "--resume")
    assert "the data" in refusal_of("select", other, *plain_run.flags, "-o", folder, "--resume")
    assert (folder / ("model" if is_finished else CHECKPOINT)).exists()


def test_resuming_a_finished_run_changes_nothing(command, again, plain_run, tmp_path, contents):
    folder = shutil.copytree(plain_run.folder, tmp_path / "out")
    done = command(*again, "-o", folder, "--resume")
    assert done.status == 0 and done.out.startswith("Chose")
    assert contents(folder) == contents(plain_run.folder)


def test_resume_is_no_way_into_a_folder_of_other_things(refusal_of, again, tmp_path):
    (tmp_path / "notes.txt").touch()
    assert "no run to resume" in refusal_of(*again, "-o", tmp_path, "--resume")


def test_damaged_options_are_refused_where_they_are_needed(refusal_of, again, plain_run, tmp_path):
    record = shutil.copytree(plain_run.folder, tmp_path / "out") / "selection.json"
    record.write_text(record.read_text().replace('"method"', '"m"'))
    assert "damaged" in refusal_of(*again, "-o", record.parent, "--resume")
    assert "damaged" in refusal_of(*again, "--from", record.parent, "-o", tmp_path / "other")


def test_overwrite_starts_an_unfinished_run_again(command, quick, killed):
    assert command(*quick, "-o", killed, "--overwrite").status == 0
    assert not (killed / CHECKPOINT).exists()
    assert json.loads((killed / "selection.json").read_text())["svc"]["C"] == 4
