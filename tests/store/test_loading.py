"""The folders here are never regenerated: every release must open them, and predict the same from them."""

import io
import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import memetic
from memetic.cli.main import main

STORED = Path(__file__).with_name("format-1")


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(STORED / "result", tmp_path / "result")


def edit_record(folder, change):
    record = json.loads((folder / "selection.json").read_text())
    change(record)
    (folder / "selection.json").write_text(json.dumps(record))


def assert_predicts_as_it_did(folder):
    stored, rows = memetic.load(folder), pd.read_csv(STORED / "new.csv")
    expected = pd.read_csv(STORED / "expected.csv")
    assert stored.predict(rows).tolist() == expected["label"].tolist()
    np.testing.assert_allclose(stored.decision_function(rows), expected.filter(like="decision("), atol=1e-4)
    np.testing.assert_allclose(stored.predict_proba(rows), expected.filter(like="p("), atol=1e-4)


def test_a_folder_of_format_1_predicts_as_it_did():
    assert_predicts_as_it_did(STORED / "result")


def test_three_files_are_enough_whatever_their_line_ends(folder):
    for file in folder.iterdir():
        if file.name in ("selection.json", "range", "model"):
            file.write_text(file.read_text(), newline="\r\n")
        else:
            file.unlink()
    assert_predicts_as_it_did(folder)


def test_keys_that_a_later_release_adds_are_ignored(folder):
    edit_record(
        folder, lambda record: [part.update(novelty=1) for part in (record, record["scores"], record["options"])]
    )
    assert_predicts_as_it_did(folder)


def test_a_newer_format_asks_for_an_upgrade(folder):
    (folder / "selection.json").write_text('{"format": 99}')
    with pytest.raises(memetic.InputError, match=r"has format 99.*upgrade"):
        memetic.load(folder)


@pytest.mark.parametrize("name", ["selection.json", "range", "model"])
@pytest.mark.parametrize("damage", [None, lambda text: text[:-3], lambda _: b"", lambda _: b"\x80\x04pickle"])
def test_a_missing_or_damaged_file_is_named(folder, name, damage):
    file = folder / name
    file.write_bytes(damage(file.read_bytes())) if damage else file.unlink()
    with pytest.raises(memetic.InputError, match=name):
        memetic.load(folder)


@pytest.mark.parametrize("value", [None, "text", [], {}, -1])
@pytest.mark.parametrize("key", ["format", "svc", "labels", "checksums", "calibration", "schema"])
def test_a_damaged_record_is_refused(folder, key, value):
    edit_record(folder, lambda record: record.update({key: value}))
    with pytest.raises(memetic.InputError, match=r"selection\.json is damaged"):
        memetic.load(folder)


@pytest.mark.parametrize("kind", ["libsvm", "csv"])
def test_a_released_folder_of_each_kind_predicts_from_a_file_as_it_did(kind, tmp_path):
    home, written = STORED.with_name("released") / kind, tmp_path / "predicted.csv"
    flags = ["--decision-values", "--probabilities", "--quiet", "-o", str(written)]
    assert main(["predict", str(home / "result"), str(home / f"new.{kind}"), *flags]) == 0
    pd.testing.assert_frame_equal(pd.read_csv(written), pd.read_csv(home / "expected.csv"), atol=1e-4)


FORMAT_2 = {"table": ("parquet", "--decision-values", "--probabilities"), "regression": ("csv", "--interval", "0.9")}


@pytest.mark.parametrize("kind", FORMAT_2)
def test_a_folder_of_format_2_predicts_as_it_did(kind, command):
    """The table has a bent column, a time axis, groups, durations, times of day and integer categories."""
    home, (suffix, *flags) = STORED.with_name("format-2") / kind, FORMAT_2[kind]
    done = command("predict", home / "result", home / f"new.{suffix}", *flags)
    expected = pd.read_csv(home / "expected.csv")
    pd.testing.assert_frame_equal(pd.read_csv(io.StringIO(done.out)), expected, rtol=1e-4, atol=1e-3)
    rows = getattr(pd, f"read_{suffix}")(home / f"new.{suffix}")
    predicted = pd.Series(memetic.load(home / "result").predict(rows).tolist())
    pd.testing.assert_series_equal(predicted, expected.iloc[:, 0], rtol=1e-4, check_names=False)


@pytest.mark.parametrize("kind", FORMAT_2)
def test_a_folder_of_format_2_is_exported_resized_and_updated(kind, command, tmp_path):
    home = STORED.with_name("format-2") / kind
    data, folder = home / f"train.{FORMAT_2[kind][0]}", home / "result"
    assert command("export", folder, "-o", tmp_path / "model.h").status == 0
    assert command("select", data, "--from", folder, "--max-size", "14", "-o", tmp_path / "same").status == 0
    assert (tmp_path / "same" / "indices.txt").read_text() == (folder / "indices.txt").read_text()
    assert command("select", data, "--update", folder, "-o", tmp_path / "later", "--jobs", "1").status == 0
    assert memetic.load(tmp_path / "later").update.new_rows == 0
