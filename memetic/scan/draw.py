"""The second scan: it draws the working set, each row with a known chance.

The search trains on these rows without weights, as a stock SVM will. So near a border the chance does not depend on a
row's side of it, which would move the border. Only a rare class is favoured, on purpose.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from memetic.data.blas import one_blas_thread
from memetic.data.rows import Rows
from memetic.data.scaler import Scaler
from memetic.data.schema import Schema
from memetic.data.types import Array, Matrix
from memetic.problem.losses import LEAST_CLASS_SHARE
from memetic.scan.parts import Excerpt, RawBlock
from memetic.scan.survey import RARE_SHARE
from memetic.svm.machine import rival_in
from memetic.svm.model import Model

# The band around the pilot's border holds so many rows for each that the pilot gets wrong, and for each that is noise.
# More rows from where classes overlap teach little, and each would be a support vector.
BAND_ERRORS, BAND_NOISE = 4, 25
BAND_SHARES = (0.02, 0.5)  # of the rows: the least, and that from which a band is no better than all rows

Train = Callable[[Matrix, Array], tuple[Scaler, Model]]


@dataclass(frozen=True, eq=False)
class Plan:
    """All that a worker needs to draw from its part."""

    schema: Schema
    classes: Array  # as the parts have them
    rate: float  # the chance of an ordinary row
    floors: Array  # the least chance in each class
    lifts: Array  # how much more a row of each class counts in the search
    pilot: tuple[Scaler, Model] | None = None
    width: float = 0.0  # of the band, in decision values
    boost: float = 1.0  # of the chances in it

    def labels_of(self, y: Array) -> Array:
        return np.searchsorted(self.classes, y) if len(self.classes) else np.zeros(len(y), np.intp)

    def nearest_borders(self, X: Matrix, labels: Array) -> tuple[Array, Array]:
        """Each row's decision value at the border of its class, and the class beyond."""
        assert self.pilot is not None
        with one_blas_thread():
            margins = self.pilot[1].examine(self.pilot[0].apply(X), labels)[0]
        return margins.min(axis=1), rival_in(margins.argmin(axis=1), labels)

    def chances(self, labels: Array, margins: Array, rivals: Array) -> Array:
        # A rare rival's rows are soon all drawn. More of this class would then take its lift away.
        near = np.minimum(self.rate * self.boost, 1 / self.lifts[rivals]) * self.lifts[labels]
        return np.maximum(self.floors[labels], near * (np.abs(margins) < self.width)).clip(self.rate, 1)


def plan_for(sample: Rows, weights: Array, size: int, train: Train) -> Plan:
    """A plan that draws about `size` of the rows that the `sample` stands for, up to half of them near a border."""
    plan = Plan(sample.schema, sample.classes, min(1.0, size / weights.sum()), np.zeros(1), np.ones(1))
    if not len(sample.classes):  # a quantity has no borders
        return plan
    y, labels = sample.y, sample.labels
    sample.schema.require_learnable(y)
    counts = np.bincount(labels, weights)
    floors, lifts = RARE_SHARE * size / len(counts) / counts, np.maximum(1, LEAST_CLASS_SHARE * counts.mean() / counts)
    plan = replace(plan, floors=floors, lifts=lifts, pilot=train(sample.X, y))
    margins, rivals = plan.nearest_borders(sample.X, labels)
    fewer = np.sort(np.concatenate([np.flatnonzero(labels == label)[::4] for label in range(len(counts))]))
    rough = replace(plan, pilot=train(sample.X[fewer], y[fewer])).nearest_borders(sample.X, labels)[0]
    error, rough_error = (np.average(each <= 0, weights=weights) for each in (margins, rough))
    noise = 2 * error - rough_error  # four times the rows halve the errors that can be mended
    share = max(BAND_SHARES[0], BAND_ERRORS * error, BAND_NOISE * noise)
    if share < BAND_SHARES[1]:
        width = np.quantile(np.abs(margins), share, weights=weights, method="inverted_cdf")
        plan = replace(plan, width=float(width), boost=1 + 1 / share)
    for _ in range(30):  # floors and full chances bend the size, so it has no formula
        plan = replace(plan, rate=min(1.0, plan.rate * size / (weights @ plan.chances(labels, margins, rivals))))
    return plan if plan.width else replace(plan, pilot=None)


def draw(plan: Plan, seed: Sequence[int], blocks: Iterator[RawBlock]) -> Excerpt:
    """Every row is encoded, so that a bad cell is refused wherever it is. Only those with a low lot are scored."""
    rng, counts, drawn, n_rows = np.random.default_rng(seed), np.zeros(len(plan.floors), np.int64), [], 0
    highest = np.maximum(plan.floors, plan.rate * plan.boost * plan.lifts)
    for block in blocks:
        n_rows += len(block.addresses)
        (X, y, labelled), lots = block.encode(plan.schema), rng.random(len(block.addresses))
        rows, labels = np.flatnonzero(labelled), plan.labels_of(np.empty(0) if y is None else y)
        counts += np.bincount(labels, minlength=len(counts))
        is_low = lots[rows] < highest[labels]
        rows, labels = rows[is_low], labels[is_low]
        borders = plan.nearest_borders(X[rows], labels) if plan.pilot and len(rows) else (labels + np.inf, labels)
        is_drawn = lots[rows] < (chances := plan.chances(labels, *borders))
        drawn.append((block.addresses[rows[is_drawn]], 1 / chances[is_drawn], labels[is_drawn]))
    nothing = np.empty((0, 1), np.int64), np.empty(0), counts[:0]
    addresses, weights, labels = map(np.concatenate, zip(*drawn or [nothing], strict=True))
    return Excerpt(n_rows, addresses, weights, labels, counts)
