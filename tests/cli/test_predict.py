import csv
import io
import shutil

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import confusion_matrix

import memetic
from memetic.cli import tallies
from memetic.data import blocks
from memetic.data.dataset import read_dataset


def test_labels_come_as_the_user_spelled_them_and_scores_go_to_standard_error(command, plain_run):
    done = command("predict", plain_run.folder, plain_run.test)
    predicted, given = done.out.splitlines(), [line.split()[0] for line in plain_run.test.read_text().splitlines()]
    counts = confusion_matrix(given, predicted, labels=["-1", "+1"])
    assert counts.sum() == 300 and counts.trace() > 270
    assert f"accuracy {counts.trace() / 300:.4f}" in done.err
    assert [line.split()[1:3] for line in done.err.splitlines()[-2:]] == counts.astype(str).tolist()


def test_rows_without_labels_get_predictions_and_no_score(command, plain_run, tmp_path):
    (tmp_path / "new").write_text("".join(line[3:] for line in plain_run.test.read_text().splitlines(keepends=True)))
    done = command("predict", plain_run.folder, tmp_path / "new", "-o", tmp_path / "labels")
    assert vars(done) == {"status": 0, "out": "", "err": ""}
    assert (tmp_path / "labels").read_text() == command("predict", plain_run.folder, plain_run.test).out


def test_unknown_labels_are_refused_with_the_way_out(command, refusal_of, plain_run, tmp_path):
    (tmp_path / "new").write_text("0 1:10 3:-50\n")
    (tmp_path / "labels").write_text("earlier")
    arguments = ["predict", plain_run.folder, tmp_path / "new", "-o", tmp_path / "labels"]
    assert "--ignore-labels" in refusal_of(*arguments)
    assert (tmp_path / "labels").read_text() == "earlier" and len(list(tmp_path.iterdir())) == 2
    assert command(*arguments, "--ignore-labels").status == 0
    assert (tmp_path / "labels").read_text() in ("-1\n", "+1\n")


def test_decision_values_and_probabilities_are_the_models(command, plain_run):
    done = command("predict", plain_run.folder, plain_run.test, "--decision-values", "--probabilities")
    found, stored, X = (
        pd.read_csv(io.StringIO(done.out)),
        memetic.load(plain_run.folder),
        read_dataset(plain_run.test).X,
    )
    assert list(found) == ["label", "decision(+1)", "p(-1)", "p(+1)"]
    assert found["label"].tolist() == stored.predict(X).tolist()
    np.testing.assert_allclose(found["decision(+1)"], stored.decision_function(X), rtol=1e-6)
    np.testing.assert_allclose(found[["p(-1)", "p(+1)"]], stored.predict_proba(X), rtol=1e-6)


def test_every_row_of_a_table_is_predicted_and_the_labelled_ones_are_scored(command, table_run):
    done = command("predict", table_run.folder, table_run.data)
    right = sum(ours == theirs for ours, theirs in zip(done.out.splitlines(), table_run.kinds, strict=True))
    assert right > 600 and done.err.startswith(f"{right} of 720 labelled rows")
    assert "\x1b" not in done.err


def test_a_table_and_a_frame_are_matched_by_column_name(command, table_run, tmp_path):
    frame = pd.read_csv(table_run.data)[["side", "b", "a"]]
    frame.to_csv(tmp_path / "new.tsv", sep="\t", index=False)
    expected = command("predict", table_run.folder, table_run.data).out.splitlines()
    stored = memetic.load(table_run.folder)
    assert command("predict", table_run.folder, tmp_path / "new.tsv").out.splitlines() == expected
    assert stored.predict(frame).tolist() == expected
    assert stored.predict(frame[["a", "b", "side"]].to_numpy().tolist()).tolist() == expected
    assert stored.predict_proba(frame).shape == stored.decision_function(frame).shape == (900, 3)


@pytest.mark.parametrize("flags", [[], ["--probabilities"]])
def test_no_label_in_a_csv_file_is_a_formula(command, table_run, tmp_path, flags):
    command("predict", table_run.folder, table_run.data, "-o", tmp_path / "out.csv", *flags)
    with (tmp_path / "out.csv").open(newline="") as file:
        labels = {row[0] for row in csv.reader(file)}
    assert labels - {"label"} == {"'=1+1", *table_run.classes[1:]}


def test_the_output_never_replaces_the_data_or_the_model(refusal_of, plain_run, tmp_path):
    folder, data = shutil.copytree(plain_run.folder, tmp_path / "out"), shutil.copy(plain_run.test, tmp_path)
    for output in (data, folder / "model"):
        assert "would replace" in refusal_of("predict", folder, data, "-o", output)


def test_a_wrong_folder_or_output_is_refused(refusal_of, plain_run, tmp_path):
    assert "it is a file" in refusal_of("predict", plain_run.test, plain_run.folder)
    assert "cannot write to" in refusal_of("predict", plain_run.folder, plain_run.test, "-o", tmp_path / "no" / "file")
    assert "cannot write to" in refusal_of("predict", plain_run.folder, plain_run.test, "-o", tmp_path)


def test_past_thirty_classes_the_commonest_confusions_replace_the_matrix(command, write_libsvm, tmp_path):
    data = write_libsvm(tmp_path / "data", labels=[str(label) for label in range(32)])
    flags = ("-s", "0", "-c", "10", "-g", "0.5", "--max-size", "32", "--jobs", "1", "--method", "gasvm")
    command("select", data, "--test", data, *flags, "-o", tmp_path / "o")
    assert command("predict", tmp_path / "o", data).err.count(" predicted as ") == 10


def test_blocks_change_neither_the_output_nor_the_scores(command, table_run, monkeypatch):
    whole = command("predict", table_run.folder, table_run.data)
    monkeypatch.setattr(blocks, "BLOCK_CELLS", 1)
    assert command("predict", table_run.folder, table_run.data) == whole
    assert command("predict", table_run.folder, table_run.data, "--probabilities").out.count("label,") == 1
    monkeypatch.setattr(tallies, "MAX_MARGINS", 500)
    sampled = command("predict", table_run.folder, table_run.data).err.splitlines()
    assert "on a sample of" in sampled[1] and sampled[2:] == whole.err.splitlines()[2:]


def test_a_fault_in_a_late_block_leaves_no_output(refusal_of, table_run, tmp_path, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_CELLS", 1)
    (tmp_path / "new.csv").write_text(table_run.data.read_text() + "1,2\n")
    assert "line 902" in refusal_of("predict", table_run.folder, tmp_path / "new.csv")
