"""The package works as users install it. The builds fetch their backend from a package index."""

import shutil

import pytest

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_install_runs_the_main_job_outside_the_checkout(source, root, python, tmp_path):
    site, requirement = tmp_path / "site", f"git+{root.as_uri()}"
    if source == "wheel":
        python("-m", "build", "--outdir", "dist", root)
        (requirement,) = (tmp_path / "dist").glob("*.whl")
    python("-m", "pip", "install", "--no-deps", "--target", site, requirement)
    shutil.copy(root / "examples" / "dataset.libsvm", tmp_path)

    assert python("-c", "import memetic; print(memetic.__file__)", PYTHONPATH=site).startswith(str(site))
    launcher = ["-m", "memetic.select"] if source == "wheel" else [site / "bin" / "memetic", "select"]
    python(*launcher, "dataset.libsvm", "-o", "result", "--max-size", 20, PYTHONPATH=site)
    assert 2 <= len((tmp_path / "result" / "subset.libsvm").read_text().splitlines()) <= 20
    assert (tmp_path / "result" / "report.html").is_file()
