"""The clock and the user's interrupt, as one question: is it over?"""

import math
import time
from dataclasses import dataclass, replace
from threading import Event
from typing import Any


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

    def later(self, seconds: float) -> "Deadline":
        """For work that must be done: if it is over already, that long from now."""
        return Deadline(time.time() + seconds) if self() else replace(self, at=self.at + seconds)

    def after_share(self, share: float) -> "Deadline":
        """When that share of the time left has passed."""
        return self if self.at == math.inf else self.earlier((1 - share) * max(0, self.at - time.time()))

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process cannot see the event."""
        return Deadline, (self.at,)
