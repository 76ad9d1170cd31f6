import numpy as np
import pytest
from scipy import sparse
from sklearn.decomposition import PCA

from memetic.evolution.candidates import LEAST_ROWS, cell_candidates, cut_into_cells, principal_coordinates


def test_cells_are_cut_along_the_axis_that_parts_the_classes_however_narrow_it_is():
    coordinates = np.random.default_rng(0).normal(size=(200, 3)) * [100, 10, 1]
    labels = (coordinates[:, 2] > np.median(coordinates[:, 2])).astype(int)
    assert sorted(labels[cell].tolist() for cell in cut_into_cells(coordinates, np.eye(2)[labels])) == [
        [0] * 100,
        [1] * 100,
    ]


@pytest.mark.parametrize("spread", [0, 1])
def test_every_row_is_in_one_cell_even_if_all_rows_are_alike(spread):
    rng = np.random.default_rng(0)
    cells = list(cut_into_cells(spread * rng.normal(size=(999, 2)), np.eye(3)[rng.integers(3, size=999)]))
    assert sorted(np.concatenate(cells)) == list(range(999))
    assert all(LEAST_ROWS <= len(cell) < 2 * LEAST_ROWS for cell in cells)


def test_candidates_crowd_at_the_border(problem_of):
    X = np.random.default_rng(0).uniform(-1, 1, (8000, 2))
    radii = np.linalg.norm(X, axis=1)
    rows = np.concatenate(cell_candidates(problem_of(X, (radii > 0.8).astype(int)), np.random.default_rng(0)))
    is_near = np.abs(radii - 0.8) < 0.1
    assert is_near[rows].mean() > 2 * is_near.mean()


def test_candidates_leave_wrong_labels_out(problem_of):
    rng = np.random.default_rng(0)
    X, is_flipped = rng.normal(size=(4000, 3)) * [3, 2, 1], rng.random(4000) < 0.15
    rows = np.concatenate(cell_candidates(problem_of(X, ((X[:, 1] > 0) ^ is_flipped).astype(int)), rng))
    assert is_flipped[rows].mean() < 0.03


def test_a_rare_class_is_not_outvoted(blob_problem):
    assert len(cell_candidates(blob_problem([3000, 30]), np.random.default_rng(0))[1]) >= 15


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array], ids=["dense", "sparse"])
def test_the_coordinates_are_those_of_an_exact_pca_up_to_sign(layout):
    rng = np.random.default_rng(0)
    X = (rng.normal(size=(400, 30)) * 0.7 ** np.arange(30)) @ np.linalg.qr(rng.normal(size=(30, 30)))[0] + 3
    coordinates = principal_coordinates(layout(X.astype(np.float32)), 4, rng)
    np.testing.assert_allclose(np.abs(coordinates), np.abs(PCA(4).fit_transform(X)), atol=1e-3)
