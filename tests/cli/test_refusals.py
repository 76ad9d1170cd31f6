"""A refusal names its true cause, and leaves nothing in the way of the next try."""

import numpy as np
import pandas as pd
import pytest

from memetic.fit import run


@pytest.fixture
def rows():
    x = np.random.default_rng(0).uniform(-1, 3, 400)
    return pd.DataFrame({"x": x, "amount": 50 * x.clip(0) ** 2 + 0.01})


@pytest.fixture
def saved(tmp_path):
    def save(frame):
        frame.to_csv(tmp_path / "rows.csv", index=False)
        return tmp_path / "rows.csv", "-o", tmp_path / "out"

    return save


@pytest.mark.parametrize("name", ["select", "compare"])
@pytest.mark.parametrize(
    ("cells", "cause"),
    [("EUR", "is constant"), (1.5, "is constant"), (np.resize(["2024-01-31", "2024-02-29"], 400), "holds dates")],
)
def test_a_last_column_that_is_no_label_is_named(name, cells, cause, rows, saved, refusal_of):
    message = refusal_of(name, *saved(rows.assign(last=cells)))
    assert cause in message and "'last'" in message and "--label" in message


def test_a_constant_target_is_named(rows, saved, refusal_of):
    assert "'last' is constant" in refusal_of("select", *saved(rows.assign(last=2)), "-s", "3")


def test_dates_that_are_named_as_the_label_are_classes(rows, saved, command):
    days = np.where(rows.x > 1, "2024-01-31", "2024-02-29")
    assert command("select", *saved(rows.assign(day=days)), "--label", "day", "-c", "1", "-g", "1").status == 0


@pytest.mark.parametrize("flags", [[], ["--max-size", "20"]])
def test_a_tube_that_holds_every_target_is_named_first(flags, rows, saved, command):
    summary = command("select", *saved(rows), "-p", "500", "-c", "1", "-g", "1", *flags).out
    assert summary.startswith("Warning: A tube of epsilon 500 holds all targets") and "too few rows" not in summary


@pytest.mark.parametrize("name", ["select", "compare"])
def test_a_metric_that_refuses_the_predictions_blames_them_and_the_run_can_be_repeated(
    name, rows, saved, refusal_of, monkeypatch, tmp_path
):
    monkeypatch.setattr(run, "CHECKPOINT_SECONDS", 0)
    flags = ["-p", "30"] if name == "select" else ["--methods", "linear,guided", "--repeats", "1"]
    message = refusal_of(name, *saved(rows), "--metric", "neg_mean_gamma_deviance", *flags)
    assert "takes the targets, but not an SVR's predictions, which run from -" in message
    assert not (tmp_path / "out").exists()


def test_a_metric_that_refuses_the_targets_blames_them(rows, saved, refusal_of):
    arguments = saved(rows.assign(amount=rows.amount - 5))
    assert "cannot score these data" in refusal_of("select", *arguments, "--metric", "neg_mean_gamma_deviance")
