"""Rows that are tied to each other give honest scores, and models that are good on new rows."""

import numpy as np
import pytest

from memetic import select_subset


def customers(count, visits, spread, seed):
    """A customer's label is a noisy function of the first column, and the same at each visit."""
    rng = np.random.default_rng(seed)
    X, groups = rng.normal(size=(count, 6)), rng.permutation(np.repeat(np.arange(count), visits))
    y = (X[:, 0] + rng.normal(size=count) > 0).astype(int)  # the best accuracy is 0.75
    return X[groups] + spread * rng.normal(size=(len(groups), 6)), y[groups], groups


@pytest.mark.parametrize(
    ("count", "visits", "spread", "is_declared"),
    [(800, 3, 0, False), (1200, 2, 1e-3, False), (500, 5, 0.15, True)],
    ids=["copies", "near copies", "groups"],
)
def test_a_model_does_not_learn_its_customers_by_heart(count, visits, spread, is_declared):
    X, y, groups = customers(count, visits, spread, 0)
    selection = select_subset(X, y, groups=groups if is_declared else None, random_state=0, n_jobs=1)
    X_new, y_new, _ = customers(10_000, 1, spread, 1)
    accuracy, report = np.mean(selection.predict(X_new) == y_new), selection.report
    assert accuracy > 0.72
    luck = np.mean(((X[:, 0] > 0) == y)[selection.held_out]) - 0.75  # of the best rule, on the held-out customers
    assert abs(report.model.accuracy - luck - accuracy) < 2.5 * (0.75 * 0.25 * visits / report.n_rows) ** 0.5
    assert not np.isin(groups[selection.held_out], np.delete(groups, selection.held_out)).any()
    assert report.split == ("group" if is_declared else "random")
    assert any(("groups" if is_declared else "copies") in notice for notice in selection.notices)


def spells(count, seed):
    """Spells of 40 rows, each with a mood that moves its labels, and a mark in three columns that never recurs."""
    rng = np.random.default_rng(seed)
    spell, signal = np.arange(count) // 40, rng.normal(size=count)
    marks = rng.normal(size=(count, 3))[spell] + 0.05 * rng.normal(size=(count, 3))
    return np.column_stack([signal, marks]), (signal + rng.normal(size=count)[spell] > 0).astype(int)


def test_under_time_the_latest_rows_judge_and_the_model_holds_in_future():
    (X, y), (X_new, y_new) = spells(4000, 0), spells(20_000, 1)
    selection = select_subset(X, y, times=np.arange(4000), random_state=0, n_jobs=1)
    accuracy = np.mean(selection.predict(X_new) == y_new)
    assert (selection.report.split, selection.report.n_rows) == ("time", 400)
    assert accuracy > 0.72
    assert selection.report.model.accuracy == pytest.approx(accuracy, abs=0.1)


def ground(is_new, seed):
    """A square with its upper half true. New rows lie beside it in two small patches, where the rule is reversed."""
    rng = np.random.default_rng(seed)
    X = rng.random((len(is_new), 2))
    y = X[:, 1] > 0.5
    patches = np.where(y[:, None], [1.5, 0.2], [1.5, 0.8]) + 0.05 * rng.normal(size=X.shape)
    return np.where(is_new[:, None], patches, X), y


@pytest.mark.parametrize("options", [{}, {"max_size": 40}], ids=["tolerance", "ceiling"])
def test_the_latest_rows_are_learned_from_once_they_have_given_the_scores(options):
    times = np.arange(4000)
    (X, y), (X_new, y_new) = ground((times >= 3600) & (times % 4 > 0), 0), ground(times % 4 > 0, 1)
    selection = select_subset(X, y, times=times, random_state=0, n_jobs=1, **options)
    assert selection.report.model.accuracy < 0.72 < 0.9 < np.mean(selection.predict(X_new) == y_new)
    assert not len(selection.held_out) and selection.update is None
    assert np.array_equal(selection.chosen_point.indices, selection.indices)


def test_rows_in_an_unnamed_order_also_get_a_score_on_whole_stretches():
    selection = select_subset(*spells(2400, 0), C=10.0, gamma=2.0, max_size=100, random_state=0, n_jobs=1)
    assert selection.report.on_stretches < 0.75 < 0.85 < selection.report.full.accuracy
    assert any("resemble their neighbours" in notice for notice in selection.notices)
