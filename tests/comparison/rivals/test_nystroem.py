import numpy as np
import pytest
from sklearn.kernel_approximation import Nystroem
from sklearn.svm import LinearSVC

from memetic.comparison.entry import Unaffordable
from memetic.comparison.rivals import nystroem
from memetic.svm.kernel import Kernel
from memetic.svm.settings import Settings


@pytest.mark.parametrize(("rows", "C"), [(800, 0.1), (800, 100), (10, 10)])
def test_the_decisions_are_those_of_scikit_learns_nystroem_and_linear_svc(moons, rows, C):
    moons, task = moons
    centres, X, labels = moons.X[-15:], moons.X[:rows], moons.labels[:rows]
    features = Nystroem(gamma=2, n_components=15, random_state=0).fit(centres).transform
    theirs = LinearSVC(C=C, tol=1e-10, dual=False).fit(features(X), labels).decision_function(features(moons.X))
    ours = nystroem.fit_nystroem(centres, moons.only(np.arange(rows)).copied(), task, Settings(Kernel("rbf", 2), C))
    assert ours.examine(moons.X, np.ones(len(moons.X), int))[0][:, 0] == pytest.approx(theirs, abs=1e-3)


def test_too_many_centres_for_the_memory_are_skipped(moons, rng, monkeypatch):
    monkeypatch.setattr(nystroem, "MAX_FEATURE_VALUES", 5000)
    with pytest.raises(Unaffordable, match="memory"):
        nystroem.nystroem(*moons, 50, rng)
