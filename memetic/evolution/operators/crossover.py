"""Crossover between sizes."""

from dataclasses import replace

import numpy as np

from memetic.evolution.individual import Context, Subset


def crossover(subset: Subset, context: Context) -> Subset:
    """Take on the mate's settings and bar, as far as the size aimed at lies towards the mate's."""
    if context.mate is None or len(context.mate) == len(subset):
        return subset
    share = float(np.clip(np.log(context.size / len(subset)) / np.log(len(context.mate) / len(subset)), 0.25, 0.75))
    own, other = subset.svm.settings, context.mate.svm.settings
    ratios = other.C / own.C, other.kernel.gamma / own.kernel.gamma, other.epsilon / own.epsilon if own.epsilon else 1
    mixed = replace(subset, bar=subset.bar + share * (context.mate.bar - subset.bar))
    return context.refit(mixed, settings=context.freedom.move(own, *(ratio**share for ratio in ratios)))
