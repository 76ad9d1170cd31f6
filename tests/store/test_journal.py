import json
from datetime import date

import numpy as np
import pytest

from memetic import InputError
from memetic.store.journal import Journal


@pytest.fixture
def path(tmp_path):
    journal = Journal(tmp_path / "journal", "scan")
    journal.claim({"the seed": 1, "columns": ("a", "b")})
    journal.write({"done": [1, 2]})
    return journal.path


def test_a_record_alone_is_plain_json(path):
    identity = {"the seed": 1, "columns": ["a", "b"]}
    assert json.loads(path.read_text()) == {"kind": "memetic scan 1", "identity": identity, "done": [1, 2]}


def test_arrays_come_back_beside_the_record(path):
    Journal(path, "scan").write({"done": [3]}, {"rows": np.arange(4, dtype=np.int16)})
    stored = Journal(path, "scan").read(dict)
    assert (stored["done"], stored["identity"]["the seed"]) == ([3], 1)
    np.testing.assert_array_equal(stored["rows"], np.arange(4, dtype=np.int16), strict=True)
    assert list(path.parent.iterdir()) == [path]


def test_a_claim_may_add_to_the_earlier_one_but_not_change_it(path):
    Journal(path, "scan").claim({"columns": ("a", "b"), "the metric": "f1"})
    with pytest.raises(InputError, match=r"changed since that run: the seed$"):
        Journal(path, "scan").claim({"the seed": 2, "columns": ("a", "b")})


def test_an_identity_may_hold_labels_that_json_cannot(path):
    journal = Journal(path, "scan")
    journal.claim({"class_weight": [[date(2020, 1, 1), 2]]})
    journal.write({})
    with pytest.raises(InputError, match="class_weight"):
        Journal(path, "scan").claim({"class_weight": [[date(2020, 1, 2), 2]]})


def test_the_journal_of_other_work_is_refused_unless_it_is_to_be_replaced(path):
    with pytest.raises(InputError, match="not the record of a search"):
        Journal(path, "search")
    assert Journal(path, "search", resume=False).read(dict) is None


def test_a_record_that_lacks_a_part_is_damaged(path):
    with pytest.raises(InputError, match="damaged"):
        Journal(path, "scan").read(lambda stored: stored["rows"])
