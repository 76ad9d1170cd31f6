from dataclasses import dataclass, replace
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.datasets import make_moons

from memetic import InputError, select_subset
from memetic.evolution.individual import Fitness, Individual, Subset
from memetic.evolution.methods import METHODS
from memetic.evolution.published import AucJudge, Published
from memetic.evolution.state import State
from memetic.problem.judge import Verdict
from memetic.svm.kernel import Kernel
from memetic.svm.settings import Settings
from memetic.svm.solver import Effort

seeded = settings(derandomize=True, deadline=None, max_examples=30, database=None)
methods, generators = st.sampled_from(["pca2ma", "masvm", "gasvm"]), st.integers(0, 1000).map(np.random.default_rng)
SETTINGS = Settings(Kernel("rbf", 0.5), 4.0)


def strategy_for(problem, method="pca2ma", max_size=None):
    judge = AucJudge(SimpleNamespace(problem=problem))  # it asks nothing of the full SVM
    return Published(judge, METHODS[method], SETTINGS, [group[::2] for group in problem.groups], max_size)


def founded(strategy, rng):
    """The state after the first generation."""
    state = State()
    svms = [strategy.problem.fit(child.rows, SETTINGS, Effort()) for child in strategy.breed(state, rng)]
    newcomers = [Individual(Subset(svm), Verdict(0, rng.random(), 0, 0)) for svm in svms]
    state.admit(newcomers)
    strategy.adapt(state, newcomers)
    return state


@dataclass(eq=False)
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
def course(blob_problem):
    """Return the limit, the mode and whether it has converged after each generation whose children err this much."""
    problem = blob_problem([500, 500])

    def run(method, errors, max_size=1000, share=0.5):
        strategy, state, steps = strategy_for(problem, method, max_size), State(), []
        strategy.breed(state, np.random.default_rng(0))
        for error in errors:
            strategy.adapt(state, [Sketch(state.limit, share, error) for _ in range(strategy.method.population)])
            state.frontier = state.population[:1]
            steps.append((state.limit, "local" if state.is_local else "global", strategy.has_converged(state)))
        return steps

    return run


def test_pca2ma_keeps_its_course_while_children_survive_however_small_the_gain(course):
    assert set(course("pca2ma", [0.3 - 1e-5 * generation for generation in range(40)])) == {(16, "global", False)}


def test_pca2ma_grows_by_the_share_of_support_vectors_once_both_modes_have_failed(course):
    expected = [(16, "global"), (24, "local"), (24, "global"), (36, "local")]
    assert [step[:2] for step in course("pca2ma", [0.5] * 4)] == expected


def test_under_a_ceiling_pca2ma_ends_only_there_or_without_error(course):
    assert next(limit for limit, _, has_ended in course("pca2ma", [0.3] * 40, 300) if has_ended) == 300
    assert any(has_ended for limit, _, has_ended in course("pca2ma", [0.0] * 40, 300) if limit < 30)


@pytest.mark.parametrize(("share", "limit"), [(0.25, 16), (5 / 16, 17), (1.0, 32)])
def test_masvm_grows_after_three_slow_generations_by_its_support_vectors_past_a_threshold(course, share, limit):
    limits = [step[0] for step in course("masvm", [0.5, 0.49, 0.48, 0.47, 0.46], share=share)]
    assert limits == [16, 16, 16, 16, limit]


def test_masvm_waits_while_the_last_gain_is_half_of_all_at_its_size(course):
    assert course("masvm", [0.99, 0.97, 0.93, 0.85, 0.69, 0.37], share=1.0)[-1][0] == 16


@pytest.mark.parametrize("method", ["masvm", "gasvm"])
def test_the_older_methods_end_as_soon_as_the_mean_fitness_stands_still(course, method):
    assert [step[2] for step in course(method, [0.5, 0.4999, 0.4999])] == [False, False, True]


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
def test_every_kind_of_child_is_sound(blob_problem, assert_sound, sizes, spare, method, rng):
    strategy = strategy_for(blob_problem(sizes), method, len(sizes) + spare)
    for child in strategy.breed(State(), rng) + strategy.breed(founded(strategy, rng), rng):
        assert_sound(child.rows, strategy.problem, strategy.max_size)
        assert child.settings is SETTINGS


