"""A search as a journal keeps it: its reference, and its state once it has one."""

from dataclasses import asdict, dataclass
from typing import Any

from memetic.evolution.individual import Individual, Subset
from memetic.evolution.state import State
from memetic.problem.judge import Verdict
from memetic.problem.problem import Svm
from memetic.store.journal import Journal
from memetic.svm.kernel import Kernel
from memetic.svm.machine import Machine
from memetic.svm.settings import Settings

_PLAIN = ("limit", "is_local", "stalls", "age", "record")
_MACHINE = ("labels", "alpha", "bias")


@dataclass(frozen=True, eq=False)
class Checkpoint:
    scaling: int  # its place among those proposed
    reference: Svm
    state: State


def save_checkpoint(journal: Journal, checkpoint: Checkpoint) -> None:
    state, weights = checkpoint.state, checkpoint.reference.settings.feature_weights
    arrays: dict[str, Any] = {"pool": state.pool} | ({} if weights is None else {"feature_weights": weights})
    members = list(dict.fromkeys([*state.population, *state.frontier]))
    record: dict[str, Any] = {name: getattr(state, name) for name in _PLAIN} | {
        "scaling": checkpoint.scaling,
        "svms": [],
        "members": [[one.subset.bar, asdict(one.verdict)] for one in members],
        "population": [members.index(one) for one in state.population],
        "frontier": [members.index(one) for one in state.frontier],
        "log": state.logbook,
    }
    for number, svm in enumerate([checkpoint.reference, *(one.svm for one in members)]):
        arrays |= {f"{number}.rows": svm.rows} | {f"{number}.{name}": getattr(svm.machine, name) for name in _MACHINE}
        settings = svm.settings
        record["svms"].append(
            [asdict(settings.kernel), settings.C, settings.epsilon, svm.machine.converged, svm.is_exact]
        )
    journal.write(record, arrays)


def as_checkpoint(stored: dict[str, Any]) -> Checkpoint:
    """For `Journal.read`."""
    reference, *svms = (_svm(stored, number, *parts) for number, parts in enumerate(stored["svms"]))
    pairs = zip(svms, stored["members"], strict=True)
    members = [Individual(Subset(svm, bar), Verdict(**verdict)) for svm, (bar, verdict) in pairs]
    groups: dict[str, Any] = {name: [members[place] for place in stored[name]] for name in ("population", "frontier")}
    state = State(**{name: stored[name] for name in _PLAIN}, **groups, pool=stored["pool"])
    state.logbook.extend(stored["log"])
    return Checkpoint(stored["scaling"], reference, state)


def _svm(
    arrays: dict[str, Any], number: int, kernel: dict[str, Any], C: float, epsilon: float, converged: bool, exact: bool
) -> Svm:
    settings = Settings(Kernel(**kernel), C, arrays.get("feature_weights"), epsilon)
    machine = Machine(**{name: arrays[f"{number}.{name}"] for name in _MACHINE}, converged=converged)
    return Svm(arrays[f"{number}.rows"], settings, machine, exact)
