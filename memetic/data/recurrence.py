"""Telling rows that were observed again from rows that were copied. Copies are repeats that chance cannot explain."""

import numpy as np

from memetic.data.arrays import dense
from memetic.data.columns import columns_worth_keeping, keep_columns
from memetic.data.types import Array, Matrix

PROBES, RAREST_CELLS = 32, 24
MOST_CELLS = 200  # of a row that are looked at; of a wider one, only non-zeros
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
    if not most_repeat and not len(common):
        return np.zeros(len(rows), bool)
    probes = rng.choice(len(counts), PROBES, p=(counts - 1) / (counts - 1).sum()) if most_repeat else common[:0]
    firsts, drawn = np.unique(kinds, return_index=True)[1], rng.permutation(len(counts))[:COMPARED_ROWS]
    typical = drawn[: len(probes)]
    asked = np.unique(np.r_[probes, typical, common])
    compared, expected = np.union1d(drawn, asked), np.zeros(len(counts))
    times = counts[compared] * np.where(np.isin(compared, asked), 1, len(counts) / len(drawn))
    others = X[rows[firsts[compared]]]
    others = keep_columns(others, columns_worth_keeping(others, np.arange(len(compared))))
    expected[asked] = [_expected(others, times, own) for own in np.searchsorted(compared, asked)]
    is_explained = SLACK * expected >= counts - 1
    if most_repeat and is_explained[probes].mean() > 0.5 and not _lacks_single_rows(counts, expected[typical]):
        return (counts > 1)[kinds]
    labels_differ = np.bincount(kinds, labels != labels[firsts][kinds]) > 0
    return np.isin(kinds, common[is_explained[common] | labels_differ[common]])


def _lacks_single_rows(counts: Array, expected: Array) -> bool:
    """Chance leaves some rows single, by Poisson's law. A table that was appended to itself has none."""
    rates = expected.clip(1e-9, 50)
    due = len(counts) * np.mean(rates / np.expm1(rates))
    return bool(SLACK * (np.sum(counts == 1) + 1) < due)


def _expected(X: Matrix, times: Array, own: int) -> float:
    """How often chance gives row `own`. The rows of `X` are distinct, and occur so many `times`.

    Columns may follow each other, as a price does a plan. So each cell is as likely as it is beside the one rarer
    cell that suggests it most, in the other rows: a row's own copies would make any cell certain.
    """
    row = dense(X[[own]])[0]
    columns = np.arange(len(row)) if len(row) <= MOST_CELLS else np.flatnonzero(row)[:MOST_CELLS]
    matches = dense(X[:, columns]) == row[columns]
    matches = matches[:, np.argsort(times @ matches, kind="stable")[:RAREST_CELLS]].astype(np.float64)
    together = (matches.T * times) @ matches - times[own]
    given = np.triu(together / (together.diagonal() + 1)[:, None], 1)
    return float(times.sum() * np.prod(np.maximum(times @ matches / times.sum(), given.max(axis=0, initial=0))))
