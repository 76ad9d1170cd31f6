import json

import numpy as np
import pytest
from sklearn.datasets import load_svmlight_file

import memetic
from memetic.data.dataset import read_dataset


@pytest.fixture
def spiked(tmp_path, write_libsvm):
    """The arguments of a run on data with one huge cell."""
    data = write_libsvm(tmp_path / "spiked.libsvm")
    data.write_text(data.read_text() + "+1 1:1e9 3:5\n")
    return ["select", data, "--test", data, "--max-size", "12", "--jobs", "1", "-o", tmp_path / "out"]


def test_the_subset_transforms_to_the_scaled_subset(command, plain_run):
    done = command("transform", plain_run.folder, plain_run.folder / "subset.libsvm")
    ours, stored = done.out.replace(":", " "), (plain_run.folder / "subset.scaled").read_text().replace(":", " ")
    np.testing.assert_allclose(np.array(ours.split(), float), np.array(stored.split(), float), atol=1e-12)


def test_a_table_gets_numbered_labels_and_a_line_for_every_row(command, table_run, tmp_path):
    done = command("transform", table_run.folder, table_run.data, "-o", tmp_path / "scaled")
    assert "written with the label 0: 180." in done.err
    (X, y), stored = load_svmlight_file(tmp_path / "scaled", zero_based=False), memetic.load(table_run.folder)
    assert y.tolist() == [sorted(table_run.classes).index(kind) if kind else 0 for kind in table_run.kinds]
    rows = read_dataset(table_run.data, schema=stored.schema, keep_unlabelled=True).X
    assert stored.model.predict(X).tolist() == stored.predict(rows).tolist()


def test_a_bent_result_is_format_2_without_a_range_and_keeps_each_columns_order(command, spiked, tmp_path):
    data, out = spiked[1], spiked[-1]
    assert command(*spiked).status == command("transform", out, data, "-o", tmp_path / "scaled").status == 0
    assert json.loads((out / "selection.json").read_text())["format"] == 2 and not (out / "range").exists()
    before, after = (load_svmlight_file(file)[0].toarray()[:, 0] for file in (data, tmp_path / "scaled"))
    assert (np.diff(after[np.argsort(before)]) >= 0).all() and after.max() < 10 * after.std()


def test_linear_scaling_gives_format_1_and_replaces_the_bent_scaling(command, spiked):
    out = spiked[-1]
    assert command(*spiked).status == command(*spiked, "--scale", "linear", "--overwrite").status == 0
    assert json.loads((out / "selection.json").read_text())["format"] == 1
    assert (out / "range").exists() and not (out / "scaling.json").exists()


def test_an_edited_scaling_is_refused(command, refusal_of, spiked):
    data, out = spiked[1], spiked[-1]
    command(*spiked)
    (out / "scaling.json").write_text((out / "scaling.json").read_text().replace("1", "2"))
    assert "scaling.json is damaged" in refusal_of("transform", out, data)


def test_the_data_is_never_replaced(refusal_of, plain_run):
    assert "would replace" in refusal_of("transform", plain_run.folder, plain_run.test, "-o", plain_run.test)
