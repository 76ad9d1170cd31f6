"""The scaling, weights, kernel and settings that a selection finds, or is given."""

import numpy as np
import pytest
from scipy import sparse

from memetic import select_subset, take_point


def select(X, y, **options):
    return select_subset(X, y, **{"max_size": 30, "report": False, "random_state": 0, "n_jobs": 1} | options)


def chequered(n_rows, n_columns=2):
    """The label depends on the first two columns alone."""
    X = np.random.default_rng(0).random((n_rows, n_columns))
    return X, np.floor(2 * X[:, :2]).sum(axis=1) % 2


@pytest.mark.parametrize("given", [{"C": 1.234567}, {"gamma": 0.07654321}, {"C": 1e-5, "gamma": 3.0}], ids=str)
@pytest.mark.parametrize(("kernel", "method"), [("rbf", "guided"), ("poly", "guided"), ("rbf", "masvm")])
def test_given_settings_are_kept_to_the_last_digit_all_along_the_frontier(given, kernel, method):
    given = given | {"kernel": kernel, "degree": 2, "coef0": 0.5}
    selection = select(*chequered(400), method=method, **given)
    assert all(point.svc_params.items() >= given.items() for point in [selection, *selection.frontier])


@pytest.mark.parametrize(("given", "kernel"), [({}, "linear"), ({"kernel": "rbf"}, "rbf"), ({"gamma": 0.01}, "rbf")])
def test_wide_text_gets_the_linear_kernel_unless_the_user_implies_another(documents, given, kernel):
    X, topics = documents(np.arange(600) % 2, share=0.7)
    y = topics ^ (np.arange(600) % 9 == 0)  # with no wrong labels, both kernels are perfect and chance decides
    assert select(X, y, **given).svc_params["kernel"] == kernel


def test_useless_columns_are_muted():
    weights = select(*chequered(800, n_columns=8)).feature_weights
    assert weights[:2].min() > 2 * weights[2:].max()


def test_terms_that_only_matter_together_are_learned():
    rng = np.random.default_rng(0)
    X = 0.2 * (rng.random((900, 1500)) < 0.02)
    X[:, :2] = rng.random((900, 2)) < 0.5
    X, y = sparse.csr_array(X), X[:, 0] != X[:, 1]
    assert np.mean(select(X[:600], y[:600]).predict(X[600:]) == y[600:]) > 0.95


@pytest.mark.parametrize("given", [{"scale": "standard"}, {"gamma": 0.1}, {"method": "pca2ma"}], ids=str)
def test_no_weights_alter_a_kernel_or_scaling_that_the_user_named(given):
    assert select(*chequered(400, n_columns=8), **given).feature_weights is None


def test_with_no_time_the_model_is_the_plainest():
    selection = select(*chequered(300, n_columns=8), time_limit=1e-9)
    assert selection.frontier[-1].svc_params["gamma"] == pytest.approx(1 / 8, rel=0.01)
    assert selection.feature_weights is None


def test_lognormal_columns_are_ranked_and_a_point_of_the_frontier_keeps_that():
    Z = np.random.default_rng(0).normal(size=(2500, 3))
    X, y = np.exp(3 * Z), Z[:, 0] * Z[:, 1] + Z[:, 2] > 0
    selection = select(X[:1000], y[:1000], max_size=60)
    assert selection.scaler.bent_columns() == {"ranked": [0, 1, 2]}
    assert np.mean(selection.predict(X[1000:]) == y[1000:]) > 0.95
    full = take_point(selection, X[:1000], y[:1000], max_size=1000, n_jobs=1)
    np.testing.assert_allclose(full.transform(X), selection.transform(X))
    assert np.mean(full.predict(X[1000:]) == y[1000:]) > 0.95
    assert not select(X[:1000], y[:1000], scale="linear", gamma=1.0, C=1.0).scaler.bends
