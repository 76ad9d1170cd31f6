"""How far a subset is behind the full SVM, and whether one thing is better than another, by unseen rows."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from memetic.data.evidence import standard_error
from memetic.data.types import Array
from memetic.problem.losses import Loss
from memetic.problem.metric import Yardstick
from memetic.problem.problem import Problem, Svm
from memetic.problem.reference import Reference
from memetic.svm.scores import auc_lag, class_mean, placements

DEFAULT_TOLERANCE, ERROR_SHARE = 0.005, 0.25
CLEAR_SHARE, NOISE_RANGE = 0.3, (0.02, 0.4)
AUC_WEIGHT = 0.3
OVERLOOKED_SHARE = 0.25
OPTIMISM = 2.0  # a search keeps the luckiest of many subsets, whose gap is wider by up to this
SEEN_ROWS = 10_000
# The full SVM is not always right, so the gap is about this share of the regret, give or take that one.
REGRET_SHARE, REGRET_SPREAD = 0.5, 0.3


@dataclass(frozen=True)
class Verdict:
    gap: float  # the likely shortfall against the full SVM, as a share of the rows or of the variance
    bound: float  # the unlucky one, or that in AUC if it is protected and worse
    accuracy: float  # or R², or the user's metric
    auc: float | None
    lag: float = 0.0  # in AUC, behind a `Ranker`

    @property
    def error(self) -> float:
        """What a search minimizes. Only the bound is promised."""
        return self.bound + AUC_WEIGHT * self.lag


@dataclass(frozen=True, eq=False)
class Judge:
    """A few hundred rows cannot see half a point in a count of errors, so the judge has a second witness.

    The *regret* is what a subset would lose by its departures from the full SVM, if that one's chances were true. It
    needs no labels, so it varies little, and it serves as the prior that the paired errors then correct.
    """

    reference: Reference
    protects_auc: bool = True
    ranks_by_auc: bool = False
    seeks_best: bool = False  # there is no tolerance to keep, so AUC and accuracy may make up for each other
    yardstick: Yardstick | None = None  # the user's metric, in which the gap then is

    @cached_property
    def default_tolerance(self) -> float:
        """Less where the full SVM hardly errs, but no less than the unseen rows can tell."""
        weights = self._problem.weights[self._rows]
        error = float(np.average(self._problem.loss.errors(self.full_margins), weights=weights))
        return min(DEFAULT_TOLERANCE, self._rate * max(ERROR_SHARE * error, 2 / len(self._rows)))

    @cached_property
    def full_margins(self) -> Array:
        """Of the validation rows or, with none, of the training rows."""
        has_own = len(self._problem.validation)
        return self._problem.margins(self.reference.svm, self._rows) if has_own else self.reference.margins

    @cached_property
    def label_noise(self) -> float:
        """The share of labels that are wrong at random. Overlap errs near the borders only, but noise everywhere."""
        problem, svm = self._problem, self.reference.svm
        if problem.n_classes == 1 or not len(problem.validation):
            return 0.0
        # By the winner's margins, as those of a row's own class would pick out the rows that err.
        basis, points = (problem.embed(rows, svm.settings, svm.is_exact) for rows in (svm.rows, self._rows))
        sureness = svm.machine.margins(basis, points, svm.machine.winners(basis, points)[0]).min(axis=1)
        # Of many classes the runners-up may be neighbours that blur in, so the lower half stands for them.
        rivals, beaten = problem.n_classes - 1, (self.full_margins <= 0).sum(axis=1)
        errors = (beaten > rivals // 2) * rivals / (rivals - rivals // 2)
        errors = errors[sureness >= np.quantile(sureness, 1 - CLEAR_SHARE)]
        share = float(errors.mean())
        return share if NOISE_RANGE[0] + 2 * errors.std() / len(errors) ** 0.5 < share < NOISE_RANGE[1] else 0.0

    @property
    def overlooks_a_class(self) -> bool:
        """Whether the full SVM misses much of some class, and far more than of all rows."""
        problem = self._problem
        if problem.n_classes == 1 or not len(problem.validation):
            return False
        labels, errors = problem.labels[self._rows], problem.loss.errors(self.full_margins)
        return bool(
            (np.bincount(labels, errors) > max(OVERLOOKED_SHARE, 2 * errors.mean()) * np.bincount(labels)).any()
        )

    def auc_lag(self, margins: Array) -> tuple[float, float]:
        """Of these margins of the judging rows, behind the full SVM's; and its standard error."""
        return self._auc_lag(self._placements(margins))

    def __call__(self, svm: Svm) -> Verdict:
        problem, rows, full = self._problem, self._rows, self.full_margins
        loss, weights = problem.loss, problem.weights[rows] / problem.weights[rows].mean()
        margins = full if svm is self.reference.svm else problem.margins(svm, rows)
        accuracy = 1 - float(np.mean(weights * loss.errors(margins)))
        accuracy = self.yardstick.score(margins) if self.yardstick else accuracy
        if svm is self.reference.svm:
            return Verdict(0.0, 0.0, accuracy, self._auc(self._full_placements))
        excess, ranks = loss.errors(margins) - loss.errors(full), self._placements(margins)
        regret = max(self._unseen_regret(margins), self._seen_regret(svm, self.reference))
        noise = standard_error(weights * excess, problem.units[rows]) ** 2 + 4 * self._one_row**2
        noise += regret**2 / self._n_units  # a few groups may agree by chance, while others differ by the whole regret
        trust = 1 / (1 + noise / (REGRET_SPREAD * regret) ** 2)
        seen = self.yardstick.behind(accuracy) if self.yardstick else float(np.mean(weights * excess))
        gap = trust * seen + (1 - trust) * REGRET_SHARE * regret * self._rate
        bound = max(gap, OPTIMISM * gap) + (1 - trust) ** 0.5 * REGRET_SPREAD * regret * self._rate
        if ranks is not None and (self.protects_auc or self.ranks_by_auc):
            behind, error = self._auc_lag(ranks)
            if self.ranks_by_auc:
                bound = behind
            else:
                # A ranker is the surer bar. The full SVM's AUC is then mostly luck, and only a clear lag counts.
                unlucky_lag = behind - error if self.reference.ranker else behind + error
                bound = bound + AUC_WEIGHT * behind if self.seeks_best else max(bound, unlucky_lag)
        bound += not svm.machine.converged  # a stock solver might hang on it
        lag = max(0.0, ranker.lead(problem, svm)) if (ranker := self.reference.ranker) else 0.0
        return Verdict(float(gap), float(bound), accuracy, self._auc(ranks), lag)

    @cached_property
    def least_bound(self) -> float:
        """That of a subset which agrees with the full SVM on every row: the unseen rows can vouch for no less."""
        return self(replace(self.reference.svm)).bound

    def again(self, verdict: Verdict, judged: Svm, grown: Svm, whole: Reference) -> Verdict:
        """For a subset that has followed the full SVM to more rows. None is unseen by now, so the regret must tell."""
        before, now = self._seen_regret(judged, self.reference), self._seen_regret(grown, whole)
        drift = REGRET_SHARE * self._rate * (now - before)
        bound = max(verdict.bound + drift, min(verdict.bound, self.least_bound))
        return replace(verdict, gap=verdict.gap + drift, bound=bound)

    def allowance(self, judged: Svm) -> float:
        """The drift that a subset's bound has room for already, as the unseen rows showed more regret than the seen."""
        unseen = self._unseen_regret(self._problem.margins(judged, self._rows))
        return REGRET_SHARE * self._rate * max(0, unseen - self._seen_regret(judged, self.reference))

    @property
    def _problem(self) -> Problem:
        return self.reference.problem

    @property
    def _rate(self) -> float:
        return self.yardstick.rate if self.yardstick else 1.0

    @cached_property
    def _rows(self) -> Array:
        return self._problem.judging

    @cached_property
    def _n_units(self) -> int:
        return len(np.unique(self._problem.units[self._rows]))

    @cached_property
    def _loss(self) -> Loss:
        return self._problem.loss.calibrated(self.full_margins, self._problem.weights[self._rows])

    @cached_property
    def _full_placements(self) -> Array | None:
        return self._placements(self.full_margins)

    def _auc_lag(self, ranks: Array | None) -> tuple[float, float]:
        if ranks is None or self._full_placements is None:
            return 0.0, 0.0
        problem, rows = self._problem, self._rows
        units = problem.units[rows] if self._n_units > 1 else rows  # a single group shows no spread
        return auc_lag(ranks, self._full_placements, problem.labels[rows], problem.weights[rows], units)

    def _placements(self, margins: Array) -> Array | None:
        labels = self._problem.labels[self._rows]
        return placements(margins, labels, self._problem.weights[self._rows]) if np.ptp(labels) else None

    def _auc(self, ranks: Array | None) -> float | None:
        labels, weights = self._problem.labels[self._rows], self._problem.weights[self._rows]
        return None if ranks is None else class_mean(ranks, labels, weights)

    @property
    def _one_row(self) -> float:
        """The share of an unseen row. Without any, the whole gap is unknown."""
        return 1 / len(self._rows) if len(self._problem.validation) else 1.0

    def _unseen_regret(self, margins: Array) -> float:
        """The rows may have been lucky: one more of them might have differed."""
        regrets = self._loss.regrets(margins, self.reference.graded(self.full_margins, self._rows))
        return float(np.average(regrets, weights=self._problem.weights[self._rows])) + self._one_row / 2

    def _seen_regret(self, svm: Svm, reference: Reference) -> float:
        if not len(self._problem.validation):  # the seen rows were the ones judged
            return 0.0
        problem = reference.problem
        seen = slice(None, None, 1 + len(problem.rows) // SEEN_ROWS)
        rows, full = problem.rows[seen], reference.margins[seen]
        regrets = self._loss.regrets(problem.margins(svm, rows), self.reference.graded(full, rows))
        return float(np.average(regrets, weights=problem.weights[rows]))
