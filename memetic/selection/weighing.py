"""The pilot's feature weights, which are kept only if rows that they were not learned from speak for them."""

from dataclasses import replace

import numpy as np

from memetic.data.columns import WIDE
from memetic.data.types import Array
from memetic.evolution.problem import Problem, Sample
from memetic.evolution.stopping import Deadline
from memetic.geometry.feature_weights import learn_feature_weights
from memetic.geometry.term_weights import learn_term_weights
from memetic.selection.tuning import Trial, is_clearly_lower, tune
from memetic.svm.settings import Settings

LEAST_GAIN = 0.002  # nats a row; a pilot cannot tell whether a smaller gain holds for a chosen subset
DECIMALS = 3  # of a term weight, since each point of a stored frontier spells them all out


def weighed(
    trial: Trial, survey: Sample, plain: Settings, tunes_C: bool, deadline: Deadline, rng: np.random.Generator
) -> Settings:
    """`plain` with weights that were learned from the `survey`, or as it is."""
    problem, verdict = trial.problem, trial
    if len(trial.splits) > 1:  # cross-validation leaves no row unseen
        if not len(problem.validation):
            return plain
        verdict = Trial(problem, [(survey.rows, problem.weigh(problem.validation))])
    rows = survey.rows[~np.isin(survey.rows, verdict.splits[0][1].rows)]
    data, has_gamma = problem.data, plain.kernel.name != "linear"

    def best_of(candidates: list[Array]) -> tuple[Settings, Array, Array]:
        """The tuned settings of the best weights, the verdict's losses under them, and those without weights."""
        variants = (replace(plain, feature_weights=weights) for weights in candidates)
        best, _ = min(
            (tune(trial, variant, tunes_C, has_gamma, deadline) for variant in variants),
            key=lambda tuned: float(tuned[1].mean()),
        )
        return best, verdict.losses(best), verdict.losses(plain)

    if data.is_sparse and data.n_columns > WIDE:
        weighted, losses, plain_losses = best_of([_term_weights(problem, problem.weigh(rows))])
        # They do more for a few chosen rows than for the pilot's many, so they get the benefit of the doubt.
        if not is_clearly_lower(plain_losses, losses):
            return replace(weighted, feature_weights=_term_weights(problem, problem.panel()))
    elif not data.is_sparse and 1 < data.n_columns <= WIDE and has_gamma:
        weights = learn_feature_weights(data[rows], problem.labels[rows], rng, deadline)
        # Weights learned for a vote are often too drastic for an SVM.
        weighted, losses, plain_losses = best_of([weights**0.5, weights])
        if is_clearly_lower(losses, plain_losses) and (plain_losses - losses).mean() > LEAST_GAIN:
            return weighted
    return plain


def _term_weights(problem: Problem, sample: Sample) -> Array:
    return learn_term_weights(problem.data[sample.rows], sample.labels, sample.weights).round(DECIMALS)
