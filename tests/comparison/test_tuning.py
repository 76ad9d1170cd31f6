import numpy as np
from sklearn.svm import SVC

from memetic.comparison import tuning
from memetic.comparison.entry import svc_params
from memetic.comparison.tuning import START_GRID, quick_svm, tune
from memetic.svm import cores


def test_tuning_is_as_good_as_a_wide_grid_search(moons, rng):
    moons, task = moons
    rows, X = moons.draw(60, rng), moons.X

    def accuracy(**params):
        return SVC(**params).fit(X[rows], moons.labels[rows]).score(X, moons.labels)

    best = max(accuracy(C=4.0**i, gamma=2.0**j) for i in range(-1, 7) for j in range(-6, 5))
    assert accuracy(**svc_params(tune(moons, task, rows, rng))) >= best - 0.01


def test_the_search_leaves_its_opening_grid_for_fine_stripes(for_rivals, rng):
    X = rng.random((1500, 1))
    stripes, task = for_rivals(X, (X[:, 0] * 200).astype(int) % 2)
    assert tune(stripes, task, stripes.draw(900, rng), rng).kernel.gamma > 1.5 * max(gamma for _, gamma in START_GRID)


def test_a_large_set_is_tuned_on_a_sample_and_then_on_itself(moons, rng, monkeypatch):
    monkeypatch.setattr(tuning, "FIRST_ROWS", 50)
    sizes = []

    def learner(rows, task, settings):
        sizes.append(len(rows))
        return quick_svm(rows, task, settings)

    tune(*moons, moons[0].draw(300, rng), rng, learner)
    assert (sizes[0], sizes[-1]) == (50, 300)


def test_no_copy_of_a_fitted_row_judges_it(moons, for_rivals, rng):
    doubled = for_rivals(np.tile(moons[0].X, (2, 1)), np.tile(moons[0].labels, 2))[0]
    for size in (100, 1600):
        for fold in tuning.folds_for(doubled, doubled.draw(size, rng), rng):
            assert not set(map(tuple, fold.training.X)) & set(map(tuple, fold.unseen.X))


def test_the_threads_do_not_change_the_settings(blobs):
    found = []
    for threads in (1, 2):
        with cores.allowed(threads):
            found.append(tune(*blobs, blobs[0].active, np.random.default_rng(0)))
    assert svc_params(found[0]) == svc_params(found[1])
