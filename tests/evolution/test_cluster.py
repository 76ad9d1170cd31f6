import os
import signal
import socket
import sys
import time

import numpy as np
import pytest
from joblib import parallel_config
from scipy import sparse
from sklearn.datasets import make_moons

from memetic import InputError, select_subset
from memetic.evolution import cluster as cluster_module
from memetic.evolution.cluster import cluster
from memetic.evolution.methods import Method
from memetic.problem.problem import Problem

dask = pytest.importorskip("dask")
distributed = pytest.importorskip("distributed")
pytestmark = pytest.mark.slow

X, y = make_moons(2400, noise=0.25, random_state=0)
OPTIONS = {"max_size": 16, "C": 4.0, "gamma": 1.0, "report": False, "refit": False, "random_state": 0}


def start_cluster(n_workers, processes=True):
    return distributed.LocalCluster(
        n_workers=n_workers,
        threads_per_worker=2,
        processes=processes,
        protocol="tcp",
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        silence_logs=50,
    )


@pytest.fixture(scope="module")
def client():
    with start_cluster(2) as local, distributed.Client(local) as client:
        yield client


@pytest.fixture(scope="module")
def local_run():
    return select_subset(X, y, n_jobs=1, **OPTIONS)


def assert_same_search(selection, expected):
    np.testing.assert_array_equal(selection.indices, expected.indices)
    assert [entry["loss"] for entry in selection.history] == [entry["loss"] for entry in expected.history]


def problems_held(client):
    """For each worker, the identities of the problems that it holds."""
    return client.run(lambda dask_worker: [id(p.judge) for p in dask_worker.plugins.values() if hasattr(p, "judge")])


def tasks_run(client):
    return client.run(lambda dask_worker: dask_worker.state.executed_count)


def eventually(condition):
    for _ in range(600):
        if condition():
            return True
        time.sleep(0.05)
    return False


def test_a_cluster_does_the_work_and_gives_the_local_result(client, local_run):
    before = tasks_run(client)
    with cluster(client.scheduler.address):
        selection = select_subset(X, y, **OPTIONS)
    assert_same_search(selection, local_run)
    done = [count - before[worker] for worker, count in tasks_run(client).items()]
    assert min(done) > 0
    assert sum(done) > len(selection.history)


@pytest.mark.parametrize("method", ["guided", Method(population=5)], ids=["guided", "pca2ma"])
def test_joblibs_dask_backend_gives_the_local_result_on_sparse_weighted_rows(client, method):
    rows = sparse.hstack([X, sparse.random_array((len(y), 1500), density=0.001, rng=0)], format="csr")
    options = OPTIONS | {"method": method, "sample_weight": np.arange(len(y)) % 11, "max_size": 8}
    with parallel_config(backend="dask"):
        selection = select_subset(rows, y, **options)
    assert_same_search(selection, select_subset(rows, y, n_jobs=1, **options))


def test_each_worker_gets_the_problem_once_and_drops_it_afterwards(client, monkeypatch):
    pickled = []
    monkeypatch.setattr(Problem, "__getstate__", lambda self: pickled.append(1) or vars(self), raising=False)
    assert eventually(lambda: not any(problems_held(client).values()))
    seen = []
    with parallel_config(backend="dask"):
        select_subset(X, y, callback=lambda _: seen.append(problems_held(client)), **OPTIONS)
    assert len(seen) > 2
    assert len(pickled) == 1
    assert [len(held) for held in seen[0].values()] == [1, 1]
    assert all(held == seen[0] for held in seen)
    assert eventually(lambda: not any(problems_held(client).values()))


def test_a_client_that_leaves_takes_its_problem_with_it(client):
    from memetic.evolution.dask_broadcast import store

    with distributed.Client(client.scheduler.address, set_as_default=False) as guest:
        _collect, _lease = store(guest, "a problem")
        assert all(problems_held(client).values())
    assert eventually(lambda: not any(problems_held(client).values()))
    assert not [name for name in client.cluster.scheduler.worker_plugins if name.startswith("memetic")]


def test_small_data_stays_off_the_cluster(client):
    before = tasks_run(client)
    with cluster(client.scheduler.address):
        select_subset(X[:300], y[:300], **OPTIONS)
    assert tasks_run(client) == before


class Killer(distributed.SchedulerPlugin):
    """Kills the given processes as soon as the tenth child has been handed out."""

    def __init__(self, pids):
        self.pids, self.handed_out = pids, 0

    def transition(self, key, start, finish, *args, **kwargs):
        if finish == "processing" and str(key).startswith("batch"):
            self.handed_out += 1
            while self.handed_out == 10 and self.pids:
                os.kill(self.pids.pop(), signal.SIGKILL)


@pytest.mark.skipif(sys.platform == "win32", reason="no SIGKILL")
@pytest.mark.parametrize("victims", [1, 2])
def test_workers_killed_in_mid_run_do_not_change_the_result(client, local_run, victims):
    client.wait_for_workers(2)
    killer = Killer(list(client.run(os.getpid).values())[:victims])
    client.cluster.scheduler.add_plugin(killer)
    with cluster(client.scheduler.address):
        selection = select_subset(X, y, **OPTIONS)
    assert not killer.pids
    assert_same_search(selection, local_run)


def test_a_scheduler_lost_in_mid_run_is_named():
    class Closer(distributed.SchedulerPlugin):
        def transition(self, key, start, finish, *args, **kwargs):
            if finish == "processing" and str(key).startswith("batch"):
                doomed.scheduler.loop.add_callback(doomed.scheduler.close)

    impatient = dask.config.set({"distributed.comm.timeouts.connect": "1s"})
    with impatient, start_cluster(1, processes=False) as doomed:
        doomed.scheduler.add_plugin(Closer())
        with pytest.raises(InputError, match="was lost"), cluster(doomed.scheduler_address):
            select_subset(X, y, **OPTIONS)


def test_a_scheduler_that_does_not_answer_is_named():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        with pytest.raises(InputError, match=f"no dask scheduler answered at {address}"), cluster(address, 0.2):
            pass


def test_a_scheduler_without_workers_is_refused(monkeypatch):
    monkeypatch.setattr(cluster_module, "PATIENCE", 0.2)
    with start_cluster(0) as empty, pytest.raises(InputError, match="no worker"), cluster(empty.scheduler_address):
        pass


@pytest.mark.parametrize("address", ["", "pigeon://127.0.0.1:1", "tcp://127.0.0.1:port"])
def test_a_malformed_address_is_refused(address):
    with pytest.raises(InputError, match="tcp://HOST:8786"), cluster(address, 0.2):
        pass


def test_a_missing_dask_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match="pip install"), cluster("tcp://127.0.0.1:1"):
        pass
