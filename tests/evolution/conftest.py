import numpy as np
import pytest

from memetic.evolution.individual import Context, Individual, Subset
from memetic.evolution.operators.draft import open_draft
from memetic.problem.judge import Judge
from memetic.problem.tuning import Freedom
from memetic.svm.solver import Effort

EFFORT = Effort(0.01, 100)


@pytest.fixture(scope="session")
def draw_subset():
    """Return an SVM on stratified random rows, under the full SVM's settings."""

    def drawn(reference, size, rng):
        return Subset(reference.problem.fit(reference.problem.draw(size, rng), reference.svm.settings, EFFORT))

    return drawn


@pytest.fixture(scope="session")
def draw_individual(draw_subset):
    def drawn(reference, size, rng):
        subset = draw_subset(reference, size, rng)
        return Individual(subset, Judge(reference)(subset.svm))

    return drawn


@pytest.fixture(scope="session")
def context_for():
    def made(reference, size, rng, reach=None, mate=None, freedom=None):
        offered = reference.problem.draw(max(10, reference.problem.n_classes), rng)
        plan = {"size": size, "reach": reach or size, "rounds": 6, "prunes": True, "mate": mate, "offered": offered}
        return Context(reference, freedom or Freedom(), **plan, effort=EFFORT, rng=rng)

    return made


@pytest.fixture(scope="session")
def draw_draft(reference_for, draw_subset, context_for):
    def drawn(problem, size, rng):
        reference = reference_for(problem)
        return open_draft(draw_subset(reference, size, rng).svm, context_for(reference, size, rng))

    return drawn


@pytest.fixture(scope="session")
def assert_sound():
    """Check that rows are ascending and distinct, hold every class, are not kept aside, and keep to a limit."""

    def check(rows, problem, limit):
        assert (np.diff(rows) > 0).all()
        assert set(problem.labels[rows]) == set(range(problem.n_classes))
        assert np.isin(rows, problem.rows).all()
        assert len(rows) <= limit

    return check
