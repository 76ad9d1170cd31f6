import sys

import pytest

from memetic.data.errors import InputError
from memetic.selection.folder.output import claim_folder


def claim(path, earlier=()):
    return claim_folder(path, refusal=None, earlier=lambda _: earlier)


@pytest.mark.skipif(sys.platform == "win32", reason="there is no lock")
def test_a_folder_has_one_run_at_a_time(tmp_path):
    with claim(tmp_path) as first:
        with pytest.raises(InputError, match="in use by another run"), claim(tmp_path):
            pass
        assert first.stage.is_dir()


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
