"""Everything but the rows that defines an SVM."""

from dataclasses import dataclass, replace

from memetic.data.types import Array, Matrix
from memetic.svm.kernel import Kernel, Points


@dataclass(frozen=True, eq=False)
class Settings:
    kernel: Kernel
    C: float
    feature_weights: Array | None = None
    epsilon: float = 0.0  # of a regression

    def embed(self, X: Matrix, exact: bool = False) -> Points:
        return self.kernel.embed(X, self.feature_weights, exact)

    def scaled(self, C: float = 1.0, gamma: float = 1.0, epsilon: float = 1.0) -> "Settings":
        kernel = replace(self.kernel, gamma=_times(self.kernel.gamma, gamma))
        return replace(self, C=_times(self.C, C), kernel=kernel, epsilon=_times(self.epsilon, epsilon))


def _times(value: float, factor: float) -> float:
    """A changed value keeps four digits, so that it prints in full."""
    return value if factor == 1 else float(f"{value * factor:.4g}")
