"""Small fits before the search, which choose the kernel, any feature weights, and the first C and gamma."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from memetic.data.columns import WIDE
from memetic.data.types import Matrix
from memetic.evolution.problem import PANEL_ROWS, Problem
from memetic.evolution.stopping import Deadline
from memetic.geometry.noise import estimate_label_noise
from memetic.selection.options import Options
from memetic.selection.tuning import is_clearly_lower, make_trial, tune
from memetic.selection.weighing import weighed
from memetic.svm.kernel import Kernel
from memetic.svm.settings import Settings

PILOT_ROWS = 1000
SURVEY_ROWS = 10_000


def with_noise(problem: Problem, rng: np.random.Generator) -> Problem:
    """The problem with its label noise estimated."""
    survey = problem.draw(PANEL_ROWS, rng)
    X = problem.data[survey.rows]
    points = Kernel("rbf", 1 / _total_variance(X)).embed(X)
    return replace(problem, noise=estimate_label_noise(points, survey.labels, rng))


def run_pilot(problem: Problem, options: Options, deadline: Deadline, rng: np.random.Generator) -> Settings:
    """Settings that suit a random sample of the problem."""
    survey = problem.draw(SURVEY_ROWS, rng)
    X = problem.data[survey.rows]
    neutral, unit = Kernel("rbf", 1 / _total_variance(X)), problem.C_unit(survey.rows)

    def start(kernel: str) -> Settings:
        gamma = float(options.gamma or f"{neutral.gamma:.4g}")
        C = float(options.C or f"{4 * unit * (neutral.gamma if kernel == 'linear' else 1):.4g}")
        return Settings(Kernel(kernel, gamma, int(options.degree), float(options.coef0)), C, C_unit=unit)

    trial = make_trial(problem, problem.draw(max(PILOT_ROWS, 10 * problem.n_classes), rng).rows, rng)
    settings = start(options.kernel or "rbf")
    if trial is None:
        return settings
    tunes_C, tunes_gamma = options.C is None, options.gamma is None and options.kernel != "linear"
    settings, losses = tune(trial, settings, tunes_C, tunes_gamma, deadline)

    # With few columns, a curved border may only show at sizes beyond the pilot's.
    is_wide = problem.data.n_columns > min(WIDE, problem.n_rows) and not problem.data.is_centred
    if options.kernel is None and options.gamma is None and is_wide:
        linear, linear_losses = tune(trial, start("linear"), tunes_C, False, deadline)
        if not is_clearly_lower(losses, linear_losses):
            settings = linear

    may_weigh = options.scale in ("auto", "linear") and options.gamma is None and options.configuration.guided
    return weighed(trial, survey, settings, tunes_C, deadline, rng) if may_weigh and not deadline() else settings


def _total_variance(X: Matrix) -> float:
    if sparse.issparse(X):
        X = X.astype(np.float64)
        variance = (X.data @ X.data) / X.shape[0] - (X.mean(axis=0) ** 2).sum()
    else:
        variance = X.var(axis=0, dtype=np.float64).sum()
    return float(variance) if variance > 1e-30 else 1.0
