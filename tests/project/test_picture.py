import runpy

from PIL import Image


def test_the_script_draws_a_small_picture_like_the_stored_one(root, tmp_path):
    path = tmp_path / "picture.png"
    runpy.run_path(str(root / "examples" / "make_picture.py"))["main"](path)
    with Image.open(path) as drawn, Image.open(root / "docs" / "picture.png") as stored:
        assert drawn.size == stored.size
    assert path.stat().st_size < 100_000
