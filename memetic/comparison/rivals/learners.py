"""Rivals that are no kernel SVM: scikit-learn's own, on all rows."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn import ensemble
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression, Ridge
from threadpoolctl import threadpool_limits

from memetic.comparison.entry import Entry, Unaffordable, class_costs, timed_fit
from memetic.comparison.tuning import folds_for, risk
from memetic.data.arrays import dense
from memetic.data.rows import Rows
from memetic.data.types import Array, Matrix
from memetic.problem.task import Task
from memetic.problem.tuning import LEAST_STEP
from memetic.svm import cores
from memetic.svm.scores import examine_pairs

TREES = 50
CHUNK_VALUES = 1 << 22
MAX_DENSE_VALUES = 150_000_000  # 1.2 GB
THREADED_VALUES = 200_000  # below this, boosting's threads mostly wait for each other
ROUNDS, COSTS = [25, 50, 100, 200, 400, 800], [0.01, 0.1, 1, 10, 100, 1000, 10_000]
PATIENCE = {"max_iter": 1, "C": 2, "alpha": 2}  # steps without a gain; doubling the trees is dear
FORESTS = {"classification": ensemble.RandomForestClassifier, "regression": ensemble.RandomForestRegressor}
BOOSTERS = {
    "classification": ensemble.HistGradientBoostingClassifier,
    "regression": ensemble.HistGradientBoostingRegressor,
}
LINEAR_MODELS: dict[str, tuple[Any, str, list[float]]] = {  # each with the setting that is loosened, and its steps
    "classification": (LogisticRegression(max_iter=300, warm_start=True), "C", COSTS),
    "regression": (Ridge(), "alpha", [1 / cost for cost in COSTS]),
}


@dataclass(frozen=True, eq=False)
class Fitted:
    estimator: Any
    classes: Array
    prepare: Callable[[Matrix], Matrix] = lambda X: X

    def examine(self, X: Matrix, labels: Array) -> tuple[Array, Array]:
        if not len(self.classes):
            return (values := self.estimator.predict(self.prepare(X)))[:, None], values
        first, second = np.triu_indices(len(self.classes), 1)
        chances = self.estimator.predict_proba(self.prepare(X))
        chances = chances - 1e-12 * np.arange(len(self.classes))  # a tie goes to the earlier class, as in `predict`
        parts = np.array_split(chances, 1 + len(chances) * len(first) // CHUNK_VALUES)
        return examine_pairs((part[:, first] - part[:, second] for part in parts), len(self.classes), labels)


def forest(rows: Rows, task: Task, rng: np.random.Generator, seconds: float) -> Entry:
    trees = FORESTS[task.name](TREES, n_jobs=cores.count(), random_state=rng.integers(2**31))
    fit_seconds = timed_fit(trees, rows.X[rows.active], rows.truth, class_costs(task, rows.truth))
    trees.set_params(n_jobs=1)  # threads would add up the votes in any order
    parameters = sum(_tree_parameters(tree.get_n_leaves()) for tree in trees)
    return Entry(Fitted(trees, task.classes), len(rows), None, fit_seconds, parameters)


def boosting(rows: Rows, task: Task, rng: np.random.Generator, seconds: float) -> Entry:
    if (values := len(rows) * rows.X.shape[1]) > MAX_DENSE_VALUES:
        raise Unaffordable("it needs dense rows, which would take too much memory")
    # Its own early stopping would split groups. Without a penalty, a rare class sends the leaves' values astray.
    trees = BOOSTERS[task.name](
        early_stopping=False, l2_regularization=1, warm_start=True, random_state=rng.integers(2**31)
    )
    with threadpool_limits(cores.count() if values > THREADED_VALUES else 1, "openmp"):
        voter, fit_seconds = _tuned(Fitted(trees, task.classes, dense), "max_iter", ROUNDS, rows, task, rng, seconds)
    leaves = [tree.get_n_leaf_nodes() for round_ in voter.estimator._predictors for tree in round_]  # no public way
    return Entry(voter, len(rows), None, fit_seconds, sum(map(_tree_parameters, leaves)))


def linear(rows: Rows, task: Task, rng: np.random.Generator, seconds: float) -> Entry:
    model, name, steps = LINEAR_MODELS[task.name]
    voter, fit_seconds = _tuned(Fitted(clone(model), task.classes), name, steps, rows, task, rng, seconds)
    parameters = np.count_nonzero(voter.estimator.coef_) + np.size(voter.estimator.intercept_)
    return Entry(voter, len(rows), None, fit_seconds, int(parameters))


def _tuned(
    voter: Fitted, name: str, steps: list[Any], rows: Rows, task: Task, rng: np.random.Generator, seconds: float
) -> tuple[Fitted, float]:
    """Loosen one setting step by step while unseen rows gain, and fit on all rows. Also gives that fit's seconds."""
    end, fold, best, least = time.perf_counter() + seconds, folds_for(rows, rows.active, rng)[-1], 0, np.inf
    for place, value in enumerate(steps):
        if place > best + PATIENCE[name]:
            break
        if time.perf_counter() > end:
            raise Unaffordable(f"it takes over {seconds:.0f} seconds; name it as a method to run it")
        timed_fit(voter.estimator.set_params(**{name: value}), voter.prepare(fold.training.X), fold.training.truth)
        if (found := risk(voter, fold.unseen, task)) < least - LEAST_STEP:
            best, least = place, found
    voter = replace(voter, estimator=clone(voter.estimator).set_params(**{name: steps[best]}))
    X = voter.prepare(rows.X[rows.active])
    return voter, timed_fit(voter.estimator, X, rows.truth, class_costs(task, rows.truth))


def _tree_parameters(leaves: int) -> int:
    """A feature and a threshold for each split, and a value for each leaf."""
    return 3 * int(leaves) - 2
