import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pytest

from memetic.data.errors import InputError
from memetic.data.labels import encode_labels, require_two_classes


@pytest.mark.parametrize(
    ("y", "classes", "kind"),
    [
        (["b", "a", "b"], ["a", "b"], "U"),
        ([True, False, True], [False, True], "b"),
        ([1, -1, 1], [-1, 1], "i"),
        ([2.0, 1.0, 2.0], [1.0, 2.0], "f"),
        (np.array([[2], [1], [2]], dtype=np.uint8), [1, 2], "u"),
        (pd.Series([2, 1, 2], dtype="Int64"), [1, 2], "i"),
        (pd.Series(["b", "a", "b"]), ["a", "b"], "O"),
        (pd.Categorical(["b", "a", "b"], categories=["z", "b", "a"]), ["a", "b"], "O"),
        (pl.Series([2, 1, 2]), [1, 2], "i"),
        (pl.Series(["b", "a", "b"], dtype=pl.Categorical), ["a", "b"], "OU"),
    ],
)
def test_any_kind_of_label_gets_the_same_codes_and_keeps_its_kind(y, classes, kind):
    found, codes = encode_labels(y)
    assert found.tolist() == classes
    assert found.dtype.kind in kind
    assert codes.tolist() == [1, 0, 1]
    assert codes.dtype == np.int32


@pytest.mark.parametrize(
    ("y", "cause"),
    [
        ([1.0, np.nan, 0.0], "missing"),
        (["a", None, "b"], "missing"),
        (["a", float("nan"), "b"], "missing"),
        (pd.Series([1, None, 0], dtype="Int64"), "missing"),
        (pd.Series([True, None], dtype="boolean"), "missing"),
        (pl.Series(["a", None]), "missing"),
        ([1.0, np.inf], "infinity"),
        (["a", 1], "mix text and numbers"),
        ([[1, 0], [0, 1]], "multilabel"),
        ([[1, 3], [2]], "multilabel"),
        (pd.Series([[1, 3], [2]]), "multilabel"),
        ([0.37, 1.2, 2.5], "regression"),
        (np.arange(500) * 3, "regression"),
        (np.arange(5000) % 1001, "more than 1,000"),
    ],
)
def test_labels_that_are_no_classes_are_refused(y, cause):
    with pytest.raises(InputError, match=cause):
        encode_labels(y)


def test_a_few_repeated_fractions_are_classes():
    assert encode_labels([0.5, 1.5] * 5)[0].tolist() == [0.5, 1.5]


def test_many_labels_need_little_more_memory_than_their_codes():
    y = np.arange(1_000_000) % 7
    y[-1] = -4
    tracemalloc.start()
    classes, codes = encode_labels(y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert np.array_equal(classes[codes], y)
    assert peak < 1.5 * codes.nbytes


def test_training_needs_two_classes():
    require_two_classes(np.array([0, 1]))
    with pytest.raises(InputError, match=r"one class \('a'\)"):
        require_two_classes(np.array(["a"]))
