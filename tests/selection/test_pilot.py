import numpy as np
import pytest
from scipy import sparse

from memetic.evolution.stopping import Deadline
from memetic.selection.pilot import run_pilot, with_noise


def pilot(problem, options, deadline=None):
    return run_pilot(problem, options, deadline or Deadline(), np.random.default_rng(0))


def chequered(n_rows, n_columns=2, squares=2):
    """The label depends on the first two columns alone."""
    X = np.random.default_rng(0).random((n_rows, n_columns))
    return X, np.floor(squares * X[:, :2]).sum(axis=1) % 2


def test_noise_is_found_where_labels_are_flipped_and_only_there(pose, mislabelled):
    X, truth, y = mislabelled
    clean, noisy = (with_noise(pose(X, labels)[0], np.random.default_rng(0)).noise for labels in (truth, y))
    assert clean == 0
    assert noisy == pytest.approx(0.15, abs=0.05)


@pytest.mark.parametrize("given", [{"C": 1.234567}, {"gamma": 0.07654321}, {"C": 1e-5, "gamma": 3.0}], ids=str)
@pytest.mark.parametrize("kernel", ["rbf", "poly"])
def test_given_settings_are_kept_to_the_last_digit(pose, given, kernel):
    given = given | {"kernel": kernel, "degree": 2, "coef0": 0.5}
    settings = pilot(*pose(*chequered(200), **given))
    assert (vars(settings.kernel) | {"kernel": settings.kernel.name, "C": settings.C}).items() >= given.items()


def test_a_finer_border_gets_a_narrower_kernel(pose):
    coarse, fine = (pilot(*pose(*chequered(700, squares=squares), scale="standard")) for squares in (2, 6))
    assert fine.kernel.gamma > 2 * coarse.kernel.gamma


@pytest.mark.parametrize(("given", "kernel"), [({}, "linear"), ({"kernel": "rbf"}, "rbf"), ({"gamma": 0.01}, "rbf")])
def test_wide_text_gets_the_linear_kernel_unless_the_user_implies_another(pose, documents, given, kernel):
    assert pilot(*pose(*documents(np.arange(200) % 2), **given)).kernel.name == kernel


def test_useless_columns_are_muted(pose):
    weights = pilot(*pose(*chequered(800, n_columns=8))).feature_weights
    assert weights[:2].min() > 2 * weights[2:].max()


def test_terms_that_say_nothing_of_the_class_are_muted(pose, documents):
    weights = pilot(*pose(*documents(np.arange(600) % 2))).feature_weights
    assert weights[:20].min() > 3 * np.median(weights[20:])


def test_terms_that_only_matter_together_get_no_weights(pose):
    rng = np.random.default_rng(0)
    X = 0.2 * (rng.random((600, 1500)) < 0.02)
    X[:, :2] = rng.random((600, 2)) < 0.5
    assert pilot(*pose(sparse.csr_array(X), X[:, 0] != X[:, 1])).feature_weights is None


@pytest.mark.parametrize("given", [{"scale": "standard"}, {"gamma": 0.1}, {"method": "pca2ma"}], ids=str)
def test_no_weights_alter_a_kernel_or_scaling_that_the_user_named(pose, documents, given):
    assert pilot(*pose(*chequered(800, n_columns=8), **given)).feature_weights is None
    assert pilot(*pose(*documents(np.arange(600) % 2), **given)).feature_weights is None


def test_with_no_time_gamma_is_one_over_the_total_variance(pose):
    settings = pilot(*pose(*chequered(300, n_columns=8)), Deadline(0))
    assert settings.kernel.gamma == pytest.approx(1 / 8, rel=1e-3)
    assert settings.feature_weights is None
