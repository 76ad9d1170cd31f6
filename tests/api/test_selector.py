import re
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
from imblearn.pipeline import make_pipeline
from scipy import sparse
from sklearn.base import clone
from sklearn.datasets import make_moons
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, LinearSVC

from memetic import InputError, MemeticSelector

X, y = make_moons((400, 200), noise=0.2, random_state=0)
X = X * [1, 3]


def selector(svc=None):
    return MemeticSelector(svc or SVC(C=10, gamma=0.5), max_size=20, random_state=0, n_jobs=1)


@pytest.mark.parametrize(
    "svc",
    [
        SVC(C=10, gamma=0.5),
        SVC(gamma="auto", class_weight={1: 3}),
        SVC(kernel="linear"),
        SVC(kernel="poly", degree=2, gamma=0.3, coef0=1),
    ],
    ids=repr,
)
def test_the_rows_are_for_exactly_that_svc(svc):
    before, chooser = svc.get_params(), selector(svc)
    X_few, y_few = chooser.fit_resample(X, y)
    assert svc.get_params() == before
    assert not hasattr(svc, "support_")
    np.testing.assert_array_equal(X_few, X[chooser.sample_indices_])
    stock = clone(svc).fit(X_few, y_few)
    np.testing.assert_allclose(stock.decision_function(X), chooser.selection_.decision_function(X), atol=0.05)
    assert stock.score(X, y) > clone(svc).fit(X, y).score(X, y) - 0.04


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
def test_a_default_svc_does_well_on_its_rows_though_its_gamma_follows_them(container):
    X_few, y_few = selector(SVC()).fit_resample(container(X), y)
    assert len(y_few) <= 20
    assert SVC().fit(X_few, y_few).score(X, y) > SVC().fit(X, y).score(X, y) - 0.05


def test_balanced_class_weights_are_refused_with_their_values():
    with pytest.raises(InputError, match=re.escape("class_weight={0: 0.75, 1: 1.5}")):
        selector(SVC(class_weight="balanced")).fit_resample(X, y)


@pytest.mark.parametrize(
    ("svc", "cause"), [(LinearSVC(), "must be an sklearn"), (SVC(kernel=np.dot, gamma=1), "kernel")]
)
def test_other_models_are_refused(svc, cause):
    with pytest.raises(InputError, match=cause):
        selector(svc).fit_resample(X, y)


def test_it_works_in_imbalanced_learns_pipeline():
    svc = SVC(C=10, gamma=0.5)
    pipeline = make_pipeline(StandardScaler(), selector(svc), svc)
    assert cross_val_score(pipeline, X, y, cv=2).min() > 0.9
    assert pipeline.fit(X, y)[-1].shape_fit_[0] <= 20


def test_a_pandas_frame_keeps_its_index_columns_and_dtypes():
    index = pd.Index(np.arange(len(y))[::-1] // 2, name="id")
    frame = pd.DataFrame({"a": X[:, 0].astype("float32"), "b": X[:, 1].round(), "c": X[:, 0] > 0}, index)
    frame, labels = frame.astype({"b": "Int64"}), pd.Series(np.array(["no", "yes"])[y], index, "category", "answer")
    chooser = selector()
    frame_few, labels_few = chooser.fit_resample(frame, labels)
    pd.testing.assert_frame_equal(frame_few, frame.iloc[chooser.sample_indices_])
    pd.testing.assert_series_equal(labels_few, labels.iloc[chooser.sample_indices_])


def test_a_polars_frame_keeps_its_schema():
    frame = pl.DataFrame({"a": X[:, 0].astype("float32"), "b": X[:, 1].round().astype("int16")})
    labels, chooser = pl.Series("answer", np.array(["no", "yes"])[y]), selector()
    frame_few, labels_few = chooser.fit_resample(frame, labels)
    assert frame_few.schema == frame.schema
    assert frame_few.rows() == [frame.row(int(row)) for row in chooser.sample_indices_]
    assert (labels_few.name, labels_few.to_list()) == ("answer", [labels[int(row)] for row in chooser.sample_indices_])


def test_lists_stay_lists():
    chooser = selector()
    assert chooser.fit_resample(X.tolist(), y.tolist()) == (
        X[chooser.sample_indices_].tolist(),
        y[chooser.sample_indices_].tolist(),
    )


def test_sparse_rows_with_64_bit_indices_come_back_fit_for_svc():
    rows = sparse.csr_array(X)
    rows.indices, rows.indptr = rows.indices.astype(np.int64), rows.indptr.astype(np.int64)
    assert SVC(C=10, gamma=0.5).fit(*selector().fit_resample(rows, y)).score(X, y) > 0.9
    assert rows.indices.dtype == np.int64


def test_rows_of_weight_zero_are_never_chosen():
    weights = np.arange(len(y)) % 2
    assert weights[selector().fit(X, y, weights).sample_indices_].all()


def test_a_grid_search_sets_each_value_on_the_selector_and_on_the_svc():
    pipeline = make_pipeline(StandardScaler(), selector(), SVC(C=10))
    grid = [{"memeticselector__estimator__gamma": [gamma], "svc__gamma": [gamma]} for gamma in (0.001, 2)]
    search = GridSearchCV(pipeline, grid, cv=2).fit(X, y)
    chooser, svc = search.best_estimator_[1], search.best_estimator_[2]
    assert chooser.selection_.svc_params["gamma"] == svc.gamma == 2
    assert search.best_score_ > 0.9


def test_groups_are_routed_though_imblearn_is_imported_later():
    code = """
import numpy as np, sklearn, sklearn.svm, memetic
sklearn.set_config(enable_metadata_routing=True)
svc = sklearn.svm.SVC(gamma=1)
selector = memetic.MemeticSelector(svc, max_size=10, n_jobs=1).set_fit_resample_request(groups=True)
from imblearn.pipeline import make_pipeline
X = np.random.default_rng(0).normal(size=(100, 2))
print(make_pipeline(selector, svc).fit(X, X[:, 0] > 0, groups=np.arange(100) // 5)[0].selection_.notices)
"""
    assert "groups" in subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
