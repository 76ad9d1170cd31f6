import csv
import json
import re
import subprocess
import sys

import numpy as np
import pytest
from sklearn.datasets import load_svmlight_file
from sklearn.svm import SVC

import memetic
from memetic.cli import select
from memetic.data.dataset import read_dataset

FILES = {"subset.scaled", "indices.txt", "range", "model", "selection.json", "suspects.csv", "report.html"}


def record_of(folder):
    return json.loads((folder / "selection.json").read_text())


def indices_in(folder):
    return [int(line) for line in (folder / "indices.txt").read_text().splitlines()]


def test_a_run_leaves_its_files_and_nothing_else(plain_run, contents):
    assert set(contents(plain_run.folder)) == FILES | {"subset.libsvm"} == set(record_of(plain_run.folder)["files"])


def test_the_subset_is_the_input_lines_that_the_indices_name(plain_run):
    rows, indices = plain_run.data.read_text().splitlines()[2:], indices_in(plain_run.folder)
    assert indices == sorted(set(indices)) and len(indices) <= 30
    assert (plain_run.folder / "subset.libsvm").read_text().splitlines() == [rows[at] for at in indices]


def test_a_stock_svc_on_the_scaled_subset_with_the_stored_settings_is_good(plain_run):
    X, y = load_svmlight_file(plain_run.folder / "subset.scaled", zero_based=False)
    svc = SVC(**record_of(plain_run.folder)["svc"]).fit(X.toarray(), y)
    test = read_dataset(plain_run.test)
    assert svc.score(memetic.load(plain_run.folder).scaler.transform(test.X), test.y) > 0.9


def test_the_default_seed_is_zero_and_gives_the_librarys_rows(plain_run):
    data = read_dataset(plain_run.data)
    selection = memetic.select_subset(data.X, data.y, max_size=30, random_state=0, n_jobs=1)
    assert record_of(plain_run.folder)["seed"] == 0
    assert indices_in(plain_run.folder) == selection.indices.tolist()


def test_piped_progress_is_plain_lines_on_standard_error(plain_run):
    assert "training the full SVM" in plain_run.err and re.search(r"generation 0: \d+ rows, AUC", plain_run.err)
    assert not set("\x1b\r") & set(plain_run.err + plain_run.out)


def test_quiet_prints_nothing(command, quick, tmp_path):
    assert vars(command(*quick, "-o", tmp_path / "out", "--quiet")) == {"status": 0, "out": "", "err": ""}


def test_a_tables_positions_count_the_rows_that_were_skipped(table_run):
    indices, record = indices_in(table_run.folder), record_of(table_run.folder)
    _, *subset = (table_run.folder / "subset.csv").read_text().splitlines(keepends=True)
    assert subset == [table_run.lines[at] for at in indices]
    assert indices in [point["indices"] for point in record["frontier"]]
    assert all(table_run.kinds[at] for point in record["frontier"] for at in point["indices"])


