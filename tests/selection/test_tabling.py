import numpy as np
import pytest
from scipy import sparse

from memetic.evolution.stopping import Deadline
from memetic.selection.run import Run
from memetic.selection.tabling import with_table

RNG = np.random.default_rng(0)
LABELS = np.arange(300) % 2


def words(per_row):
    return sparse.random_array((300, 2000), density=per_row / 2000, rng=0, format="csr")


@pytest.mark.parametrize(
    ("X", "expected"),
    [(RNG.normal(size=(300, 250)), True), (RNG.normal(size=(300, 100)), False), (words(100), True), (words(20), False)],
    ids=["long", "short", "many terms", "few terms"],
)
def test_only_long_rows_get_a_table(pose, X, expected):
    problem, _ = pose(X, LABELS)
    assert (with_table(problem, problem, None, Run(Deadline()), is_resumed=False).table is not None) == expected


@pytest.mark.parametrize("is_resumed", [False, True])
def test_a_run_saves_checkpoints_only_with_the_table_that_a_resumed_one_gets(pose, tmp_path, is_resumed):
    (problem, _), run = pose(words(100), LABELS), Run(Deadline(0), checkpoint=tmp_path / "state")
    table = with_table(problem, problem, None, run, is_resumed).table
    assert (table is not None) == (run.checkpoint is not None) == is_resumed
