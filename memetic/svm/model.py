"""A trained SVM over scaled features."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

import numpy as np
from scipy import sparse

from memetic.data.arrays import as_matrix, dense
from memetic.data.errors import InputError
from memetic.data.labels import places_among
from memetic.data.types import Array, Matrix
from memetic.svm.calibration import Calibration
from memetic.svm.kernel import Kernel, Points
from memetic.svm.machine import Machine, count_votes

CHUNK_VALUES = 1 << 22
MAX_ROUNDING = 1e-3  # of a decision value in float32; LIBSVM's own stopping tolerance
SIGN_ROUNDING = 0.01  # where little but the sign matters


@dataclass(frozen=True, eq=False)
class Model:
    """A plain LIBSVM model. Its methods take rows that the selection's scaler has transformed.

    Decisions are computed in float32, and again in float64 wherever rounding could change their sign.
    """

    kernel: Kernel
    support_vectors: Matrix  # (n, features), float64
    machine: Machine
    classes: Array
    calibration: Calibration = field(default_factory=Calibration)

    @property
    def n_support(self) -> int:
        return len(self.machine.labels)

    def predict(self, X: Any) -> Array:
        """The label of each row, or its value."""
        if not len(self.classes):
            return self.calibration.floored(np.concatenate(list(self.pair_decisions(X)))[:, 0])
        return self.classes[np.concatenate(list(self._runs(X, self.machine.winners, SIGN_ROUNDING, len(self.classes))))]

    def examine(self, X: Matrix, labels: Array) -> tuple[Array, Array]:
        """`Machine.margins` of rows whose `labels` count from 0, and the class or value predicted for each."""
        if len(self.classes) <= 2:
            values = np.concatenate(list(self.pair_decisions(X, SIGN_ROUNDING if len(self.classes) else MAX_ROUNDING)))
            predicted = (values[:, 0] <= 0).astype(int) if len(self.classes) else self.calibration.floored(values[:, 0])
            return values * (1 - 2 * labels[:, None]), predicted
        ready = self._ready(X)
        basis = ready.basis(SIGN_ROUNDING)
        margins, predicted = (
            self.machine.margins(basis, ready.embed(X, basis.is_exact), labels),
            labels.astype(np.int64),
        )
        if len(disputed := np.flatnonzero(margins.min(axis=1) < SIGN_ROUNDING)):
            predicted[disputed] = places_among(self.classes, self.predict(X[disputed]))
        return margins, predicted

    def decision_function(self, X: Any) -> Array:
        """As `SVC` gives it: shape (rows,), positive for the second class, or (rows, classes) with more than two.

        There a value is the class's votes, plus a fraction that grows with its confidence.
        """
        self._require_classes("decision_function")
        if len(self.classes) == 2:
            return -np.concatenate(list(self.pair_decisions(X)))[:, 0]
        return np.concatenate([self._rank_classes(pairs) for pairs in self.pair_decisions(X)])

    def predict_proba(self, X: Any) -> Array:
        """Calibrated probabilities of `classes`: shape (rows, classes)."""
        self._require_classes("predict_proba")
        parts = [self.calibration.probabilities(pairs, len(self.classes)) for pairs in self.pair_decisions(X)]
        return np.concatenate(parts)

    def interval(self, values: Array, coverage: float) -> Array:
        """Bounds around a regression's predicted `values` that hold this share of the targets: shape (rows, 2)."""
        if len(self.classes):
            raise InputError("intervals are for regression, and this model predicts classes; see predict_proba")
        if not (isinstance(coverage, Real) and 0 < coverage < 1):
            raise InputError(f"coverage must be a share between 0 and 1, such as 0.9, not {coverage!r}")
        if coverage > (most := self.calibration.most_coverage) + 1e-12:
            raise InputError(
                f"the {round(2 / (1 - most) - 1):,} rows that the intervals were measured on cannot vouch for a "
                f"coverage of {coverage}; ask for at most {math.floor(1e4 * most) / 1e4:g}, or select from more rows"
            )
        return self.calibration.bounds(values, coverage)

    def pair_decisions(self, X: Any, tolerance: float = MAX_ROUNDING) -> Iterator[Array]:
        """`Machine.decisions` for one run of rows after another. Signs are exact, and values to about `tolerance`."""

        def decide(basis: Points, points: Points) -> tuple[Array, Array]:
            pairs = self.machine.decisions(basis, points).astype(np.float64)
            return pairs, np.abs(pairs).min(axis=1)

        return self._runs(X, decide, tolerance, len(self.classes) ** 2)

    def _runs(
        self, X: Any, decide: Callable[[Points, Points], tuple[Array, Array]], tolerance: float, values_per_row: int
    ) -> Iterator[Array]:
        """`decide` gives its answers, and for each how near to zero the decisions behind it came."""
        X = as_matrix(X)
        if X.shape[1] != self.support_vectors.shape[1]:
            raise InputError(f"X has {X.shape[1]} features, but the model has {self.support_vectors.shape[1]}")
        ready = self._ready(X)
        basis = ready.basis(tolerance)
        step = max(1, CHUNK_VALUES // (values_per_row + (32 if sparse.issparse(X) else X.shape[1])))
        for start in range(0, X.shape[0], step):
            rows = X[start : start + step]
            answers, closest = decide(basis, ready.embed(rows, basis.is_exact))
            doubtful = np.flatnonzero(~(closest > 40 * ready.rounding))  # summing adds its own
            if len(doubtful) and not basis.is_exact:
                answers[doubtful] = decide(ready.precise, ready.embed(rows[doubtful], True))[0]
            yield answers

    def _ready(self, X: Matrix) -> "_Embedded":
        """The support vectors, embedded once for all rows like `X`."""
        known, is_sparse = vars(self).setdefault("_embedded", {}), sparse.issparse(X)
        if is_sparse not in known:
            vectors = sparse.csr_array(self.support_vectors) if is_sparse else dense(self.support_vectors)
            known[is_sparse] = _Embedded(self.kernel, vectors, self.machine)
        return known[is_sparse]

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "_embedded"}

    def _require_classes(self, method: str) -> None:
        if not len(self.classes):
            raise InputError(f"{method} is for classes, and this model is a regression; see predict_interval")

    def _votes(self, pairs: Array) -> Array:
        return count_votes(pairs, len(self.classes))

    def _rank_classes(self, pairs: Array) -> Array:
        first, second = np.triu_indices(len(self.classes), 1)
        identity = sparse.eye_array(len(self.classes), format="csr")
        confidence = pairs @ (identity[first] - identity[second])
        return self._votes(pairs) + confidence / (3 * (np.abs(confidence) + 1))


class _Embedded:
    """A model's basis in float64 and in float32, and how far the latter is off in a decision value."""

    def __init__(self, kernel: Kernel, vectors: Matrix, machine: Machine) -> None:
        # The median centres as well as the mean does, and keeps zeros.
        self._origin = np.median(vectors, axis=0) if kernel.name == "rbf" and not sparse.issparse(vectors) else None
        self._kernel = kernel
        self.precise = self.embed(vectors, True)
        self.rounding = machine.rounding(self.precise)
        # A regression's values have no scale to be rounded against.
        is_of_use = machine.n_classes > 1 and self.rounding < SIGN_ROUNDING
        self._coarse = self.embed(vectors, False) if is_of_use else self.precise

    def embed(self, rows: Matrix, exact: bool) -> Points:
        return self._kernel.embed(rows if self._origin is None else rows - self._origin, exact=exact)

    def basis(self, tolerance: float) -> Points:
        return self._coarse if self.rounding < tolerance else self.precise
