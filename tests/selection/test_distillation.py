from dataclasses import replace

import numpy as np
import pytest
from sklearn.svm import SVC

from memetic.evolution.fitness import evaluate
from memetic.evolution.individual import Child
from memetic.evolution.methods import METHODS
from memetic.evolution.search import Search
from memetic.evolution.stopping import Deadline
from memetic.selection.distillation import _is_refuted, distilled
from memetic.svm.kernel import Kernel
from memetic.svm.settings import Settings

SETTINGS = Settings(Kernel("rbf", 0.5), 4.0)


def rings(count, n_classes, seed):
    """Blurred rings, and the labels without the blur."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(count, 2))
    radius, edges = np.linalg.norm(X, axis=1), [0.9, 1.5][: n_classes - 1]
    return X, np.digitize(radius + rng.normal(0, 0.2, count), edges), np.digitize(radius, edges)


@pytest.fixture
def distil(pose):
    """Return a random subset of 40 rows, what it is distilled to, and a stock SVC's agreement with the true border."""

    def run(n_classes=2, deadline=None, **changes):
        X, y, _ = rings(4000, n_classes, 0)
        problem, rng = pose(X, y, scale="none")[0], np.random.default_rng(0)
        chosen = evaluate(problem, Child(problem.draw(40, rng).rows, SETTINGS), by_loss=True)
        search = replace(Search(METHODS["guided"], SETTINGS, True, True, None, 0), **changes)
        X_new, _, truth = rings(5000, n_classes, 1)

        def agreement(subset):
            svc = SVC(C=subset.settings.C, gamma=subset.settings.kernel.gamma)
            return svc.fit(X[subset.rows], y[subset.rows]).score(X_new, truth)

        return chosen, distilled(chosen, problem, search, "accuracy", deadline or Deadline(), rng), agreement, problem

    return run


@pytest.mark.parametrize("n_classes", [2, 3])
def test_a_stock_svc_on_few_rows_draws_nearly_the_true_border(distil, n_classes):
    chosen, (judged, child), agreement, problem = distil(n_classes)
    assert agreement(child) > max(0.95, agreement(chosen) + 0.02)
    assert len(child.rows) < 100
    assert (np.diff(child.rows) > 0).all()
    assert not np.isin(judged.rows, problem.validation).any()


def test_the_ceiling_holds(distil):
    _, (_, free), _, _ = distil()
    _, result, _, _ = distil(max_size=len(free.rows) - 1)
    assert result is None or max(len(result[0]), len(result[1].rows)) < len(free.rows)


def test_settings_that_were_given_are_kept(distil):
    _, (_, child), _, _ = distil(tunes_C=False, tunes_gamma=False)
    assert (child.settings.C, child.settings.kernel) == (SETTINGS.C, SETTINGS.kernel)


def test_a_copy_that_ranks_the_training_rows_worse_is_refuted_unless_only_accuracy_counts(distil):
    chosen, _, _, problem = distil(deadline=Deadline(0))
    chosen = replace(chosen, auc=0.99, unseen_auc=0.98)
    assert not _is_refuted(replace(chosen, auc=0.992), chosen, problem, "auc")
    lucky = replace(chosen, auc=0.988, unseen_auc=0.99)
    assert _is_refuted(lucky, chosen, problem, "auc")
    assert not _is_refuted(lucky, chosen, problem, "accuracy")


def test_past_the_deadline_there_is_no_copy(distil):
    assert distil(deadline=Deadline(0))[1] is None
