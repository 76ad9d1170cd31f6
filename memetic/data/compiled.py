"""How hot loops are compiled."""

from collections.abc import Callable
from typing import Any

import numba
from numba.extending import intrinsic

# Enough freedom to vectorize sums, while infinities and NaN keep their meaning.
VECTORIZE = {"reassoc", "contract", "nsz", "arcp"}


def compiled(function: Callable[..., Any], *, reorder: bool = False) -> Callable[..., Any]:
    """Compile a serial function that releases the GIL, and cache its machine code where a folder is writable."""
    options: dict[str, Any] = {"nogil": True, "error_model": "numpy", "fastmath": VECTORIZE if reorder else False}
    try:
        return numba.njit(cache=True, **options)(function)
    except RuntimeError:
        return numba.njit(**options)(function)


def generated(function: Callable[..., Any]) -> Callable[..., Any]:
    """An operation for compiled code that emits its own instructions. Callers leave out its first parameter."""
    return intrinsic(function)


def vectorized(function: Callable[..., Any]) -> Callable[..., Any]:
    """As `compiled`, for arithmetic whose rounding may differ from the order written."""
    return compiled(function, reorder=True)
