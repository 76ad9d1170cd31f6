"""What a run may do and must tell, apart from what decides its result."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from joblib import cpu_count, effective_n_jobs, parallel_config

from memetic.data.blas import one_blas_thread
from memetic.data.labels import counted
from memetic.evolution.individual import Individual
from memetic.evolution.state import State
from memetic.fit.checkpoint import Checkpoint, as_checkpoint, save_checkpoint
from memetic.problem.deadline import Deadline
from memetic.store.journal import Journal
from memetic.svm import cores

CHECKPOINT_SECONDS = 2.0


@dataclass(eq=False)
class Run:
    deadline: Deadline
    n_jobs: int | None = 1
    callback: Callable[[dict[str, Any]], None] | None = None
    on_phase: Callable[[str], None] | None = None
    journal: Journal | None = None
    seconds: dict[str, float] = field(default_factory=dict)
    is_cut_short: bool = False
    _started: float = field(default_factory=time.perf_counter)
    _saved: float = 0.0

    @contextmanager
    def on_cores(self) -> Iterator[None]:
        """The jobs are this machine's threads, whatever backend breeds the children."""
        with parallel_config(backend="threading"):
            local_jobs = effective_n_jobs(self.n_jobs)
        with one_blas_thread(), cores.allowed(min(local_jobs, cpu_count())):
            yield

    @contextmanager
    def phase(self, name: str, share: float = 1.0) -> Iterator[Deadline]:
        """Time a phase, and give it that share of the time left."""
        start, deadline = time.perf_counter(), self.deadline.after_share(share)
        if self.on_phase is not None:
            self.on_phase(name)
        yield deadline
        self.is_cut_short |= deadline()
        self.seconds[name] = self.seconds.get(name, 0.0) + time.perf_counter() - start

    @property
    def stop_reason(self) -> str:
        return self.deadline.reason() or ("time limit" if self.is_cut_short else "converged")

    def claim_journal(self, identity: dict[str, Any]) -> None:
        if self.journal:
            self.journal.claim(identity)

    def resume(self) -> Checkpoint | None:
        saved = self.journal.read(as_checkpoint) if self.journal else None
        if saved and saved.state.logbook:
            self._started -= saved.state.logbook[-1]["seconds"]
        return saved

    def save(self, checkpoint: Checkpoint) -> None:
        """Work that was cut short is not what an unbroken run makes, so nothing after it is saved."""
        elapsed = time.perf_counter() - self._started
        if self.journal and elapsed - self._saved >= CHECKPOINT_SECONDS and not self.is_cut_short:
            save_checkpoint(self.journal, checkpoint)
            self._saved = elapsed

    def log(self, state: State, best: Individual) -> None:
        state.logbook.record(
            generation=state.generation,
            seconds=time.perf_counter() - self._started,
            limit=state.limit,
            mode="local" if state.is_local else "global",
            size=len(best),
            support=len(best.svm.support()),
            auc=best.verdict.auc,
            accuracy=best.verdict.accuracy,
            loss=best.verdict.gap,
            error=best.verdict.error,
            C=best.svm.settings.C,
            gamma=best.svm.settings.kernel.gamma,
        )

    def tell(self, state: State) -> None:
        if self.callback is not None:
            self.callback(dict(state.logbook[-1]))


def describe_generation(entry: dict[str, Any]) -> str:
    """An entry of the history, in words. There is no AUC in a regression, nor if the judged rows are of one class."""
    score = f"score {entry['accuracy']:.4f}" if entry["auc"] is None else f"AUC {entry['auc']:.4f}"
    return f"generation {entry['generation']}: {counted(entry['size'], 'row')}, {score}"
