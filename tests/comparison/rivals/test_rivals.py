from dataclasses import replace
from functools import partial
from itertools import count
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import sparse

from memetic import InputError
from memetic.comparison.entry import Unaffordable, scores_of
from memetic.comparison.repeat import SIZED_RIVALS
from memetic.comparison.rivals import learners, stock
from memetic.comparison.rivals.geometric import nearest_enemy_rows
from memetic.comparison.rivals.stock import best_random_rows, selected_rows, tuned_entry
from memetic.data.rows import Rows

RIVALS = SIZED_RIVALS | {"best-random": partial(best_random_rows, seconds=50)}


@pytest.fixture(autouse=True)
def a_second_for_each_draw(monkeypatch):
    """So that the number of samples does not depend on the machine's speed."""
    monkeypatch.setattr(stock, "time", SimpleNamespace(perf_counter=count().__next__))


def accuracy(entry, data):
    return scores_of(entry.voter, *data).accuracy


@pytest.mark.parametrize("name", RIVALS)
def test_a_rival_keeps_to_its_size_and_learns_many_classes(name, blobs, rng):
    entry = RIVALS[name](*blobs, 24, rng)
    assert entry.rows == 24
    assert len(entry.voter.classes) == 4
    assert accuracy(entry, blobs) > 0.85


@pytest.mark.parametrize("name", RIVALS)
def test_a_rival_takes_wide_sparse_rows(name, for_rivals, rng):
    labels = np.arange(120) % 2
    X = sparse.hstack([sparse.random_array((120, 1500), density=0.004, rng=rng), 3 * np.eye(2)[labels]], format="csr")
    data = for_rivals(sparse.csr_array(X), labels)
    assert accuracy(RIVALS[name](*data, 20, rng), data) > 0.9


@pytest.mark.parametrize("name", RIVALS)
def test_a_rival_may_be_given_every_row_of_data_that_is_mostly_copies(name, for_rivals, rng):
    labels = np.arange(12) % 2
    data = for_rivals(labels[:, None] * 1.0, labels)
    assert accuracy(RIVALS[name](*data, 12, rng), data) == 1


def test_the_best_of_many_samples_beats_its_first(moons):
    rng = np.random.default_rng(1)
    first = tuned_entry(*moons, moons[0].draw(8, rng), rng)
    assert accuracy(best_random_rows(*moons, 8, np.random.default_rng(1), 300), moons) > accuracy(first, moons)


def test_nearest_enemies_lie_along_the_border_and_not_on_wrong_labels(for_rivals, rng):
    X = rng.uniform(-1, 1, (1000, 2))
    labels = ((X[:, 0] > 0) ^ (np.arange(1000) < 20)).astype(int)
    entry = nearest_enemy_rows(*for_rivals(X, labels), 16, rng)
    assert np.abs(entry.voter.support_vectors[:, 0]).max() < 0.3


@pytest.mark.parametrize("learner", [learners.forest, learners.boosting, learners.linear])
def test_another_learner_takes_sparse_rows_and_a_lone_class_and_is_scored_by_its_own_predictions(learner, blobs, rng):
    rows, task = blobs
    entry = learner(replace(rows, X=sparse.csr_array(rows.X)), task, rng, np.inf)
    X = rng.normal(size=(400, 5))
    assert accuracy(entry, blobs) > 0.9
    assert (
        scores_of(entry.voter, Rows.of(X, entry.voter.estimator.predict(X), rows.classes, rows.schema), task).accuracy
        == 1
    )


def test_boosting_counts_four_parameters_for_a_tree_of_one_split(for_rivals, rng):
    labels = np.arange(200) % 2
    entry = learners.boosting(*for_rivals(labels[:, None] * 1.0, labels), rng, np.inf)
    assert entry.parameters == 4 * entry.voter.estimator.n_iter_


@pytest.mark.parametrize("rows", [None, [0.0, 1.0], [-1, 0, 1], [800], []])
def test_a_selector_must_return_positions(rows, moons, rng):
    with pytest.raises(InputError, match="'mine' must return a list of positions"):
        selected_rows("mine", lambda *_: rows, *moons, 10, rng)


def test_a_selector_must_return_every_class(moons, rng):
    with pytest.raises(InputError, match="a row of each class"):
        selected_rows("mine", lambda X, y, size, rng: np.flatnonzero(y), *moons, 10, rng)


def test_the_full_svm_trains_on_all_rows_or_says_how_long_that_would_take(moons, rng, monkeypatch):
    monkeypatch.setattr(stock, "PILOT_ROWS", 100)
    assert stock.full_svm(*moons, rng, np.inf).rows == len(moons[0])
    with pytest.raises(Unaffordable, match="seconds on 800 rows"):
        stock.full_svm(*moons, rng, 0)
