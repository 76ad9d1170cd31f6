"""Everything but the rows that defines an SVM."""

from dataclasses import dataclass, replace

from memetic.data.types import Array, Matrix
from memetic.svm.kernel import Kernel, Points

C_RANGE = (1e-3, 1e6)  # in units


@dataclass(frozen=True, eq=False)
class Settings:
    kernel: Kernel
    C: float
    feature_weights: Array | None = None
    C_unit: float = 1.0  # the C at which a row of mean weight costs 1

    def embed(self, X: Matrix, exact: bool = False) -> Points:
        return self.kernel.embed(X, self.feature_weights, exact)

    def scaled(self, C: float = 1.0, gamma: float = 1.0) -> "Settings":
        """Multiply C and gamma. A changed value keeps four digits, so that it prints in full."""
        least, most = (bound * self.C_unit for bound in C_RANGE)
        new_C = self.C if C == 1 else _short(min(max(self.C * C, least), most))
        new_gamma = self.kernel.gamma if gamma == 1 else _short(self.kernel.gamma * gamma)
        return replace(self, C=new_C, kernel=replace(self.kernel, gamma=new_gamma))

    def with_C(self, units: float) -> "Settings":
        return replace(self, C=_short(self.C_unit)).scaled(C=units)


def _short(value: float) -> float:
    return float(f"{value:.4g}")
