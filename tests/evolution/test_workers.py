import os
import pickle
import tempfile
from dataclasses import dataclass, replace

import numpy as np
import pytest
from joblib import Parallel, parallel_config
from scipy import sparse
from threadpoolctl import threadpool_info, threadpool_limits

from memetic.data.rows import ScaledRows
from memetic.data.sampling import group_by_class
from memetic.data.scaling import fit_scaler
from memetic.evolution.guided import Course
from memetic.evolution.individual import Child
from memetic.evolution.parcels import packed, send_ahead
from memetic.evolution.problem import Problem
from memetic.evolution.stopping import Deadline
from memetic.evolution.workers import Workers
from memetic.svm.dot_table import tabulate
from memetic.svm.kernel import Kernel
from memetic.svm.settings import Settings

ROWS = np.arange(1500)
CHILDREN = [Child(ROWS[start : start + 12], Settings(Kernel("rbf", 0.1), 4.0)) for start in (0, 100, 200)]


def make_problem(is_sparse=False):
    labels = (ROWS % 3).astype(np.int32)
    X = np.random.default_rng(0).normal(size=(len(ROWS), 10)) + labels[:, None]
    if is_sparse:
        X = sparse.hstack([X, sparse.eye_array(len(ROWS))], format="csr")
    data, ones = ScaledRows(X, fit_scaler(X, ROWS, "auto"), ROWS, centre=True), np.broadcast_to(1.0, len(ROWS))
    return Problem(data, labels, ones, ones, np.ones(3), np.ones(3), group_by_class(ROWS, labels, 3), ROWS[:0])


def develop(problem, n_jobs, deadline=None):
    with threadpool_limits(1), Parallel(n_jobs, prefer="threads") as parallel:
        workers = Workers(problem, parallel)
        individuals = workers.develop(
            CHILDREN, Course(limit=20, is_sparing=False), deadline or Deadline(), np.random.default_rng(0)
        )
    return [(individual.rows.tolist(), individual.loss) for individual in individuals]


@pytest.mark.parametrize("is_sparse", [False, True])
@pytest.mark.parametrize("backend", ["threading", "loky"])
def test_the_outcome_does_not_depend_on_who_runs_it(backend, is_sparse):
    problem = make_problem(is_sparse)
    with parallel_config(backend=backend):
        outcome = develop(problem, 2)
    assert outcome == develop(problem, 1)


def test_process_workers_read_the_table_of_dot_products_alike():
    problem = make_problem(is_sparse=True)
    problem = replace(problem, table=tabulate(problem.data[ROWS], ROWS, None, lambda seconds: False))
    with parallel_config(backend="loky"):
        outcome = develop(problem, 2)
    assert outcome == develop(problem, 1)


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_past_the_deadline_only_the_first_child_is_developed(n_jobs):
    assert [rows for rows, _ in develop(make_problem(), n_jobs, Deadline(0))] == [CHILDREN[0].rows.tolist()]


def test_process_workers_run_the_tasks_on_one_blas_thread(tmp_path):
    @dataclass
    class Witness:
        """A deadline that never comes, and notes who asked."""

        def __call__(self):
            threads = {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}
            (tmp_path / f"{os.getpid()} {max(threads)}").touch()
            return False

    with parallel_config(backend="loky", inner_max_num_threads=2):
        develop(make_problem(), 2, Witness())
    pids, threads = zip(*(path.name.split() for path in tmp_path.iterdir()), strict=True)
    assert str(os.getpid()) not in pids
    assert set(threads) == {"1"}


def test_the_problem_is_pickled_once_for_all_generations_and_then_removed(tmp_path, monkeypatch):
    pickled = []
    monkeypatch.setattr(Problem, "__getstate__", lambda self: pickled.append(1) or vars(self), raising=False)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with parallel_config(backend="loky"), Parallel(2) as parallel:
        workers = Workers(make_problem(), parallel)
        for seed in range(3):
            assert len(workers.develop(CHILDREN, None, Deadline(), np.random.default_rng(seed))) == len(CHILDREN)
    assert len(pickled) == len(list(tmp_path.glob("memetic-*"))) == 1
    del workers
    assert not list(tmp_path.glob("memetic-*"))


def test_a_task_carries_only_the_way_to_a_read_only_problem():
    problem = make_problem()
    with parallel_config(backend="loky"):
        parcel = send_ahead(problem)
    message = pickle.dumps(parcel)
    received = pickle.loads(message).open()
    assert len(message) < 1000
    assert not received.labels.flags.writeable
    np.testing.assert_array_equal(received.data[ROWS], problem.data[ROWS])


def test_neither_raw_rows_nor_constant_weights_are_sent():
    problem = make_problem()
    message = pickle.dumps(packed(problem))
    assert len(message) < problem.data[ROWS].nbytes + problem.labels.nbytes + ROWS.nbytes + 2000
    np.testing.assert_array_equal(pickle.loads(message).copies, problem.copies)


def test_real_weights_are_sent():
    problem = replace(make_problem(), sample_weight=1.0 + ROWS)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(packed(problem))).sample_weight, 1.0 + ROWS)
