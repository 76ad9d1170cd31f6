import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_blobs, make_moons
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from memetic import MemeticSVC, select_subset

X, y = make_moons(600, noise=0.2, random_state=0)
X_new, y_new = make_moons(1000, noise=0.2, random_state=1)
QUICK = {"max_size": 16, "random_state": 0, "n_jobs": 1}

REPEATED_ROWS = "repeating a row changes the scaling and the random draws, and so which rows are chosen"
FLOAT32 = "decisions are summed in float32, so a row's place in a batch can move them by 1e-5; 1e-7 is asked for"
EXPECTED_FAILURES = {
    "check_methods_subset_invariance": FLOAT32,
    "check_methods_sample_order_invariance": FLOAT32,
    "check_sample_weight_equivalence_on_dense_data": REPEATED_ROWS,
    "check_sample_weight_equivalence_on_sparse_data": REPEATED_ROWS,
}


@pytest.fixture(scope="module")
def fitted():
    return MemeticSVC(**QUICK).fit(X, y)


@parametrize_with_checks([MemeticSVC(max_size=12, n_jobs=1)], expected_failed_checks=lambda _: EXPECTED_FAILURES)
def test_it_follows_scikit_learns_conventions(estimator, check):
    check(estimator)


def test_it_is_the_selection_without_a_report(fitted):
    selection = select_subset(X, y, report=False, **QUICK)
    assert fitted.selection_.report is None
    assert set(fitted.support_) <= set(fitted.sample_indices_)
    np.testing.assert_array_equal(fitted.sample_indices_, selection.indices)
    np.testing.assert_array_equal(fitted.decision_function(X_new), selection.decision_function(X_new))


def test_its_defaults_are_those_of_select_subset():
    assert MemeticSVC().get_params().items() <= select_subset.__kwdefaults__.items()


def test_its_probabilities_fit_unseen_rows(fitted):
    chances = fitted.predict_proba(X_new)
    np.testing.assert_allclose(chances.sum(axis=1), 1)
    assert np.mean((chances[:, 1] - y_new) ** 2) < 0.06


def test_a_rows_batch_changes_its_decision_only_by_rounding(fitted):
    singly = np.concatenate([fitted.decision_function(row[None]) for row in X_new[:50]])
    np.testing.assert_allclose(singly, fitted.decision_function(X_new)[:50], atol=1e-3)
    np.testing.assert_array_equal(singly > 0, fitted.predict(X_new)[:50])


def test_the_likeliest_class_is_the_predicted_one():
    X, y = make_blobs([400, 150, 50], centers=[[0, 0], [2, 0], [1, 2]], random_state=0)
    model = MemeticSVC(**QUICK).fit(X, y)
    chances = model.predict_proba(X)
    np.testing.assert_array_equal(chances.argmax(axis=1), model.predict(X))
    assert np.abs(chances - model.selection_.predict_proba(X)).mean() < 0.01


def test_it_survives_pickling(fitted):
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(fitted)).predict_proba(X_new), fitted.predict_proba(X_new))


def test_it_works_in_a_pipeline_under_cross_validation():
    pipeline = make_pipeline(StandardScaler(), MemeticSVC(**QUICK))
    assert cross_val_score(pipeline, X, y, cv=2, scoring="roc_auc").min() > 0.95


def test_a_grid_search_finds_the_kernel_that_suits():
    search = GridSearchCV(MemeticSVC(**QUICK), {"kernel": ["linear", "rbf"]}, cv=2).fit(X, y)
    assert search.best_params_ == {"kernel": "rbf"}


def test_class_and_sample_weights_move_the_border():
    X, y = make_blobs(600, centers=[[0, 0], [1.5, 0]], random_state=0)
    by_class = MemeticSVC(class_weight={1: 10}, **QUICK).fit(X, y)
    by_row = MemeticSVC(**QUICK).fit(X, y, sample_weight=np.where(y == 0, 10, 1))
    assert by_class.predict(X).mean() > 0.65
    assert by_row.predict(X).mean() < 0.35


def test_frames_give_their_own_labels_and_are_matched_by_name():
    frame = pd.DataFrame(X, columns=["a", "b"])
    model = MemeticSVC(**QUICK).fit(frame, pd.Series(y + 1, dtype="Int64"))
    assert model.predict(frame).dtype.kind == "i"
    assert model.score(frame, y + 1) > 0.9
    np.testing.assert_array_equal(model.predict(frame[["b", "a"]]), model.predict(X))
    with pytest.raises(ValueError, match="lacks columns that training had: 'a'"):
        model.predict(frame[["b"]])
