from pathlib import Path

import pytest

from memetic.data.errors import InputError
from memetic.store.output import REPLACED, claim_folder


def claim(path, earlier=()):
    return claim_folder(path, refusal=None, earlier=lambda _: earlier)


def test_a_folder_has_one_run_at_a_time(tmp_path):
    with claim(tmp_path) as first:
        with pytest.raises(InputError, match="in use by another run"), claim(tmp_path):
            pass
        assert first.stage.is_dir()


@pytest.mark.parametrize("failing", range(6))
def test_a_replacement_that_fails_at_any_step_leaves_the_earlier_result_whole(tmp_path, monkeypatch, failing):
    earlier = {"record": "old", "suspects.csv": "old", "subset.csv": "old"}
    for name, text in earlier.items():
        (tmp_path / name).write_text(text)
    steps, move = iter(range(99)), Path.replace

    def held_open(source, target):
        if next(steps) == failing:
            raise PermissionError
        return move(source, target)

    monkeypatch.setattr(Path, "replace", held_open)
    with pytest.raises(PermissionError), claim(tmp_path, earlier) as folder:
        for name in ("record", "subset.arff"):
            (folder.stage / name).write_text("new")
        folder.publish("record")
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == earlier


def test_a_replacement_that_was_killed_is_undone_by_the_next_run(tmp_path):
    (tmp_path / REPLACED).mkdir()
    (tmp_path / REPLACED / "record").write_text("old")
    (tmp_path / "record").write_text("new")
    with claim(tmp_path):
        assert (tmp_path / "record").read_text() == "old"


def test_a_record_cannot_make_files_outside_the_folder_go(tmp_path):
    (tmp_path / "precious").write_text("mine")
    with claim(tmp_path / "out", ["../precious", str(tmp_path / "precious")]) as folder:
        (folder.stage / "new").touch()
        folder.publish()
    assert (tmp_path / "precious").exists() and (tmp_path / "out" / "new").exists()


def test_a_failed_run_removes_the_folders_that_it_made_and_no_other(tmp_path):
    (tmp_path / "mine").mkdir()
    with pytest.raises(ZeroDivisionError), claim(tmp_path / "mine" / "a" / "b") as folder:
        (folder.stage / "half").touch()
        raise ZeroDivisionError
    assert list(tmp_path.rglob("*")) == [tmp_path / "mine"]
