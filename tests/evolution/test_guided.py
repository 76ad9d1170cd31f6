from dataclasses import replace

import numpy as np
import pytest
from joblib import Parallel

from memetic.evolution.guided import Guided
from memetic.evolution.individual import Individual, Subset
from memetic.evolution.loop import evolve
from memetic.evolution.methods import METHODS, Method
from memetic.evolution.operators import OPERATORS
from memetic.evolution.state import State
from memetic.evolution.workers import Workers
from memetic.problem.deadline import Deadline
from memetic.problem.judge import Judge
from memetic.problem.tuning import Freedom


@pytest.fixture(scope="module")
def reference(blob_problem, reference_for):
    return reference_for(blob_problem([400, 400, 400], aside=400))


def guided(reference, tolerance=0.02, ceiling=10_000, method=METHODS["guided"]):
    full = Individual(Subset(reference.svm), Judge(reference)(reference.svm))
    last_resort = np.inf if tolerance is None else tolerance
    return Guided(Judge(reference), full, method, Freedom(), reference.problem.groups, ceiling, tolerance, last_resort)


def searched(strategy):
    state, workers = State(), Workers(Judge(strategy.reference), strategy.freedom, Parallel(1))
    evolve(state, strategy, workers, Deadline(), 0, lambda state: state.logbook.record())
    return state


@pytest.fixture(scope="module")
def state(reference):
    return searched(guided(reference))


def test_the_result_is_the_smallest_that_is_safely_within_the_tolerance(reference, state, assert_sound):
    best, few, more = guided(reference).best(state), state.frontier[0], state.frontier[-1]
    barely, safely = (replace(one, verdict=replace(one.verdict, bound=b)) for one, b in [(few, 0.0199), (more, 0.0)])
    assert best.verdict.bound <= 0.02 and len(few) < len(more)
    assert guided(reference).best(replace(state, frontier=[barely, safely])) is safely  # so few rows are fragile
    assert guided(reference).best(replace(state, frontier=[barely])) is barely
    assert_sound(best.svm.rows, reference.problem, len(reference.svm) / 4)


def test_if_none_is_within_the_tolerance_the_result_is_the_full_svm_or_the_best_that_fits(reference, state):
    strict = guided(reference, tolerance=0.0)
    assert strict.best(state) is strict.full
    assert replace(strict, ceiling=len(state.frontier[1])).best(state) is state.frontier[1]


@pytest.mark.parametrize("ceiling", [3, 4, 25])
def test_the_ceiling_holds_also_when_the_validation_rows_rejoin(reference, reference_for, assert_sound, ceiling):
    strategy, whole = guided(reference, None, ceiling), reference_for(reference.problem.rejoined())
    best = strategy.best(searched(strategy))
    assert_sound(best.svm.rows, reference.problem, ceiling)
    assert_sound(strategy.complete(best, whole, Deadline(), np.random.default_rng(0)).rows, whole.problem, ceiling)


@pytest.mark.parametrize("tolerance", [0.0, 0.02])
def test_once_time_is_up_nothing_is_trained_for_the_frontier(reference, state, monkeypatch, tolerance):
    good = guided(reference).best(state)
    late = replace(state, frontier=[replace(good, verdict=replace(good.verdict, bound=0.001))])
    monkeypatch.setattr(type(reference.problem), "fit", lambda *_: pytest.fail("an SVM was trained"))
    guided(reference, tolerance).fill_frontier(late, Deadline(0))
    assert len(late.frontier) == 1


@pytest.mark.parametrize("name", OPERATORS)
def test_an_operator_that_is_switched_off_is_never_run(reference, monkeypatch, name):
    monkeypatch.setitem(OPERATORS, name, lambda *_: pytest.fail(f"{name} was run"))
    strategy = guided(reference, method=replace(METHODS["guided"], without=(name,)))
    assert strategy.best(searched(strategy)).verdict.bound <= 0.02


def test_a_lone_climber_keeps_one_parent(reference):
    strategy = guided(reference, method=Method(population=1, guided=True))
    state = searched(strategy)
    assert state.population == [strategy.leader(state)]


def test_an_unknown_operator_cannot_be_switched_off():
    with pytest.raises(ValueError, match="educat"):
        Method(guided=True, without=("education",))
