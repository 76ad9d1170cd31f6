import re
from dataclasses import replace

import numpy as np
import pytest

import memetic
from memetic.cli.summary import frontier_sample, summarize
from memetic.cli.terminal import table
from memetic.data.dataset import read_dataset

QUICK = ("-c", "10", "-g", "0.5", "--jobs", "1")


def test_the_summary_gives_the_sizes_and_the_stored_scores(plain_run):
    stored = memetic.load(plain_run.folder)
    assert f"Chose {len(stored.indices)} of 2,500 rows" in plain_run.out
    assert f"the full SVM's {stored.report.full.support_vectors} support vectors" in plain_run.out
    assert f"{stored.model.n_support} support vectors" in plain_run.out
    assert "Scores on 250 held-out rows, split at random" in plain_run.out
    report = stored.report
    for name, scores in [
        ("stock SVM", report.subset),
        ("full SVM", report.full),
        ("random rows", report.random),
        ("always the commonest", report.constant),
    ]:
        assert re.search(rf"{name}.* {scores.auc:.4f} +{scores.accuracy:.4f}", plain_run.out)
    assert re.search(rf"\n  \+1 .* {stored.report.subset.recall[1]:.4f}", plain_run.out)


@pytest.mark.parametrize("adjustment", ["refit", "threshold"])
def test_an_adjusted_models_scores_stand_apart(plain_run, adjustment):
    stored = memetic.load(plain_run.folder)
    report = replace(stored.report, model=replace(stored.report.model, accuracy=0.1234, recall=(0.5678, None)))
    sections = summarize(replace(stored, adjustment=adjustment, report=report), read_dataset(plain_run.data), None, 1)
    lines = [line for section in sections for line in section]
    assert [line.split()[0] for line in lines if "0.1234" in line or "0.5678" in line] == ["model", "-1"]


def test_scores_that_the_clock_prevented_are_not_blamed_on_the_rows_alone(plain_run):
    unscored = replace(memetic.load(plain_run.folder), report=None, stop_reason="converged", warnings=[])
    assert "too little time" in summarize(unscored, read_dataset(plain_run.data), None, 1)[1][0]


def test_the_frontier_shown_is_short_and_holds_the_chosen_subset(plain_run):
    stored = memetic.load(plain_run.folder)
    frontier = [replace(stored.frontier[0], indices=np.arange(size)) for size in range(2, 200)]
    sizes = [len(point.indices) for point in frontier_sample(replace(stored, frontier=frontier))]
    assert len(sizes) == 5 and {len(stored.indices), 199} <= set(sizes) and sizes == sorted(sizes)


def test_of_many_classes_the_worst_served_is_shown_first(command, write_libsvm, tmp_path):
    data = write_libsvm(tmp_path / "data", labels=[str(label) for label in range(14)])
    done = command("select", data, "--test", data, "--max-size", "28", "--no-refit", *QUICK, "-o", tmp_path / "o")
    shown = done.out.partition("\nClass ")[2].partition("\n\n")[0].splitlines()[1:]
    assert shown[0].split()[3] == f"{min(memetic.load(tmp_path / 'o').report.subset.recall):.4f}"
    assert len(shown) == 11 and "and 4 more" in shown[-1]


def test_a_tables_summary_says_what_was_skipped_and_keeps_labels_as_text(table_run):
    assert "Label column: 'kind'" in table_run.out and "no label: 180" in table_run.out
    assert "[red]\\x1b[31mb" in table_run.out and "\x1b" not in table_run.out


def test_columns_line_up_beside_wide_characters():
    assert table([["猫", "1"], ["cat", "10"]]) == ["猫    1", "cat  10"]


def test_a_costly_ceiling_is_the_first_line_and_a_resumed_run_says_all_again(command, write_libsvm, tmp_path):
    data = write_libsvm(tmp_path / "data")
    flags = (data, "--max-size", "2", "--tolerance", "0", *QUICK, "-o", tmp_path / "o")
    first, again = (command("select", *flags, *more).out for more in ([], ["--resume"]))
    assert (
        first.startswith("Warning: The ceiling of 2 rows")
        and "For the scores and the search, rows are held out at random." in first
    )
    assert "Columns that weigh most" in first
    assert re.sub(r"[\d.,]+ [µm]?s\b", "", again) == re.sub(r"[\d.,]+ [µm]?s\b", "", first)