def test_suspects_are_ranked_and_no_label_becomes_a_formula(table_run):
    with (table_run.folder / "suspects.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    assert list(rows[0]) == ["position", "given", "suggested", "score"]
    assert [row["given"] for row in rows] == [table_run.kinds[int(row["position"])].replace("=", "'=") for row in rows]
    assert all(row["given"] != row["suggested"] for row in rows)
    assert np.all(np.diff([float(row["score"]) for row in rows]) <= 0)
    assert "'=1+1" in {row[side] for row in rows for side in ("given", "suggested")}


def test_flags_reach_the_search(command, quick, tmp_path):
    flags = "-s 0 -t poly -d 2 -r -1e-1 -e 0.01 -w-1 3 -w1.0 0.5 --seed 4 --scale minmax --metric balanced --no-refit"
    assert command(*quick, *flags.split(), "-o", tmp_path / "out").status == 0
    record = record_of(tmp_path / "out")
    given = {"kernel": "poly", "C": 4, "gamma": 0.5, "degree": 2, "coef0": -0.1, "tol": 0.01}
    assert record["svc"].items() >= (given | {"class_weight": {"-1": 3, "1": 0.5}}).items()
    assert record["options"].items() >= {"random_state": 4, "scale": "minmax", "metric": "balanced"}.items()
    assert record["adjustment"] is None


def test_a_time_limit_keeps_time_for_writing(command, quick, tmp_path, monkeypatch):
    limits = []

    def search(*data, time_limit, **settings):
        limits.append(time_limit)
        return memetic.select_subset(*data, time_limit=1e-6, **settings)

    monkeypatch.setattr(select, "select_subset", search)
    done = command(*quick, "--time-limit", "10", "-o", tmp_path / "out")
    assert done.status == 0 and "stopped by the time limit" in done.out
    assert 8 < limits[0] < 10


def test_standard_input_gives_commands_that_do_not_need_it_again(quick, tmp_path):
    arguments = [sys.executable, "-m", "memetic.select", "-", "--max-size", "8", "--time-limit", "1", "--jobs", "1"]
    done = subprocess.run(arguments, input=quick[1].read_text(), capture_output=True, text=True, cwd=tmp_path)
    assert "memetic.predict stdin-selection stdin-selection/subset.libsvm" in done.stdout
    assert "svm-scale" not in done.stdout and "--from" not in done.stdout


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (None, "No such file"),
        ("", "bad.libsvm"),
        ("1 1:1\n-1 1:2 3:\n", "line 2"),
        ("1 1:1\n1 1:2\n", "only one class"),
        ("1 1:1\n-1 1:nan\n", "line 2"),
    ],
)
def test_a_bad_file_is_refused_and_nothing_is_written(refusal_of, tmp_path, monkeypatch, text, cause):
    monkeypatch.chdir(tmp_path)
    if text is not None:
        (tmp_path / "bad.libsvm").write_text(text)
    for output in ([], ["-o", "deep/er/out"]):
        assert cause in refusal_of("select", "bad.libsvm", *output)
    assert {file.name for file in tmp_path.iterdir()} <= {"bad.libsvm"}


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("-t 4", "precomputed kernel is not supported; use 0 linear"),
        ("-s 4", "nu-SVR is not supported; use 0"),
        ("-p 0.1", "epsilon is for regression"),
        ("-c 0", "positive number"),
        ("-g nan", "positive number"),
        ("--max-size 1.5", "whole number"),
        ("--max-size 1", "each of the 2 classes"),
        ("--seed -1", "from 0 up"),
        ("--jobs 0", "other than 0"),
        ("-w7 2", "the classes are -1, +1"),
        ("-w1 0", "positive number"),
        ("-w1 2 --weight balanced", "cannot be combined"),
        ("--label 2", "only a table"),
        ("--frobnicate", "--frobnicate"),
        ("--from elsewhere", "keeps that run's settings"),
        ("--scheduler=", "empty"),
    ],
)
def test_an_impossible_flag_is_refused(refusal_of, quick, tmp_path, flags, cause):
    if "scheduler" in flags:
        pytest.importorskip("distributed")
    assert cause in refusal_of(*quick, *flags.split(), "-o", tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_test_file_without_labels_is_refused(refusal_of, quick, tmp_path):
    (tmp_path / "bare").write_text("1:3 3:4\n1:2 3:1\n")
    assert "bare: no row has a label" in refusal_of(*quick, "--test", tmp_path / "bare", "-o", tmp_path / "out")


@pytest.mark.parametrize("run", ["plain_run", "table_run"])
def test_another_point_is_taken_without_a_search(command, request, run, tmp_path):
    run = request.getfixturevalue(run)
    frontier = record_of(run.folder)["frontier"]
    done = command("select", run.data, "--from", run.folder, "--max-size", str(frontier[0]["size"]), "-o", tmp_path)
    assert done.status == 0 and "generation" not in done.err
    assert indices_in(tmp_path) == frontier[0]["indices"]
    assert record_of(tmp_path)["svc"] == frontier[0]["svc"]
    assert record_of(tmp_path)["frontier"] == frontier


def test_a_point_is_not_taken_from_other_data(refusal_of, plain_run, tmp_path):
    take = ["--from", plain_run.folder, "-o", tmp_path]
    assert "not the data" in refusal_of("select", plain_run.test, *take, "--max-size", "30")
    assert "--max-size" in refusal_of("select", plain_run.data, *take)
    assert "searches nothing" in refusal_of("select", plain_run.data, *take, "--max-size", "30", "--verify")
