import os
import signal
import sys

import numpy as np
import pandas as pd
import pytest

import memetic
from memetic import InputError, select_subset

distributed = pytest.importorskip("distributed")
da, dd = (pytest.importorskip(f"dask.{name}") for name in ("array", "dataframe"))

QUICK = ["--max-size", "20", "--jobs", "1", "-c", "4", "-g", "0.3"]
OPTIONS = {"max_size": 20, "C": 4.0, "gamma": 0.3, "random_state": 0, "n_jobs": 1}

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def client():
    settings = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **settings) as local,
        distributed.Client(local, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture(scope="module")
def frame(rows_of):
    return rows_of(24_000, rarity=1000)


@pytest.fixture(scope="module")
def alone(frame, write_parts, command, tmp_path_factory):
    home = tmp_path_factory.mktemp("alone")
    assert command("select", write_parts(frame, home / "data", "parquet", 6), "-o", home / "out", *QUICK).status == 0
    return home / "data", home / "out"


def test_predictions_and_scores_from_a_cluster_are_the_local_ones(client, alone, command):
    run = ["predict", *alone[::-1], "--decision-values"]
    assert command(*run, "--scheduler", client.scheduler.address) == command(*run)
    assert sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values()) >= 6


def test_a_regressions_scores_from_a_cluster_are_the_local_ones(client, frame, write_parts, command, tmp_path):
    data = write_parts(frame[:600].assign(kind=1e6 + frame.u + frame.v**2), tmp_path / "data", "csv")
    assert command("select", data, "-o", tmp_path / "out", *QUICK).status == 0
    run = ["predict", tmp_path / "out", data]
    assert command(*run, "--scheduler", client.scheduler.address) == command(*run)


def test_a_workers_refusal_names_the_file(client, frame, write_parts, refusal_of, tmp_path):
    with (last := write_parts(frame[:3000], tmp_path / "data", "csv") / "part-11.csv").open("a") as file:
        file.write("1,2\n")
    message = refusal_of("select", last.parent, "-o", tmp_path / "out", "--scheduler", client.scheduler.address)
    assert f"{last}: line 1002" in message


def test_a_dask_frame_gives_the_same_rows_on_any_scheduler_and_lazy_predictions(client, frame):
    lazy = dd.from_pandas(frame.assign(n=frame.index), npartitions=4)
    X, y = lazy.drop(columns="kind"), lazy.kind
    here = select_subset(X, y, **OPTIONS)
    with client.as_current(), pytest.importorskip("dask").config.set(scheduler=client):
        there = select_subset(X, y, **OPTIONS)
        predicted = there.predict(X[X.n >= 7000]).compute()  # the first partition is empty
    np.testing.assert_array_equal(here.indices, there.indices)
    np.testing.assert_array_equal(here.subset_X, frame.iloc[here.indices, :3])
    np.testing.assert_array_equal(predicted, here.predict(frame[7000:]))
    assert np.mean(predicted == frame.kind[7000:]) > 0.97 and here.class_counts.sum() == len(frame)


def test_a_dask_array_takes_labels_and_weights_in_other_chunks(frame):
    X, y, weights = frame.to_numpy()[:, :3].astype(float), (frame.kind == "a").to_numpy(), np.arange(len(frame)) % 2
    lazy = da.from_array(X, chunks=(7000, 2))
    selection = select_subset(lazy, da.from_array(y, chunks=5000), sample_weight=weights, **OPTIONS)
    assert weights[selection.indices].all() and selection.working_rows < 5000
    np.testing.assert_array_equal(selection.subset_X, X[selection.indices])
    np.testing.assert_allclose(selection.predict_proba(lazy).compute(), selection.predict_proba(X), atol=1e-4)


def test_a_small_dask_frame_gives_what_the_frame_in_memory_gives(frame):
    lazy = dd.from_pandas(small := frame[1:601], npartitions=3)
    selections = (select_subset(each.drop(columns="kind"), each.kind, **OPTIONS) for each in (lazy, small))
    np.testing.assert_array_equal(*(each.indices for each in selections))


def test_a_scan_takes_intervals_as_labels(frame):
    binned = frame[["u", "v"]].assign(size=pd.cut(frame.u, [-9, -1, 0, 9]))
    lazy = dd.from_pandas(binned, npartitions=3)
    selection = select_subset(lazy[["u", "v"]], lazy["size"], **OPTIONS)
    assert selection.working_rows and np.mean(selection.predict(binned[["u", "v"]]) == binned["size"]) > 0.85


