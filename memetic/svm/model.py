"""A trained SVM over scaled features."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy import sparse

from memetic.data.arrays import as_matrix, dense
from memetic.data.errors import InputError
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
        """The label of each row."""
        return self.classes[
            np.concatenate([self._votes(pairs).argmax(axis=1) for pairs in self.pair_decisions(X, SIGN_ROUNDING)])
        ]

    def decision_function(self, X: Any) -> Array:
        """As `SVC` gives it: shape (rows,), positive for the second class, or (rows, classes) with more than two.

        There a value is the class's votes, plus a fraction that grows with its confidence.
        """
        if len(self.classes) == 2:
            return -np.concatenate(list(self.pair_decisions(X)))[:, 0]
        return np.concatenate([self._rank_classes(pairs) for pairs in self.pair_decisions(X)])

    def predict_proba(self, X: Any) -> Array:
        """Calibrated probabilities of `classes`: shape (rows, classes)."""
        parts = [self.calibration.probabilities(pairs, len(self.classes)) for pairs in self.pair_decisions(X)]
        return np.concatenate(parts)

    def pair_decisions(self, X: Any, tolerance: float = MAX_ROUNDING) -> Iterator[Array]:
        """`Machine.decisions` for one run of rows after another. Signs are exact, and values to about `tolerance`."""
        X = as_matrix(X)
        if X.shape[1] != self.support_vectors.shape[1]:
            raise InputError(f"X has {X.shape[1]} features, but the model has {self.support_vectors.shape[1]}")
        vectors = sparse.csr_array(self.support_vectors) if sparse.issparse(X) else dense(self.support_vectors)
        # The median centres as well as the mean does, and keeps zeros.
        origin = np.median(vectors, axis=0) if self.kernel.name == "rbf" and not sparse.issparse(X) else None

        def embed(rows: Matrix, exact: bool) -> Points:
            return self.kernel.embed(rows if origin is None else rows - origin, exact=exact)

        precise = embed(vectors, True)
        rounding = self.machine.rounding(precise)
        is_exact = not rounding < tolerance
        basis = precise if is_exact else embed(vectors, False)
        step = max(1, CHUNK_VALUES // (len(self.classes) ** 2 + (32 if sparse.issparse(X) else X.shape[1])))
        for start in range(0, X.shape[0], step):
            rows = X[start : start + step]
            pairs = self.machine.decisions(basis, embed(rows, is_exact)).astype(np.float64)
            doubtful = np.flatnonzero(~(np.abs(pairs).min(axis=1) > 40 * rounding))  # summing adds its own
            if len(doubtful) and not is_exact:
                pairs[doubtful] = self.machine.decisions(precise, embed(rows[doubtful], True))
            yield pairs

    def _votes(self, pairs: Array) -> Array:
        return count_votes(pairs, len(self.classes))

    def _rank_classes(self, pairs: Array) -> Array:
        first, second = np.triu_indices(len(self.classes), 1)
        identity = sparse.eye_array(len(self.classes), format="csr")
        confidence = pairs @ (identity[first] - identity[second])
        return self._votes(pairs) + confidence / (3 * (np.abs(confidence) + 1))
