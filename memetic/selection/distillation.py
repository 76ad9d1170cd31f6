"""A subset that draws the border of a model which all rows have a say in.

Where classes overlap, single moves stop paying well before a subset is as good as the full SVM. But a smooth model
separates the rows that it is sure of, so their hard-margin SVM has few support vectors, and nearly that model's border.
"""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from memetic.data.types import Array
from memetic.evolution.fitness import NATS_PER_ERROR, SEARCH_TOLERANCE, evaluate, with_C_in_reach
from memetic.evolution.guided import MANY_ROWS
from memetic.evolution.individual import Child, Individual
from memetic.evolution.problem import PANEL_ROWS, Problem
from memetic.evolution.search import Search
from memetic.evolution.stopping import Deadline
from memetic.selection.choice import errs_clearly_less
from memetic.selection.refitting import Refitting, can_refit
from memetic.svm.loss import Loss
from memetic.svm.machine import Machine
from memetic.svm.refit import faint_alpha
from memetic.svm.settings import Settings
from memetic.svm.solver import train

MOST_ROWS, MOST_CLASSES = 600, 8  # of the chosen subset
SPARE_BASIS = 250  # random rows that the model has beside the chosen ones
WIDENINGS = (1, 0.4, 0.16, 0.064)  # times gamma: the search narrows it to make room for rows, and a copy need not
BARS = (3, 2, 1.4, 1, 0.7, 0.5)  # log-odds of being sure; a lower one draws the border more finely, with more rows
HARD_C, C_SLACK = 1e4, 1.5  # over the kernel's diagonal; over the largest coefficient
DOUBT, MAX_STEPS = 0.5, 30
UNSEEN_SAY = 0.25  # the validation rows' share of a cost
MISRANKING, SLIGHT = 1.05, 1e-4  # the most that a copy may multiply 1 - AUC by, and then add to it


def distilled(
    chosen: Individual, problem: Problem, search: Search, metric: str, deadline: Deadline, rng: np.random.Generator
) -> tuple[Individual, Child] | None:
    """A subset that beats `chosen`: as it was judged, and after the validation rows rejoined."""
    is_small = len(chosen) <= MOST_ROWS and problem.n_classes <= MOST_CLASSES
    if not is_small or not can_refit(problem, chosen.as_child(), chosen.machine) or deadline():
        return None
    best, best_cost, source, lowest = chosen, _cost(chosen, problem), None, math.inf
    for factor in WIDENINGS if search.tunes_gamma else (1,):
        original = _Original(problem, chosen, chosen.settings.scaled(gamma=factor), search, deadline, rng)
        before = lowest
        for bar, copy in original.copies():
            lowest = min(lowest, cost := _cost(copy, problem))
            if cost < best_cost and not _is_refuted(copy, chosen, problem, metric):
                best, best_cost, source = copy, cost, (original, bar)
        if lowest == before < math.inf or deadline():
            break
    if source is None:
        return None
    original, bar = source
    return best, original.last_copy(bar, best) or best.as_child()


