"""Progress on standard error: one live line on a terminal, and plain lines elsewhere."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from threading import Event, Thread

from memetic.cli.terminal import printable

LINE_SECONDS = 1.0  # between plain lines, but for those that begin a step
REPEAT_SECONDS = 1.5

Tell = Callable[[str], None]


@contextmanager
def progress(quiet: bool) -> Iterator[Tell]:
    """Give a function that tells what is going on. The time that has passed is shown beside it."""
    if quiet:
        yield lambda _: None
    elif sys.stderr.isatty():
        with _live_line() as tell:
            yield tell
    else:
        with _PlainLines().repeating() as tell:
            yield tell


class _PlainLines:
    """A message that starts with the same word as the last continues its step, and may be skipped."""

    def __init__(self) -> None:
        self._started = self._printed = time.monotonic()
        self._step = self._message = ""

    @contextmanager
    def repeating(self) -> Iterator[Tell]:
        """Repeat the last message while a long step has nothing new to say."""
        has_ended = Event()

        def repeat() -> None:
            while not has_ended.wait(LINE_SECONDS / 4):
                if time.monotonic() - self._printed >= REPEAT_SECONDS:
                    self(self._message)

        thread = Thread(target=repeat, daemon=True)
        thread.start()
        try:
            yield self
        finally:
            has_ended.set()
            thread.join()

    def __call__(self, message: str) -> None:
        now, step, self._message = time.monotonic(), message.partition(" ")[0], message
        if step != self._step or now - self._printed >= LINE_SECONDS:
            self._step, self._printed = step, now
            with suppress(OSError):  # a closed pipe must not cost the run
                print(f"[{now - self._started:5.1f} s] {printable(message)}", file=sys.stderr, flush=True)


@contextmanager
def _live_line() -> Iterator[Tell]:
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    columns = SpinnerColumn(), TimeElapsedColumn(), TextColumn("{task.description}", markup=False)
    console = Console(stderr=True)
    with Progress(*columns, console=console, transient=True, refresh_per_second=5, redirect_stdout=False) as line:
        task = line.add_task("", total=None)
        yield lambda message: line.update(task, description=printable(message))
