from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics.pairwise import rbf_kernel

from memetic.svm.kernel import Kernel
from memetic.svm.machine import Machine, count_votes, rival_in

seeded = settings(max_examples=30, derandomize=True, deadline=None)
CLASSES, SEEDS = st.integers(2, 6), st.integers(0, 2**32)


def decision(machine, K, own, rival):
    """For class `own` against `rival`, one basis row at a time."""
    total = np.full(K.shape[1], machine.bias[own, rival])
    for row, label in enumerate(machine.labels):
        others = [other for other in range(machine.n_classes) if other != label]
        if label == own:
            total += machine.alpha[row, others.index(rival)] * K[row]
        elif label == rival:
            total -= machine.alpha[row, others.index(own)] * K[row]
    return total


@pytest.mark.parametrize("exact", [False, True])
@seeded
@given(CLASSES, st.sampled_from([0, 0.3, 1]), st.integers(1, 40), SEEDS)
def test_decisions_margins_and_winners_equal_the_sums_written_out(exact, n_classes, share_used, n_points, seed):
    rng = np.random.default_rng(seed)
    A, B, bias = rng.normal(size=(20, 3)), rng.normal(size=(n_points, 3)), rng.normal(size=(n_classes, n_classes))
    alpha = rng.random((20, n_classes - 1)) * (rng.random((20, n_classes - 1)) < share_used)
    machine = Machine(rng.permutation(20) % n_classes, alpha, bias - bias.T)
    basis, points = (Kernel("rbf", 0.3).embed(rows, exact=exact) for rows in (A, B))
    K, labels = rbf_kernel(A, B, 0.3), rng.integers(n_classes, size=n_points)

    pairs = [decision(machine, K, a, b) for a, b in combinations(range(n_classes), 2)]
    np.testing.assert_allclose(machine.decisions(basis, points).T, pairs, atol=1e-4)
    margins = [
        [decision(machine, K[:, [point]], own, rival)[0] for rival in range(n_classes) if rival != own]
        for point, own in enumerate(labels)
    ]
    np.testing.assert_allclose(machine.margins(basis, points, labels), margins, atol=1e-4)
    winners, closest = machine.winners(basis, points)
    is_clear = np.abs(pairs).min(axis=0) > 1e-4
    assert np.array_equal(winners[is_clear], count_votes(np.transpose(pairs), n_classes).argmax(axis=1)[is_clear])
    assert (closest >= np.abs(pairs).min(axis=0) - 1e-4).all()


@seeded
@given(CLASSES, SEEDS)
def test_each_pair_gives_one_vote_and_zero_goes_to_the_later_class(n_classes, seed):
    pairs = list(combinations(range(n_classes), 2))
    decisions = np.random.default_rng(seed).integers(-1, 2, (10, len(pairs)))
    winners = [[a if value > 0 else b for (a, b), value in zip(pairs, row, strict=True)] for row in decisions]
    assert count_votes(decisions, n_classes).tolist() == [[row.count(c) for c in range(n_classes)] for row in winners]


@pytest.mark.parametrize("own", range(4))
def test_slots_are_the_other_classes_in_order(own):
    rivals = np.delete(np.arange(4), own)
    assert rival_in(np.arange(3), own).tolist() == rivals.tolist()


def test_a_class_without_coefficients_keeps_one_row_in_the_support():
    machine = Machine(np.array([0, 0, 1, 1]), np.array([[0.0], [1], [0], [0]]), np.zeros((2, 2)))
    assert machine.support().tolist() == [1, 2]
