from dataclasses import asdict, replace

import numpy as np
import pytest

from memetic.data.errors import InputError
from memetic.evolution.checkpoint import Checkpoint, load_checkpoint, save_checkpoint
from memetic.evolution.state import State
from memetic.problem.reference import fit_reference

IDENTITY = {"seed": 3, "class_weight": [("a", 2.0)]}


@pytest.fixture(scope="module")
def saved(pose, reference_for, draw_individual):
    reference, rng = reference_for(pose([60, 60, 30], aside=30)), np.random.default_rng(0)
    weighted = replace(reference.svm.settings, feature_weights=np.array([0.5, 2.0]))
    reference, state = fit_reference(reference.problem, weighted, None, bool), State(12, False, 1, 0.25)
    state.population = [draw_individual(reference, size, rng) for size in (3, 6, 6, 12, 60)]
    state.admit(state.population)
    state.logbook.record(generation=0, auc=None, mode="local")
    return Checkpoint(1, reference.svm, state)


@pytest.fixture
def path(tmp_path, saved):
    save_checkpoint(tmp_path / "checkpoint", saved, IDENTITY)
    return tmp_path / "checkpoint"


def described(saved):
    state = saved.state
    individuals = {name: [asdict(one) for one in getattr(state, name)] for name in ("population", "frontier")}
    return saved.scaling, asdict(saved.reference), vars(state) | individuals | {"logbook": list(state.logbook)}


def test_a_search_comes_back_whole(path, saved):
    assert len(saved.state.frontier) > 1
    np.testing.assert_equal(described(load_checkpoint(path, IDENTITY)), described(saved))


def test_so_does_one_that_has_only_its_reference(path, saved):
    save_checkpoint(path, early := replace(saved, state=State()), IDENTITY)
    np.testing.assert_equal(described(load_checkpoint(path, IDENTITY)), described(early))
    assert list(path.parent.iterdir()) == [path]


def test_what_has_changed_is_named(path):
    with pytest.raises(InputError, match=r"changed since that run: seed$"):
        load_checkpoint(path, IDENTITY | {"seed": 4})


@pytest.mark.parametrize("length", [0, 3, 1000, -10])
def test_a_truncated_file_is_refused(path, length):
    path.write_bytes(path.read_bytes()[:length])
    with pytest.raises(InputError, match="damaged"):
        load_checkpoint(path, IDENTITY)


@pytest.mark.parametrize("share", [0, 0.1, 0.5, 0.8, 0.97])
def test_overwritten_bytes_are_refused_without_advice_to_unpickle(path, share):
    content = bytearray(path.read_bytes())
    start = int(share * len(content))
    content[start : start + 300] = b"x" * 300
    path.write_bytes(content)
    with pytest.raises(InputError, match="damaged") as refusal:
        load_checkpoint(path, IDENTITY)
    assert "pickle" not in str(refusal.value).removeprefix(str(path))
