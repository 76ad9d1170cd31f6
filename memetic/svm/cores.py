"""Lending idle cores to large kernel products.

A generation has few children, of unequal cost, and some phases are one task. A product is cut along its output, so
its values do not depend on how many cores it gets.
"""

import math
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from threading import Lock

LEAST_SHARED_ENTRIES = 1 << 21  # for each core: under a millisecond's work is not worth a thread

_lock = Lock()
_allowances: list[int] = []  # the jobs of each run in this process
_taken: list[None] = []  # an item for each task at work
_lent: list[None] = []  # and for each core on loan


@contextmanager
def _listed(items: list, item: object) -> Iterator[None]:
    items.append(item)
    try:
        yield
    finally:
        items.remove(item)


def allowed(n_jobs: int) -> AbstractContextManager[None]:
    """Within this, tasks and their products may together use `n_jobs` cores."""
    return _listed(_allowances, n_jobs)


def at_work() -> AbstractContextManager[None]:
    """Marks one of several parallel tasks, whose core is therefore not idle."""
    return _listed(_taken, None)


def share(work: Callable[[slice], None], length: int, entries: int, step: int = 1) -> None:
    """Call `work` on runs that cover `length` and start at multiples of `step`, one for each core to be had."""
    with _lock:
        idle = max(_allowances, default=1) - max(len(_allowances), len(_taken), 1) - len(_lent)
        borrowed = max(0, min(idle, entries // LEAST_SHARED_ENTRIES - 1))
        _lent.extend([None] * borrowed)
    if not borrowed:
        work(slice(0, length))
        return
    size = step * math.ceil(length / (borrowed + 1) / step)
    own, *others = (slice(start, min(start + size, length)) for start in range(0, length, size))
    try:
        with ThreadPoolExecutor(borrowed) as pool:
            pending = pool.map(work, others)
            work(own)
            list(pending)
    finally:
        with _lock:
            del _lent[:borrowed]
