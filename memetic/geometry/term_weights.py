"""Per-column weights for wide sparse rows, such as word counts, from how much the classes differ in each column.

A few rows can only draw a border out of their own terms, most of which say nothing about the class. Muting those
leaves each row pointing the right way.
"""

import numpy as np
from scipy import sparse

from memetic.data.types import Array

POWER = 0.25  # of the statistic
FLOOR = 0.1  # of a mean weight, for terms that were not seen or are spread evenly


def learn_term_weights(X: sparse.csr_array, labels: Array, row_weights: Array) -> Array:
    """A root of each column's chi-square statistic, in which all classes count alike.

    The weights keep the mean squared length of a row as it was.
    """
    X = X.astype(np.float64)
    shares = row_weights / np.bincount(labels, row_weights)[labels]
    means = sparse.csr_array((shares, (labels, np.arange(len(labels))))) @ X
    variance = np.maximum(means.power(2).mean(axis=0) - means.mean(axis=0) ** 2, 0)
    mass, energy = shares @ abs(X), X.power(2).sum(axis=0)
    weights = np.divide(variance, mass, out=np.zeros(X.shape[1]), where=mass > 0) ** POWER
    if not energy @ weights:
        return np.ones(X.shape[1])
    weights = np.maximum(weights, FLOOR * np.average(weights, weights=energy))
    return weights / np.sqrt(np.average(weights**2, weights=energy))
