"""A search's state as one file of plain arrays."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from memetic.data.errors import InputError
from memetic.evolution.individual import Individual
from memetic.evolution.state import State
from memetic.svm.kernel import Kernel
from memetic.svm.machine import Machine
from memetic.svm.settings import Settings

_PLAIN = ("limit", "has_scouted", "is_local", "stalls", "record")
_FIGURES = ("is_exact", "auc", "accuracy", "loss", "error", "unseen_auc")
_ARRAYS = ("rows", "unseen_losses", "unseen_hits")
_MACHINE = ("labels", "alpha", "bias")


def save_state(path: Path, state: State, identity: dict[str, Any]) -> None:
    """Replace `path` at one stroke. `identity` describes the data and options, in JSON's types."""
    arrays: dict[str, Any] = {"pool": state.pool}
    described = []
    owners: dict[bytes, int] = {}  # the first individual with each set of feature weights, which may be long
    for number, individual in enumerate([*state.population, *state.frontier]):
        settings, machine = individual.settings, individual.machine
        arrays |= {f"{number}.{name}": getattr(individual, name) for name in _ARRAYS}
        arrays |= {f"{number}.{name}": getattr(machine, name) for name in _MACHINE}
        owner = None
        if settings.feature_weights is not None:
            owner = owners.setdefault(settings.feature_weights.tobytes(), number)
            arrays[f"{owner}.feature_weights"] = settings.feature_weights
        figures = {name: getattr(individual, name) for name in _FIGURES}
        described.append([figures, asdict(settings.kernel), settings.C, machine.converged, settings.C_unit, owner])
    header = {name: getattr(state, name) for name in _PLAIN}
    header |= {
        "identity": identity,
        "population": len(state.population),
        "individuals": described,
        "log": state.logbook,
    }
    unfinished = path.with_name(path.name + ".part")
    with unfinished.open("wb") as file:
        np.savez(file, header=np.frombuffer(json.dumps(header).encode(), np.uint8), **arrays)
    unfinished.replace(path)


def load_state(path: Path, identity: dict[str, Any]) -> State:
    """Refuses a file that was saved under another `identity`."""
    try:
        with np.load(path) as archive:
            arrays = dict(archive)
        header = json.loads(arrays["header"].tobytes())
        changed = [
            name for name, value in json.loads(json.dumps(identity)).items() if header["identity"].get(name) != value
        ]
        individuals = [_individual(arrays, number, *parts) for number, parts in enumerate(header["individuals"])]
        state = State(**{name: header[name] for name in _PLAIN}, pool=arrays["pool"])
        state.population = individuals[: header["population"]]
        state.frontier.update(individuals[header["population"] :])
        state.logbook.extend(header["log"])
    except (BadZipFile, EOFError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path}: the checkpoint is damaged ({error})") from None
    if changed:
        raise InputError(f"cannot resume from {path}: changed since that run: {', '.join(changed)}")
    return state


def _individual(
    arrays: dict[str, Any],
    number: int,
    figures: dict[str, Any],
    kernel: dict[str, Any],
    C: float,
    converged: bool,
    C_unit: float = 1.0,
    owner: int | None = None,
) -> Individual:
    weights = arrays.get(f"{number if owner is None else owner}.feature_weights")
    settings = Settings(Kernel(**kernel), C, weights, C_unit)
    machine = Machine(**{name: arrays[f"{number}.{name}"] for name in _MACHINE}, converged=converged)
    return Individual(
        settings=settings, machine=machine, **{name: arrays[f"{number}.{name}"] for name in _ARRAYS}, **figures
    )
