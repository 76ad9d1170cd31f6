import numpy as np
import pytest
from scipy import stats

from memetic.comparison.significance import LEVEL, holm, repeats_needed, wilcoxon


@pytest.mark.parametrize("gaps", [[1, 2, 3, 4, 5, 6], [3, -1, 4, 1, -5, 9, 2, 6], [1, 1, 1, -1, 2, 0, 2, 0]])
def test_the_p_value_is_that_of_scipys_exact_test(gaps):
    theirs = stats.wilcoxon(gaps, method=stats.PermutationMethod()).pvalue
    assert wilcoxon(np.array(gaps) / 100) == (pytest.approx(theirs), True)
    assert wilcoxon(-np.array(gaps) / 100) == (pytest.approx(theirs), False)


def test_equal_scores_are_no_evidence():
    assert wilcoxon(np.zeros(10))[0] == 1


def test_holm_steps_down_and_keeps_the_order():
    assert holm([0.01, 0.04, 0.03, 0.005, 0.9]) == pytest.approx([0.04, 0.09, 0.09, 0.025, 0.9])


@pytest.mark.parametrize("n_tests", [1, 2, 10, 26])
def test_the_repeats_needed_are_the_fewest_that_can_be_significant(n_tests):
    needed = repeats_needed(n_tests)
    assert n_tests * wilcoxon(np.ones(needed))[0] < LEVEL <= n_tests * wilcoxon(np.ones(needed - 1))[0]
