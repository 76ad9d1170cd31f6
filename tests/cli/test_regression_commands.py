import io
import json
import re
import shlex
import shutil
import subprocess
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import mean_absolute_error, r2_score

from memetic import load

FLAGS = ["--max-size", "40", "--jobs", "1"]


def houses(n_rows, seed):
    rng = np.random.default_rng(seed)
    area, town = rng.uniform(30, 200, n_rows).round(1), rng.choice(["Ely", "Rye"], n_rows)
    price = 2e4 * np.sqrt(area) * np.where(town == "Ely", 1, 1.4) + rng.normal(0, 1e4, n_rows)
    return pd.DataFrame({"area": area, "town": town, "price": price.round().astype(int)})


@pytest.fixture(scope="module", params=["csv", "libsvm"])
def run(request, tmp_path_factory, command):
    home = tmp_path_factory.mktemp("houses")
    data, test = (home / f"{name}.{request.param}" for name in ("train", "test"))
    for path, table in ((data, houses(1500, 0)), (test, houses(2000, 1))):
        lines = (f"{row.price} 1:{row.area} 2:{int(row.town == 'Ely')}\n" for row in table.itertuples())
        path.write_text(table.to_csv(index=False) if request.param == "csv" else "".join(lines))
    done = command("select", data, "--test", test, "-o", home / "out", *FLAGS)
    assert done.status == 0, done.err
    return SimpleNamespace(**vars(done), data=data, test=test, folder=home / "out", prices=houses(2000, 1).price)


def test_a_price_is_taken_as_a_quantity(run):
    record = json.loads((run.folder / "selection.json").read_text())
    assert (record["format"], "svc" in record, record["svr"]["kernel"]) == (3, False, "rbf")
    assert record["scores"]["subset"]["r2"] > record["scores"]["full"]["r2"] - 0.005 > 0.95
    assert "Task: regression" in run.out and "RMSE" in run.out and "AUC" not in run.out
    page = (run.folder / "report.html").read_text(encoding="utf-8")
    assert all(title in page for title in ("Predicted against true", "Residuals", "Size against quality"))
    suspects = pd.read_csv(run.folder / "suspects.csv")
    assert suspects.given.tolist() == houses(1500, 0).price[suspects.position].tolist()


def test_predict_gives_values_intervals_and_their_scores(run, command):
    done = command("predict", run.folder, run.test, "--interval", "0.9")
    table = pd.read_csv(io.StringIO(done.out))
    held = run.prices.between(table.low, table.high).mean()
    assert held == pytest.approx(0.9, abs=0.04)
    assert f"R² {r2_score(run.prices, table.value):.4f}" in done.err and f"hold {held:.1%}" in done.err
    assert f"MAE {mean_absolute_error(run.prices, table.value):.5g}" in done.err
    np.testing.assert_allclose(np.loadtxt(io.StringIO(command("predict", run.folder, run.test).out)), table.value)


@pytest.mark.skipif(not shutil.which("svm-train"), reason="needs LIBSVM's programs")
def test_the_printed_commands_make_libsvm_agree(run, command):
    ours = np.loadtxt(io.StringIO(command("predict", run.folder, run.test).out))
    for line in re.findall(r"^  (svm-.*|.* -m memetic.transform .*)", run.out, re.MULTILINE):
        if line.startswith("svm-"):
            subprocess.run(line, shell=True, check=True, capture_output=True)
        else:
            assert command("transform", *shlex.split(line)[3:]).status == 0
    np.testing.assert_allclose(np.loadtxt(run.folder / "predictions.txt"), ours, rtol=1e-4)
    files = [run.folder / name for name in ("new.scaled", "subset.model", "retrained.txt")]
    subprocess.run(["svm-predict", "-q", *files], check=True)
    assert r2_score(run.prices, np.loadtxt(files[-1])) == pytest.approx(load(run.folder).report.subset.r2, abs=0.002)


@pytest.mark.parametrize("name", ["price.h", "price.onnx"])
def test_it_exports(run, command, tmp_path, name):
    done = command("export", run.folder, "-o", tmp_path / name)
    assert re.search(r"agrees with predict on ([\d,]+) of \1 rows", done.out), done.err


def test_another_size_is_taken_from_the_frontier(run, command, tmp_path):
    point = load(run.folder).frontier[0]
    size = str(len(point.indices))
    assert command("select", run.data, "--from", run.folder, "--max-size", size, "-o", tmp_path / "small").status == 0
    assert load(tmp_path / "small").indices.tolist() == point.indices.tolist()


def test_resuming_keeps_a_finished_run_and_notices_another_epsilon(run, command, refusal_of):
    again = ["select", run.data, "--test", run.test, "-o", run.folder, "--resume", *FLAGS]
    assert "nothing to resume" in command(*again).err
    assert "changed since that run: epsilon" in refusal_of(*again, "-p", "5")


@pytest.mark.parametrize("flags", ["--weight balanced", "-w1 2", "--metric auc", "--method masvm"])
def test_flags_for_classes_are_refused(run, refusal_of, tmp_path, flags):
    assert "is for classes, and this is a regression" in refusal_of("select", run.data, "-o", tmp_path, *flags.split())


def test_each_task_refuses_the_others_columns(run, plain_run, refusal_of):
    assert "--probabilities is for classes" in refusal_of("predict", run.folder, run.test, "--probabilities")
    assert "--interval is for regression" in refusal_of("predict", plain_run.folder, plain_run.test, "--interval", ".9")


def test_s_3_takes_a_few_whole_numbers_as_a_quantity_and_p_is_kept(command, write_libsvm, tmp_path):
    data = write_libsvm(tmp_path / "grades.libsvm", labels=("1", "2", "3"))
    assert command("select", data, "--test", data, "-s", "3", "-p", "0.25", "-o", tmp_path / "out", *FLAGS).status == 0
    assert load(tmp_path / "out").svr_params["epsilon"] == 0.25


def test_compare_runs_the_rivals_that_can_regress(command, refusal_of, tmp_path):
    table = houses(500, 0)  # at a price that the linear rival can follow too, and a size that random rows can
    table["price"] = 1500 * table.area + 5e4 * (table.town == "Rye") + np.random.default_rng(1).normal(0, 5e3, 500)
    table.to_csv(data := tmp_path / "houses.csv", index=False)
    flags = ["--methods", "all", "--repeats", "1", "--sizes", "40", "--jobs", "1"]
    done = command("compare", data, "-o", tmp_path / "out", *flags)
    results = pd.read_csv(tmp_path / "out" / "results.csv", index_col="method")
    assert {"guided", "random", "nystroem", "full", "forest"} <= set(results.index)
    assert results.r2.min() > 0.95 and "accuracy" not in results and "test R²" in done.out
    assert "'gasvm' is for classes" in refusal_of("compare", data, "-o", tmp_path / "no", "--methods", "gasvm")
