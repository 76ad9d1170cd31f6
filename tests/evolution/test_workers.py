import os
import pickle
import tempfile
from dataclasses import dataclass, replace

import numpy as np
import pytest
from joblib import Parallel, parallel_config
from scipy import sparse
from threadpoolctl import threadpool_info, threadpool_limits

from memetic.evolution.broadcast import broadcast, packed
from memetic.evolution.individual import Child
from memetic.evolution.operators import OPERATORS
from memetic.evolution.workers import Workers
from memetic.problem.deadline import Deadline
from memetic.problem.judge import Judge
from memetic.problem.problem import Problem
from memetic.problem.tuning import Freedom
from memetic.svm.dot_table import tabulate
from memetic.svm.kernel import Kernel
from memetic.svm.settings import Settings

ROWS, SETTINGS = np.arange(1500), Settings(Kernel("rbf", 0.1), 4.0)
CHILDREN = [
    Child(ROWS[start : start + 12], SETTINGS, operators=tuple(OPERATORS.values())[::-1], size=20, reach=30, rounds=3)
    for start in (300, 400, 500)
]


@pytest.fixture(scope="module")
def judge_for(problem_of, reference_for):
    def made(is_sparse=False, has_table=False):
        X = (np.random.default_rng(0).normal(size=(len(ROWS), 10)) + ROWS[:, None] % 3) / 2
        X = sparse.hstack([X, sparse.eye_array(len(ROWS))], format="csr") if is_sparse else X
        problem = problem_of(X, ROWS % 3, aside=300)
        table = tabulate(problem.data[ROWS], ROWS, None, Deadline()) if has_table else None
        return Judge(reference_for(replace(problem, table=table)))

    return made


def develop(judge, n_jobs, deadline=None):
    with threadpool_limits(1), Parallel(n_jobs, prefer="threads") as parallel:
        individuals = Workers(judge, Freedom(), parallel).develop(
            CHILDREN, deadline or Deadline(), np.random.default_rng(0)
        )
    return [(individual.svm.rows.tolist(), individual.verdict) for individual in individuals]


@pytest.mark.parametrize("is_sparse", [False, True])
@pytest.mark.parametrize("backend", ["threading", "loky"])
def test_the_outcome_does_not_depend_on_who_runs_it(judge_for, backend, is_sparse):
    judge = judge_for(is_sparse)
    with parallel_config(backend=backend):
        outcome = develop(judge, 2)
    assert outcome == develop(judge, 1)


def test_process_workers_read_the_table_of_dot_products_alike(judge_for):
    judge = judge_for(is_sparse=True, has_table=True)
    with parallel_config(backend="loky"):
        outcome = develop(judge, 2)
    assert outcome == develop(judge, 1)


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_past_the_deadline_only_the_first_child_is_developed(judge_for, n_jobs):
    ((rows, _),) = develop(judge_for(), n_jobs, Deadline(0))
    assert set(rows) <= set(CHILDREN[0].rows)


def test_process_workers_run_the_tasks_on_one_blas_thread(judge_for, tmp_path):
    @dataclass
    class Witness:
        """A deadline that never comes, and notes who asked."""

        def __call__(self):
            threads = {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}
            (tmp_path / f"{os.getpid()} {max(threads)}").touch()
            return False

    with parallel_config(backend="loky", inner_max_num_threads=2):
        develop(judge_for(), 2, Witness())
    pids, threads = zip(*(path.name.split() for path in tmp_path.iterdir()), strict=True)
    assert str(os.getpid()) not in pids
    assert set(threads) == {"1"}


def test_the_problem_is_pickled_once_for_all_generations_and_then_removed(judge_for, tmp_path, monkeypatch):
    pickled = []
    monkeypatch.setattr(Problem, "__getstate__", lambda self: pickled.append(1) or vars(self), raising=False)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with parallel_config(backend="loky"), Parallel(2) as parallel:
        workers = Workers(judge_for(), Freedom(), parallel)
        for seed in range(3):
            assert len(workers.develop(CHILDREN, Deadline(), np.random.default_rng(seed))) == len(CHILDREN)
    assert len(pickled) == len(list(tmp_path.glob("memetic-*"))) == 1
    del workers
    assert not list(tmp_path.glob("memetic-*"))


def test_a_task_carries_only_the_way_to_a_read_only_problem(judge_for):
    judge = judge_for()
    with parallel_config(backend="loky"):
        sent = broadcast(judge)
    message = pickle.dumps(sent)
    received = pickle.loads(message).open().reference.problem
    assert len(message) < 1000
    assert not received.labels.flags.writeable
    np.testing.assert_array_equal(received.data[ROWS], judge.reference.problem.data[ROWS])


def test_the_scaled_rows_are_sent_in_place_of_the_raw_ones(judge_for):
    judge = judge_for()
    sent, problem = pickle.loads(pickle.dumps(packed(judge))).reference.problem, judge.reference.problem
    assert sent.data.nbytes == problem.data[ROWS].nbytes
    np.testing.assert_array_equal(sent.weights, problem.weights)
