import pickle
import time
from threading import Event

from memetic.problem.deadline import Deadline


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


def test_work_that_must_be_done_gets_its_grace_from_now_even_after_an_interrupt(monkeypatch):
    monkeypatch.setattr(time, "time", lambda: 100.0)
    event = Event()
    assert Deadline(200, event).later(1) == Deadline(201, event)
    event.set()
    assert Deadline(200, event).later(1) == Deadline(50).later(1) == Deadline(101)
