"""Which of the subsets that the search saw to return."""

import numpy as np

from memetic.evolution.individual import Individual
from memetic.evolution.problem import Problem
from memetic.selection.tuning import is_clearly_lower

SLACK = 0.01  # of the training error: a smaller difference is not worth rows


def choose(frontier: list[Individual], problem: Problem, metric: str) -> Individual:
    """The smallest that is as good as the best, where the best is the fittest that unseen rows do not refute."""
    weights = problem.weigh(problem.validation).weights
    if not len(weights):
        best = min(frontier, key=lambda individual: individual.error)
        return min((other for other in frontier if other.error <= (1 + SLACK) * best.error), key=len)

    def is_worse(individual: Individual, other: Individual, errors: float) -> bool:
        return is_clearly_lower(weights * other.unseen_losses, weights * individual.unseen_losses, errors)

    def misses_more(individual: Individual, other: Individual) -> bool:
        return is_clearly_lower(weights * ~other.unseen_hits, weights * ~individual.unseen_hits)

    leader = min(frontier, key=lambda individual: float(np.dot(weights, individual.unseen_losses)))
    best = min((other for other in frontier if not is_worse(other, leader, 1)), key=lambda individual: individual.error)
    as_good = (
        other
        for other in frontier
        if other.error <= (1 + SLACK) * best.error and not is_worse(other, best, 1) and not misses_more(other, best)
    )
    return min(as_good, key=len)


def prefers_whole(chosen: Individual, whole: Individual, problem: Problem) -> bool:
    """Whether to keep all support vectors of a small data set, whose few rows a search can fit by chance.

    The smaller subset must hold its own on validation rows; with none, it cannot.
    """
    weights = problem.weigh(problem.validation).weights
    return not len(weights) or is_clearly_lower(weights * whole.unseen_losses, weights * chosen.unseen_losses)
