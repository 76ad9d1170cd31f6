from dataclasses import replace

import numpy as np
import pytest
from sklearn.datasets import make_blobs

from memetic.data.evidence import is_clearly_lower, standard_error
from memetic.problem.judge import DEFAULT_TOLERANCE, Judge
from memetic.svm.solver import Effort


def random_svm(reference, size, seed=0):
    problem = reference.problem
    return problem.fit(problem.draw(size, np.random.default_rng(seed)), reference.svm.settings, Effort())


@pytest.mark.parametrize("sizes", [[6000], [3000, 3000], [2000] * 3], ids=["regression", "two", "three"])
def test_the_gap_that_a_few_hundred_rows_show_is_near_the_true_one_and_mostly_under_the_bound(
    blob_problem, reference_for, sizes
):
    problem = blob_problem(sizes, aside=5000)
    reference, rng = reference_for(problem), np.random.default_rng(0)
    svms = [random_svm(reference, 10 + 5 * seed, seed) for seed in range(20)]
    full, *errors = (
        problem.loss.errors(problem.margins(svm, problem.validation)).mean() for svm in [reference.svm, *svms]
    )
    draws = [replace(problem, validation=rng.choice(problem.validation, 500, replace=False)) for _ in svms]
    judges = [Judge(replace(reference, problem=drawn), protects_auc=False) for drawn in draws]
    gaps, verdicts = np.array(errors) - full, [judge(svm) for judge, svm in zip(judges, svms, strict=True)]
    assert np.abs([verdict.gap for verdict in verdicts] - gaps).mean() < gaps.mean() / 2
    assert np.mean([verdict.bound for verdict in verdicts] >= gaps) >= 0.7
    assert judges[0](reference.svm).bound == 0


def test_fewer_unseen_rows_leave_more_doubt(blob_problem, reference_for):
    problem = blob_problem([1500, 1500], aside=2000)
    references = [reference_for(replace(problem, validation=problem.validation[:count])) for count in (2000, 60, 0)]
    many, few, none = (Judge(one)(replace(one.svm)).bound for one in references)
    assert many < DEFAULT_TOLERANCE < few < none


def test_an_svm_that_did_not_converge_is_never_good_enough(blob_problem, reference_for):
    reference = reference_for(blob_problem([300, 300], aside=200))
    assert Judge(reference)(replace(reference.svm, machine=replace(reference.svm.machine, converged=False))).bound > 1


@pytest.fixture(scope="module")
def judge_of(problem_of, reference_for):
    def made(flipped=0.0, n_classes=2, distance=6.0, n_rows=3000):
        rng = np.random.default_rng(0)
        X, labels = make_blobs(n_rows, centers=distance * np.eye(n_classes) / np.sqrt(2), random_state=0)
        labels = (labels + (rng.random(n_rows) < flipped) * rng.integers(1, n_classes, n_rows)) % n_classes
        return Judge(reference_for(problem_of(X / 3, labels, aside=n_rows - min(1500, n_rows // 2))))

    return made


def test_the_default_tolerance_is_less_where_the_full_svm_hardly_errs(judge_of):
    assert 0 < judge_of().default_tolerance < judge_of(distance=2.5).default_tolerance == 0.005


@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize("flipped", [0.1, 0.25])
def test_random_errors_are_estimated_with_caution(judge_of, flipped, n_classes):
    assert flipped / 2 < judge_of(flipped, n_classes, n_rows=30_000).label_noise < flipped + 0.03


@pytest.mark.parametrize("distance", [0, 2.5, 6.0])
def test_overlapping_classes_and_labels_that_mean_nothing_are_not_noise(judge_of, distance):
    assert judge_of(distance=distance).label_noise == 0


def test_ordered_classes_that_blur_into_their_neighbours_are_not_noise(problem_of, reference_for):
    rng = np.random.default_rng(0)
    X = rng.uniform(size=(3000, 2))
    labels = np.digitize(X[:, 0] + rng.normal(0, 0.08, 3000), np.linspace(0, 1, 7)[1:-1])
    assert Judge(reference_for(problem_of(3 * X, labels, aside=1500))).label_noise == 0


def test_too_few_rows_give_no_estimate_of_noise(judge_of):
    assert judge_of(0.2, n_rows=60).label_noise == 0


def test_copies_are_no_further_evidence():
    values, units = np.random.default_rng(0).normal(size=100), np.arange(100)
    assert standard_error(values, units) == pytest.approx(values.std(ddof=1) / 10)
    assert standard_error(values, 0 * units) == np.inf
    gains = np.tile(values - values.mean() + 0.05, 25)
    assert is_clearly_lower(0 * gains, gains, np.arange(2500))
    assert not is_clearly_lower(0 * gains, gains, np.tile(units, 25))
