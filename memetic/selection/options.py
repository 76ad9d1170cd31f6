"""The options of a selection, checked before any work."""

import math
from dataclasses import dataclass
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any

import numpy as np

from memetic.data.errors import InputError
from memetic.data.labels import plain_labels
from memetic.data.roles import SPLITS, TASKS
from memetic.data.scaling import SCALINGS
from memetic.data.types import Array
from memetic.evolution.methods import METHODS, Method
from memetic.problem.metric import MetricLike, metric_name
from memetic.svm.kernel import KERNELS

if TYPE_CHECKING:
    from memetic.selection.task import Labelled


@dataclass(frozen=True)
class Options:
    """All that decides the chosen rows, besides the data. `select_subset` describes each."""

    max_size: int | None
    method: str | Method
    scale: str
    kernel: str | None
    C: float | None
    gamma: float | None
    degree: int
    coef0: float
    tol: float
    class_weight: dict[Any, float] | str | None
    metric: MetricLike
    refit: bool
    random_state: int
    split: str = "auto"
    tolerance: float | None = None
    task: str = "classification"  # "auto" only until the data has been seen
    epsilon: float | None = None
    max_bytes: int | None = None

    def __post_init__(self) -> None:
        require_among("scale", self.scale, SCALINGS)
        require_among("kernel", self.kernel, (*KERNELS, None))
        require_among("split", self.split, SPLITS)
        require_among("task", self.task, TASKS)
        if not (isinstance(self.metric, str) or callable(self.metric)):
            raise InputError(f"metric must be a name or a function, not {self.metric!r}")
        if not isinstance(self.method, Method):
            require_among("method", self.method, tuple(METHODS))
        for name in ("C", "gamma"):
            require_positive(name, getattr(self, name))
        for name in ("tolerance", "epsilon"):
            if getattr(self, name) != 0:
                require_positive(name, getattr(self, name))
        require_positive("max_size", self.max_size, Integral)
        require_positive("max_bytes", self.max_bytes, Integral)
        require_positive("tol", self.tol, optional=False)
        require_positive("degree", self.degree, Integral, optional=False)
        if isinstance(self.class_weight, dict):
            for label, weight in self.class_weight.items():
                require_positive(f"the weight of class {label!r}", weight, optional=False)
        elif not isinstance(self.class_weight, str | None) or self.class_weight not in ("balanced", None):
            raise InputError(f"class_weight must be a dict, 'balanced' or None, not {self.class_weight!r}")
        if not isinstance(self.coef0, Real) or not math.isfinite(self.coef0):
            raise InputError(f"coef0 must be a finite number, not {self.coef0!r}")
        if self.tolerance is not None and not self.configuration.guided:
            raise InputError("a tolerance needs the guided method; the published ones can be given a maximum size")
        self._require_fit_to_task()

    def _require_fit_to_task(self) -> None:
        if self.task == "classification" and self.epsilon is not None:
            raise InputError("epsilon is for regression, and these are classes; -s 3 or task='regression' changes that")
        for_classes = {
            "class_weight": bool(self.class_weight),
            f"the metric {self.metric!r}": self.metric in ("accuracy", "balanced"),
            f"the method {self.method!r}" if isinstance(self.method, str) else "a published method": (
                not self.configuration.guided
            ),
        }
        if self.task == "regression" and any(for_classes.values()):
            raise InputError(
                f"{max(for_classes, key=for_classes.__getitem__)} is for classes, and this is a regression"
            )

    @property
    def has_ceiling(self) -> bool:
        return self.max_size is not None or self.max_bytes is not None

    @property
    def configuration(self) -> Method:
        return self.method if isinstance(self.method, Method) else METHODS[self.method]

    def class_weights(self, data: "Labelled") -> Array | None:
        """The factor on C for each class. "balanced" is resolved on all rows, as `SVC` would on them."""
        if not self.class_weight:
            return None
        if isinstance(self.class_weight, str):
            counts = np.bincount(data.labels[data.rows])
            return counts.mean() / counts
        return np.array([self.class_weight.get(key, 1.0) for key in self.keys_of(data.classes)], np.float64)

    def keys_of(self, classes: Array) -> list[Any]:
        """Of each class in `class_weight`. Stored options have it as files hold it."""
        pairs = zip(classes.tolist(), plain_labels(classes).tolist(), strict=True)
        return [plain if plain in (self.class_weight or ()) else label for label, plain in pairs]

    def plain(self) -> dict[str, Any]:
        """In JSON's types, with class weights as [label, weight] pairs."""
        values = {name: _plain(value) for name, value in vars(self).items()} | {"metric": metric_name(self.metric)}
        if isinstance(self.method, Method):
            values["method"] = self.method.plain()
        if isinstance(self.class_weight, dict):
            values["class_weight"] = [[_plain(label), float(weight)] for label, weight in self.class_weight.items()]
        return values

    @classmethod
    def from_plain(cls, values: dict[str, Any]) -> "Options":
        values = dict(values)
        if isinstance(values["method"], dict):
            values["method"] = Method.from_plain(values["method"])
        if isinstance(values["class_weight"], list):
            values["class_weight"] = dict(values["class_weight"])
        return cls(**values)


def require_positive(name: str, value: Any, kind: type = Real, optional: bool = True) -> None:
    """If `optional`, None passes: it means that the value was left out."""
    if value is None and optional:
        return
    if not (isinstance(value, kind) and 0 < value < math.inf):  # type: ignore[operator]
        raise InputError(f"{name} must be a positive {'whole ' * (kind is Integral)}number, not {value!r}")


def require_jobs(n_jobs: Any) -> None:
    if not isinstance(n_jobs, Integral | None) or n_jobs == 0:
        raise InputError(f"n_jobs must be a whole number other than 0, not {n_jobs!r}")


def resolve_seed(random_state: Any) -> int:
    """A seed that repeats the run. None draws a fresh one, without touching NumPy's global generator."""
    if isinstance(random_state, Integral) and int(random_state) >= 0:
        return int(random_state)
    if isinstance(random_state, np.random.RandomState):
        return int(random_state.randint(2**31 - 1))
    if random_state is None or isinstance(random_state, np.random.Generator):
        return int(np.random.default_rng(random_state).integers(2**31 - 1))
    raise InputError(f"the seed must be a whole number from 0 up, a NumPy generator or None, not {random_state!r}")


def require_among(name: str, value: Any, allowed: tuple[str | None, ...]) -> None:
    if value not in allowed:
        raise InputError(f"{name} must be one of {', '.join(filter(None, allowed))}, not {value!r}")


def _plain(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value
