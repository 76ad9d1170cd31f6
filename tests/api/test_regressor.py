import numpy as np
from sklearn.datasets import make_friedman2
from sklearn.svm import SVR
from sklearn.utils.estimator_checks import parametrize_with_checks

from memetic import MemeticSelector, MemeticSVR, select_subset

X, y = make_friedman2(800, noise=30, random_state=0)
QUICK = {"max_size": 20, "random_state": 0, "n_jobs": 1}

REPEATED_ROWS = "repeating a row changes the scaling and the random draws, and so which rows are chosen"
EXPECTED_FAILURES = {f"check_sample_weight_equivalence_on_{kind}_data": REPEATED_ROWS for kind in ("dense", "sparse")}


@parametrize_with_checks([MemeticSVR(max_size=12, n_jobs=1)], expected_failed_checks=lambda _: EXPECTED_FAILURES)
def test_it_follows_scikit_learns_conventions(estimator, check):
    check(estimator)


def test_it_is_the_selection_without_a_report():
    fitted, selection = MemeticSVR(**QUICK).fit(X, y), select_subset(X, y, report=False, **QUICK)
    np.testing.assert_array_equal(fitted.sample_indices_, selection.indices)
    np.testing.assert_array_equal(fitted.predict_interval(X, 0.8), selection.predict_interval(X, 0.8))
    assert MemeticSVR().get_params().items() <= select_subset.__kwdefaults__.items()


def test_a_few_whole_numbers_are_still_a_quantity():
    predicted = MemeticSVR(**QUICK).fit(X, y // 500).predict(X)
    assert len(np.unique(predicted)) == len(X)


def test_the_selector_chooses_rows_for_the_given_svr():
    scaled, svr = (X - X.mean(axis=0)) / X.std(axis=0), SVR(C=20_000, gamma=0.05, epsilon=5)
    selector = MemeticSelector(svr, tolerance=1, random_state=0, n_jobs=1)
    rows = selector.fit_resample(scaled[:600], y[:600])
    assert selector.selection_.svr_params.items() >= {"C": 20_000, "gamma": 0.05, "epsilon": 5}.items()
    assert len(rows[1]) < 100
    full = svr.fit(scaled[:600], y[:600]).score(scaled[600:], y[600:])
    assert svr.fit(*rows).score(scaled[600:], y[600:]) > full - 0.015
