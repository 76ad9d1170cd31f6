"""What Ctrl-C and SIGTERM do."""

import signal
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from threading import Event, current_thread, main_thread

REPEAT_SECONDS = 0.5  # a wrapper such as `timeout` passes one signal on twice


class Stopped(KeyboardInterrupt):
    def __init__(self, number: int) -> None:
        self.number = number


class Interruption:
    """While `listening`, a signal only sets `event`, so that the work can end in good order. Ctrl-C again stops it."""

    def __init__(self) -> None:
        self.event = Event()
        self.exit_status = 0
        self._since = 0.0

    def listening(self) -> AbstractContextManager[None]:
        return _handled_by(self._note)

    def _note(self, number: int) -> None:
        if not self.exit_status:
            self.exit_status, self._since = 128 + number, time.monotonic()
            self.event.set()
        elif number == signal.SIGINT and time.monotonic() - self._since > REPEAT_SECONDS:
            raise Stopped(number)


def stopping_at_once() -> AbstractContextManager[None]:
    """Either signal raises `Stopped`, so that unfinished files are cleared away."""

    def stop(number: int) -> None:
        raise Stopped(number)

    return _handled_by(stop)


@contextmanager
def _handled_by(handle: Callable[[int], None]) -> Iterator[None]:
    numbers = (signal.SIGINT, signal.SIGTERM) if current_thread() is main_thread() else ()
    before = {number: signal.signal(number, lambda number, _: handle(number)) for number in numbers}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
