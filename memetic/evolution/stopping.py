"""When to stop."""

import math
import time
from dataclasses import dataclass, replace
from threading import Event
from typing import Any

from memetic.evolution.breeding import LARGE_ROWS
from memetic.evolution.state import State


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


@dataclass(frozen=True)
class Plateau:
    """Called with a state, says whether the last generations together gained too little."""

    is_guided: bool

    def __call__(self, state: State) -> bool:
        if self.is_guided:
            errors, gain = state.logbook.select("loss"), GAIN
            window = WINDOW if len(state.best) < LARGE_ROWS else 2
        else:
            errors, gain, window = [1 - auc for auc in state.logbook.select("auc")], 0.01, 15
        return len(errors) > window and errors[-1] >= (1 - gain) * errors[-1 - window]


GAIN, WINDOW = 0.015, 4
