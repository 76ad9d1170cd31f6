"""What a selection has to beat: as many random rows."""

from dataclasses import replace

import numpy as np

from memetic.data.rows import Rows
from memetic.data.types import Array
from memetic.options import Options
from memetic.problem.deadline import Deadline
from memetic.problem.model_selection import tuned_for
from memetic.problem.problem import Problem, Svm
from memetic.problem.reference import EFFORT
from memetic.svm.settings import Settings

TUNED_ROWS = 3000  # more keep the full SVM's settings


def random_baseline(
    rows: Rows, problem: Problem, full: Settings, size: int, options: Options, deadline: Deadline
) -> Svm:
    """An SVM on a stratified sample, with the `full` SVM's scaling and kernel. What is open is tuned for the sample."""
    rng = np.random.default_rng([options.random_state, 4 << 32])
    among = _as_if_uniform(rows, size, rng)
    # Identical rows count here, as they do in a user's own random sample.
    problem = replace(problem, rows=among, copies=np.broadcast_to(1.0, len(problem.twins)), table=None)
    if size > TUNED_ROWS:
        return problem.fit(problem.draw(size, rng), full, EFFORT)
    seen = among[~np.isin(problem.twins[among], problem.validation)]
    sample = replace(problem, rows=seen if len(seen) >= size else among).draw(size, rng)
    settings = tuned_for(problem, sample, full, options.freedom(problem.task), deadline)
    return problem.fit(sample, settings, replace(EFFORT, tolerance=0.01))


def _as_if_uniform(rows: Rows, size: int, rng: np.random.Generator) -> Array:
    """Thin out the borders of a working set, which a random sample does not favour, if that leaves `size` rows."""
    if rows.stands_for is None:
        return rows.active
    labels, stands_for, most = rows.labels[rows.active], rows.stands_for[rows.active], np.zeros(rows.n_classes)
    np.maximum.at(most, labels, stands_for)
    plain = rows.active[rng.random(len(rows)) * most[labels] < stands_for]
    return plain if len(plain) >= size else rows.active
