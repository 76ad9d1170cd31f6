"""Which of the subsets that the search saw to return, and its last education on all training rows."""

from dataclasses import replace

import numpy as np

from memetic.data.types import Array
from memetic.evolution.fitness import AS_GOOD, evaluate, fit, is_faultless
from memetic.evolution.guided import CHEAP_ROWS, MANY_ROWS, complete, educate
from memetic.evolution.individual import Child, Individual
from memetic.evolution.problem import Problem
from memetic.evolution.pupil import enrol
from memetic.evolution.search import Search
from memetic.evolution.stopping import LARGE_ERROR, Deadline
from memetic.selection.task import rejoined
from memetic.selection.tuning import is_clearly_lower
from memetic.svm.settings import Settings

SLACK = 0.005  # of the error: a smaller difference is not worth rows
TRUSTED_SHARE = 0.1


def choose(frontier: list[Individual], problem: Problem, metric: str, is_sparing: bool) -> Individual:
    """The smallest that is as good as the best, which is the fittest that the validation rows do not refute.

    They refute by the loss, unless `metric` names an accuracy. If `is_sparing`, a large subset also yields to one of
    a third its size that is nearly as accurate.
    """
    weights = problem.weigh(problem.validation).weights

    def costs(individual: Individual) -> Array:
        return weights * (individual.unseen_losses if metric == "auc" else ~individual.unseen_hits)

    # The leader is the luckiest of many, so it takes two standard errors to refute another.
    leader = min(frontier, key=lambda individual: float(costs(individual).sum()))
    standing = [other for other in frontier if not is_clearly_lower(costs(leader), costs(other), errors=2)]
    best = min(standing, key=lambda individual: individual.error)
    if is_sparing and len(best) > MANY_ROWS:
        least = weights @ best.unseen_hits - AS_GOOD * weights.sum()
        standing = [
            other for other in frontier if 3 * len(other) < len(best) and weights @ other.unseen_hits > least
        ] or standing
        best = min(standing, key=lambda individual: individual.error)
    as_good = (
        other
        for other in standing
        if other.error <= best.error + SLACK * min(best.error, LARGE_ERROR)
        and not errs_clearly_less(best, other, weights)
    )
    return min(as_good, key=len)


def errs_clearly_less(individual: Individual, other: Individual, weights: Array) -> bool:
    """On the validation rows, which have these `weights`."""
    return is_clearly_lower(weights * ~individual.unseen_hits, weights * ~other.unseen_hits)


def whole_instead(
    chosen: Individual, problem: Problem, settings: Settings, ceiling: int
) -> tuple[Individual, Child] | None:
    """All support vectors of a small data set, without and with its validation rows, unless `chosen` holds its own.

    A search can fit few rows by chance. It is taken to have done so if it needed a large share of them,
    if the validation rows say so, or if there are none to tell.
    """
    rows = _support_of_all(rejoined(problem), settings)
    if len(rows) > ceiling:
        return None
    whole = evaluate(problem, Child(_support_of_all(problem, settings), settings), by_loss=True)
    if _needs_its_copies(whole, problem):
        return None
    weights = problem.weigh(problem.validation).weights
    is_trusted = (
        len(weights)
        and len(chosen) < TRUSTED_SHARE * problem.n_rows
        and not is_clearly_lower(weights * whole.unseen_losses, weights * chosen.unseen_losses)
    )
    return None if is_trusted else (whole, Child(rows, settings, is_exact=whole.is_exact))


def graduate(
    chosen: Individual, problem: Problem, search: Search, deadline: Deadline, rng: np.random.Generator
) -> Child:
    """Let the validation rows rejoin. A faultless or large subset then admits the rows in doubt, as cover."""
    problem, child, course = rejoined(problem), chosen.as_child(), search.course(len(chosen))
    if is_faultless(chosen) or len(chosen) > CHEAP_ROWS:
        limit = min(search.ceiling(problem), 2 * len(chosen))
        pupil = enrol(problem, child, limit, rng)
        completed = complete(pupil, limit, course, rng, deadline)
        if (completed.n_wrong, completed.total_loss) <= (pupil.n_wrong, pupil.total_loss):
            return completed.as_child(child)
    return educate(problem, child, course, rng, deadline)


def _needs_its_copies(whole: Individual, problem: Problem) -> bool:
    """Whether the SVM on the distinct rows falls short of the full one, in which identical rows add up."""
    if (problem.copies == 1).all():
        return False
    counted = replace(
        problem, sample_weight=problem.sample_weight * problem.copies, copies=np.ones(len(problem.labels))
    )
    full = evaluate(counted, Child(np.sort(np.concatenate(problem.groups)), whole.settings), by_loss=True)
    return whole.accuracy < full.accuracy - AS_GOOD


def _support_of_all(problem: Problem, settings: Settings) -> Array:
    rows = np.sort(np.concatenate(problem.groups))
    return rows[fit(problem, Child(rows, settings))[0].support()]
