"""Pick the few rows on which a stock SVM is about as good as one trained on everything."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from memetic.api import select_subset, take_point
    from memetic.comparison.compare import compare_methods
    from memetic.comparison.result import Comparison
    from memetic.data.errors import InputError
    from memetic.estimators import MemeticSVC, MemeticSVR
    from memetic.evolution.methods import Method
    from memetic.evolution.view import SubsetView
    from memetic.selection import Selection, load
    from memetic.selector import MemeticSelector

__all__ = [
    "Comparison",
    "InputError",
    "MemeticSVC",
    "MemeticSVR",
    "MemeticSelector",
    "Method",
    "Selection",
    "SubsetView",
    "compare_methods",
    "load",
    "select_subset",
    "take_point",
]

# Imported on first use, so that `--help` loads no numerical library.
_HOMES = {
    "Comparison": "comparison.result",
    "InputError": "data.errors",
    "MemeticSVC": "estimators",
    "MemeticSVR": "estimators",
    "MemeticSelector": "selector",
    "Method": "evolution.methods",
    "Selection": "selection",
    "SubsetView": "evolution.view",
    "compare_methods": "comparison.compare",
    "load": "selection",
    "select_subset": "api",
    "take_point": "api",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'memetic' has no attribute {name!r}")
    return getattr(import_module(f"memetic.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return list(__all__)
