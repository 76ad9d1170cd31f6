import pickle
import tracemalloc
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import config_context

import memetic
from memetic.data.arrays import dense
from memetic.export import table_steps
from memetic.export.pipeline import to_pipeline


def test_the_pickle_names_nothing_of_ours_and_predicts_dense_and_sparse_rows(case):
    pickled = pickle.dumps(to_pipeline(case.model, case.scaler, case.schema))
    assert b"memetic" not in pickled
    pipeline, rows = pickle.loads(pickled), sparse.csr_array(case.X)
    rows.indices, rows.indptr = rows.indices.astype(np.int64), rows.indptr.astype(np.int64)
    assert case.share_differing(pipeline.predict(rows)) == case.share_differing(pipeline.predict(dense(rows))) == 0
    if len(case.model.classes):
        expected = case.model.decision_function(case.scaler.apply(case.X))
        np.testing.assert_allclose(pipeline.decision_function(rows), expected, atol=0.01)


QUICK = {"max_size": 40, "C": 10.0, "gamma": 0.3, "report": False, "random_state": 0, "n_jobs": 1}


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    veneer, wait = rng.choice(["None", "Stone", "Red\u00a0brick"], 300), rng.integers(7200, size=300)
    frame = pd.DataFrame({"veneer": veneer, "wait": pd.to_timedelta(wait, "s"), " x": rng.lognormal(0, 3, 300)})
    return frame, memetic.select_subset(frame, (veneer == "Stone") ^ (wait > 3600), **QUICK)


@pytest.mark.parametrize("output", ["default", "pandas", "polars"])
def test_a_table_is_predicted_whatever_output_scikit_learn_is_set_to(table, output):
    frame, selection = table
    earlier = selection.to_sklearn()
    with config_context(transform_output=output):
        for pipeline in (earlier, selection.to_sklearn()):
            np.testing.assert_array_equal(pipeline.predict(frame), selection.predict(frame))


def test_an_encoder_that_disagrees_is_not_delivered(table, monkeypatch):
    times = table_steps._times
    monkeypatch.setattr(table_steps, "_times", lambda column: times(replace(column, fill=column.fill + 1)))
    with pytest.raises(memetic.InputError, match="does not agree"):
        table[1].to_sklearn()


@pytest.mark.parametrize("index", [10_000_000, 2**32])
def test_a_huge_index_costs_no_memory(index, tmp_path):
    values = np.random.default_rng(0).normal(size=(200, 2))
    X = sparse.csr_array((values.ravel(), np.tile([3, index], 200), 2 * np.arange(201)), shape=(200, index + 1))
    selection = memetic.select_subset(X, values[:, 0] > values[:, 1], **QUICK)
    tracemalloc.start()
    predicted, peak = selection.to_sklearn().predict(X), tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (predicted == selection.predict(X)).all() and peak < 2e8
    if index < 2**32:
        assert selection.export(tmp_path / "m.onnx").n_bytes < 10_000
    else:
        with pytest.raises(memetic.InputError, match="ONNX takes dense rows"):
            selection.export(tmp_path / "m.onnx")
