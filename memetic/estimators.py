"""The selection as a scikit-learn classifier and regressor."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, is_regressor
from sklearn.utils import Tags, column_or_1d
from sklearn.utils.validation import check_is_fitted, validate_data

from memetic.api import select_subset
from memetic.data.arrays import is_frame, refuse_lazy
from memetic.data.labels import as_vector, plain_labels
from memetic.data.types import Array, Matrix
from memetic.evolution.methods import Method
from memetic.problem.metric import MetricLike


class SubsetEstimator(BaseEstimator):
    """Its parameters, which a subclass declares, are keywords of `select_subset`."""

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        *,
        groups: Any = None,
        times: Any = None,
        numeric: Sequence[str] = (),
        categorical: Sequence[str] = (),
    ) -> Self:
        """Select from `X`, which may be a frame with text, dates and gaps. The rest is as in `select_subset`."""
        refuse_lazy(X)
        X = validate_data(self, X, accept_sparse="csr", skip_check_array=is_frame(X))
        if getattr(y, "ndim", 1) == 2 and y.shape[1] == 1:
            y = column_or_1d(np.asarray(y), warn=True)
        given = {"sample_weight": sample_weight, "groups": groups, "times": times}
        given |= {"numeric": numeric, "categorical": categorical}
        task = "regression" if is_regressor(self) else "classification"
        self.selection_ = select_subset(X, y, task=task, report=False, **given, **self.get_params(deep=False))
        self.sample_indices_ = self.selection_.indices
        self.support_ = self.selection_.support
        return self

    def predict(self, X: Any) -> Array:
        """The value of each row, or its label by the vote of the class pairs."""
        scaled = self._scaled(X)
        return self.selection_.model.predict(scaled)

    def _scaled(self, X: Any) -> Matrix:
        """The rows as the model takes them."""
        check_is_fitted(self, "selection_")
        refuse_lazy(X)
        if (layout := self.selection_.layout) is None:
            X = validate_data(self, X, accept_sparse="csr", reset=False)
        elif layout.is_ambiguous and isinstance(X, np.ndarray) and X.shape[1:] == (self.n_features_in_,):
            import pandas as pd  # slow to load

            X = pd.DataFrame(X)  # as in scikit-learn, these are the training frame's own columns
        return self.selection_.transform(X)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


class MemeticSVC(ClassifierMixin, SubsetEstimator):
    """A small SVM: `fit` scales the data, finds C and gamma, chooses the rows, and builds the model on them.

    The parameters are those of `select_subset`. No rows are set aside for a report.

    Attributes
    ----------
    selection_ : the `Selection`, with the settings, the scaler and the model.
    sample_indices_ : ascending positions of the chosen rows.
    support_ : positions of the model's support vectors, which are among them.
    classes_, n_features_in_, feature_names_in_ : as in `SVC`. A class whose rows all have weight zero is absent.

    Examples
    --------
    >>> from sklearn.datasets import make_moons
    >>> X, y = make_moons(3000, noise=0.2, random_state=0)
    >>> MemeticSVC(max_size=30, random_state=0).fit(X[:2500], y[:2500]).score(X[2500:], y[2500:]) > 0.9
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
        degree: int = 3,
        coef0: float = 0.0,
        tol: float = 1e-3,
        class_weight: dict[Any, float] | str | None = None,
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
        self.degree = degree
        self.coef0 = coef0
        self.tol = tol
        self.class_weight = class_weight
        self.split = split
        self.metric = metric
        self.refit = refit
        self.time_limit = time_limit
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    @property
    def classes_(self) -> Array:
        return self.selection_.classes

    def decision_function(self, X: Any) -> Array:
        """As in `SVC`: shape (rows,), positive for the second class, or (rows, classes) with more than two."""
        scaled = self._scaled(X)
        values = self.selection_.model.decision_function(scaled)
        if values.ndim == 2:  # a tied vote goes to the earlier class, which must then have the highest value
            rows, winners, surest = np.arange(len(values)), values.round().argmax(axis=1), values.argmax(axis=1)
            values[rows, winners], values[rows, surest] = values[rows, surest], values[rows, winners]
        return values

    def predict_proba(self, X: Any) -> Array:
        """Calibrated probabilities of `classes_`. The predicted class is always the likeliest."""
        scaled, model = self._scaled(X), self.selection_.model
        return _favouring(model.predict_proba(scaled), np.searchsorted(self.classes_, model.predict(scaled)))

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The accuracy, also for labels that scikit-learn's metrics do not take, such as intervals."""
        check_is_fitted(self, "selection_")
        if plain_labels(self.classes_) is self.classes_:
            return float(super().score(X, y, sample_weight))
        return float(np.average(self.predict(X) == as_vector(y), weights=sample_weight))


def _favouring(chances: Array, predicted: Array) -> Array:
    """Near a border, calibration may put classes above the vote's winner. They share their chances equally with it."""
    rows = np.flatnonzero(chances.argmax(axis=1) != predicted)
    disputed, own = chances[rows], chances[rows, predicted[rows], None]
    sharing = disputed >= own
    levelled = np.where(sharing, disputed.mean(axis=1, where=sharing, keepdims=True), disputed)
    levelled[np.arange(len(rows)), predicted[rows]] += 1e-6 * own[:, 0] + 1e-12  # the rows keep their ranking
    chances[rows] = levelled / levelled.sum(axis=1, keepdims=True)
    return chances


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
