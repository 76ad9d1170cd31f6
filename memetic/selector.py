"""The selection as a resampler, for imbalanced-learn's `Pipeline`."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib import import_module
from typing import Any, ClassVar, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, clone
from sklearn.svm import SVC, SVR
from sklearn.utils import Tags
from sklearn.utils.validation import validate_data

from memetic.api import select_subset
from memetic.data.arrays import as_weights, is_dask, is_frame, refuse_lazy
from memetic.data.errors import InputError
from memetic.data.features import training_features
from memetic.data.labels import encode_labels
from memetic.data.roles import Roles
from memetic.data.rows import Features
from memetic.data.types import Array, Matrix
from memetic.evolution.methods import Method
from memetic.problem.metric import MetricLike
from memetic.selection import Selection

with suppress(ImportError):
    import_module("imblearn")  # it tells scikit-learn of `fit_resample`, which routes only what it knew of before

GAMMA_SEARCHES, JUDGE_ROWS = 4, 5000


class MemeticSelector(BaseEstimator):
    """Chooses the rows on which exactly the given SVM does about as well as on all. Nothing is scaled or tuned.

    Parameters
    ----------
    estimator : the `SVC` or `SVR` that will be trained on the rows. It is not fitted or changed. It computes
        `gamma="scale"` from the chosen rows, so that takes up to four searches, each under the gamma of the last one's.
        `class_weight="balanced"` would lose its meaning on them, and is refused with the numbers to pass instead.
    max_size, tolerance, method, split, metric, time_limit, random_state, n_jobs, verbose : as in `select_subset`.

    Attributes
    ----------
    sample_indices_ : ascending positions of the chosen rows.
    selection_ : the `Selection`.

    Examples
    --------
    >>> from sklearn.datasets import make_moons
    >>> X, y = make_moons(3000, noise=0.2, random_state=0)
    >>> svc = SVC(C=10, gamma=1)
    >>> svc.fit(*MemeticSelector(svc, max_size=30, random_state=0).fit_resample(X, y)).score(X, y) > 0.9
    True
    """

    # Where metadata is routed, it asks for the groups unless told not to, as `GroupKFold` does.
    __metadata_request__fit: ClassVar = {"groups": True}
    __metadata_request__fit_resample: ClassVar = {"groups": True}

    def __init__(
        self,
        estimator: SVC | SVR,
        *,
        max_size: int | None = None,
        tolerance: float | None = None,
        method: str | Method = "guided",
        split: str = "auto",
        metric: MetricLike = "auc",
        time_limit: float | None = None,
        random_state: Any = None,
        n_jobs: int | None = -1,
        verbose: bool = False,
    ) -> None:
        self.estimator = estimator
        self.max_size = max_size
        self.tolerance = tolerance
        self.method = method
        self.split = split
        self.metric = metric
        self.time_limit = time_limit
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def fit(self, X: Any, y: Any, sample_weight: Any = None, *, groups: Any = None, times: Any = None) -> Self:
        """Choose the rows. With `sample_weight`, they suit the SVM fitted with `sample_weight[sample_indices_]`.

        A frame that an SVM cannot take is encoded, and the rows suit the SVM fitted on `selection_.transform` of them.
        """
        refuse_lazy(X)
        X = validate_data(self, X, accept_sparse="csr", skip_check_array=is_frame(X))
        task = "regression" if isinstance(self.estimator, SVR) else "classification"
        X, layout, groups, times, notices, warnings = _features(X, y, groups, times, Roles(split=self.split, task=task))
        options = self.get_params(deep=False)
        svm = options.pop("estimator")
        options |= _settings_of(svm, X, y, sample_weight) | {"scale": "none", "refit": False, "report": False}
        select = partial(select_subset, X, y, sample_weight=sample_weight, groups=groups, times=times, **options)
        if options["gamma"] == "scale":
            selection = _chase_gamma(select, svm, X, y, sample_weight, self.time_limit)
        else:
            selection = select()
        self.selection_ = selection.read_as(layout, notices, warnings)
        self.sample_indices_ = self.selection_.indices
        return self

    def fit_resample(
        self, X: Any, y: Any, sample_weight: Any = None, *, groups: Any = None, times: Any = None
    ) -> tuple[Any, Any]:
        """The chosen rows of `X` and `y`, in the containers that they came in. Sparse rows come as CSR."""
        if is_dask(X) and hasattr(X, "iloc"):
            raise InputError("rows cannot be taken from a Dask frame by position; compute() it first")
        rows = self.fit(X, y, sample_weight, groups=groups, times=times).sample_indices_
        return _take(X, rows), _take(y, rows)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.target_tags.required = True
        return tags


def _features(X: Any, y: Any, groups: Any, times: Any, roles: Roles) -> Features:
    """The SVM will learn from every column of a frame of numbers, even an id, so the selection must as well."""
    layout = None
    if is_frame(X) and not isinstance(groups, str) and not isinstance(times, str):
        from memetic.data.tables.frames import plain_layout

        layout = plain_layout(X)
    return training_features(X, y, groups, times, roles, layout)


def _settings_of(svm: Any, X: Matrix, y: Any, sample_weight: Any) -> dict[str, Any]:
    """The SVM's settings as options of `select_subset`."""
    if not isinstance(svm, SVC | SVR):
        raise InputError(f"estimator must be an sklearn.svm.SVC or SVR, not {type(svm).__name__}")
    task, own = ("classification", "class_weight") if isinstance(svm, SVC) else ("regression", "epsilon")
    settings = {name: getattr(svm, name) for name in ("kernel", "C", "gamma", "degree", "coef0", "tol", own)}
    if svm.gamma == "auto" or svm.kernel == "linear":
        settings["gamma"] = 1 / X.shape[1]
    if settings[own] == "balanced":
        raise InputError(
            "an SVC would compute class_weight='balanced' anew from the chosen rows, whose classes are not in "
            f"proportion; give both it and the selector class_weight={_balanced_weights(y, sample_weight)}, "
            "or use MemeticSVC"
        )
    return settings | {"task": task}


