from dataclasses import replace

import numpy as np
import pytest
from sklearn.svm import SVC, SVR

from memetic.problem import reference as reference_module
from memetic.problem.reference import grow_reference, restore_reference


@pytest.mark.parametrize("sizes", [[500], [250, 250]], ids=["regression", "classes"])
def test_the_reference_is_the_stock_svm_on_all_copies_of_the_rows(blob_problem, reference_for, sizes):
    problem = replace(blob_problem(sizes, aside=100), copies=1.0 + 5 * (np.arange(500) % 3))
    rows, X = np.repeat(problem.rows, problem.copies[problem.rows].astype(int)), problem.data[problem.rows]
    stock = (SVR if len(sizes) == 1 else SVC)(C=4, gamma=0.5).fit(problem.data[rows], problem.y[rows])
    y = problem.y[problem.rows]
    expected = stock.predict(X) - y if len(sizes) == 1 else stock.decision_function(X) * (2 * y - 1)
    assert np.abs(reference_for(problem).margins[:, 0] - expected).mean() < 0.05


def test_wrong_labels_are_not_sure_but_every_class_keeps_a_sure_row(problem_of, reference_for):
    rng = np.random.default_rng(0)
    X, is_flipped = rng.normal(size=(1500, 2)), rng.random(1500) < 0.15
    labels = np.where(np.arange(1500) < 3, 2, ((X**2).sum(axis=1) > 1.4) ^ is_flipped)
    are_sure = reference_for(problem_of(X, labels)).are_sure(0)
    assert are_sure[is_flipped].mean() < 0.1
    assert are_sure[~is_flipped].mean() > 0.9
    assert are_sure[:3].any()


def test_whenever_time_runs_out_there_is_a_stand_in_on_a_sample(blob_problem, reference_for, monkeypatch):
    monkeypatch.setattr(reference_module, "FIRST_ROWS", 50)
    problem, sizes = blob_problem([400, 400, 2]), []
    settings = reference_for(problem).svm.settings
    for looks in range(12):
        clock = iter([False] * looks)
        reference = grow_reference(problem, settings, lambda clock=clock: next(clock, True), np.random.default_rng(0))
        assert reference.svm.machine.converged and set(reference.svm.machine.labels) == {0, 1, 2}
        assert len(reference.margins) == len(reference.problem.rows)
        sizes.append(len(reference.problem.rows))
    assert sizes == sorted(sizes) and sizes[0] < 100 and sizes[-1] == 802


@pytest.mark.parametrize(("waves", "size"), [(0.1, 400), (4, 1500)], ids=["plain", "intricate"])
def test_all_rows_are_used_only_while_more_rows_gain(problem_of, reference_for, monkeypatch, waves, size):
    monkeypatch.setattr(reference_module, "FIRST_ROWS", 100)
    monkeypatch.setattr(reference_module, "STAND_IN_ROWS", 400)
    X = np.random.default_rng(0).uniform(-2, 2, (2500, 2))
    X[:, 0] += 2 * np.sign(X[:, 0])
    problem = problem_of(X, (np.sin(waves * X[:, 0]) * np.cos(waves * X[:, 1]) > 0).astype(int))
    problem = replace(problem, rows=np.arange(1500), validation=np.arange(1500, 2500))
    settings = reference_for(problem).svm.settings.scaled(gamma=10 * waves)
    reference = grow_reference(problem, settings, bool, np.random.default_rng(0))
    assert len(reference.problem.rows) == pytest.approx(size, abs=2)
    resumed = restore_reference(problem, reference.svm, np.random.default_rng(0))
    np.testing.assert_array_equal(resumed.margins, reference.margins)
