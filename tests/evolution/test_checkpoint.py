from dataclasses import asdict, replace

import numpy as np
import pytest

from memetic.data.errors import InputError
from memetic.evolution.state import State
from memetic.fit.checkpoint import Checkpoint, as_checkpoint, save_checkpoint
from memetic.problem.reference import fit_reference
from memetic.store.journal import Journal

IDENTITY = {"seed": 3, "class_weight": [("a", 2.0)]}


def claimed(path, **changes):
    journal = Journal(path, "search")
    journal.claim(IDENTITY | changes)
    return journal


@pytest.fixture(scope="module")
def saved(blob_problem, reference_for, draw_individual):
    reference, rng = reference_for(blob_problem([60, 60, 30], aside=30)), np.random.default_rng(0)
    weighted = replace(reference.svm.settings, feature_weights=np.array([0.5, 2.0]))
    reference, state = fit_reference(reference.problem, weighted, None, bool), State(12, False, 1, 0.25)
    state.population = [draw_individual(reference, size, rng) for size in (3, 6, 6, 12, 60)]
    state.admit(state.population)
    state.logbook.record(generation=0, auc=None, mode="local")
    return Checkpoint(1, reference.svm, state)


@pytest.fixture
def path(tmp_path, saved):
    save_checkpoint(claimed(tmp_path / "checkpoint"), saved)
    return tmp_path / "checkpoint"


def described(saved):
    state = saved.state
    individuals = {name: [asdict(one) for one in getattr(state, name)] for name in ("population", "frontier")}
    return saved.scaling, asdict(saved.reference), vars(state) | individuals | {"logbook": list(state.logbook)}


def test_a_search_comes_back_whole(path, saved):
    assert len(saved.state.frontier) > 1
    np.testing.assert_equal(described(claimed(path).read(as_checkpoint)), described(saved))


def test_so_does_one_that_has_only_its_reference(path, saved):
    save_checkpoint(claimed(path), early := replace(saved, state=State()))
    np.testing.assert_equal(described(claimed(path).read(as_checkpoint)), described(early))
    assert list(path.parent.iterdir()) == [path]


def test_what_has_changed_is_named(path):
    with pytest.raises(InputError, match=r"changed since that run: seed$"):
        claimed(path, seed=4)


@pytest.mark.parametrize("length", [0, 3, 1000, -10])
def test_a_truncated_file_is_refused(path, length):
    path.write_bytes(path.read_bytes()[:length])
    with pytest.raises(InputError, match="damaged"):
        claimed(path).read(as_checkpoint)


@pytest.mark.parametrize("share", [0, 0.1, 0.5, 0.8, 0.97])
def test_overwritten_bytes_are_refused_without_advice_to_unpickle(path, share):
    content = bytearray(path.read_bytes())
    start = int(share * len(content))
    content[start : start + 300] = b"x" * 300
    path.write_bytes(content)
    with pytest.raises(InputError, match="damaged") as refusal:
        claimed(path).read(as_checkpoint)
    assert "pickle" not in str(refusal.value).removeprefix(str(path))
