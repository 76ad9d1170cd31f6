"""The selection as a scikit-learn regressor."""

from typing import Any

from sklearn.base import RegressorMixin

from memetic.data.types import Array
from memetic.evolution.methods import Method
from memetic.problem.metric import MetricLike
from memetic.selection.estimator import SubsetEstimator


class MemeticSVR(RegressorMixin, SubsetEstimator):
    """A small SVR: `fit` scales the data, finds C, gamma and epsilon, chooses the rows, and builds the model on them.

    The parameters are those of `select_subset`. The target needs no scaling. No rows are set aside for a report.

    Attributes
    ----------
    selection_, sample_indices_, support_, n_features_in_, feature_names_in_ : as in `MemeticSVC`.

    Examples
    --------
    >>> from sklearn.datasets import make_friedman2
    >>> X, y = make_friedman2(1500, noise=30, random_state=0)
    >>> MemeticSVR(max_size=30, random_state=0).fit(X[:1000], y[:1000]).score(X[1000:], y[1000:]) > 0.95
    True
    """

    def __init__(
        self,
        *,
        max_size: int | None = None,
        max_bytes: int | None = None,
        tolerance: float | None = None,
        method: str | Method = "guided",
        scale: str = "auto",
        kernel: str | None = None,
        C: float | None = None,
        gamma: float | None = None,
        epsilon: float | None = None,
        degree: int = 3,
        coef0: float = 0.0,
        tol: float = 1e-3,
        split: str = "auto",
        metric: MetricLike = "auc",
        refit: bool = True,
        time_limit: float | None = None,
        random_state: Any = None,
        n_jobs: int | None = -1,
        verbose: bool = False,
    ) -> None:
        self.max_size = max_size
        self.max_bytes = max_bytes
        self.tolerance = tolerance
        self.method = method
        self.scale = scale
        self.kernel = kernel
        self.C = C
        self.gamma = gamma
        self.epsilon = epsilon
        self.degree = degree
        self.coef0 = coef0
        self.tol = tol
        self.split = split
        self.metric = metric
        self.refit = refit
        self.time_limit = time_limit
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def predict_interval(self, X: Any, coverage: float = 0.9) -> Array:
        """A low and a high bound for each row, which hold this share of the targets: shape (rows, 2)."""
        values = self.predict(X)
        return self.selection_.model.interval(values, coverage)