def test_labels_that_do_not_fit_the_partitions_are_refused(frame):
    lazy = dd.from_pandas(frame, npartitions=4)
    X = lazy.drop(columns="kind")
    for y, cause in [
        (frame.kind, "the same 4 partitions"),
        (lazy.kind[lazy.kind != "rare"], "X has 6000 rows, but y has 5994"),
        (lazy.kind.where(lazy.kind != "rare"), "missing labels"),
    ]:
        with pytest.raises(InputError, match=cause):
            select_subset(X, y, **OPTIONS)
    with pytest.raises(InputError, match="too many to hold"):
        select_subset(X, lazy.kind, verify=True, **OPTIONS)


REORDERINGS = {
    "merge": lambda lazy, _: lazy.merge(dd.from_pandas(pd.DataFrame({"key": range(40)}), npartitions=3), on="key"),
    "shuffle": lambda lazy, _: lazy.shuffle("key"),
    "set_index": lambda lazy, _: lazy.set_index("key"),
    "read_parquet": lambda lazy, home: lazy.to_parquet(home) or dd.read_parquet(home).query("u > -1"),
}


@pytest.fixture(params=REORDERINGS)
def reordered(request, frame, tmp_path):
    table = frame[:1200].assign(key=np.arange(1200) * 7 % 40, kind=frame.u + frame.v > 0, weight=1.0 * (frame.w > 0))
    return REORDERINGS[request.param](dd.from_pandas(table, npartitions=6), tmp_path)


@pytest.mark.parametrize("is_on_cluster", [False, True])
def test_each_row_keeps_its_label_and_weight_however_dask_reorders_them(reordered, is_on_cluster, client):
    X = reordered[["u", "v", "w"]]
    with pytest.importorskip("dask").config.set(scheduler=client if is_on_cluster else "threads"):
        selection = select_subset(X, reordered.kind, sample_weight=reordered.weight, **OPTIONS)
        assert len(selection.predict(X).compute()) == len(X)
    u, v, w = selection.subset_X.T
    assert (selection.subset_y == (u + v > 0)).all() and (w > 0).all() and selection.report.full.accuracy > 0.95


def test_arrays_that_are_shuffled_apart_are_refused(frame):
    lazy = dd.from_pandas(frame[:600].assign(key=np.arange(600) % 40), npartitions=6).shuffle("key")
    for X in (lazy[["u", "v"]], lazy[["u", "v"]].to_dask_array()):
        with pytest.raises(InputError, match="each repeat a Dask shuffle"):
            select_subset(X, (lazy.u > 0).to_dask_array(), **OPTIONS)
    X, y, whole = lazy[["u", "v"]], lazy.u > 0, dd.from_pandas(frame[:600], npartitions=1)
    backwards = whole.map_partitions(lambda part: part[::-1])
    for pair in ((X.persist(), y), (X.optimize(), y.optimize()), (whole[["u"]], backwards.kind)):
        with pytest.raises(InputError, match="each repeat a Dask shuffle"):
            select_subset(*pair, **OPTIONS)


def test_a_shuffled_frame_is_refused_where_rows_are_needed_in_memory(frame):
    lazy = dd.from_pandas(frame[:600].assign(key=np.arange(600) % 40), npartitions=6).shuffle("key")
    X, y = lazy[["u", "v"]], lazy.u > 0
    for call in (memetic.MemeticSVC().fit, memetic.compare_methods, lambda *test: select_subset(X, y, test=test)):
        with pytest.raises(InputError, match=r"compute\(\) the whole frame"):
            call(X, y)


def test_an_estimator_answers_a_dask_frame_in_memory(frame):
    X = frame[:2001].drop(columns="kind")
    classifier, lazy = memetic.MemeticSVC(**OPTIONS).fit(X, frame.kind[:2001]), dd.from_pandas(X, npartitions=3)
    for method in (classifier.predict, classifier.decision_function, classifier.predict_proba):
        assert isinstance(answers := method(lazy), np.ndarray) and (answers == method(X)).all()


class Killer(distributed.SchedulerPlugin):
    """Kills a worker once the ninth part is handed out."""

    def __init__(self, pids):
        self.pids, self.handed_out = pids, 0

    def transition(self, key, start, finish, *args, **kwargs):
        self.handed_out += finish == "processing"
        if self.handed_out == 9 and self.pids:
            os.kill(self.pids.pop(), signal.SIGKILL)


@pytest.mark.skipif(sys.platform == "win32", reason="no SIGKILL")
def test_a_cluster_gives_the_local_rows_though_a_worker_dies(client, alone, command, tmp_path):
    client.cluster.scheduler.add_plugin(killer := Killer(list(client.run(os.getpid).values())[:1]))
    done = command("select", alone[0], "-o", tmp_path, *QUICK, "--scheduler", client.scheduler.address)
    assert done.status == 0 and not killer.pids
    np.testing.assert_array_equal(memetic.load(tmp_path).indices, memetic.load(alone[1]).indices)
    assert (tmp_path / "model").read_bytes() == (alone[1] / "model").read_bytes()
