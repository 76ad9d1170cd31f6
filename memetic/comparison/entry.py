"""What a method enters for scoring: something that decides between each pair of classes, or gives values."""

import math
import time
import warnings
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import SVC, SVR

from memetic.data.arrays import dense
from memetic.data.rows import Rows
from memetic.data.scaler import Scaler
from memetic.data.types import Array, Matrix
from memetic.problem.task import Answers, Task
from memetic.svm.kernel import Kernel
from memetic.svm.machine import Machine
from memetic.svm.model import Model
from memetic.svm.scores import RegressionScores, Scores, Voter
from memetic.svm.settings import Settings

MAX_STOCK_STEPS = 10_000_000  # LIBSVM's own cap, which `SVC` lacks
STOCK_SVMS = {"classification": partial(SVC, random_state=0), "regression": SVR}


class Unaffordable(Exception):
    """A method is skipped. The message says why."""


@dataclass(frozen=True, eq=False)
class Entry:
    voter: Voter
    rows: int  # that it keeps or, for a method that chooses none, trains on
    support_vectors: int | None
    fit_seconds: float | None  # of the last fit alone
    parameters: int  # the numbers that the model holds, zeros aside
    params: dict[str, Any] = field(default_factory=dict)
    scaler: Scaler | None = None  # if it has its own, and not that which the rivals share


def scores_of(voter: Voter, rows: Rows, task: Task) -> Scores | RegressionScores:
    """On all of `rows.X`, which is scaled."""
    return task.scores(Answers(*voter.examine(rows.X, rows.labels)), rows.truth, np.ones(len(rows.truth)))


def class_costs(task: Task, truth: Array) -> Array | None:
    """The class weights, as a `sample_weight`."""
    return None if task.class_weight is None else task.class_weight[truth]


def svc_params(settings: Settings) -> dict[str, Any]:
    gamma = {} if settings.kernel.name == "linear" else {"gamma": settings.kernel.gamma}
    return (
        {"kernel": settings.kernel.name, "C": settings.C}
        | gamma
        | ({"epsilon": settings.epsilon} if settings.epsilon else {})
    )


def stock_entry(chosen: Rows, task: Task, params: dict[str, Any], scaler: Scaler | None = None) -> Entry:
    """A stock `SVC` or `SVR` on the `chosen` rows, which are scaled already unless it has a `scaler` of its own."""
    X, truth = chosen.X[chosen.active], chosen.truth[chosen.active]
    keywords = {"max_iter": MAX_STOCK_STEPS, "tol": 1e-3 * task.unit} | params
    keywords.pop("class_weight", None)
    X, svm = scaler.apply(X) if scaler else X, STOCK_SVMS[task.name](**keywords)
    seconds = timed_fit(svm, X, truth, class_costs(task, truth))
    model = as_model(svm, X)
    return Entry(model, len(chosen), len(svm.support_), seconds, count_parameters(model), params, scaler)


def timed_fit(estimator: Any, X: Matrix, truth: Array, weights: Array | None = None) -> float:
    started = time.perf_counter()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.filterwarnings("ignore", "The number of unique classes")  # a small subset has few rows for each
        estimator.fit(X, truth, sample_weight=weights)
    return time.perf_counter() - started


def count_parameters(model: Model) -> int:
    """A linear SVM of few classes folds into a weight for each feature and pair, if those are fewer."""
    pairs, vectors = max(1, math.comb(len(model.classes), 2)), model.support_vectors
    count = int((vectors != 0).sum()) + np.count_nonzero(model.machine.alpha)
    return pairs + int(min(count, pairs * vectors.shape[1]) if model.kernel.name == "linear" else count)


def as_model(svc: SVC | SVR, X: Matrix) -> Model:
    """The decisions of an SVM that was fitted on `X`, through the fast kernel products."""
    kernel = Kernel(svc.kernel, 1.0 if svc.kernel == "linear" else svc.gamma, svc.degree, svc.coef0)
    if isinstance(svc, SVR):
        alpha = np.zeros((X.shape[0], 1))  # all rows may lie within epsilon, and a model needs one
        alpha[svc.support_] = dense(svc.dual_coef_).T
        machine = Machine(np.zeros(len(alpha), np.int32), alpha, svc.intercept_[None])
        return Model(kernel, X[machine.support()].astype(np.float64), machine.take(machine.support()), np.empty(0))
    n_classes = len(svc.classes_)
    bias = np.zeros((n_classes, n_classes))
    bias[np.triu_indices(n_classes, 1)] = -svc.intercept_ if n_classes == 2 else svc.intercept_
    machine = Machine(np.repeat(np.arange(n_classes), svc.n_support_), np.abs(dense(svc.dual_coef_).T), bias - bias.T)
    return Model(kernel, X[svc.support_].astype(np.float64), machine, svc.classes_)
