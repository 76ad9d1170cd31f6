"""Stratified splits that keep all copies of a row on one side."""

import numpy as np

from memetic.data.sampling import deal_folds
from memetic.data.types import Array


def deal_copies(keys: Array, labels: Array, n_folds: int, rng: np.random.Generator) -> Array:
    """A fold for each row, the same for rows of one key whatever their labels; or -1 to be trained on always.

    Whichever fold is held out, the rest has every class.
    """
    _, firsts, kinds = np.unique(keys, return_index=True, return_inverse=True)
    folds = deal_folds(labels[firsts], n_folds, rng)
    seen = np.zeros((labels.max() + 1, n_folds + 1), bool)
    seen[labels, folds[kinds]] = True
    for confined in np.flatnonzero(seen.sum(axis=1) == 1):
        folds[kinds[np.argmax(labels == confined)]] = -1
    return folds[kinds]
