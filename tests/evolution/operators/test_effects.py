import numpy as np
import pytest
from sklearn.svm import SVC

from memetic.evolution.operators.effects import Pushes, predict_effects
from memetic.svm.kernel import Kernel

C, GAMMA, MEMBERS = 2.0, 0.3, 30


def retrained(X, y, rows):
    """The decision at every row, and every row's signed coefficient."""
    svc, beta = SVC(C=C, gamma=GAMMA, tol=1e-7).fit(X[rows], y[rows]), np.zeros(len(X))
    beta[rows[svc.support_]] = svc.dual_coef_[0]
    return svc.decision_function(X), beta


def standing(beta):
    """0 for an idle row, 1 for a free support vector, and 2 for one at its bound."""
    return np.digitize(np.abs(beta), [1e-9, C - 1e-9])


@pytest.mark.parametrize("exact", [False, True])
def test_effects_are_those_of_retraining_where_no_other_row_changes_its_standing(exact):
    kinds = set()
    for seed in range(4):
        rng = np.random.default_rng(seed)
        y = np.resize([1.0, -1.0], 60)
        X = rng.normal(size=(60, 6)) + 0.35 * y[:, None]
        decisions, beta = retrained(X, y, np.arange(MEMBERS))
        members, (free, bounded) = np.flatnonzero(beta), (np.flatnonzero(standing(beta) == kind) for kind in (1, 2))
        entrants = MEMBERS + np.flatnonzero((y * decisions)[MEMBERS:] < 1)
        points, weights = Kernel("rbf", GAMMA).embed(X, exact=exact), rng.normal(size=60)
        pushed = np.concatenate([entrants, bounded])
        pushes = Pushes(points[pushed], (y - decisions)[entrants], np.full(len(entrants), C), beta[bounded])
        effects, sums = predict_effects(points[free], beta[free], pushes, points, points, weights)

        assert sums == pytest.approx(effects @ weights, abs=1e-3)
        for row, effect in zip([*pushed, *free], effects, strict=True):
            moved, new_beta = retrained(X, y, np.setxor1d(members, [row]))
            if np.delete(standing(new_beta) == standing(beta), row).all():
                assert effect == pytest.approx(moved - decisions, abs=1e-3)
                kinds.add((standing(beta)[row], standing(new_beta)[row]))
    assert kinds == {(0, 1), (0, 2), (1, 0), (2, 0)}


def test_with_no_free_row_a_bounded_one_takes_just_its_own_term_away():
    points, beta, none = Kernel("rbf", GAMMA).embed(np.eye(4)), np.array([C, -C]), np.empty(0)
    effects, _ = predict_effects(points[:0], none, Pushes(points[:2], none, none, beta), points, points, np.ones(4))
    assert effects == pytest.approx(-beta[:, None] * points[:2].gram(points), abs=1e-4)
