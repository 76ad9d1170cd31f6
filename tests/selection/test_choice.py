from dataclasses import replace

import numpy as np
import pytest

from memetic.evolution.fitness import evaluate
from memetic.evolution.individual import Child, Individual
from memetic.evolution.methods import METHODS
from memetic.evolution.search import Search
from memetic.evolution.stopping import Deadline
from memetic.selection.choice import choose, graduate, whole_instead
from memetic.svm.kernel import Kernel
from memetic.svm.settings import Settings

SETTINGS = Settings(Kernel("rbf", 0.5), 10.0)
JUDGES = 500


@pytest.fixture
def problem(pose, mislabelled):
    X, truth, _ = mislabelled
    return replace(pose(X, truth)[0], validation=np.arange(JUDGES))


@pytest.fixture
def small(pose, mislabelled):
    X, truth, _ = mislabelled
    return pose(X[:600], truth[:600])[0]


def seen(size, error, unseen_loss=0.2, misses=25):
    """An individual with these scores, and no machine."""
    losses, hits = np.full(JUDGES, unseen_loss), np.arange(JUDGES) >= misses
    return Individual(np.arange(size), SETTINGS, None, False, 0.9, 0.9, error, error, losses, hits, 0.9)


def drawn(problem, size):
    return evaluate(problem, Child(problem.draw(size, np.random.default_rng(0)).rows, SETTINGS), by_loss=True)


def test_the_smallest_that_is_as_good_as_the_best_is_chosen(problem):
    frontier = [seen(400, 0.1), seen(50, 0.1002), seen(10, 0.12)]
    assert len(choose(frontier, problem, "auc", is_sparing=False)) == 50


def test_a_smaller_one_that_is_clearly_less_accurate_is_not_as_good(problem):
    assert len(choose([seen(400, 0.1), seen(50, 0.1002, misses=35)], problem, "auc", is_sparing=False)) == 400


@pytest.mark.parametrize(("metric", "size"), [("auc", 50), ("accuracy", 200), ("balanced", 200)])
def test_validation_rows_refute_the_fittest_by_the_metric(problem, metric, size):
    frontier = [seen(400, 0.05, 0.4, misses=60), seen(200, 0.08, 0.3, misses=10), seen(50, 0.1, 0.2, misses=40)]
    assert len(choose(frontier, problem, metric, is_sparing=False)) == size


@pytest.mark.parametrize(("is_sparing", "misses", "size"), [(True, 26, 900), (True, 40, 4000), (False, 26, 4000)])
def test_thousands_of_rows_must_buy_accuracy_unless_the_user_allowed_them(problem, is_sparing, misses, size):
    assert len(choose([seen(4000, 0.05), seen(900, 0.08, misses=misses)], problem, "auc", is_sparing)) == size


def test_a_poor_subset_of_small_data_yields_to_all_support_vectors_if_they_fit(small):
    poor = drawn(small, 6)
    whole, child = whole_instead(poor, small, SETTINGS, ceiling=600)
    assert whole.unseen_hits.mean() > 0.95 > poor.unseen_hits.mean()
    assert not np.isin(whole.rows, small.validation).any()
    assert np.isin(child.rows, small.validation).any()
    assert whole_instead(poor, small, SETTINGS, ceiling=len(child.rows) - 1) is None


def test_a_few_rows_that_validate_well_are_trusted(small):
    good = replace(drawn(small, 6), unseen_losses=np.zeros(len(small.validation)))
    assert whole_instead(good, small, SETTINGS, ceiling=600) is None


@pytest.mark.parametrize(("size", "ceiling"), [(10, 10), (10, 100), (150, 160)])
def test_graduation_improves_a_subset_within_the_ceiling(small, size, ceiling):
    chosen = drawn(small, size)
    search = Search(METHODS["guided"], chosen.settings, True, True, ceiling, 0)
    child = graduate(chosen, small, search, Deadline(), np.random.default_rng(0))
    assert len(child.rows) <= ceiling
    assert (np.diff(child.rows) > 0).all()
    assert evaluate(small, child, by_loss=True).loss < chosen.loss
