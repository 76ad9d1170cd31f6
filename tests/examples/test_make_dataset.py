import runpy
from pathlib import Path

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_the_example_files_are_what_their_script_makes(tmp_path):
    runpy.run_path(str(EXAMPLES / "make_dataset.py"))["main"](tmp_path)
    for name in ("dataset.libsvm", "test.libsvm", "houses.csv"):
        assert (tmp_path / name).read_text() == (EXAMPLES / name).read_text()
