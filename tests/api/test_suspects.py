import numpy as np
import pytest

from memetic import select_subset
from memetic.assess import suspects as suspects_module
from memetic.assess.suspects import find_suspects
from memetic.data.features import as_rows
from memetic.problem.deadline import Deadline
from memetic.problem.task import task_of

NAMES = np.array(["inside", "outside"])


@pytest.fixture(scope="module")
def selection(mislabelled):
    X, _, y = mislabelled
    return select_subset(X, NAMES[y], max_size=30, random_state=0, n_jobs=1)


@pytest.fixture
def in_chunks(selection, mislabelled, monkeypatch):
    monkeypatch.setattr(suspects_module, "CHUNK_ENTRIES", 1)
    X, _, y = mislabelled
    rows = as_rows(X, NAMES[y])
    found = selection.scaler, selection.model
    return lambda deadline: find_suspects(rows, task_of(rows), *found, deadline)[0]


def test_flipped_rows_are_found_and_come_first(selection, mislabelled):
    _, truth, y = mislabelled
    is_flipped, n_flipped = (y != truth)[selection.suspects.indices], (y != truth).sum()
    assert is_flipped.sum() > 0.9 * n_flipped
    assert is_flipped[: int(0.8 * n_flipped)].mean() > 0.98


def test_suspects_are_likelier_wrong_than_right_and_the_likeliest_come_first(selection, mislabelled):
    (X, _, y), suspects = mislabelled, selection.suspects
    predicted = selection.predict(X)
    assert (predicted != NAMES[y])[suspects.indices].all()
    assert np.array_equal(suspects.given, NAMES[y][suspects.indices])
    assert np.array_equal(suspects.suggested, predicted[suspects.indices])
    assert (np.diff([1, *suspects.scores, 0.5]) <= 0).all()
    assert suspects.n_examined == len(X)


def test_chunks_do_not_change_the_suspects(selection, in_chunks):
    assert sorted(in_chunks(Deadline()).indices) == sorted(selection.suspects.indices)


def test_past_the_deadline_only_the_first_chunk_is_examined(selection, in_chunks):
    hurried = in_chunks(Deadline(0))
    assert 0 < hurried.n_examined <= 700
    assert set(hurried.indices) == {row for row in selection.suspects.indices if row < hurried.n_examined}


def test_the_share_of_wrong_labels_is_told_and_the_model_is_not_misled(selection, mislabelled):
    X, truth, _ = mislabelled
    assert np.mean(selection.predict(X) == NAMES[truth]) > 0.96
    rng = np.random.default_rng(1)
    X = rng.normal(size=(15_000, 2))  # the share is counted on one row in sixteen
    y = ((X**2).sum(axis=1) > 1.4) ^ (rng.random(len(X)) < 0.15)
    larger = select_subset(X, y, max_size=30, C=1, gamma=0.5, report=False, random_state=0, n_jobs=1)
    assert larger.label_noise == pytest.approx(0.15, abs=0.05)
