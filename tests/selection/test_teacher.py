from dataclasses import replace
from threading import Event

import numpy as np
import pytest

from memetic import select_subset
from memetic.evolution.stopping import Deadline
from memetic.selection import run
from memetic.selection.task import rejoined
from memetic.selection.teacher import without_wrong_labels
from memetic.svm.kernel import Kernel
from memetic.svm.settings import Settings

SETTINGS = Settings(Kernel("rbf", 0.5), 4.0)


def taught(problem, options, noise=0.15, deadline=None):
    """Which rows the teacher keeps, and its settings."""
    problem, settings = without_wrong_labels(
        replace(problem, noise=noise), SETTINGS, options, deadline or Deadline(), np.random.default_rng(0)
    )
    return np.isin(np.arange(len(problem.labels)), np.concatenate(rejoined(problem).groups)), settings


def test_flipped_rows_are_left_out_and_sound_ones_stay(pose, mislabelled):
    X, truth, y = mislabelled
    kept, _ = taught(*pose(X, y))
    assert kept[y != truth].mean() < 0.1
    assert kept[y == truth].mean() > 0.95


def test_a_rare_class_that_the_teacher_disbelieves_stays_whole(pose, mislabelled):
    X, _, y = mislabelled
    kept, _ = taught(*pose(X, np.where(np.arange(len(y)) < 8, 2, y)))
    assert kept[:8].all()
    assert kept.mean() < 0.9


def test_a_given_gamma_is_kept(pose, mislabelled):
    X, _, y = mislabelled
    _, settings = taught(*pose(X, y, gamma=0.5))
    assert (settings.kernel, settings.C) == (SETTINGS.kernel, SETTINGS.C)


@pytest.mark.parametrize("reason", [{"noise": 0.0}, {"deadline": Deadline(0)}], ids=["no noise", "no time"])
def test_all_rows_stay(pose, mislabelled, reason):
    X, _, y = mislabelled
    kept, settings = taught(*pose(X, y), **reason)
    assert kept.all()
    assert settings is SETTINGS


def test_a_resumed_run_that_is_interrupted_at_once_still_leaves_them_out(mislabelled, tmp_path, monkeypatch):
    monkeypatch.setattr(run, "CHECKPOINT_SECONDS", 0)
    (X, truth, y), interrupt = mislabelled, Event()
    options = {"max_size": np.int64(20), "report": False, "random_state": 0, "n_jobs": 1, "interrupt": interrupt}
    select_subset(X, y, checkpoint=tmp_path / "state", callback=lambda _: interrupt.set(), **options)
    assert (tmp_path / "state").exists()
    resumed = select_subset(X, y, checkpoint=tmp_path / "state", **options)
    assert resumed.stop_reason == "interrupted"
    assert (resumed.predict(X) == truth).mean() > 0.9


def test_a_run_that_had_no_time_for_the_teacher_is_not_saved(tmp_path):
    hurried = run.Run(Deadline(0), checkpoint=tmp_path / "state")
    with hurried.preparing(0.3, is_resumed=False) as deadline:
        assert deadline()
    assert hurried.checkpoint is None
