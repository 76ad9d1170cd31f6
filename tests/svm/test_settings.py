from memetic.svm.kernel import Kernel
from memetic.svm.settings import Settings


def test_a_changed_setting_prints_in_full_and_an_unchanged_one_keeps_every_digit():
    scaled = Settings(Kernel("rbf", 0.123456789), 1.0, epsilon=0.1).scaled(C=1 / 3, epsilon=3)
    assert (scaled.C, scaled.kernel.gamma, scaled.epsilon) == (0.3333, 0.123456789, 0.3)
