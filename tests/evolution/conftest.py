import numpy as np
import pytest
from threadpoolctl import threadpool_limits

from memetic.data.rows import ScaledRows
from memetic.data.sampling import draw_stratified, group_by_class
from memetic.data.scaling import fit_scaler
from memetic.evolution.fitness import evaluate
from memetic.evolution.individual import Child
from memetic.evolution.problem import Problem
from memetic.evolution.pupil import enrol
from memetic.evolution.state import State
from memetic.svm.kernel import Kernel
from memetic.svm.settings import Settings

SETTINGS = Settings(Kernel("rbf", 0.5), 4.0)


@pytest.fixture(scope="session")
def pose():
    """Return a problem of overlapping blobs on a circle, with classes of these sizes."""

    def posed(sizes, seed=0):
        rng, n_classes = np.random.default_rng(seed), len(sizes)
        labels = rng.permutation(np.repeat(np.arange(n_classes), sizes)).astype(np.int32)
        angles, rows, ones = 2 * np.pi * labels / n_classes, np.arange(len(labels)), np.ones(len(labels))
        X = np.column_stack([np.cos(angles), np.sin(angles)]) + 0.6 * rng.normal(size=(len(labels), 2))
        data = ScaledRows(X, fit_scaler(X, rows, "none"), rows, centre=True)
        groups = group_by_class(rows, labels, n_classes)
        return Problem(data, labels, ones, ones, np.ones(n_classes), np.ones(n_classes), groups, rows[:0])

    with threadpool_limits(1):
        yield posed


@pytest.fixture(scope="session")
def draw_child():
    """Return a stratified random subset of a problem."""
    return lambda problem, size, rng: Child(draw_stratified(problem.groups, size, rng), SETTINGS)


@pytest.fixture(scope="session")
def draw_pupil(draw_child):
    return lambda problem, size, rng: enrol(problem, draw_child(problem, size, rng), size, rng)


@pytest.fixture(scope="session")
def draw_state(draw_child):
    """Return the state after one generation of random subsets."""

    def drawn(problem, limit, rng, count=4):
        state = State(limit)
        state.admit([evaluate(problem, draw_child(problem, limit, rng), by_loss=True) for _ in range(count)], count)
        state.log(0.0)
        return state

    return drawn


@pytest.fixture(scope="session")
def assert_sound():
    """Check that rows are ascending and distinct, hold every class, and keep to a limit."""

    def check(rows, problem, limit):
        assert (np.diff(rows) > 0).all()
        assert set(problem.labels[rows]) == set(range(problem.n_classes))
        assert len(rows) <= limit

    return check
