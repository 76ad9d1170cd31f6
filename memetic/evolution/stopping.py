"""When to stop."""

import math
import time
from dataclasses import dataclass, replace
from threading import Event
from typing import Any

from memetic.evolution.state import State

LARGE_ERROR = 0.1  # most of a larger error is overlap or noise that no subset can remove
PATIENCE = (
    (1000, 7, 0.02),
    (5000, 2, 0.02),
    (math.inf, 1, 0.1),
)  # below this size: generations, share of the error


@dataclass(frozen=True)
class Deadline:
    """Called, says whether to stop now. The time is the wall clock's, so that other processes can read it."""

    at: float = math.inf
    interrupt: Event | None = None

    def __call__(self) -> bool:
        return self.reason() is not None

    def reason(self) -> str | None:
        if self.interrupt is not None and self.interrupt.is_set():
            return "interrupted"
        return "time limit" if time.time() >= self.at else None

    def earlier(self, seconds: float) -> "Deadline":
        return replace(self, at=self.at - seconds)

    def after_share(self, share: float) -> "Deadline":
        """When that share of the time left has passed."""
        return self if self.at == math.inf else self.earlier((1 - share) * max(0, self.at - time.time()))

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process cannot see the event."""
        return Deadline, (self.at,)


def is_on_plateau(state: State, is_guided: bool) -> bool:
    """Whether the last generations together gained too little. The dearer a generation, the less patience."""
    window, gain = 15, 0.01
    if is_guided:
        window, gain = next((window, gain) for size, window, gain in PATIENCE if len(state.best) < size)
    return has_gained_little(state, window, gain)


def has_gained_little(state: State, window: int, gain: float) -> bool:
    """Whether the last `window` generations took at most the share `gain` off the error."""
    errors = state.logbook.select("error")
    return len(errors) > window and errors[-1 - window] - errors[-1] <= gain * min(errors[-1], LARGE_ERROR)
