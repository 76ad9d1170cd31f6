from memetic.svm.kernel import Kernel
from memetic.svm.settings import C_RANGE, Settings

GIVEN = Settings(Kernel("rbf", 0.123456789), 1.23456789)


def test_a_changed_value_is_short_and_the_other_keeps_every_digit():
    assert (GIVEN.scaled(C=2).C, GIVEN.scaled(C=2).kernel.gamma) == (2.469, 0.123456789)
    assert (GIVEN.scaled(gamma=2).C, GIVEN.scaled(gamma=2).kernel.gamma) == (1.23456789, 0.2469)


def test_a_changed_C_stays_in_range():
    assert (GIVEN.scaled(C=1e-30).C, GIVEN.scaled(C=1e30).C) == C_RANGE
