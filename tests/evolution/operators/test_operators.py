from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memetic.evolution.individual import Subset
from memetic.evolution.operators import OPERATORS
from memetic.evolution.operators.condensation import condense
from memetic.evolution.operators.education import educate
from memetic.evolution.operators.variation import crossover, mutate_settings, restart
from memetic.problem.tuning import Freedom

class_sizes = st.lists(st.integers(1, 80), min_size=1, max_size=4)
generators = st.integers(0, 1000).map(np.random.default_rng)
tasks = pytest.mark.parametrize("sizes", [[600], [300, 300], [200, 200, 200]], ids=["regression", "two", "three"])


def loss_of(subset, reference):
    """Against what the full SVM makes of each row, at the sharpness that suits the subset."""
    problem, loss = reference.problem, reference.problem.loss
    margins = problem.margins(subset.svm, problem.rows)
    aims = loss.aims(reference.margins, 0.0)
    for _ in range(8):
        loss = loss.fitted(margins, aims, problem.weights)
    return loss.of_rows(margins, aims).mean()


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="module")
def reference(blob_problem, reference_for):
    return reference_for(blob_problem([300, 300]))


@pytest.mark.parametrize("name", OPERATORS)
@settings(derandomize=True, deadline=None, max_examples=20, database=None)
@given(class_sizes, st.integers(0, 15), st.integers(0, 15), st.integers(0, 30), generators)
def test_a_subset_stays_sound_and_given_settings_are_kept_whenever_time_runs_out(
    blob_problem, reference_for, draw_subset, context_for, assert_sound, name, sizes, spare, room, looks, rng
):
    reference, size, clock = reference_for(blob_problem(sizes)), len(sizes) + spare + room, iter([False] * looks)
    subset, mate = (draw_subset(reference, count, rng) for count in (len(sizes) + spare, size + 9))
    mate = Subset(replace(mate.svm, settings=mate.svm.settings.scaled(3, 3)))
    context = context_for(reference, size, rng, mate=mate, freedom=Freedom(C=False, gamma=False))
    context = replace(context, effort=replace(context.effort, is_over=lambda: next(clock, looks < 20)))
    svm = OPERATORS[name](subset, context).svm
    assert_sound(svm.rows, reference.problem, size)
    assert vars(svm.settings) == vars(subset.svm.settings)


@tasks
@pytest.mark.parametrize("operator", [educate, condense])
def test_a_grown_subset_is_nearer_the_full_svm_than_most_random_ones_of_its_size(
    blob_problem, reference_for, draw_subset, context_for, rng, sizes, operator
):
    reference = reference_for(blob_problem(sizes))

    def loss_over_rivals():
        grown = operator(draw_subset(reference, 8, rng), context_for(reference, 30, rng))
        rivals = [loss_of(draw_subset(reference, len(grown), rng), reference) for _ in range(20)]
        return loss_of(grown, reference) / np.quantile(rivals, 0 if operator is educate else 0.25)

    assert np.median([loss_over_rivals() for _ in range(9)]) < 1


@tasks
def test_education_prunes_a_subset_to_its_size(blob_problem, reference_for, draw_subset, context_for, rng, sizes):
    reference = reference_for(blob_problem(sizes))
    large = draw_subset(reference, 150, rng)
    assert len(educate(large, context_for(reference, 10, rng))) <= 10 < len(large.svm.support())


def test_condensation_adds_only_rows_that_the_full_svm_is_sure_of(reference, draw_subset, context_for, rng):
    subset = replace(draw_subset(reference, 4, rng), bar=0.5)
    added = np.setdiff1d(condense(subset, context_for(reference, 40, rng)).svm.rows, subset.svm.rows)
    assert len(added) and (reference.sureness[added] >= 0.5).all()


def test_crossover_lands_between_the_parents(reference, draw_subset, context_for, rng):
    subset, mate = draw_subset(reference, 10, rng), draw_subset(reference, 90, rng)
    own = subset.svm.settings
    mate = Subset(replace(mate.svm, settings=own.scaled(C=0.1, gamma=4)), bar=1.0)
    child = crossover(subset, context_for(reference, 30, rng, mate=mate))
    assert 0.1 < child.svm.settings.C / own.C < 1 < child.svm.settings.kernel.gamma / own.kernel.gamma < 4
    assert 0 < child.bar < 1


@pytest.mark.parametrize("freedom", [Freedom(C=False), Freedom(gamma=False)], ids=["gamma", "C"])
def test_only_the_settings_left_open_mutate(reference, draw_subset, context_for, rng, freedom):
    subset = draw_subset(reference, 20, rng)
    old, new = (
        subset.svm.settings,
        mutate_settings(subset, context_for(reference, 20, rng, freedom=freedom)).svm.settings,
    )
    assert (new.C != old.C, new.kernel != old.kernel) == (freedom.C, freedom.gamma)


def test_a_restart_begins_from_sure_ones(reference, draw_subset, context_for, rng):
    subset, context = Subset(draw_subset(reference, 100, rng).svm.support()), context_for(reference, 30, rng)
    fresh = restart(subset, context)
    assert len(fresh) < len(subset) and reference.are_sure(fresh.bar)[fresh.svm.rows].all()
