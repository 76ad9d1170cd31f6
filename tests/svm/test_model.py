import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import make_blobs
from sklearn.svm import SVC

from memetic.data.errors import InputError
from memetic.svm import model as model_module
from memetic.svm.kernel import KERNELS, Kernel
from memetic.svm.machine import Machine
from memetic.svm.model import Model
from memetic.svm.scores import score


def twins(name="rbf", n_classes=3, offset=0.0):
    """A stock SVC, a model with its very coefficients, and their rows and labels."""
    X, labels = make_blobs(300, 3, centers=n_classes, center_box=(-2, 2), random_state=0)
    X, classes = X + offset, np.array(list("abcd"))[:n_classes]
    stock = SVC(kernel=name, gamma=0.1, coef0=0.5).fit(X, classes[labels])
    bias = np.zeros((n_classes, n_classes))
    bias[np.triu_indices(n_classes, 1)] = stock.intercept_ * (-1 if n_classes == 2 else 1)
    machine = Machine(labels[stock.support_], np.abs(stock.dual_coef_.T), bias - bias.T)
    return stock, Model(Kernel(name, 0.1, 3, 0.5), stock.support_vectors_, machine, classes), X, labels


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array], ids=["dense", "sparse"])
@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize("name", KERNELS)
def test_it_predicts_as_svc_does_with_the_same_coefficients(monkeypatch, name, n_classes, layout):
    monkeypatch.setattr(model_module, "CHUNK_VALUES", 1000)
    stock, model, X, _ = twins(name, n_classes)
    np.testing.assert_array_equal(model.predict(layout(X)), stock.predict(X))
    np.testing.assert_allclose(model.decision_function(layout(X)), stock.decision_function(X), atol=2e-3)


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array], ids=["dense", "sparse"])
def test_rows_far_from_the_origin_lose_no_precision(layout):
    stock, model, X, _ = twins(offset=1e4)
    np.testing.assert_allclose(model.decision_function(layout(X)), stock.decision_function(X), atol=1e-3)


def test_rows_closer_to_the_border_than_float32_can_tell_get_their_true_side():
    stock, model, X, _ = twins(n_classes=2)
    below, above = (X[side * stock.decision_function(X) > 0][:50] for side in (-1, 1))
    for _ in range(30):
        middle = (below + above) / 2
        is_above = stock.decision_function(middle)[:, None] > 0
        below, above = np.where(is_above, below, middle), np.where(is_above, middle, above)
    assert (set(model.predict(below)), set(model.predict(above))) == ({"a"}, {"b"})


def test_its_score_is_svcs():
    stock, model, X, labels = twins(n_classes=4)
    margins, predicted = model.examine(X, labels)
    scores = score(margins, predicted == labels, labels, np.ones(len(X)))
    assert scores.accuracy == pytest.approx(stock.score(X, model.classes[labels]))
    assert scores.auc > scores.accuracy


def test_rows_of_another_width_are_refused():
    with pytest.raises(InputError, match="2 features, but the model has 3"):
        twins()[1].predict(np.ones((1, 2)))
