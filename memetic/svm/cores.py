"""Lending idle cores to work that can be cut into parts.

Some phases are one task, and a generation's tasks are of unequal cost. The parts do not depend on how many cores they
get, and so neither do the results.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from threading import Lock
from typing import TypeVar

LEAST_SHARED_ENTRIES = 1 << 20  # for each core: much under a millisecond's work is not worth a thread

Part = TypeVar("Part")
Value = TypeVar("Value")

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
    """Within this, tasks and their parts may together use `n_jobs` cores."""
    return _listed(_allowances, n_jobs)


def count() -> int:
    """The cores that are allowed."""
    return max(_allowances, default=1)


def at_work() -> AbstractContextManager[None]:
    """Marks one of several parallel tasks, whose core is therefore not idle."""
    return _listed(_taken, None)


def each(work: Callable[[Part], Value], parts: Sequence[Part]) -> list[Value]:
    """`work` on each part, in order, on this core and on any that are idle."""
    with _lock:
        borrowed = max(0, min(_idle(), len(parts) - 1))
        _lent.extend([None] * borrowed)
    if not borrowed:
        return list(map(work, parts))
    results: dict[int, Value] = {}
    pending = iter(list(enumerate(parts)))

    def drain() -> None:
        for place, part in pending:
            results[place] = work(part)

    def borrow() -> None:
        try:
            drain()
        finally:
            _lent.pop()

    with ThreadPoolExecutor(borrowed) as pool:
        helpers = [pool.submit(borrow) for _ in range(borrowed)]
        drain()
        for helper in helpers:
            helper.result()
    return [results[place] for place in range(len(parts))]


def share(work: Callable[[slice], None], length: int, entries: int, step: int = 1) -> None:
    """Call `work` on runs that cover `length` and start at multiples of `step`, one for each core to be had."""
    runs = max(1, min(1 + _idle(), entries // LEAST_SHARED_ENTRIES))
    size = max(1, step * math.ceil(length / runs / step))
    each(work, [slice(start, min(start + size, length)) for start in range(0, length, size)])


def _idle() -> int:
    return count() - max(len(_allowances), len(_taken), 1) - len(_lent)
