import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memetic import InputError
from memetic.comparison.repeat import Repeat
from memetic.comparison.splits import deal_copies
from memetic.comparison.training import Training


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 12), st.integers(0, 3)), min_size=1, max_size=60))
def test_copies_share_a_fold_and_no_fold_takes_a_whole_class(rows):
    keys, labels = np.transpose(rows)
    folds = deal_copies(keys, labels, 4, np.random.default_rng(0))
    assert all(len(set(folds[keys == key])) == 1 for key in keys)
    assert all(set(labels[folds != fold]) == set(labels) for fold in range(4))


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
