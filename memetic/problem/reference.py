"""The SVM on all rows. It sets the bar, and says which rows are sure."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from memetic.data.types import Array
from memetic.problem.losses import AIM_SHARPNESS
from memetic.problem.problem import Problem, Svm
from memetic.svm.scores import auc_lag, placements
from memetic.svm.settings import Settings
from memetic.svm.solver import Effort

FIRST_ROWS, GROWTH = 2000, 4
STAND_IN_ROWS, WORTHY_GAIN = 100_000, 0.01  # past these rows, the last growth must have cut the error by that much
EFFORT = Effort(tolerance=0.1)  # a closer solve changes few predictions
LEAST_GRADE = 0.4  # the margin of a row on which the ranker contradicts the full SVM
COARSE_ROWS = 10_000  # with fewer, a closer solve is cheap, and each support vector that it finds counts
SCORED_ROWS = 8192  # between looks at the clock


@dataclass(frozen=True, eq=False)
class Ranker:
    """What a small SVM with balanced classes makes of the rows."""

    rows: Array  # a sample, with all rows of a rare class
    margins: Array  # of those, each from an SVM that had not seen it
    log_odds: Array  # of each row: for its own class against each other, at their true shares
    is_clearly_ahead: bool  # of the full SVM, in AUC

    def lead(self, problem: Problem, svm: Svm) -> float:
        """In AUC, over an SVM that is unlucky, on those of the sample's rows that are not the SVM's own."""
        is_unseen = ~np.isin(self.rows, svm.rows)
        rows = self.rows[is_unseen]
        if len(np.unique(labels := problem.labels[rows])) < 2:
            return 0.0
        both, weights = (problem.margins(svm, rows), self.margins[is_unseen]), problem.weights[rows]
        theirs, own = (placements(margins, labels, weights) for margins in both)
        return sum(auc_lag(theirs, own, labels, weights, rows))


@dataclass(frozen=True, eq=False)
class Reference:
    """The problem's rows are those that `svm` was trained on, so a stand-in on a sample has a problem of its own."""

    problem: Problem
    svm: Svm
    margins: Array  # of the problem's rows
    label_noise: float = 0.0  # the share of labels that are wrong at random
    ranker: Ranker | None = None

    @cached_property
    def taught(self) -> Array:
        """The margins that a subset aims at."""
        return self.graded(self.margins, self.problem.rows)

    def graded(self, margins: Array, rows: Array) -> Array:
        """The full SVM's `margins` of some rows. Where they lie flat, they keep their side in the ranker's order."""
        if self.ranker is None:
            return margins
        sides, share = np.sign(margins), np.minimum(1, margins**2)
        further = np.maximum(0, sides * self.ranker.log_odds[rows]) / AIM_SHARPNESS
        return np.asarray((1 - share) * margins + share * sides * (LEAST_GRADE + further))

    @cached_property
    def sureness(self) -> Array:
        return self.problem.loss.sureness(self.taught)

    def are_sure(self, bar: float) -> Array:
        """Marks the problem's rows whose sureness is over `bar`, and in any case each class's surest fifth."""
        return self.sureness >= np.minimum(bar, self._highest_bars)[self.problem.labels[self.problem.rows]]

    @cached_property
    def _highest_bars(self) -> Array:
        places = (np.searchsorted(self.problem.rows, group) for group in self.problem.groups)
        return np.array([np.quantile(self.sureness[theirs], 0.8, method="lower") for theirs in places])


def grow_reference(
    problem: Problem, settings: Settings, is_over: Callable[[], bool], rng: np.random.Generator
) -> Reference:
    """Train on ever larger samples, so that there is a stand-in if time runs out or more rows gain too little."""
    first, *samples = _samples(problem, rng)
    smaller = reference = _present(fit_reference(first, settings, None, bool))
    for sample in samples:
        if (larger := fit_reference(sample, settings, None, is_over)) is None:
            return reference
        smaller, reference = reference, larger
    if reference.problem is problem or not _is_worthy(reference, smaller):
        return reference
    return fit_reference(problem, settings, None, is_over) or reference


def restore_reference(problem: Problem, svm: Svm, rng: np.random.Generator) -> Reference:
    """That of an SVM which `grow_reference` gave in full time, with a generator like this."""
    sample = _samples(problem, rng)[-1]
    return _present(reference_of(sample if np.isin(svm.rows, sample.rows).all() else problem, svm))


def _samples(problem: Problem, rng: np.random.Generator) -> list[Problem]:
    counts = [STAND_IN_ROWS if len(problem.rows) > 1.2 * STAND_IN_ROWS else len(problem.rows)]
    while counts[0] > max(FIRST_ROWS, 2 * GROWTH * problem.n_classes):
        counts.insert(0, counts[0] // GROWTH)
    return [problem.sample(count, rng) for count in counts]


def _present(reference: Reference | None) -> Reference:
    assert reference is not None  # it was made without a deadline
    return reference


def _is_worthy(larger: Reference, smaller: Reference) -> bool:
    problem, rows = larger.problem, larger.problem.validation
    if not len(rows):
        return False
    before, after = (problem.loss.errors(problem.margins(one.svm, rows)) for one in (smaller, larger))
    return bool(np.average(before - after, weights=problem.weights[rows]) >= WORTHY_GAIN)


def fit_reference(
    problem: Problem, settings: Settings, start: Svm | None, is_over: Callable[[], bool]
) -> Reference | None:
    """None if time runs out."""
    effort = Effort(min(EFFORT.tolerance, len(problem.rows) / COARSE_ROWS * EFFORT.tolerance), is_over=is_over)
    svm = problem.fit(problem.rows, settings, effort, start, with_copies=True).support()
    return None if is_over() else reference_of(problem, svm, is_over)


def reference_of(problem: Problem, svm: Svm, is_over: Callable[[], bool] = bool) -> Reference | None:
    margins = []
    for rows in np.array_split(problem.rows, 1 + len(problem.rows) // SCORED_ROWS):
        if is_over():
            return None
        margins.append(problem.margins(svm, rows))
    return Reference(problem, svm, np.concatenate(margins))
