"""Labels that are neither text nor plain numbers are classes too, from the search to the stored result."""

from datetime import date
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from onnxruntime import InferenceSession

import memetic

QUICK = {"max_size": 30, "C": 10.0, "gamma": 0.5, "random_state": 0, "n_jobs": 1}
X = pd.DataFrame(np.random.default_rng(0).uniform(0, 15, (240, 2)), columns=["a", "b"])
CODES = (X.a // 5).astype(int).to_numpy()
DAYS = ["2023-12-31", "2024-01-01", "2024-02-01"]

LABELS = {
    "intervals": (pd.cut(X.a, [0, 5, 10, 15]), ["(0, 5]", "(5, 10]", "(10, 15]"]),
    "timestamps": (pd.Series(pd.to_datetime(DAYS)[CODES]), DAYS),
    "nanoseconds": (np.array(DAYS, "datetime64[ns]")[CODES], DAYS),
    "zoned": (pd.Series(pd.to_datetime(DAYS, utc=True)[CODES]), [f"{day} 00:00:00+00:00" for day in DAYS]),
    "dates": ([date.fromisoformat(DAYS[code]) for code in CODES], DAYS),
    "months": (pd.Series(pd.PeriodIndex(DAYS, freq="M")[CODES]), [day[:7] for day in DAYS]),
    "durations": (pd.Series(pd.to_timedelta([2, 9, 10], "D")[CODES]), ["2 days", "9 days", "10 days"]),
    "decimals": ([Decimal(code) / 2 for code in CODES.tolist()], [0, 0.5, 1]),
    "whole decimals": ([Decimal(5 * code) for code in CODES.tolist()], [0, 5, 10]),
}


@pytest.fixture(scope="module", params=LABELS)
def run(request):
    y, written = LABELS[request.param]
    selection = memetic.select_subset(X, y, test=(X, y), class_weight="balanced", **QUICK)
    return y, selection, np.array(written)[np.searchsorted(selection.classes, selection.predict(X))]


def test_the_originals_come_back(run):
    y, selection, _ = run
    assert np.mean(selection.predict(X) == np.asarray(y)) == selection.report.model.accuracy > 0.85
    assert (selection.to_sklearn().predict(X) == selection.predict(X)).all()


def test_files_hold_them_as_pandas_writes_them(run, command, tmp_path):
    _, selection, written = run
    selection.save(tmp_path / "out")
    stored = memetic.load(tmp_path / "out")
    assert stored.predict(X).tolist() == written.tolist()
    np.testing.assert_allclose(stored.predict_proba(X), selection.predict_proba(X), atol=1e-4)
    selection.export(tmp_path / "m.onnx")
    labels = InferenceSession(tmp_path / "m.onnx").run(None, {"features": X.to_numpy(np.float32)})[0]
    assert labels.tolist() == written.tolist()
    assert command("export", tmp_path / "out", "-o", tmp_path / "m.h").status == 0


def test_a_file_is_scored_against_classes_that_are_not_in_the_order_of_their_text(command, tmp_path):
    y = LABELS["intervals"][0].rename("band")
    selection = memetic.select_subset(X, y, report=False, class_weight={y[0]: 2}, **QUICK)
    selection.save(tmp_path / "out")
    X.assign(band=y).to_csv(tmp_path / "new.csv", index=False)
    done = command("predict", tmp_path / "out", tmp_path / "new.csv", "--explain")
    assert done.err.startswith(f"{np.sum(selection.predict(X) == y)} of 240 labelled rows are right")
    assert memetic.load(tmp_path / "out").schema.format == 3
    assert memetic.select_subset(X, y, start=tmp_path / "out", report=False).params == selection.params


def test_a_stored_result_knows_its_rows_again(run, tmp_path):
    y, selection, _ = run
    selection.save(tmp_path)
    update = memetic.select_subset(X, y, start=tmp_path, report=False, n_jobs=1).update
    assert (update.new_rows, update.retuned) == (0, None)


def test_the_estimator_takes_them(run):
    y, selection, _ = run
    classifier = memetic.MemeticSVC(metric="f1_macro", **QUICK).fit(X, y)
    assert classifier.score(X, y) > 0.85
    assert (classifier.classes_ == selection.classes).all()
    assert (classifier.classes_[classifier.predict_proba(X).argmax(axis=1)] == classifier.predict(X)).all()


def test_durations_that_seldom_repeat_are_a_target_in_seconds():
    selection = memetic.select_subset(X, pd.to_timedelta(X.a, "m"), report=False, **QUICK | {"C": 1e4})
    assert np.mean(np.abs(selection.predict(X) - 60 * X.a)) < 60
