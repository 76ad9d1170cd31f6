"""What a method enters for scoring: something that decides between each pair of classes."""

import time
import warnings
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import SVC

from memetic.comparison.training import Training
from memetic.data.arrays import dense
from memetic.data.scaler import Scaler
from memetic.data.types import Array, Matrix
from memetic.svm.kernel import Kernel
from memetic.svm.machine import Machine
from memetic.svm.model import Model
from memetic.svm.scores import Scores, Voter, score_model
from memetic.svm.settings import Settings

MAX_STOCK_STEPS = 10_000_000  # LIBSVM's own cap, which `SVC` lacks


class Unaffordable(Exception):
    """A method is skipped. The message says why."""


@dataclass(frozen=True, eq=False)
class Entry:
    voter: Voter
    scaler: Scaler
    rows: int  # that it keeps or, for a method that chooses none, trains on
    support_vectors: int | None
    fit_seconds: float | None  # of the last fit alone
    params: dict[str, Any] = field(default_factory=dict)


def scores_of(voter: Voter, X: Matrix, labels: Array) -> Scores:
    return score_model(voter, X, labels, np.ones(len(labels)))


def svc_params(settings: Settings) -> dict[str, Any]:
    gamma = {} if settings.kernel.name == "linear" else {"gamma": settings.kernel.gamma}
    return {"kernel": settings.kernel.name, "C": settings.C} | gamma


def stock_entry(training: Training, rows: Array, params: dict[str, Any], scaler: Scaler | None = None) -> Entry:
    """A stock `SVC` on these rows."""
    scaler = scaler or training.scaler
    X, svc = scaler.apply(training.X[rows]), SVC(**{"max_iter": MAX_STOCK_STEPS, "random_state": 0} | params)
    started = time.perf_counter()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.filterwarnings("ignore", "The number of unique classes")  # a small subset has few rows for each
        svc.fit(X, training.labels[rows])
    seconds = time.perf_counter() - started
    return Entry(as_model(svc, X), scaler, len(rows), len(svc.support_), seconds, params)


def as_model(svc: SVC, X: Matrix) -> Model:
    """The decisions of an `SVC` that was fitted on `X`, through the fast kernel products."""
    n_classes = len(svc.classes_)
    bias = np.zeros((n_classes, n_classes))
    bias[np.triu_indices(n_classes, 1)] = -svc.intercept_ if n_classes == 2 else svc.intercept_
    machine = Machine(np.repeat(np.arange(n_classes), svc.n_support_), np.abs(dense(svc.dual_coef_).T), bias - bias.T)
    kernel = Kernel(svc.kernel, 1.0 if svc.kernel == "linear" else svc.gamma, svc.degree, svc.coef0)
    return Model(kernel, X[svc.support_].astype(np.float64), machine, svc.classes_)
