"""The rows that the search is given: a uniform sample, the rare classes, and rows near a border."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np
from joblib import parallel_config

from memetic.data.blas import one_blas_thread
from memetic.data.errors import InputError
from memetic.data.features import as_rows
from memetic.data.scaler import Scaler
from memetic.data.types import Array, Matrix
from memetic.fit.preparation import Scalings, admit, with_ties
from memetic.fit.run import Run
from memetic.fit.training import train
from memetic.options import Options
from memetic.problem.deadline import Deadline
from memetic.scan.draw import draw, plan_for
from memetic.scan.parts import Parts, WorkingSet, take_everything
from memetic.scan.survey import survey
from memetic.svm.model import Model

WORKING_ROWS = 110_000
PILOT_ROWS = 20_000

NO_VERIFYING = (
    "--verify, or verify=True, trains an SVM on all rows, and these are too many to hold; "
    "leave it out, and the scores are against a stand-in"
)


def scan(parts: Parts, seed: int, n_jobs: int | None, verify: bool, tell: Callable[[str], object] = bool) -> WorkingSet:
    """The one way in, for files and for Dask. Each part has its own generator, so it does not matter who reads it."""
    numbers, total = range(len(parts.sizes)), sum(parts.sizes)
    quotas = [math.ceil(PILOT_ROWS * size / total) for size in parts.sizes]
    surveyed = parts.run("surveying", [partial(survey, quotas[at], [seed, 9 << 32, at]) for at in numbers])
    if sum(each.n_rows for each in surveyed) <= WORKING_ROWS:
        return take_everything(parts)
    if verify:
        raise InputError(NO_VERIFYING)
    tell("training a pilot SVM")
    sample = parts.learn(surveyed)
    weights = np.concatenate([each.weights for each in surveyed])[sample.positions]
    with one_blas_thread():  # or its sums, and so the chosen rows, would depend on the number of cores
        plan = plan_for(sample, weights, WORKING_ROWS, partial(train_pilot, seed, n_jobs))
    drawn = parts.run("drawing", [partial(draw, plan, [seed, 10 << 32, at]) for at in numbers])
    return WorkingSet(drawn, sample.schema.task)


def train_pilot(seed: int, n_jobs: int | None, X: Matrix, y: Array) -> tuple[Scaler, Model]:
    """The small SVM by which a scan knows the rows that are near a border."""
    rows, task, options = admit(as_rows(X, y, task="classification"), Options(refit=False, random_state=seed))
    run = Run(Deadline(), n_jobs)
    with parallel_config(backend="threading"), run.on_cores():
        scalings = Scalings(rows, options)
        pilot = train(with_ties(rows, task, options, scalings), task, options, run, scalings)
    return pilot.scaler, pilot.model
