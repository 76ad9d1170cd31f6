"""How much a mean over rows can show, where some rows are not independent."""

import math

import numpy as np

from memetic.data.types import Array


def standard_error(values: Array, units: Array) -> float:
    """Of the mean. The rows of one unit count as one piece of evidence, and a single piece shows nothing."""
    sums = np.bincount(np.unique(units, return_inverse=True)[1], values - values.mean())
    return math.sqrt(sums @ sums * len(sums) / (len(sums) - 1)) / len(values) if len(sums) > 1 else math.inf


def widened(errors: float, units: Array) -> float:
    """The quantile of Student's law that is as unlikely as so many standard errors, by Fisher's expansion."""
    freedom = max(1, len(np.unique(units)) - 1)
    return (
        errors
        + (errors**3 + errors) / (4 * freedom)
        + (5 * errors**5 + 16 * errors**3 + 3 * errors) / (96 * freedom**2)
    )


def is_clearly_lower(risks: Array, others: Array, units: Array, errors: float = 1.0) -> bool:
    """Whether `risks` are lower on average than the same rows' `others`, by more than that many standard errors."""
    gains = others - risks
    return bool(len(gains) and gains.mean() > (errors and widened(errors, units) * standard_error(gains, units)))


def ratio_error(risks: Array, others: Array, units: Array) -> float:
    """The standard error of the mean difference, for asking whether `risks` are a smaller share of `others`.

    A few rows may hold most of `others`. How many of them were drawn decides the difference, but not the ratio.
    """
    return standard_error(risks - others * min(1, risks.sum() / (others.sum() or 1)), units)
