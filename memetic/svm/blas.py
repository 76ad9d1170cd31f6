"""Keeping BLAS to one thread, so that workers do not crowd each other and results do not depend on the core count."""

from contextlib import AbstractContextManager
from functools import cache
from typing import Any

import scipy.linalg.cython_blas  # noqa: F401  # compiled code calls SciPy's BLAS, which must be loaded to be limited
from threadpoolctl import ThreadpoolController


def one_blas_thread() -> AbstractContextManager[Any]:
    return _controller().limit(limits=1, user_api="blas")


@cache
def _controller() -> ThreadpoolController:
    return ThreadpoolController()
