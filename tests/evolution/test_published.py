from dataclasses import dataclass, replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memetic.evolution.individual import Fitness, Individual, Subset
from memetic.evolution.methods import METHODS
from memetic.evolution.published import Published
from memetic.evolution.state import State
from memetic.problem.judge import Verdict
from memetic.svm.kernel import Kernel
from memetic.svm.settings import Settings
from memetic.svm.solver import Effort

seeded = settings(derandomize=True, deadline=None, max_examples=30, database=None)
methods, generators = st.sampled_from(["pca2ma", "masvm", "gasvm"]), st.integers(0, 1000).map(np.random.default_rng)
SETTINGS = Settings(Kernel("rbf", 0.5), 4.0)


def strategy_for(problem, method="pca2ma", max_size=None):
    return Published(problem, METHODS[method], SETTINGS, [group[::2] for group in problem.groups], max_size)


def founded(strategy, rng):
    """The state after the first generation."""
    state = State()
    svms = [strategy.problem.fit(child.rows, SETTINGS, Effort()) for child in strategy.breed(state, rng)]
    newcomers = [Individual(Subset(svm), Verdict(0, rng.random(), 0, 0)) for svm in svms]
    state.admit(newcomers)
    strategy.adapt(state, newcomers)
    return state


@dataclass
class Sketch:
    """What adaptation reads of an individual and of its SVM."""

    size: int
    share: float
    error: float

    def __post_init__(self):
        self.svm, self.verdict, self.fitness = self, Verdict(0, self.error, 0, 0), Fitness((self.error, self.size))

    def __len__(self):
        return self.size

    def support(self):
        return range(int(self.share * self.size))


@pytest.fixture(scope="module")
def course(pose):
    """Return the limit, the mode and whether it has converged after each generation whose best has these errors."""
    problem = pose([500, 500])

    def run(method, errors, max_size=None, share=0.5):
        strategy, state, steps = strategy_for(problem, method, max_size), State(), []
        strategy.breed(state, np.random.default_rng(0))
        for error in errors:
            state.population = []
            strategy.adapt(state, [Sketch(state.limit, share, error)])
            state.logbook.record(error=error)
            steps.append((state.limit, "local" if state.is_local else "global", strategy.has_converged(state)))
        return steps

    return run


def test_nothing_changes_while_the_search_gains_however_small_its_error(course):
    assert set(course("pca2ma", [1e-4 * 0.9**generation for generation in range(40)])) == {(16, "local", False)}


@pytest.mark.parametrize("error", [0.0, 0.3])
def test_a_flat_search_ends_but_not_after_one_flat_generation(course, error):
    assert 2 < [has_converged for *_, has_converged in course("pca2ma", [error] * 40)].index(True) < 39


def test_a_stall_turns_global_and_a_second_grows_by_the_share_of_support_vectors(course):
    expected = [(16, "local"), (16, "local"), (16, "global"), (16, "global"), (24, "local")]
    assert [step[:2] for step in course("pca2ma", [0.5] * 5)] == expected


@pytest.mark.parametrize(("share", "limit"), [(0.25, 16), (5 / 16, 17), (1.0, 32)])
def test_masvm_grows_only_past_its_threshold_and_rounding_does_not_cancel_that(course, share, limit):
    assert course("masvm", [0.5] * 5, share=share)[-1][0] == limit


@pytest.mark.parametrize(("max_size", "limit"), [(None, 128), (300, 300)])
def test_gasvm_keeps_its_size_and_its_mode(course, max_size, limit):
    assert {step[:2] for step in course("gasvm", [0.5] * 9, max_size)} == {(limit, "global")}


@seeded
@given(methods, st.lists(st.floats(0, 1), min_size=1), st.integers(2, 80), st.floats(0, 1))
def test_the_limit_never_shrinks_nor_passes_the_ceiling(course, method, errors, ceiling, share):
    limits = [limit for limit, *_ in course(method, sorted(errors, reverse=True), ceiling, share)]
    assert limits == sorted(limits)
    assert limits[-1] <= ceiling


@seeded
@given(st.lists(st.integers(1, 40), min_size=2, max_size=5), st.integers(0, 40), methods, generators)
def test_every_kind_of_child_is_sound(pose, assert_sound, sizes, spare, method, rng):
    strategy = strategy_for(pose(sizes), method, len(sizes) + spare)
    for child in strategy.breed(State(), rng) + strategy.breed(founded(strategy, rng), rng):
        assert_sound(child.rows, strategy.problem, strategy.max_size)
        assert child.settings is SETTINGS


def test_the_first_generation_is_balanced_and_drawn_from_the_candidates(pose):
    strategy = strategy_for(pose([200, 40]))
    for child in strategy.breed(State(), np.random.default_rng(0)):
        assert np.bincount(strategy.problem.labels[child.rows]).tolist() == [8, 8]
        assert set(child.rows) <= set(np.concatenate(strategy.candidates))


def test_crossover_takes_from_both_parents_and_tops_up_only_after_growth(pose, monkeypatch):
    monkeypatch.setattr("memetic.evolution.genetics.MUTATION_CHANCE", 0)
    strategy, rng = strategy_for(pose([100, 100]), "gasvm", 16), np.random.default_rng(0)
    state = founded(strategy, rng)
    del state.population[2:]
    first, second = (set(one.svm.rows) for one in state.population)
    rows = set(strategy.breed(state, rng)[0].rows)
    assert rows <= first | second and rows - first and rows - second
    rows = set(strategy.breed(replace(state, limit=60), rng)[0].rows)
    assert len(rows) == 60 and first | second <= rows


def test_a_fifth_of_a_generation_comes_from_the_pool_alone(pose):
    strategy, rng = strategy_for(pose([100, 100])), np.random.default_rng(0)
    state = founded(strategy, rng)
    state.pool = state.population[0].svm.support().rows
    assert [set(child.rows) <= set(state.pool) for child in strategy.breed(state, rng)] == [False] * 8 + [True] * 2


def test_only_a_population_of_twins_is_regenerated_around_its_best(pose):
    strategy, rng = strategy_for(pose([100, 100])), np.random.default_rng(0)
    state = replace(founded(strategy, rng), is_local=False)
    best, stranger = state.population[:2]
    state.population = [best] * 9 + [stranger]
    assert len(strategy.breed(state, rng)) == len(state.population) == 10
    state.population = [best] * 10
    assert len(strategy.breed(state, rng)) == 9
    assert state.population == [best]
