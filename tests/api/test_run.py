"""Interrupts, deadlines and checkpoints, set off by the run's own steps and never by the clock."""

import time
from itertools import count
from threading import Event
from types import SimpleNamespace

import numpy as np
import pytest
from sklearn.datasets import make_blobs
from sklearn.svm import SVC

from memetic import InputError, select_subset
from memetic.fit import run as run_module
from memetic.problem import deadline as deadline_module

X, y = make_blobs(2100, centers=[[0, 0], [2.5, 0], [1.2, 2.2]], cluster_std=0.6, random_state=0)
PHASES = ("prepare", "tune", "reference", "search", "rejoin", "finish", "refit", "report", "suspects")
METHODS = ("guided", "pca2ma", "masvm", "gasvm")


def select(rows=slice(None), **options):
    return select_subset(X[rows], y[rows], **{"max_size": 20, "gamma": 0.3, "random_state": 0, "n_jobs": 1} | options)


def assert_usable(selection):
    rows = selection.indices
    assert len(rows) <= 20 and set(y[rows]) == {0, 1, 2}
    assert np.mean(selection.predict(X) == y) > 0.7
    stock = SVC(**selection.svc_params).fit(selection.transform(X[rows]), y[rows])
    assert (
        selection.options["method"] != "guided" or stock.score(selection.transform(X), y) > 0.7
    )  # as published: AUC alone
    np.testing.assert_allclose(selection.predict_proba(X[:9]).sum(axis=1), 1)


@pytest.fixture(autouse=True)
def saving_at_every_step(monkeypatch):
    monkeypatch.setattr(run_module, "CHECKPOINT_SECONDS", 0)


@pytest.mark.parametrize("phase", PHASES)
@pytest.mark.parametrize("reason", ["interrupted", "time limit"])
def test_a_run_that_is_stopped_in_any_phase_gives_a_usable_subset(monkeypatch, phase, reason):
    stop = Event()
    monkeypatch.setattr(deadline_module, "time", SimpleNamespace(time=lambda: time.time() + 1e7 * stop.is_set()))
    options = {"interrupt": stop} if reason == "interrupted" else {"time_limit": 1e6}
    selection = select(on_phase=lambda name: stop.set() if name == phase else None, **options)
    assert stop.is_set()
    assert_usable(selection)
    if PHASES.index(phase) <= PHASES.index("refit"):
        assert selection.stop_reason == reason
    if PHASES.index(phase) <= PHASES.index("search"):
        assert len(selection.history) == 1


@pytest.mark.parametrize("method", METHODS[:2])
def test_so_does_one_that_is_interrupted_at_any_look_at_the_event(method):
    looks = count()
    select(
        slice(500), method=method, gamma=None, report=False, interrupt=SimpleNamespace(is_set=lambda: next(looks) < 0)
    )
    for last in np.linspace(0, 0.99 * next(looks), 8):
        calls = count()
        interrupt = SimpleNamespace(is_set=lambda calls=calls, last=last: next(calls) >= last)
        assert_usable(select(slice(500), method=method, gamma=None, report=False, interrupt=interrupt))


def test_cross_validation_that_is_cut_short_gives_no_score_and_keeps_the_subset():
    stop = Event()
    selection = select(slice(500), interrupt=stop, on_phase=lambda name: stop.set() if name == "report" else None)
    assert selection.report is None
    np.testing.assert_array_equal(selection.indices, select(slice(500), report=False).indices)


@pytest.mark.parametrize("method", METHODS)
def test_a_broken_run_resumes_to_the_same_rows_and_only_on_the_same_input(tmp_path, method):
    def crash(entry):
        if entry["generation"] == 2:
            raise KeyboardInterrupt

    options, entries = {"method": method, "report": False, "gamma": None}, []
    whole = select(slice(500), **options)
    options["checkpoint"] = tmp_path / "state"
    with pytest.raises(KeyboardInterrupt):
        select(slice(500), callback=crash, **options)
    with pytest.raises(InputError, match="the data"):
        select(slice(1, 501), **options)
    with pytest.raises(InputError, match="max_size"):
        select(slice(500), max_size=15, **options)
    resumed = select(slice(500), callback=entries.append, **options)
    assert entries[0]["generation"] == 3
    np.testing.assert_array_equal(resumed.indices, whole.indices)
    assert resumed.svc_params == whole.svc_params


@pytest.mark.parametrize("phase", PHASES[1:5])
def test_work_that_an_interrupt_cut_short_is_not_resumed_from(tmp_path, phase):
    stop, options = Event(), {"rows": slice(500), "report": False}
    select(
        checkpoint=tmp_path / "state",
        interrupt=stop,
        on_phase=lambda name: stop.set() if name == phase else None,
        **options,
    )
    np.testing.assert_array_equal(select(checkpoint=tmp_path / "state", **options).indices, select(**options).indices)


def test_a_resumed_run_that_is_interrupted_at_once_keeps_what_was_found(tmp_path):
    stop = Event()
    whole = select(checkpoint=tmp_path / "state")
    stop.set()
    resumed = select(checkpoint=tmp_path / "state", interrupt=stop)
    assert resumed.stop_reason == "interrupted" and resumed.history == whole.history
    assert_usable(resumed)


def test_a_damaged_checkpoint_is_refused_and_left_as_it_is(tmp_path):
    (tmp_path / "state").write_bytes(b"half a file")
    with pytest.raises(InputError, match=r"damaged.*remove it"):
        select(checkpoint=tmp_path / "state")
    assert (tmp_path / "state").read_bytes() == b"half a file"
