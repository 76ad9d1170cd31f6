import numpy as np
from scipy import sparse

from memetic.data.libsvm_text import feature_texts


def test_rows_list_their_non_zeros_with_every_digit():
    X = np.array([[0, 1 / 3, 2], [0, 0, 0], [-1e-20, 0, 2]])
    assert feature_texts(X) == [" 2:0.3333333333333333 3:2", "", " 1:-1e-20 3:2"]


def test_stored_zeros_are_left_out_and_the_matrix_is_not_changed():
    X = sparse.csr_array(([5.0, 0.0, 1.0], [2, 1, 0], [0, 3]))
    assert feature_texts(X, np.array([10, 20, 30])) == [" 10:1 30:5"]
    assert X.data.tolist() == [5, 0, 1]