def test_the_first_generation_is_balanced_and_drawn_from_the_candidates(blob_problem):
    strategy = strategy_for(blob_problem([200, 40]))
    for child in strategy.breed(State(), np.random.default_rng(0)):
        assert np.bincount(strategy.problem.labels[child.rows]).tolist() == [8, 8]
        assert set(child.rows) <= set(np.concatenate(strategy.candidates))


def test_crossover_takes_from_both_parents_and_tops_up_only_after_growth(blob_problem, monkeypatch):
    monkeypatch.setattr("memetic.evolution.genetics.MUTATION_CHANCE", 0)
    strategy, rng = strategy_for(blob_problem([100, 100]), "gasvm", 16), np.random.default_rng(0)
    state = founded(strategy, rng)
    del state.population[2:]
    first, second = (set(one.svm.rows) for one in state.population)
    rows = set(strategy.breed(state, rng)[0].rows)
    assert rows <= first | second and rows - first and rows - second
    brood = [set(child.rows) for child in strategy.breed(replace(state, limit=60), rng)]
    assert 16 <= min(map(len, brood)) < 30 < 46 < max(map(len, brood)) <= 60
    assert all(len(rows & (first | second)) >= 16 for rows in brood)


def test_super_individuals_from_the_pool_alone_join_a_whole_brood(blob_problem):
    strategy, rng = strategy_for(blob_problem([100, 100])), np.random.default_rng(0)
    state = founded(strategy, rng)
    state.pool = state.population[0].svm.support().rows
    assert [set(child.rows) <= set(state.pool) for child in strategy.breed(state, rng)] == [False] * 10 + [True] * 2


def test_new_rows_are_those_near_the_border_of_the_fittest(blob_problem, monkeypatch):
    monkeypatch.setattr("memetic.evolution.genetics.MUTATION_CHANCE", 0)
    problem = blob_problem([1000, 1000])

    def share_near(method):
        strategy, rng = strategy_for(problem, method), np.random.default_rng(0)
        state = replace(founded(strategy, rng), limit=60)
        new = np.setdiff1d(np.concatenate([child.rows for child in strategy.breed(state, rng)]), state.pool)
        new = np.setdiff1d(new, np.concatenate([one.svm.rows for one in state.population]))
        return np.mean(np.abs(problem.margins(state.population[0].svm, new)) < 1)

    assert share_near("pca2ma") == 1 > 0.8 > share_near("masvm")


def test_a_thinned_class_keeps_its_say_in_the_fitness(blob_problem, reference_for, monkeypatch):
    reference = reference_for(blob_problem([3000, 150]))
    whole = AucJudge(reference)(reference.svm)
    monkeypatch.setattr("memetic.evolution.published.SCORED_PER_CLASS", 300)
    thinned = AucJudge(reference)(reference.svm)
    assert (thinned.auc, thinned.accuracy) == pytest.approx((whole.auc, whole.accuracy), abs=0.01)


def test_where_classes_overlap_pca2ma_stops_by_itself_on_few_rows_near_the_full_auc():
    X, y = make_moons(9000, noise=0.25, random_state=0)
    options = {"method": "pca2ma", "C": 1.0, "gamma": 1.0, "test": (X[5000:], y[5000:])}
    runs = [select_subset(X[:5000], y[:5000], random_state=seed, **options) for seed in range(3)]
    # Now and then a lucky gain keeps a run growing.
    size, limit = np.median([(len(run.indices), run.history[-1]["limit"]) for run in runs], axis=0)
    assert size < 400 and limit < 1500
    assert all(run.report.subset.auc > run.report.full.auc - 0.005 for run in runs)


def test_a_tolerance_is_refused():
    with pytest.raises(InputError, match="a tolerance needs the guided method"):
        select_subset(*make_moons(random_state=0), method="masvm", tolerance=1)
