import numpy as np
import pytest
from scipy import sparse
from sklearn.metrics import roc_auc_score
from sklearn.svm import SVC

from memetic.comparison.entry import as_model, scores_of


@pytest.mark.parametrize("kernel", ["rbf", "linear"])
@pytest.mark.parametrize("storage", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("name", ["moons", "blobs"])
def test_a_converted_svc_predicts_as_the_svc_does(request, name, storage, kernel, rng):
    data = request.getfixturevalue(name)[0]
    X = storage(data.X)
    svc = SVC(kernel=kernel, C=3, gamma=0.7).fit(X, data.labels)
    new = storage(rng.normal(size=(500, X.shape[1])))
    assert np.array_equal(as_model(svc, X).predict(new), svc.predict(new))


def test_scores_are_those_of_scikit_learn(moons):
    moons, task = moons
    svc = SVC(gamma=0.5).fit(moons.X[:50], moons.labels[:50])
    scores = scores_of(as_model(svc, moons.X[:50]), moons, task)
    assert scores.accuracy == pytest.approx(svc.score(moons.X, moons.labels))
    assert scores.auc == pytest.approx(roc_auc_score(moons.labels, svc.decision_function(moons.X)), abs=1e-4)
