import threading

import numpy as np
import pytest

from memetic.svm import cores
from memetic.svm.kernel import Kernel


def runs_of(length, entries, step=1):
    seen = []
    cores.share(lambda run: seen.append((run.start, run.stop, threading.get_ident())), length, entries, step)
    return sorted(seen)


def test_large_work_is_cut_at_whole_steps_among_the_cores_allowed():
    with cores.allowed(3):
        assert [run[:2] for run in runs_of(100, 10**9, step=16)] == [(0, 48), (48, 96), (96, 100)]


def test_work_stays_in_its_thread_if_it_is_small_or_no_core_is_idle():
    whole = [(0, 100, threading.get_ident())]
    assert runs_of(100, 10**9) == whole
    with cores.allowed(2):
        assert runs_of(100, 1000) == whole
        with cores.at_work(), cores.at_work():
            assert runs_of(100, 10**9) == whole


def test_a_failure_is_raised_and_gives_the_cores_back():
    with cores.allowed(2):
        with pytest.raises(ZeroDivisionError):
            cores.share(lambda run: 1 / (run.start - 50), 100, 10**9)
        assert len(runs_of(100, 10**9)) == 2


@pytest.mark.parametrize("exact", [False, True])
def test_products_are_the_same_to_the_bit_on_any_number_of_cores(exact):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(2601, 5))
    points, weights = Kernel(gamma=0.3).embed(X * (X > -2), exact=exact), rng.normal(size=(2601, 2))
    alone = points.gram(points), points.combine(weights, points)
    with cores.allowed(3):
        assert np.array_equal(points.gram(points), alone[0])
        assert np.array_equal(points.combine(weights, points), alone[1])
