import numpy as np
import pytest

from memetic.data.libsvm_text import feature_texts
from memetic.svm.calibration import Calibration
from memetic.svm.kernel import KERNELS, Kernel
from memetic.svm.machine import Machine
from memetic.svm.model import Model
from memetic.svm.model_file import format_model, parse_model


def test_a_model_is_written_as_libsvm_writes_it():
    machine = Machine(np.array([1, 0]), np.array([[2.0], [0.5]]), np.array([[0, 0.25], [-0.25, 0]]))
    model = Model(Kernel("rbf", 0.5), np.array([[0, 3.0], [1, 0]]), machine, np.array([-1, 1]))
    assert format_model(model, [-1, 1], feature_texts(model.support_vectors)) == (
        "svm_type c_svc\nkernel_type rbf\ngamma 0.5\nnr_class 2\ntotal_sv 2\nrho -0.25\nlabel -1 1\nnr_sv 1 1\nSV\n"
        "0.5 1:1\n-2 2:3\n"
    )


@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize("kernel", KERNELS)
def test_a_model_that_is_read_back_decides_the_same(kernel, n_classes):
    rng, indices = np.random.default_rng(0), np.array([2, 5, 900])
    vectors, bias = rng.normal(size=(12, 3)), rng.normal(size=(n_classes, n_classes))
    vectors[0] = 0
    machine = Machine(np.arange(12) % n_classes, rng.random((12, n_classes - 1)), bias - bias.T)
    model = Model(Kernel(kernel, 0.3, 2, -0.7), vectors, machine, np.arange(n_classes))
    text = format_model(model, range(n_classes), feature_texts(vectors, indices))
    read, X = parse_model(text, indices, model.classes, Calibration()), rng.normal(size=(50, 3))
    np.testing.assert_allclose(read.decision_function(X), model.decision_function(X), atol=1e-4)
