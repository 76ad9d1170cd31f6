import numpy as np
import pytest

from memetic import InputError, compare_methods
from memetic.comparison.repeat import Repeat
from memetic.comparison.training import Training
from memetic.comparison.tuning import folds_for


def test_a_repeat_tests_on_a_stratified_quarter_that_has_no_copy_in_training(rng):
    X, labels = np.repeat(rng.normal(size=(400, 3)), 3, axis=0), np.repeat(np.arange(400) < 40, 3).astype(int)
    first, second = (Repeat(Training(X, labels, np.arange(2), 1), None, 0, number) for number in (0, 1))
    assert np.bincount(labels[first.is_test]).tolist() == [270, 30]
    assert not set(map(tuple, X[first.is_test])) & set(map(tuple, first.training.X))
    assert (first.is_test != second.is_test).any()


def test_rows_too_few_to_split_are_refused():
    repeat = Repeat(Training(np.eye(2), np.arange(2), np.arange(2), 1), None, 0, 0)
    with pytest.raises(InputError, match="too few distinct rows"):
        _ = repeat.is_test


@pytest.mark.parametrize("tie", ["group_ids", "times"])
def test_testing_and_tuning_keep_groups_and_times_whole(rng, tie):
    keys = np.arange(800) // 10
    X = np.c_[keys, rng.normal(size=(800, 5))]
    repeat = Repeat(Training(X, rng.integers(2, size=800), np.arange(2), 1, **{tie: keys}), None, 0, 0)
    assert len(set(keys[repeat.is_test])) == 20 == repeat.is_test.sum() / 10
    assert (keys[repeat.is_test].min() == 60) == (tie == "times")
    for fold in folds_for(repeat.training, repeat.training.draw(200, rng), rng):
        assert len(fold.judge_X) > 60 and not set(fold.X[:, 0]) & set(fold.judge_X[:, 0])


@pytest.mark.parametrize(("tie", "split"), [("groups", "group"), ("times", "time")])
def test_a_comparison_does_not_reward_knowing_the_group(rng, tie, split):
    keys = np.arange(2000) // 5
    X, y = rng.normal(size=(400, 8))[keys] + 0.3 * rng.normal(size=(2000, 8)), rng.integers(2, size=400)[keys]
    comparison = compare_methods(
        X, y, methods=["guided", "full"], max_size=10, repeats=1, random_state=0, n_jobs=1, **{tie: keys}
    )
    assert comparison.split == split and comparison.values("full", "accuracy")[0] < 0.7
