"""Whether a search gets a table of its rows' dot products."""

from dataclasses import replace

import numpy as np

from memetic.data.types import Array
from memetic.evolution.problem import Problem
from memetic.selection.run import Run
from memetic.svm.dot_table import tabulate

MOST_ROWS = 12_000  # whose table takes 576 MB
DENSE_VALUES, SPARSE_VALUES = 200, 64  # in a row; shorter ones are as quick to multiply out
TIME_SHARE = 0.3


def with_table(problem: Problem, posed: Problem, feature_weights: Array | None, run: Run, is_resumed: bool) -> Problem:
    """The problem with its table, if the rows are long and not too many, and there is time.

    The table has all rows that were `posed`, for a checkpoint may hold some that are now left out as mislabelled.
    """
    if posed.n_rows + len(posed.validation) > MOST_ROWS:
        return problem
    rows = np.sort(np.concatenate([*posed.groups, posed.validation]))
    X = posed.data[rows]
    if X.size <= len(rows) * (SPARSE_VALUES if posed.data.is_sparse else DENSE_VALUES):
        return problem
    with run.preparing(TIME_SHARE, is_resumed) as deadline:
        table = tabulate(X, rows, feature_weights, lambda seconds: deadline.earlier(seconds)())
    if table is None:
        run.checkpoint = None  # a resumed run would have the table, which rounds otherwise
    return replace(problem, table=table)
