"""The one tuner of C and gamma."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

import numpy as np

from memetic.data.evidence import is_clearly_lower
from memetic.data.splitter import FEW_UNITS
from memetic.data.types import Array
from memetic.problem.problem import Problem
from memetic.svm import cores
from memetic.svm.settings import Settings
from memetic.svm.solver import Effort

STEPS = ((1, 1 / 2), (1, 2), (1 / 4, 1), (4, 1), (4, 1 / 2))  # on C and gamma
RIDGE_REACH = 16  # times the first C, that may make up for gamma: a patch cannot tell that all rows are underfitted
MOST_STEPS = 6
MOST_EXCESS = 1.1  # of the risk: where errors are few, even twice as many are not clearly more
LEAST_GAIN = 0.999  # the share of the risk that may remain
LEAST_STEP = 1e-4  # in the risk, where a gain need not be clear
EFFORT = Effort(tolerance=0.05, steps=20)  # settings that need more would be slow on all rows too


@dataclass(frozen=True)
class Freedom:
    """What the user left open."""

    C: bool = True
    gamma: bool = True
    epsilon: bool = False
    kernel: bool = False
    weights: bool = False

    def move(self, settings: Settings, C: float = 1.0, gamma: float = 1.0, epsilon: float = 1.0) -> Settings:
        """Multiply the settings that are open."""
        has_gamma = self.gamma and settings.kernel.name != "linear"
        return settings.scaled(C**self.C, gamma**has_gamma, epsilon**self.epsilon)


@dataclass(frozen=True, eq=False)
class Trial:
    """Settings that are tried on the same unseen rows, each only once."""

    measure: Callable[[Settings], Array]  # risks, weighted such that their mean is the risk
    units: Array | None = None  # of evidence, that those belong to; without any, a gain need not be clear
    is_over: Callable[[], bool] = bool
    _known: dict[tuple[object, ...], Array] = field(default_factory=dict)

    @cached_property
    def has_few_units(self) -> bool:
        return self.units is not None and len(np.unique(self.units)) < FEW_UNITS

    def prefers(self, risks: Array, others: Array, errors: float = 1.0) -> bool:
        if self.units is None:
            return bool(risks.mean() < others.mean() - LEAST_STEP)
        return is_clearly_lower(risks, LEAST_GAIN * others, self.units, errors)

    def risks(self, settings: Settings) -> Array:
        key = (
            settings.kernel.name,
            settings.epsilon,
            settings.feature_weights is None or settings.feature_weights.tobytes(),
            *np.log2([settings.C, settings.kernel.gamma]).round(1),  # so that a step there and back meets its start
        )
        if key not in self._known:
            self._known[key] = self.measure(settings)
        return self._known[key]

    def best_of(self, candidates: Sequence[Settings]) -> Settings:
        return min(candidates, key=lambda settings: self.risks(settings).mean())


def trial_on(problem: Problem, splits: Sequence[tuple[Array, Array]], is_over: Callable[[], bool] = bool) -> Trial:
    """By pairs of rows to train on and rows to test. Each tested row has a risk; once time is up, all are huge."""
    tested = np.concatenate([test for _, test in splits])
    parts = [replace(problem, rows=train, validation=test) for train, test in splits]
    tabulated: dict[bytes, list[Problem]] = {}  # under the latest feature weights

    def margins_of(settings: Settings, part: Problem) -> Array:
        if is_over():
            return np.empty(0)
        svm = part.fit(part.rows, settings, replace(EFFORT, is_over=is_over), with_copies=True)
        return part.margins(svm, part.validation)

    def measure(settings: Settings) -> Array:
        if (key := b"" if settings.feature_weights is None else settings.feature_weights.tobytes()) not in tabulated:
            tabulated.clear()
            tabulated[key] = cores.each(lambda part: part.tabulated(settings.feature_weights, is_over), parts)
        each = cores.each(partial(margins_of, settings), tabulated[key])
        if is_over():
            return np.full(len(tested), 1e30)
        margins, weights = np.concatenate(each), problem.weights[tested]
        return problem.loss.calibrated(margins, weights).risks(margins) * weights / weights.mean()

    return Trial(measure, problem.units[tested], is_over)


def tune(trial: Trial, start: Settings, freedom: Freedom) -> Settings:
    """Walk a grid downhill. Of the settings seen, take the widest kernel that the best does not clearly beat.

    A wider kernel needs fewer rows, and carries over better to rows that are a little different. Another C too must be
    clearly better. Fine detail shows only past a plateau, so an RBF kernel narrows on until it is clearly worse.
    """
    best, seen, failures = start, [start], 0
    for C, gamma in STEPS * MOST_STEPS:
        at = best
        for _ in range(MOST_STEPS):
            if (
                trial.is_over()
                or failures == len(STEPS)
                or (gamma < 1 < C and C * best.C > 1.01 * RIDGE_REACH * start.C)
            ):
                break
            seen.append(at := freedom.move(at, C, gamma))
            if trial.prefers(trial.risks(at), trial.risks(best), errors=float(gamma == 1 or trial.has_few_units)):
                best, failures = at, 0
            elif gamma <= 1 or at.kernel.name != "rbf" or trial.prefers(trial.risks(best), trial.risks(at)):
                break
        failures = min(failures + 1, len(STEPS))
    if trial.has_few_units:  # they beat nothing clearly, so the widest kernel would win
        return best
    near = (one for one in seen if trial.risks(one).mean() <= MOST_EXCESS * trial.risks(best).mean())
    as_good = [best, *(one for one in near if not trial.prefers(trial.risks(best), trial.risks(one)))]
    return min(as_good, key=lambda one: (round(math.log2(one.kernel.gamma), 1), trial.risks(one).mean()))
