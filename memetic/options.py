"""The options of a selection, checked before any work."""

import math
from dataclasses import dataclass, fields, replace
from numbers import Integral, Real
from typing import Any

import numpy as np

from memetic.data.errors import InputError
from memetic.data.labels import name_some, plain_labels
from memetic.data.roles import SPLITS, TASKS
from memetic.data.rows import Rows
from memetic.data.scaling import SCALINGS
from memetic.data.types import Array
from memetic.evolution.guided import Guided
from memetic.evolution.methods import METHODS, Method
from memetic.evolution.published import Published
from memetic.evolution.strategy import Strategy
from memetic.problem.metric import MetricLike, metric_name
from memetic.problem.task import Task
from memetic.problem.tuning import Freedom
from memetic.svm.kernel import KERNELS
from memetic.svm.settings import Settings

# What a folder of format 1 means by the options that it lacks.
_ADDED_LATER = {"split": "auto", "tolerance": None, "task": "classification", "epsilon": None, "max_bytes": None}


@dataclass(frozen=True)
class Options:
    """All that decides the chosen rows, besides the data. `select_subset` describes each."""

    max_size: int | None = None
    method: str | Method = "guided"
    scale: str = "auto"
    kernel: str | None = None
    C: float | None = None
    gamma: float | None = None
    degree: int = 3
    coef0: float = 0.0
    tol: float = 1e-3
    class_weight: dict[Any, float] | str | None = None
    metric: MetricLike = "auc"
    refit: bool = True
    random_state: int = 0
    split: str = "auto"
    tolerance: float | None = None
    task: str = "auto"  # until the data has been seen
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

    @property
    def strategy(self) -> type[Strategy]:
        return Guided if self.configuration.guided else Published

    def freedom(self, task: Task) -> Freedom:
        is_open = self.gamma is None
        has_epsilon = bool(task.start_epsilon) and self.epsilon is None
        weighs = is_open and self.scale in ("auto", "linear") and self.strategy.learns_weights
        return Freedom(self.C is None, is_open, has_epsilon, is_open and self.kernel is None, weighs)

    def given(self, task: Task) -> Settings:
        """The caller's settings, and placeholders for those left open."""
        return task.settings_of(vars(self) | {"kernel": self.kernel or "rbf"}, None)

    def params_of(self, settings: Settings, task: Task) -> dict[str, Any]:
        """Keyword arguments for `SVC` or `SVR`."""
        kernel = settings.kernel
        params = {"kernel": kernel.name, "C": float(self.C or task.outside(settings.C)), "gamma": kernel.gamma}
        params |= {"degree": kernel.degree, "coef0": kernel.coef0, "tol": task.outside(float(self.tol))}
        return params | task.own_params(settings, self.epsilon)

    def class_weights(self, rows: Rows) -> Array | None:
        """The factor on C for each class. "balanced" is resolved on these rows, as `SVC` would on them."""
        if not self.class_weight:
            return None
        if isinstance(self.class_weight, str):
            counts = rows.class_counts()
            return counts.mean() / counts
        return np.array([self.class_weight.get(key, 1.0) for key in self._keys_of(rows.classes)], np.float64)

    def require_known_weights(self, classes: Array) -> None:
        """As in `SVC`, a spare key is harmless if every class has one: a fold may lack a rare class."""
        known, given = (
            set(self._keys_of(classes)),
            set(self.class_weight if isinstance(self.class_weight, dict) else ()),
        )
        if given - known and known - given:
            raise InputError(
                f"a weight is given for {name_some(list(given - known))}, but the classes are {name_some(classes)}"
            )

    def _keys_of(self, classes: Array) -> list[Any]:
        """Of each class in `class_weight`. Stored options have it as files hold it."""
        keys = self.class_weight if isinstance(self.class_weight, dict) else {}
        pairs = zip(classes.tolist(), plain_labels(classes).tolist(), strict=True)
        return [plain if plain in keys else label for label, plain in pairs]

    def filled_from(self, earlier: "Options") -> "Options":
        """With the `earlier` value of each option, but the seed, that was left at its default."""
        left = (each.name for each in fields(self) if getattr(self, each.name) == each.default)
        return replace(self, **{name: getattr(earlier, name) for name in left if name != "random_state"})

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
        values = _ADDED_LATER | values
        if missing := [each.name for each in fields(cls) if each.name not in values]:
            raise KeyError(missing[0])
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


def require_room(what: str, size: int | None, classes: Array) -> None:
    if size is not None and size < len(classes):
        raise InputError(f"{what} of {size} cannot hold a row of each of the {len(classes)} classes")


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