def _chase_gamma(
    select: Callable[..., Selection], svm: SVC | SVR, X: Matrix, y: Any, sample_weight: Any, time_limit: float | None
) -> Selection:
    """Search until the rows give the gamma that they were chosen for, or else keep those on which `svm` does best."""
    weights = as_weights(sample_weight, X.shape[0])
    judges = np.flatnonzero(weights)[:: 1 + X.shape[0] // JUDGE_ROWS]
    gamma, attempts, y = _scale_gamma(X), [], np.asarray(y).ravel()
    for _ in range(GAMMA_SEARCHES):
        selection = select(gamma=gamma, time_limit=time_limit and time_limit / GAMMA_SEARCHES)
        rows, asked = selection.indices, gamma
        gamma = _scale_gamma(X[rows])
        if abs(gamma / asked - 1) < 0.01:
            return selection
        fitted = clone(svm).fit(_take(X, rows), y[rows], weights[rows])
        attempts.append((fitted.score(_take(X, judges), y[judges], weights[judges]), selection))
    return max(attempts, key=lambda attempt: attempt[0])[1]


def _scale_gamma(X: Matrix) -> float:
    X = X.astype(np.float64, copy=False)
    cells = X.shape[0] * X.shape[1]
    variance = X.multiply(X).sum() / cells - (X.sum() / cells) ** 2 if sparse.issparse(X) else X.var()
    return float(f"{1 / (X.shape[1] * variance):.4g}") if variance > 0 else 1.0


def _balanced_weights(y: Any, sample_weight: Any) -> dict[Any, float]:
    classes, labels = encode_labels(y)
    totals = np.bincount(labels, as_weights(sample_weight, len(labels)))
    classes, totals = classes[totals > 0], totals[totals > 0]
    return {label: float(f"{totals.mean() / total:.4g}") for label, total in zip(classes.tolist(), totals, strict=True)}


def _take(data: Any, rows: Array) -> Any:
    if sparse.issparse(data):
        taken = data.tocsr()[rows]
        if max(taken.nnz, *taken.shape) < 2**31:  # SVC refuses 64-bit indices
            taken.indices, taken.indptr = taken.indices.astype(np.int32), taken.indptr.astype(np.int32)
        return taken
    if isinstance(data, list | tuple):
        return [data[row] for row in rows]
    return data.iloc[rows] if hasattr(data, "iloc") else data[rows]
