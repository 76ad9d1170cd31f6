"""Keeping BLAS to one thread, so that workers do not crowd each other and results do not depend on the core count."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from threading import Lock

import scipy.linalg.cython_blas  # noqa: F401  # compiled code calls SciPy's BLAS, which must be loaded to be limited
from threadpoolctl import OpenBLASController, ThreadpoolController

_lock, _limit = Lock(), ExitStack()
_holders = 0


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The limit is the whole process's, so of the threads that overlap in it only the last lifts it."""
    global _holders
    with _lock:
        if not _holders:
            _limit.callback(_controller().limit(limits=1, user_api="blas").restore_original_limits)
        _holders += 1
    try:
        yield
    finally:
        with _lock:
            _holders -= 1
            if not _holders:
                # threadpoolctl heeds only the thread that last set a limit, which may have been another.
                OpenBLASController.clear_controlling_thread(force=True)
                _limit.close()
                OpenBLASController.clear_controlling_thread()


@cache
def _controller() -> ThreadpoolController:
    return ThreadpoolController()