class _Original:
    """The chosen SVM, with more rows in its basis, refitted to all rows under `settings`."""

    def __init__(
        self,
        problem: Problem,
        chosen: Individual,
        settings: Settings,
        search: Search,
        deadline: Deadline,
        rng: np.random.Generator,
    ) -> None:
        self._problem, self._chosen, self._deadline, self._rng = problem, chosen, deadline, rng
        self._tunes_C, self._ceiling = search.tunes_C, min(search.ceiling(problem), MANY_ROWS)
        rows = np.union1d(chosen.rows, problem.draw(min(SPARE_BASIS, problem.n_rows // 20), rng).rows)
        alpha = faint_alpha(len(rows), problem.n_classes)
        alpha[np.searchsorted(rows, chosen.rows)] += chosen.machine.alpha
        machine = Machine(problem.labels[rows], alpha, chosen.machine.bias)
        self._fit = Refitting(problem, Child(rows, settings, is_exact=chosen.is_exact), machine, rng)
        hard_C = HARD_C / (float(self._fit.basis.diagonal().mean()) + 1e-12)
        self._settings = settings.with_C(hard_C) if search.tunes_C else settings

    def copies(self) -> Iterator[tuple[float, Individual]]:
        """For one bar after another, while they fit the ceiling. No validation row is fitted to or chosen."""
        if (judged := self._fit.judged(self._deadline)) is None:
            return
        odds, rows = self._log_odds(judged[0]) * ~self._fit.is_judge, self._chosen.rows
        for bar in BARS:
            if self._has_every_class(odds > bar):
                if (child := self._separating(odds > bar, rows)) is None:
                    return
                rows = child.rows
                yield bar, evaluate(self._problem, child, by_loss=True)

    def last_copy(self, bar: float, judged: Individual) -> Child | None:
        """With the validation rows."""
        is_sure = self._log_odds(self._fit.whole(self._deadline)) > bar
        return self._separating(is_sure, judged.rows) if self._has_every_class(is_sure) else None

    def _log_odds(self, machine: Machine) -> Array:
        """Of each row's own class against its nearest rival."""
        margins = self._fit.margins(machine, slice(None))
        return Loss(most=np.inf).fitted(margins, self._fit.weights).sharpness * margins.min(axis=1)

    def _has_every_class(self, is_sure: Array) -> bool:
        return bool(np.bincount(self._fit.labels, is_sure).all())

    def _separating(self, is_sure: Array, start: Array) -> Child | None:
        """The support vectors of the sure rows, found by adding those in doubt. None if they are too many or slow."""
        problem, sure = self._problem, np.flatnonzero(is_sure)
        sure = sure[self._fit.rows[sure].argsort(kind="stable")]
        rows, points, labels = self._fit.rows[sure], self._fit.points[sure], self._fit.labels[sure]
        members = np.union1d(np.unique(labels, return_index=True)[1], np.flatnonzero(np.isin(rows, start)))
        for _ in range(MAX_STEPS):
            cost = problem.cost(rows[members], self._settings.C)
            machine = train(points[members], labels[members], problem.n_classes, cost, None, SEARCH_TOLERANCE)
            support = machine.support()
            members, machine = members[support], machine.take(support)
            if len(members) > self._ceiling or not machine.converged or self._deadline():
                return None
            margins = machine.margins(points[members], points, labels).min(axis=1)
            doubtful = np.setdiff1d(np.flatnonzero(margins < DOUBT), members, assume_unique=True)
            if len(doubtful) <= len(members) // 100:
                child = Child(rows[members], self._settings, machine.alpha)
                return replace(child, settings=with_C_in_reach(problem, child, C_SLACK)) if self._tunes_C else child
            members = np.union1d(members, self._rng.permutation(doubtful)[: max(40, len(members) // 2)])
        return None


def _cost(individual: Individual, problem: Problem) -> float:
    """A copied border is better than its loss says, so errors count as much as the loss does."""
    seen = individual.loss + NATS_PER_ERROR * (1 - individual.accuracy)
    unseen = individual.unseen_losses + NATS_PER_ERROR * ~individual.unseen_hits
    both = seen + UNSEEN_SAY * (np.average(unseen, weights=problem.weigh(problem.validation).weights) - seen)
    return float(both / 2 + problem.row_charge * len(individual) / min(problem.n_rows, PANEL_ROWS))


def _is_refuted(copy: Individual, chosen: Individual, problem: Problem, metric: str) -> bool:
    """A hard margin can get the border right and yet rank far rows badly.

    The validation rows are few, so their AUC may count against a copy, but cannot make up for the training rows'.
    """
    aucs = (chosen.auc, copy.auc), (chosen.unseen_auc, copy.unseen_auc)
    seen, unseen = (MISRANKING * (1 - old) - (1 - new) for old, new in aucs)
    if metric == "auc" and min(seen, seen + unseen) < -SLIGHT:
        return True
    return errs_clearly_less(chosen, copy, problem.weigh(problem.validation).weights)
