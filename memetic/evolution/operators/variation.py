"""Mutation of the settings and of the rows, and crossover between sizes."""

from dataclasses import replace

import numpy as np

from memetic.evolution.individual import Context, Subset

C_STEP, GAMMA_STEP, BAR_STEP = 3.0, 1.6, 0.3
C_SLACK = 4  # over the largest coefficient; past that, C changes nothing but the solver's time
SEED_ROWS = 4  # of each class


def mutate_settings(subset: Subset, context: Context) -> Subset:
    """Fewer rows need a wider kernel, so gamma leans the way that the size goes."""
    svm, rng = subset.svm, context.rng
    used = float((np.abs(svm.machine.alpha).max(axis=1) / context.problem.costs[svm.rows]).max()) / svm.settings.C
    lean = np.sign(context.size - len(subset)) / 2
    C, gamma = min(1, C_SLACK * used or 1) * C_STEP ** rng.uniform(-1, 1), GAMMA_STEP ** (lean + rng.uniform(-1, 1))
    epsilon = GAMMA_STEP ** (rng.uniform(-0.5, 0.5) - lean)
    return context.refit(subset, settings=context.freedom.move(svm.settings, C / min(gamma, 1), gamma, epsilon))


def restart(subset: Subset, context: Context) -> Subset:
    """Begin again from a few sure rows, under another bar: a higher one leaves a simpler border to draw."""
    lean = np.sign(len(subset) - context.size) / 2
    bar = max(0.0, subset.bar + BAR_STEP * (lean + context.rng.uniform(-1, 1)))
    sure = context.rng.permutation(context.problem.rows[context.reference.are_sure(bar)])
    count = max(1, min(SEED_ROWS, context.reach // context.problem.n_classes))
    sure = sure[np.argsort(context.problem.labels[sure], kind="stable")]
    labels = context.problem.labels[sure]
    return context.refit(replace(subset, bar=bar), sure[np.arange(len(sure)) - np.searchsorted(labels, labels) < count])


def crossover(subset: Subset, context: Context) -> Subset:
    """Take on the mate's settings and bar, as far as the size aimed at lies towards the mate's."""
    if context.mate is None or len(context.mate) == len(subset):
        return subset
    share = float(np.clip(np.log(context.size / len(subset)) / np.log(len(context.mate) / len(subset)), 0.25, 0.75))
    own, other = subset.svm.settings, context.mate.svm.settings
    ratios = other.C / own.C, other.kernel.gamma / own.kernel.gamma, other.epsilon / own.epsilon if own.epsilon else 1
    mixed = replace(subset, bar=subset.bar + share * (context.mate.bar - subset.bar))
    return context.refit(mixed, settings=context.freedom.move(own, *(ratio**share for ratio in ratios)))
