import re
import sys

import pytest

PARTS = {
    "burger": "size balance",
    "devices": "exports",
    "forest_cover": "trees halves svm",
    "large_data": "growth formats rare border cluster workers",
    "libsvm_slides": "svmguide1 leukemia baseball",
    "moons": "curves",
    "nalepa_kawulok": "own-size ablation guided-parts equal-time rivals stability noise pictures",
    "promise": "generated public",
    "results": "table learners",
    "rivals": "table",
    "speed": "kernel startup a9a predict time-limit jobs grid scale covtype",
    "suspects": "flipped",
}
# These parts start many processes, and share most of their code with others.
LEFT_OUT = {"large_data": {"rare", "workers"}, "speed": {"covtype", "startup"}}


def test_every_experiment_is_run_here_and_named_in_its_manual(root):
    scripts = {path.stem for path in (root / "experiments").glob("*.py")}
    manual = (root / "experiments" / "README.md").read_text(encoding="utf-8")
    assert scripts == set(PARTS) == set(re.findall(r"^\| (\w+)\.py", manual, re.MULTILINE))


@pytest.mark.slow
@pytest.mark.parametrize("script", PARTS)
def test_a_quick_run_gives_each_part_a_table_of_figures(script, root, python, tmp_path):
    if script in ("speed", "large_data") and sys.platform != "linux":
        pytest.skip("needs Linux's /proc")
    parts = [part for part in PARTS[script].split() if part not in LEFT_OUT.get(script, ())]
    output = python(root / "experiments" / f"{script}.py", *parts * (script in LEFT_OUT), "--quick", "--jobs", 1)
    opening, *sections = re.split(r"^## ", output, flags=re.MULTILINE)
    assert "generated data stands in" in opening
    assert [section.split()[0] for section in sections] == parts
    for section in sections:
        assert re.search(r"--- \|\n\|.*\d", section)
        assert not re.search(r"\bnan\b", section)
    for table in re.findall(r"(?:^\|.*\n)+", output, re.MULTILINE):
        assert len({line.count("|") for line in table.splitlines()}) == 1, table
    for picture in re.findall(r"!\[.*\]\((.*)\)", output):
        assert (tmp_path / picture).read_bytes().startswith(b"\x89PNG")


def test_a_full_run_without_the_data_says_what_to_set(root, python):
    assert "set MEMETIC_DATA" in python(root / "experiments" / "burger.py", "balance", status=2)
