"""The manual's examples run as they are printed."""

import doctest
import re
import shlex
import shutil
from importlib import import_module
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")), ROOT / "experiments" / "README.md"]
DOCTESTED = [
    ".".join(path.relative_to(ROOT).with_suffix("").parts)
    for path in sorted((ROOT / "memetic").rglob("*.py"))
    if ">>> " in path.read_text(encoding="utf-8")
]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)


def commands(page):
    """The arguments of each `python -m memetic...` line that uses the example files, or exports their result."""
    lines = "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines()
    runnable = [
        line for line in lines if line.startswith("python -m memetic") and re.search("examples/|export result", line)
    ]
    return [shlex.split(line, comments=True)[1:] for line in runnable]


def name_of(page):
    return page.relative_to(ROOT).as_posix()


@pytest.mark.slow
@pytest.mark.parametrize("page", [page for page in PAGES if commands(page) or blocks(page, "python")], ids=name_of)
def test_the_commands_and_then_the_code_of_a_page_run(page, python, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    for arguments in commands(page):
        python(*arguments)
    (tmp_path / "page.py").write_text("\n".join([*blocks(page, "python"), "print('the end')"]), encoding="utf-8")
    assert python("page.py").endswith("the end\n")


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_the_links_of_a_page_lead_to_files(page):
    targets = re.findall(r"\]\((?!\w+:)([^)#\s]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("module", DOCTESTED)
def test_the_examples_in_docstrings_hold(module):
    failed, attempted = doctest.testmod(import_module(module))
    assert attempted and not failed
