import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from memetic.evolution import genetics

seeded = settings(derandomize=True, deadline=None, max_examples=40, database=None)
class_sizes = st.lists(st.integers(1, 40), min_size=2, max_size=6)
generators = st.integers(0, 1000).map(np.random.default_rng)


def some_of(groups, rng):
    """Any number of each class's rows, or none."""
    return [group[rng.random(len(group)) < rng.random()] for group in groups]


@seeded
@given(st.integers(1, 21), st.booleans(), generators)
def test_local_parents_share_a_half_and_global_ones_do_not(count, is_local, rng):
    first, second = genetics.select_parents(range(count), is_local, rng)
    assert first <= second
    assert ((2 * first < count) == (2 * second < count)) == (is_local or count == 1)
    assert first != second or count < 4


@seeded
@given(class_sizes, st.integers(0, 200))
def test_quotas_spend_the_limit_as_evenly_as_the_classes_allow(sizes, spare):
    sizes, limit = np.array(sizes), len(sizes) + spare
    quotas = genetics.balanced_quotas(sizes, limit)
    assert quotas.sum() == min(limit, sizes.sum())
    assert ((quotas >= 1) & (quotas <= sizes)).all()
    assert (quotas[quotas < sizes] >= quotas.max() - 1).all()


@seeded
@given(class_sizes, st.integers(0, 60), generators)
def test_filling_meets_the_quotas_and_exhausts_the_first_source_first(blob_problem, assert_sound, sizes, spare, rng):
    problem, limit = blob_problem(sizes), len(sizes) + spare
    quotas, preferred = genetics.balanced_quotas(np.array(sizes), limit), some_of(problem.groups, rng)
    rows = genetics.fill([preferred, problem.groups], quotas, rng)
    assert_sound(rows, problem, limit)
    assert np.array_equal(np.bincount(problem.labels[rows]), quotas)
    for source, quota in zip(preferred, quotas, strict=True):
        assert np.isin(source, rows).sum() == min(len(source), quota)


@seeded
@given(class_sizes, st.integers(0, 60), generators)
def test_education_swaps_only_idle_members_for_pool_rows_of_their_class(blob_problem, assert_sound, sizes, spare, rng):
    problem = blob_problem(sizes)
    rows, pool = problem.draw(len(sizes) + spare, rng), some_of(problem.groups, rng)
    support = rows[rng.random(len(rows)) < 0.4]
    educated = genetics.educate_from_pool(rows, support, problem.labels, pool, rng)
    assert_sound(educated, problem, len(rows))
    assert sorted(problem.labels[educated]) == sorted(problem.labels[rows])
    assert set(support) <= set(educated) <= {*rows, *np.concatenate(pool)}


@seeded
@given(class_sizes, st.integers(0, 60), generators)
def test_mutation_keeps_the_class_counts_and_most_members(blob_problem, assert_sound, sizes, spare, rng):
    problem = blob_problem(sizes)
    rows = problem.draw(len(sizes) + spare, rng)
    rows.flags.writeable = False
    mutated = genetics.mutate(rows, problem.labels, problem.groups, rng)
    assert_sound(mutated, problem, len(rows))
    assert sorted(problem.labels[mutated]) == sorted(problem.labels[rows])
    assert len(np.setdiff1d(rows, mutated)) <= 1 + genetics.MUTATION_SHARE * len(rows)


def test_no_row_is_out_of_mutations_reach(blob_problem):
    problem, rng = blob_problem([20, 10]), np.random.default_rng(0)
    rows = problem.draw(10, rng)
    reached = np.concatenate([genetics.mutate(rows, problem.labels, problem.groups, rng) for _ in range(300)])
    assert set(reached) == set(range(30))
