import numpy as np
import pytest
from scipy import sparse
from sklearn.svm import SVR

from memetic.problem.deadline import Deadline
from memetic.svm.kernel import Kernel
from memetic.svm.settings import Settings
from memetic.svm.solver import Effort


def test_a_sample_holds_a_rare_class_whole_and_each_class_keeps_its_say(blob_problem):
    sample = blob_problem([3000, 990, 10]).sample(800, np.random.default_rng(0))
    labels = sample.labels[sample.rows]
    assert np.sum(labels == 2) == 10
    assert np.bincount(labels, sample.weights[sample.rows]) / len(labels) == pytest.approx([0.75, 0.2475, 0.0025])


@pytest.mark.parametrize(
    ("width", "density", "expected"),
    [(250, 1, True), (100, 1, False), (2000, 0.05, True), (2000, 0.01, False)],
    ids=["long", "short", "many terms", "few terms"],
)
def test_only_long_rows_get_a_table_and_it_changes_no_margin(problem_of, reference_for, width, density, expected):
    X = sparse.random_array((300, width), density=density, rng=0, format="csr") / (width * density) ** 0.5
    problem = problem_of(X.toarray() if density == 1 else X, np.arange(300) % 2)
    tabulated, reference = problem.tabulated(None, Deadline()), reference_for(problem)
    assert (tabulated.table is not None) == expected
    np.testing.assert_allclose(tabulated.margins(reference.svm, problem.rows), reference.margins, atol=0.01)
    assert problem.tabulated(None, Deadline(0)).table is None


def test_near_rows_far_from_the_origin_are_fitted_as_a_stock_solver_fits_them(problem_of):
    rng = np.random.default_rng(0)
    X = 60 + 0.3 * rng.normal(size=(600, 4))
    y = np.sin(4 * X[:, 0]) + 0.05 * rng.normal(size=len(X))
    problem = problem_of(X, y)
    svm = problem.fit(problem.rows, Settings(Kernel("rbf", 0.5), 100, epsilon=0.1), Effort())
    stock = SVR(C=100, gamma=0.5, epsilon=0.1).fit(X, y)
    np.testing.assert_allclose(problem.margins(svm, problem.rows)[:, 0], stock.predict(X) - y, atol=0.02)
