"""Small problems, for the tests of `memetic.problem` and `memetic.evolution`, and a way to run commands."""

import io
import os
from contextlib import redirect_stderr, redirect_stdout
from types import SimpleNamespace

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

from memetic.cli.main import main
from memetic.data.scaled_rows import ScaledRows
from memetic.data.scaling import fit_scaler
from memetic.problem.problem import Problem
from memetic.problem.reference import fit_reference
from memetic.problem.task import task_with
from memetic.svm.kernel import Kernel
from memetic.svm.settings import Settings


@pytest.fixture(scope="session")
def problem_of():
    """Return the problem of unscaled rows, of which the first `aside` validate. Floats in `y` are a regression's."""

    def make(X, y, aside=0):
        rows, ones, is_regression = np.arange(len(y)), np.ones(len(y)), y.dtype.kind == "f"
        data = ScaledRows(X, fit_scaler(X, rows, "none"), rows, centre=True)
        labels = np.zeros(len(y), np.int32) if is_regression else y.astype(np.int32)
        task = task_with(np.arange(0 if is_regression else labels.max() + 1))
        return Problem(
            data, task, y if is_regression else labels, labels, ones, ones, ones, rows, rows[aside:], rows[:aside], rows
        )

    with threadpool_limits(1):
        yield make


@pytest.fixture(scope="session")
def blob_problem(problem_of):
    """Return a problem of overlapping blobs on a circle, with classes of these sizes. One size gives a regression."""

    def make(sizes, aside=0):
        rng, n_classes = np.random.default_rng(0), len(sizes)
        labels = rng.permutation(np.repeat(np.arange(n_classes), sizes))
        angles = 2 * np.pi * labels / n_classes
        X = np.column_stack([np.cos(angles), np.sin(angles)]) + 0.6 * rng.normal(size=(len(labels), 2))
        wave = np.sin(3 * X[:, 0]) + X[:, 1] + 0.1 * rng.normal(size=len(X))
        return problem_of(X, labels if n_classes > 1 else wave, aside)

    return make


@pytest.fixture(scope="session")
def reference_for():
    """Return the full SVM of a problem, under settings that suit the blobs."""

    def fitted(problem):
        settings = Settings(Kernel("rbf", 0.5), 4.0, epsilon=0.1 * (problem.n_classes == 1))
        return fit_reference(problem, settings, None, bool)

    return fitted


def _run(*arguments):
    out, err = (io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True) for _ in range(2))
    with redirect_stdout(out), redirect_stderr(err):
        status = main([os.fspath(argument) for argument in arguments])
    return SimpleNamespace(status=status, out=out.buffer.getvalue().decode(), err=err.buffer.getvalue().decode())


@pytest.fixture(scope="session")
def command():
    """Run `memetic ...` in this process, and give its `status`, `out` and `err`."""
    return _run


@pytest.fixture(scope="session")
def refusal_of(command):
    """The message of a command that must be refused."""

    def refuse(*arguments):
        done = command(*arguments, "--quiet")
        assert (done.status, done.out) == (2, "")
        assert done.err.startswith("error: ") and done.err.count("\n") == 1
        return done.err

    return refuse
