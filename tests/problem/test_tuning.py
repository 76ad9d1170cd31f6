import numpy as np
import pytest

from memetic.problem.tuning import Freedom, trial_on, tune
from memetic.svm.kernel import Kernel
from memetic.svm.settings import Settings

START = Settings(Kernel("rbf", 3.21098), 1.234567)


@pytest.fixture(scope="module")
def chequered(problem_of):
    def trial(squares, is_over=bool):
        X = np.random.default_rng(0).random((900, 2))
        problem = problem_of(X, np.floor(squares * X).sum(axis=1).astype(int) % 2)
        return trial_on(problem, [(problem.rows[:500], problem.rows[500:])], is_over)

    return trial


def test_a_finer_border_gets_a_narrower_kernel_and_a_far_lower_risk(chequered):
    coarse, fine = chequered(2), chequered(4)
    tuned = tune(fine, START, Freedom())
    assert tuned.kernel.gamma > 2 * tune(coarse, START, Freedom()).kernel.gamma
    assert fine.risks(tuned).mean() < fine.risks(START).mean() / 2


@pytest.mark.parametrize("squares", [7, 8])
def test_the_kernel_narrows_across_a_plateau_to_where_the_fine_detail_shows(chequered, squares):
    trial = chequered(squares)
    assert trial.risks(START).mean() > 0.48  # no better than a coin
    assert trial.risks(tune(trial, START, Freedom(C=False))).mean() < 0.42


def test_a_kernel_that_is_too_narrow_is_widened(chequered):
    assert tune(chequered(2), START.scaled(gamma=1000), Freedom()).kernel.gamma < 100 * START.kernel.gamma


@pytest.mark.parametrize("freedom", [Freedom(C=False), Freedom(gamma=False)], ids=["gamma", "C"])
def test_only_what_is_open_moves(chequered, freedom):
    tuned = tune(chequered(2), START.scaled(C=0.1 if freedom.C else 1), freedom)
    assert (tuned.C == START.C) != freedom.C
    assert (tuned.kernel == START.kernel) != freedom.gamma


def test_with_no_time_the_start_is_kept(chequered):
    assert tune(chequered(4, lambda: True), START, Freedom()) is START
