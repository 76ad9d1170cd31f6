import json
from dataclasses import asdict, replace

import numpy as np
import pytest

from memetic.data.errors import InputError
from memetic.evolution.checkpoint import load_state, save_state

IDENTITY = {"seed": 3, "class_weight": [("a", 2.0)]}


@pytest.fixture(scope="module")
def state(pose, draw_state):
    problem = pose([60, 60, 30])
    problem = replace(problem, groups=[rows[rows >= 30] for rows in problem.groups], validation=np.arange(30))
    state = draw_state(problem, 12, np.random.default_rng(0))
    weighted = replace(state.best.settings, feature_weights=np.array([0.5, 2.0]), C_unit=100.0)
    state.admit([replace(state.population[-1], settings=weighted, error=0.0)], 4)
    state.admit(draw_state(problem, 5, np.random.default_rng(1)).population, 4)
    return replace(state, has_scouted=True, is_local=False, stalls=1, record=0.25)


@pytest.fixture
def path(tmp_path, state):
    save_state(tmp_path / "checkpoint", state, IDENTITY)
    return tmp_path / "checkpoint"


def described(state):
    individuals = {name: [asdict(one) for one in getattr(state, name)] for name in ("population", "frontier")}
    return vars(state) | individuals | {"logbook": list(state.logbook)}


def test_a_state_comes_back_whole(path, state):
    assert len(state.frontier) > 1
    np.testing.assert_equal(described(load_state(path, IDENTITY)), described(state))


def test_weights_that_individuals_share_are_stored_once(tmp_path, state):
    population = [replace(one, settings=replace(one.settings, feature_weights=np.ones(2))) for one in state.population]
    shared = replace(state, population=population)
    save_state(tmp_path / "shared", shared, IDENTITY)
    with np.load(tmp_path / "shared") as archive:
        assert sum(name.endswith("feature_weights") for name in archive) == 2  # and the frontier's
    np.testing.assert_equal(described(load_state(tmp_path / "shared", IDENTITY)), described(shared))


def test_a_checkpoint_without_units_of_C_still_opens(path, state):
    with np.load(path) as archive:
        arrays = dict(archive)
    header = json.loads(arrays["header"].tobytes())
    header["individuals"] = [parts[:4] for parts in header["individuals"]]
    with path.open("wb") as file:
        np.savez(file, **arrays | {"header": np.frombuffer(json.dumps(header).encode(), np.uint8)})
    best = load_state(path, IDENTITY).best
    assert (best.settings.C, best.settings.C_unit) == (state.best.settings.C, 1)


def test_saving_again_replaces_the_one_file(path, state):
    save_state(path, replace(state, limit=99), IDENTITY)
    assert load_state(path, IDENTITY).limit == 99
    assert list(path.parent.iterdir()) == [path]


def test_what_has_changed_is_named(path):
    with pytest.raises(InputError, match=r"changed since that run: seed$"):
        load_state(path, IDENTITY | {"seed": 4})


@pytest.mark.parametrize("length", [0, 3, 1000, -10])
def test_a_truncated_file_is_refused(path, length):
    path.write_bytes(path.read_bytes()[:length])
    with pytest.raises(InputError, match="damaged"):
        load_state(path, IDENTITY)
