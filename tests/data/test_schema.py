import json

import numpy as np
import pytest

from memetic.data.errors import InputError
from memetic.data.schema import Schema

TABLE = "size,city,day,y\n1.5,Oslo,2024-01-31,a\n2,,2024-02-01,b\n"


@pytest.mark.parametrize("content", [TABLE, "+1 0:1 4294967296:1\n-1 1:1\n"])
def test_a_schema_survives_json(read, content):
    schema = read(content).schema
    assert json.loads(json.dumps(schema.to_json())) == schema.to_json()
    assert Schema.from_json(schema.to_json()) == schema


def test_only_tables_have_feature_names(read):
    assert read(TABLE).schema.feature_names == ("size", "city=?", "city=Oslo", "day")
    assert read("1 1:1\n").schema.feature_names is None


def test_arrays_need_only_a_width_and_classes():
    schema = Schema(3, tuple(np.array([False, True])))
    assert Schema.from_json(json.loads(json.dumps(schema.to_json()))).spell(np.True_) == "True"


@pytest.mark.parametrize(
    "damage",
    [
        lambda stored: stored.clear(),
        lambda stored: stored.pop("index_base"),
        lambda stored: stored.update(width=99),
        lambda stored: stored.update(width="4"),
        lambda stored: stored.update(index_base=2),
        lambda stored: stored.update(classes=["a", 1]),
        lambda stored: stored.update(classes="ab"),
        lambda stored: stored.update(spellings=["a"]),
        lambda stored: stored.update(table=[]),
        lambda stored: stored["table"].update(label="other"),
        lambda stored: stored["table"]["columns"][0].update(kind="code"),
        lambda stored: stored["table"]["columns"][0].update(fill=float("nan")),
        lambda stored: stored["table"]["columns"][2].update(date_format=7),
    ],
)
def test_a_damaged_schema_is_refused(read, damage):
    stored = read(TABLE).schema.to_json()
    damage(stored)
    with pytest.raises(InputError, match="schema is not valid"):
        Schema.from_json(stored)
