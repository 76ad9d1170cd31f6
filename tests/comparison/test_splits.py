import numpy as np
import pytest

from memetic import InputError, compare_methods
from memetic.comparison.repeat import Repeat, Tied
from memetic.comparison.tuning import folds_for
from memetic.data.features import as_rows
from memetic.options import Options
from memetic.problem.task import task_of


def repeat_of(X, y, number=0, **ties):
    whole = Tied.of(as_rows(X, y, **ties), Options())
    return Repeat(whole, task_of(whole.rows), None, Options(), number)


def test_a_repeat_tests_on_a_stratified_quarter_that_has_no_copy_in_training(rng):
    X, labels = np.repeat(rng.normal(size=(400, 3)), 3, axis=0), np.repeat(np.arange(400) < 40, 3).astype(int)
    first, second = (repeat_of(X, labels, number) for number in (0, 1))
    assert np.bincount(labels[first.held_out]).tolist() == [270, 30]
    assert not set(map(tuple, X[first.held_out])) & set(map(tuple, first.training.X))
    assert not np.array_equal(first.held_out, second.held_out)


def test_rows_too_few_to_split_are_refused():
    repeat = repeat_of(np.eye(2), np.arange(2))
    with pytest.raises(InputError, match="too few distinct rows"):
        _ = repeat.held_out


@pytest.mark.parametrize("tie", ["groups", "times"])
def test_testing_and_tuning_keep_groups_and_times_whole(rng, tie):
    keys = np.arange(800) // 10
    X = np.c_[keys, rng.normal(size=(800, 5))]
    repeat = repeat_of(X, rng.integers(2, size=800), **{tie: keys})
    assert len(set(keys[repeat.held_out])) == 20 == len(repeat.held_out) / 10
    assert (keys[repeat.held_out].min() == 60) == (tie == "times")
    for fold in folds_for(repeat.training, repeat.training.draw(200, rng), rng):
        assert len(fold.unseen.X) > 60 and not set(fold.training.X[:, 0]) & set(fold.unseen.X[:, 0])


@pytest.mark.parametrize(("tie", "split"), [("groups", "group"), ("times", "time")])
def test_a_comparison_does_not_reward_knowing_the_group(rng, tie, split):
    keys = np.arange(2000) // 5
    X, y = rng.normal(size=(400, 8))[keys] + 0.3 * rng.normal(size=(2000, 8)), rng.integers(2, size=400)[keys]
    comparison = compare_methods(
        X, y, methods=["guided", "full"], max_size=10, repeats=1, random_state=0, n_jobs=1, **{tie: keys}
    )
    assert comparison.split == split and comparison.values("full", "accuracy")[0] < 0.7
