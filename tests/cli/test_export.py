import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from onnxruntime import InferenceSession
from sklearn.datasets import make_blobs

import memetic
from memetic.data.arrays import dense
from memetic.data.dataset import read_dataset

FOLDERS = Path(__file__).parents[1] / "store"


def onnx_labels(command, folder, data, path):
    assert command("export", folder, "-o", path, "-q").out == ""
    X = read_dataset(data, schema=memetic.load(folder).schema, keep_unlabelled=True).X
    return InferenceSession(path).run(None, {"features": dense(X).astype(np.float32)})[0].tolist(), X


def test_the_module_runs_and_tells_the_size_and_the_agreement(table_run, tmp_path):
    arguments = [sys.executable, "-m", "memetic.export", table_run.folder, "-o", tmp_path / "kinds.h"]
    out = subprocess.check_output(arguments, text=True, cwd=Path(memetic.__file__).parents[1])
    assert re.search(r"at most [\d,]+ bytes once compiled\n.* on \d,\d+ of \d,\d+ rows", out)
    header = (tmp_path / "kinds.h").read_text()
    assert "int kinds_predict(const float *features);" in header and '"side": 1 if it is "up", else 0' in header


@pytest.mark.parametrize("name", ["format-1", "released/csv", "released/libsvm"])
def test_folders_of_format_1_export(command, name, tmp_path):
    folder, (data,) = FOLDERS / name / "result", (FOLDERS / name).glob("new.*")
    labels, X = onnx_labels(command, folder, data, tmp_path / "m.onnx")
    assert labels == memetic.load(folder).predict(X).tolist()
    assert command("export", folder, "-o", tmp_path / "m.h").status == 0


def test_a_folder_with_a_bend_and_a_counter_exports(command, write_libsvm, tmp_path):
    data, out = write_libsvm(tmp_path / "rows.libsvm"), tmp_path / "out"
    lines = [*data.read_text().splitlines(), "+1 1:1e9 3:5"]
    data.write_text("".join(f"{line} 4:{row}\n" for row, line in enumerate(lines, 1)))
    command("select", data, "--test", data, "--max-size", "12", "--jobs", "1", "-o", out)
    stored = memetic.load(out)
    assert stored.scaler.bends and stored.schema.counters
    _, X = onnx_labels(command, out, data, tmp_path / "m.onnx")
    X = dense(X) + np.array([0, 0, 0, 500])
    labels = InferenceSession(tmp_path / "m.onnx").run(None, {"features": X.astype(np.float32)})[0]
    assert labels.tolist() == stored.predict(X).tolist()


def test_a_bad_destination_is_refused_and_nothing_is_written(refusal_of, plain_run, tmp_path):
    assert "must end in .h" in refusal_of("export", plain_run.folder, "-o", tmp_path / "m.c")
    assert "cannot write to" in refusal_of("export", plain_run.folder, "-o", tmp_path / "absent" / "m.h")
    assert list(tmp_path.iterdir()) == []


def test_a_stored_table_gives_a_pipeline_for_its_frames(table_run):
    stored, frame = memetic.load(table_run.folder), pd.read_csv(table_run.data)
    assert stored.to_sklearn().predict(frame).tolist() == stored.predict(frame).tolist()


def test_a_selection_in_memory_exports_as_its_folder_does(tmp_path):
    X, y = make_blobs(400, centers=3, cluster_std=3, random_state=0)
    selection = memetic.select_subset(X, y, max_size=15, n_jobs=1, random_state=0)
    selection.save(tmp_path / "out")
    stored = memetic.load(tmp_path / "out")
    assert selection.export(tmp_path / "a.h").n_bytes == stored.export(str(tmp_path / "b.h")).n_bytes
    assert selection.to_sklearn().predict(X).tolist() == selection.predict(X).tolist()


def test_a_regression_exports_and_is_explained(command, tmp_path):
    data, out = tmp_path / "rows.libsvm", tmp_path / "out"
    points = np.random.default_rng(0).normal(size=(300, 2))
    y = 50 + 9 * np.sin(points[:, 0]) + points[:, 1]
    memetic.select_subset(points, y, task="regression", max_size=20, n_jobs=1, random_state=0).save(out)
    data.write_text("".join(f"1:{a:.4f} 2:{b:.4f}\n" for a, b in points))
    values, X = onnx_labels(command, out, data, tmp_path / "m.onnx")
    stored = memetic.load(out)
    np.testing.assert_allclose([values, stored.to_sklearn().predict(X)], [stored.predict(X)] * 2, atol=0.05)
    assert command("export", out, "-o", tmp_path / "m.h").status == 0
    assert "float m_predict(" in (tmp_path / "m.h").read_text()
    header, first, *_ = (line.split(",") for line in command("predict", out, data, "--explain").out.splitlines())
    assert header[1] == "for1" and len(first) == len(header) and int(first[1]) in stored.indices
    assert float(first[2]) > 0 > float(first[8])
