import pickle
import time
from threading import Event

import pytest

from memetic.evolution.state import State
from memetic.evolution.stopping import Deadline, is_on_plateau


def patience(errors, is_guided, size=50):
    """The generations until a plateau, or None."""
    state = State(size, population=[range(size)])
    for error in errors:
        state.logbook.record(error=error)
        if is_on_plateau(state, is_guided):
            return state.generation
    return None


@pytest.mark.parametrize("is_guided", [False, True])
@pytest.mark.parametrize("error", [0.0, 0.3])
def test_a_flat_search_ends_but_not_after_one_flat_generation(is_guided, error):
    assert 2 < patience([error] * 40, is_guided) < 40


@pytest.mark.parametrize("is_guided", [False, True])
def test_a_search_that_gains_goes_on_however_small_its_error(is_guided):
    assert patience([1e-4 * 0.9**generation for generation in range(40)], is_guided) is None


def test_dearer_generations_get_less_patience():
    small, medium, large = (patience([0.3] * 40, True, size) for size in (50, 2000, 10_000))
    assert patience([0.3] * 40, False) > small > medium > large


def test_a_deadline_names_its_reason():
    event = Event()
    assert Deadline(interrupt=event).reason() is None
    assert Deadline(0, event).reason() == "time limit"
    event.set()
    assert Deadline(0, event).reason() == "interrupted"


def test_a_share_of_the_time_left_keeps_the_interrupt(monkeypatch):
    monkeypatch.setattr(time, "time", lambda: 100.0)
    event = Event()
    assert Deadline(200, event).after_share(0.25) == Deadline(125, event)
    assert Deadline(50).after_share(0.25) == Deadline(50)
    assert Deadline().after_share(0.25) == Deadline()


def test_another_process_gets_the_time_without_the_event():
    assert pickle.loads(pickle.dumps(Deadline(5, Event()))) == Deadline(5)
