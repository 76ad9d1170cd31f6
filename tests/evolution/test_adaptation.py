from dataclasses import dataclass

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memetic.evolution.adaptation import Adaptation, has_lost_diversity
from memetic.evolution.methods import METHODS


@dataclass
class Subset:
    """What adaptation reads of an individual."""

    rows: np.ndarray
    support: np.ndarray | None = None
    error: float = 0.0

    def __len__(self):
        return len(self.rows)


def course(method, errors, ceiling=1000, share=0.5, size=None):
    """The limit and the mode after each generation of a two-class search whose best has these errors."""
    adapt, steps = Adaptation(METHODS[method], ceiling), []
    state = adapt.first_state(2, is_size_given=False)
    for error in errors:
        rows = np.arange(size or state.limit)
        state.population = [Subset(rows, rows[: int(share * len(rows))], error)]
        adapt(state)
        steps.append((state.limit, "local" if state.is_local else "global"))
    return steps


def test_nothing_changes_while_the_search_gains():
    assert set(course("pca2ma", [0.5, 0.4, 0.3, 0.2, 0.1])) == {(16, "local")}


def test_a_stall_turns_global_and_a_second_grows_by_the_share_of_support_vectors():
    assert course("pca2ma", [0.5] * 5) == [(16, "local"), (16, "local"), (16, "global"), (16, "global"), (24, "local")]


def test_rounding_does_not_cancel_slight_growth():
    assert course("masvm", [0.5] * 5, share=5 / 16)[-1] == (17, "local")


@pytest.mark.parametrize(("share", "limit"), [(0.25, 16), (1.0, 32)])
def test_masvm_grows_only_past_its_threshold(share, limit):
    assert course("masvm", [0.5] * 5, share=share)[-1][0] == limit


def test_gasvm_keeps_its_size_and_its_mode():
    assert set(course("gasvm", [0.5] * 9)) == {(128, "global")}
    assert Adaptation(METHODS["gasvm"], 300).first_state(2, is_size_given=True).limit == 300


def test_a_guided_limit_grows_each_generation_but_not_far_past_the_rows_in_use():
    limits = [limit for limit, _ in course("guided", [0.5, 0.4, 0.3, 0.2, 0.1], size=15)]
    assert 16 < limits[0] < limits[1] < limits[-2] == limits[-1] < 100


@settings(derandomize=True, deadline=None, max_examples=40, database=None)
@given(st.sampled_from(list(METHODS)), st.lists(st.floats(0, 1), min_size=1), st.integers(2, 80), st.floats(0, 1))
def test_the_limit_never_shrinks_nor_passes_the_ceiling(method, errors, ceiling, share):
    limits = [limit for limit, _ in course(method, sorted(errors, reverse=True), ceiling, share)]
    assert limits == sorted(limits)
    assert limits[-1] <= ceiling


def test_diversity_is_lost_only_when_all_hold_nearly_the_same_rows():
    best, twin, stranger = (Subset(np.arange(start, start + 40)) for start in (0, 1, 20))
    assert has_lost_diversity([best, twin, twin])
    assert not has_lost_diversity([best, twin, stranger])
    assert not has_lost_diversity([best])
