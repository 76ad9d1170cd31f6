"""The printed commands, pasted into a shell, with LIBSVM's own programs."""

import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from sklearn.datasets import load_svmlight_file
from sklearn.svm import SVC

import memetic
from memetic.cli.terminal import quote
from memetic.data.dataset import read_dataset

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(
        not all(map(shutil.which, ["bash", "svm-train", "svm-scale", "svm-predict"])), reason="needs LIBSVM's programs"
    ),
]


def paste(summary, *programs):
    lines = [line.strip() for line in summary.partition("\nWrote ")[2].splitlines()[1:]]
    chosen = [line for line in lines if line.startswith(programs or "")]
    subprocess.run(["bash", "-ec", "\n".join(chosen)], check=True, capture_output=True)


def svm_predict(rows, model):
    subprocess.run(["svm-predict", rows, model, "predicted"], check=True, capture_output=True)
    return np.loadtxt("predicted")


@pytest.fixture
def select(command, write_libsvm, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(flags="", **shape):
        write_libsvm(Path("train"), **shape), write_libsvm(Path("test"), 400, seed=1, **shape)
        done = command(*f"select train --test test -o out --max-size 30 --jobs 1 {flags}".split())
        assert done.status == 0, done.err
        return done.out

    return run


@pytest.mark.parametrize(
    ("flags", "labels"),
    [
        ("-t 0", ("-1", "+1")),
        ("-t 1 -d 2 -r 1 -e 0.0001", ("1", "2")),
        ("-t 2 -w-1 3 -w1 0.5", ("+1", "-1")),
        ("-t 3 -r -0.5 -g 0.1 -c 10", ("0", "1")),
        ("--weight balanced", ("7", "-2", "0", "30")),
        ("--method pca2ma --scale minmax", ("3", "1", "2")),
    ],
)
def test_libsvm_predicts_as_we_do_and_retrains_as_a_stock_svc(select, command, flags, labels):
    paste(select(flags, labels=labels), "svm-")
    ours = np.array(command("predict", "out", "test").out.split(), float)
    assert np.mean(np.loadtxt("out/predictions.txt") != ours) <= 0.003  # svm-scale writes six digits

    svc = json.loads(Path("out/selection.json").read_text())["svc"]
    svc["class_weight"] = svc["class_weight"] and {float(label): w for label, w in svc["class_weight"].items()}
    (X, y), (X_new, _) = (load_svmlight_file(f"out/{name}.scaled", n_features=3) for name in ("subset", "new"))
    stock = SVC(**svc).fit(X.toarray(), y).predict(X_new.toarray())
    assert np.mean(svm_predict("out/new.scaled", "out/subset.model") != stock) <= 0.01


@pytest.mark.parametrize(
    ("shape", "flags"),
    [
        ({"labels": ("0.5", "1.5", "2")}, "-w1.5 2"),
        ({"labels": ("1", "5000000000")}, ""),
        ({"indices": (7, 4294967296)}, ""),
        ({"indices": (0, 1)}, ""),
    ],
)
def test_renumbered_files_work_in_libsvm_and_svm_scale_is_not_offered(select, command, shape, flags):
    summary = select(flags, **shape)
    assert "svm-scale" not in summary
    paste(summary, "svm-train")
    assert command("transform", "out", "test", "-o", "scaled").status == 0
    stored, record = memetic.load("out"), json.loads(Path("out/selection.json").read_text())
    X = read_dataset("test", schema=stored.schema).X
    assert record["input_indices"] == ([7, 4294967296] if X.shape[1] > 3 else None)
    label_of = dict(zip(record["libsvm_labels"], record["labels"], strict=True))
    assert [label_of[number] for number in svm_predict("scaled", "out/model")] == stored.predict(X).tolist()
    assert np.mean(svm_predict("scaled", "out/subset.model") == svm_predict("scaled", "out/model")) > 0.9


def test_svm_train_meets_the_classes_in_the_models_order_and_so_breaks_ties_alike(select):
    paste(select(labels=("7", "-2", "1", "30", "-1")), "svm-train")
    for model in ("model", "subset.model"):
        assert "\nlabel -2 -1 1 7 30\n" in Path("out", model).read_text()


def test_a_bent_result_is_scaled_for_libsvm_by_transform(command, write_libsvm, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    train = write_libsvm(Path("train"))
    train.write_text(train.read_text() + "+1 1:1e9 3:5\n")
    done = command(*["select", "train", "--test", "train", "-o", "out", "--max-size", "30", "--jobs", "1"])
    assert "svm-scale" not in done.out
    paste(done.out.partition("# take another")[0])
    ours = np.array(command("predict", "out", "train").out.split(), float)
    assert np.loadtxt("out/predictions.txt").tolist() == ours.tolist()


def test_every_command_works_as_pasted_whatever_the_files_are_called(command, write_libsvm, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_libsvm(Path("-it's $HOME; a\x1b[2J.txt"), 2100)
    done = command("select", '--output=-my "out"', "--max-size", "30", "--jobs", "1", "--", "-it's $HOME; a\x1b[2J.txt")
    assert "\x1b" not in done.out + done.err
    paste(done.out)
    assert {"predictions.txt", "subset.model", "new.scaled"} <= {file.name for file in Path('-my "out"').iterdir()}


@pytest.mark.parametrize("name", ["a b", "é'\"\\", "new\nline\\'", "$(false)`false`", "~", "\udcff"])
def test_a_quoted_name_comes_back_from_the_shell_unchanged(name):
    echoed = subprocess.run(["bash", "-c", f"printf %s {quote(name)}"], capture_output=True).stdout
    assert echoed.decode(errors="surrogateescape") == name
