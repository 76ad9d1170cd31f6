"""What a run may do and must tell, apart from what decides its result."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from memetic.evolution.checkpoint import load_state, save_state
from memetic.evolution.state import State
from memetic.evolution.stopping import Deadline

CHECKPOINT_SECONDS = 2.0


@dataclass(eq=False)
class Run:
    deadline: Deadline
    n_jobs: int | None = 1
    callback: Callable[[dict[str, Any]], None] | None = None
    checkpoint: Path | None = None
    identity: dict[str, Any] = field(default_factory=dict)  # of the data and options, for the checkpoint
    seconds: dict[str, float] = field(default_factory=dict)
    _started: float = field(default_factory=time.perf_counter)
    _saved: float = 0.0

    @contextmanager
    def phase(self, name: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self.seconds[name] = self.seconds.get(name, 0.0) + time.perf_counter() - start

    @contextmanager
    def preparing(self, share: float, is_resumed: bool) -> Iterator[Deadline]:
        """The deadline of a step that shapes the problem, which gets that share of the time left.

        A saved state fits only the problem that it was found on. So a resumed run takes the step whole, and a run
        that had to cut it short saves nothing.
        """
        deadline = Deadline() if is_resumed else self.deadline.after_share(share)
        yield deadline
        if deadline():
            self.checkpoint = None

    def resume(self) -> State | None:
        if self.checkpoint is None or not self.checkpoint.exists():
            return None
        state = load_state(self.checkpoint, self.identity)
        self._started -= state.logbook[-1]["seconds"]
        return state

    def observe(self, state: State) -> None:
        elapsed = time.perf_counter() - self._started
        state.log(elapsed)
        # A generation that was cut short is not the one that an unbroken run makes, so it is never saved.
        if self.checkpoint is not None and elapsed - self._saved >= CHECKPOINT_SECONDS and state.is_whole:
            save_state(self.checkpoint, state, self.identity)
            self._saved = elapsed
        if self.callback is not None:
            self.callback(dict(state.logbook[-1]))
