import json
from dataclasses import asdict

import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import load_svmlight_file, make_blobs

import memetic

X, CODES = make_blobs(500, n_features=3, centers=2, cluster_std=4, random_state=0)


def select(X, y, **options):
    return memetic.select_subset(X, y, max_size=15, test=(X, y), random_state=0, n_jobs=1, **options)


@pytest.fixture(scope="module")
def selection():
    return select(X, CODES)


def test_save_writes_the_commands_folder_less_the_page(selection, tmp_path):
    selection.save(tmp_path / "out")
    names = {"subset.libsvm", "subset.scaled", "indices.txt", "range", "model", "selection.json", "suspects.csv"}
    assert {file.name for file in (tmp_path / "out").iterdir()} == names
    rows, labels = load_svmlight_file(tmp_path / "out" / "subset.libsvm")
    assert rows.toarray().tolist() == X[selection.indices].tolist()
    assert labels.tolist() == CODES[selection.indices].tolist()


def test_all_that_a_selection_tells_comes_back(selection, tmp_path):
    selection.save(tmp_path)
    stored = memetic.load(tmp_path)
    for name in set(vars(selection)) - {"subset_X", "subset_y", "scaler", "model", "frontier", "suspects"}:
        np.testing.assert_equal(getattr(stored, name), getattr(selection, name), err_msg=name)
    np.testing.assert_equal(list(map(asdict, stored.frontier)), list(map(asdict, selection.frontier)))
    np.testing.assert_equal(asdict(stored.suspects), asdict(selection.suspects))
    np.testing.assert_allclose(stored.predict_proba(X), selection.predict_proba(X), atol=1e-5)


@pytest.mark.parametrize("classes", [["nö", "=yes"], [False, True], [0.5, 2.0], [-1.0, 1.0], [3, 2**40]])
def test_labels_of_any_kind_and_their_weights_come_back(classes, tmp_path):
    selection = select(X, np.array(classes)[CODES], class_weight={classes[1]: 2})
    selection.save(tmp_path)
    stored = memetic.load(tmp_path)
    assert stored.predict(X).dtype == selection.classes.dtype
    assert stored.predict(X).tolist() == selection.predict(X).tolist()
    assert stored.svc_params["class_weight"] == {classes[0]: 1, classes[1]: 2}


@pytest.mark.parametrize("width", [10**7, 2**40])
def test_wide_sparse_rows_stay_small_on_disk(width, tmp_path):
    columns = np.tile([3, 500, width - 1], len(X))
    wide = sparse.csr_array((X.ravel(), columns, np.arange(0, X.size + 1, 3)), shape=(len(X), width))
    selection = select(wide, CODES)
    selection.save(tmp_path)
    assert len((tmp_path / "range").read_text().splitlines()) == 5
    assert memetic.load(tmp_path).predict(wide).tolist() == selection.predict(wide).tolist()


def test_feature_weights_come_back_with_every_point(tmp_path):
    rows = np.random.default_rng(0).normal(size=(500, 8))
    labels = rows[:, 0] * rows[:, 1] > 0
    selection = memetic.select_subset(rows, labels, max_size=20, report=False, random_state=0, n_jobs=1)
    selection.save(tmp_path)
    points = json.loads((tmp_path / "selection.json").read_text())["frontier"]
    assert points[0]["feature_weights"] == selection.feature_weights.tolist()
    smallest = memetic.take_point(memetic.load(tmp_path), rows, labels, max_size=points[0]["size"], n_jobs=1)
    np.testing.assert_array_equal(smallest.feature_weights, selection.feature_weights)
    np.testing.assert_allclose(smallest.scaler.slope, selection.scaler.slope)


def test_a_frontier_without_calibrations_still_opens(selection, tmp_path):
    selection.save(tmp_path)
    record = json.loads((tmp_path / "selection.json").read_text())
    for point in record["frontier"]:
        del point["calibration"], point["adjustment"]
    (tmp_path / "selection.json").write_text(json.dumps(record))
    taken = memetic.take_point(memetic.load(tmp_path), X, CODES, max_size=len(selection.indices), n_jobs=1)
    np.testing.assert_allclose(taken.predict_proba(X), selection.predict_proba(X), atol=1e-5)


def test_save_replaces_an_earlier_result_only_when_asked(selection, tmp_path):
    selection.save(tmp_path)
    (tmp_path / "model").write_text("changed")
    with pytest.raises(memetic.InputError, match="overwrite=True"):
        selection.save(tmp_path)
    selection.save(tmp_path, overwrite=True)
    assert memetic.load(tmp_path).model.n_support == selection.model.n_support


def test_a_loaded_selection_gives_another_point_and_can_be_saved_again(selection, tmp_path):
    selection.save(tmp_path / "first")
    memetic.load(tmp_path / "first").save(tmp_path / "second")
    assert (tmp_path / "second" / "subset.libsvm").read_text() == (tmp_path / "first" / "subset.libsvm").read_text()
    smallest = selection.frontier[0].indices
    taken = memetic.take_point(memetic.load(tmp_path / "second"), X, CODES, max_size=len(smallest), n_jobs=1)
    assert taken.indices.tolist() == smallest.tolist()
