"""Telling rows that were observed again from rows that were copied. Copies are repeats that chance cannot explain."""

import numpy as np
from scipy import sparse

from memetic.data.arrays import dense
from memetic.data.columns import keep_columns
from memetic.data.types import Array, Matrix

PROBES, RAREST_CELLS = 32, 16
COMPARED_ROWS = 4000  # distinct ones
SLACK = 3  # the repeats of a row may be this many times those that are expected
COMMON_SHARE, COMMON_ROWS = 0.01, 20  # of the rows, and in rows


def are_observations(X: Matrix, rows: Array, kinds: Array, labels: Array, rng: np.random.Generator) -> Array:
    """Marks the `rows` that repeat as new rows will too. Identical rows share their number among `kinds`.

    Where most rows repeat and chance explains that, the next row will be one of them. Elsewhere tying them costs
    little, and only a row that fills much of the data counts, if chance explains it or its labels differ.
    """
    counts = np.bincount(kinds)
    common = np.flatnonzero(counts > max(COMMON_ROWS, COMMON_SHARE * len(rows)))
    most_repeat = 2 * np.sum(counts == 1) < len(rows)
    probes = rng.choice(len(counts), PROBES, p=(counts - 1) / (counts - 1).sum()) if most_repeat else common[:0]
    if not len(asked := np.union1d(probes, common)):
        return np.zeros(len(rows), bool)
    firsts, drawn = np.unique(kinds, return_index=True)[1], rng.permutation(len(counts))[:COMPARED_ROWS]
    compared = np.union1d(drawn, asked)
    shares = counts[compared] / len(rows) * np.where(np.isin(compared, asked), 1, len(counts) / len(drawn))
    others = X[rows[firsts[compared]]]
    chances = np.array([_chance(others, shares, own) for own in np.searchsorted(compared, asked)])
    explained = asked[SLACK * len(rows) * chances >= counts[asked] - 1]
    if most_repeat and np.isin(probes, explained).mean() > 0.5:
        return (counts > 1)[kinds]
    labels_differ = np.bincount(kinds, labels != labels[firsts][kinds]) > 0
    return np.isin(kinds, common[np.isin(common, explained) | labels_differ[common]])


def _chance(X: Matrix, shares: Array, own: int) -> float:
    """That a new row has all the non-zero cells of row `own`. The rows of `X` are distinct, and have these `shares`.

    Columns may follow each other, as a price does a plan. So each cell is as likely as it is beside the one rarer
    cell that suggests it most, in the other rows: a row's own copies would make any cell certain.
    """
    row = sparse.csr_array(X[[own]])
    matches = dense(keep_columns(X, row.indices) if row.nnz else X[:, :0]) == row.data
    matches = matches[:, np.argsort(shares @ matches, kind="stable")[:RAREST_CELLS]].astype(np.float64)
    together = (matches.T * shares) @ matches - shares[own]
    given = np.triu(together / (together.diagonal() + shares[own])[:, None], 1)
    return float(np.prod(np.maximum(shares @ matches, given.max(axis=0, initial=0))))
