import json
from dataclasses import replace

import numpy as np
import pytest
from joblib import cpu_count
from sklearn.datasets import make_friedman1, make_moons
from sklearn.svm import SVC

from memetic import InputError, compare_methods
from memetic.comparison import contest, repeat
from memetic.comparison.methods import DESCRIPTIONS, UNSIZED, line_up
from memetic.comparison.rivals import stock
from memetic.evolution.methods import Method
from memetic.fit import search
from memetic.svm import cores

X, NUMBERS = make_moons(400, noise=0.25, random_state=0)
Y = np.array(["no", "yes"])[NUMBERS]
TRAIN, TEST = (X[:250], Y[:250]), (X[250:], Y[250:])
QUICK = {"max_size": 8, "repeats": 2, "random_state": 0, "n_jobs": 1}


def untimed(comparison):
    return [replace(outcome, seconds=0, fit_seconds=0) for outcome in comparison.outcomes]


@pytest.fixture(autouse=True)
def no_warm_up(monkeypatch):
    monkeypatch.setattr(repeat.Repeat, "warm_up", lambda self: None)


@pytest.fixture(scope="module")
def checkpoint(tmp_path_factory):
    return tmp_path_factory.mktemp("comparison") / "runs.json"


@pytest.fixture(scope="module")
def default(checkpoint):
    return compare_methods(*TRAIN, test=TEST, checkpoint=checkpoint, **QUICK)


def test_by_default_guided_meets_random_rows_of_its_size_and_learners_on_all_rows(default):
    assert default.methods == ["guided", "random", "full", "linear", "boosting"]
    assert default.values("linear", "parameters").tolist() == [3, 3]
    assert np.array_equal(default.values("random", "rows"), default.values("guided", "rows"))
    assert default.values("full", "rows").tolist() == [250, 250]


def test_guideds_accuracy_is_that_of_a_stock_svc_on_its_rows(default):
    selection = default.example.selection
    svc = SVC(**selection.svc_params).fit(selection.scaler.transform(X[selection.indices]), Y[selection.indices])
    assert default.outcomes[0].accuracy == pytest.approx(svc.score(selection.scaler.transform(TEST[0]), TEST[1]))


def test_with_test_rows_the_full_svm_is_fitted_once(default):
    assert len(set(default.values("full", "seconds"))) == 1


def test_the_test_labels_change_nothing_but_the_scores(default):
    flipped = compare_methods(*TRAIN, test=(TEST[0], np.where(TEST[1] == "no", "yes", "no")), **QUICK | {"repeats": 1})
    for ours, theirs in zip(flipped.outcomes, default.outcomes[:5], strict=True):
        assert (ours.rows, ours.C, ours.gamma) == (theirs.rows, theirs.C, theirs.gamma)
        assert ours.accuracy == pytest.approx(1 - theirs.accuracy)


def test_every_method_runs_and_so_does_a_named_configuration():
    lone = ("lone", Method(population=1, guided=True))
    # At the handful of rows that `guided` needs, a rival's score would be a matter of luck.
    comparison = compare_methods(X, Y, methods=["all", lone], sizes=[30], repeats=1, random_state=0, n_jobs=1)
    assert sorted(comparison.methods) == sorted([*DESCRIPTIONS, "lone"])
    for outcome in comparison.outcomes:
        assert outcome.auc > 0.8
        assert outcome.rows == 300 if outcome.method in UNSIZED else outcome.rows <= 30


def test_sizes_give_each_rival_each_size_and_the_full_svm_one_run():
    comparison = compare_methods(
        X, Y, methods=["guided", "random", "full"], sizes=[12, 4], repeats=1, random_state=0, n_jobs=1
    )
    runs = [(outcome.method, outcome.size, outcome.rows) for outcome in comparison.outcomes]
    assert [run for run in runs if run[0] != "guided"] == [("random", 4, 4), ("random", 12, 12), ("full", None, 300)]
    assert {(test.rival, test.size) for test in comparison.tests} == {
        (r, s) for r in ("random", "full") for s in (4, 12)
    }


def test_an_interrupted_comparison_resumes_to_the_same_scores(default, tmp_path):
    def interrupt(line):
        if line == "linear, repeat 2 of 2":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        compare_methods(*TRAIN, test=TEST, checkpoint=tmp_path / "runs", callback=interrupt, **QUICK)
    lines = []
    resumed = compare_methods(
        *TRAIN, test=TEST, checkpoint=tmp_path / "runs", callback=lines.append, **QUICK | {"random_state": None}
    )
    assert lines == ["linear, repeat 2 of 2", "boosting, repeat 2 of 2"]
    assert untimed(resumed) == untimed(default)


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"test": None}, "the test rows"), ({"random_state": 1}, "the seed"), ({"max_size": 9}, "the maximum size")],
)
def test_resuming_refuses_changed_settings(default, checkpoint, change, cause):
    with pytest.raises(InputError, match=f"changed since that run: {cause}"):
        compare_methods(*TRAIN, **QUICK | {"test": TEST, "checkpoint": checkpoint} | change)


def test_a_file_that_is_no_checkpoint_is_refused_and_kept(tmp_path):
    (tmp_path / "notes").write_text("[1]")
    with pytest.raises(InputError, match="not the record of a comparison"):
        compare_methods(X, Y, checkpoint=tmp_path / "notes")
    assert (tmp_path / "notes").read_text() == "[1]"


def test_a_slow_rival_on_all_rows_is_skipped_until_it_is_named(monkeypatch, tmp_path):
    monkeypatch.setattr(stock, "PILOT_ROWS", 50)
    monkeypatch.setattr(contest, "FULL_SECONDS", 0)
    monkeypatch.setattr(contest, "FULL_FACTOR", 0)
    comparison = compare_methods(X, Y, checkpoint=tmp_path / "runs", **QUICK)
    assert comparison.methods == ["guided", "random"]
    assert [skip.method for skip in comparison.skipped] == ["full", "linear", "boosting"]
    comparison = compare_methods(X, Y, methods=["full", "linear"], checkpoint=tmp_path / "runs", **QUICK)
    assert comparison.methods == ["guided", "random", "full", "linear"]
    assert comparison.values("full", "rows").tolist() == [300, 300]


def test_the_users_selector_gets_the_training_rows_and_is_scored_on_what_it_returns(tmp_path):
    seen = []

    def first_rows(X, y, size, rng):
        seen.append((X.shape, list(y), size))
        return range(size - 1)

    methods = ["guided", ("mine", first_rows), ("bred", Method(guided=True, stop=bool))]
    options = {"test": TEST, "methods": methods, "sizes": [20], "repeats": 1, "checkpoint": tmp_path / "runs"}
    comparison = compare_methods(*TRAIN, **options, random_state=0)
    assert comparison.values("mine", "rows", 20) == [19]
    assert compare_methods(*TRAIN, **options).outcomes == comparison.outcomes
    assert seen == [((250, 2), list(TRAIN[1]), 20)]


def test_wild_targets_are_left_out_for_every_method_and_a_linear_truth_is_named():
    y = X @ [1, 2] + np.random.default_rng(0).normal(0, 0.3, len(X))
    y[:8] = -9999
    comparison = compare_methods(X, y, methods=["guided", "linear", "boosting"], **QUICK | {"repeats": 1})
    assert all(outcome.r2 > 0.75 for outcome in comparison.outcomes)
    assert comparison.n_rows == 392 and "(-9999; 8 rows) are left out" in comparison.notices[0].replace(".0", "")
    example = comparison.example
    assert np.array_equal(y[example.rows][example.selection.indices], example.selection.subset_y)
    assert "A linear model looks the better choice" in comparison.verdict


def test_methods_add_to_the_default_unless_they_name_guided():
    assert list(line_up(["forest", "guided-model"])) == [
        "guided",
        "guided-model",
        "random",
        "full",
        "linear",
        "boosting",
        "forest",
    ]
    assert list(line_up(["forest", "guided"])) == ["guided", "forest"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"methods": ["magic"]}, "no method 'magic'"),
        ({"methods": [Method()]}, "a name or a pair"),
        ({"methods": [("random", Method())]}, "is taken"),
        ({"methods": [("mine", "pca2ma")]}, "paired with a Method"),
        ({"sizes": [1]}, "each of the 2 classes"),
        ({"sizes": [401]}, "more than the 400 rows"),
        ({"sizes": [10], "max_size": 10}, "not both"),
        ({"repeats": 0}, "repeats must be"),
        ({"n_jobs": 0}, "n_jobs"),
        ({"test": (X[:1], ["maybe"])}, "maybe"),
    ],
)
def test_bad_options_are_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        compare_methods(X, Y, **options)


def test_random_rows_get_the_feature_weights_that_the_selection_has():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(2000, 20))
    y = (X[:, :2] ** 2).sum(axis=1) > 1.4
    comparison = compare_methods(X, y, methods=["guided", "random", "kmeans"], sizes=[100], repeats=1, random_state=0)
    assert comparison.example.selection.feature_weights is not None
    assert comparison.values("random", "accuracy", 100)[0] > 0.85 > comparison.values("kmeans", "accuracy", 100)[0]


def test_resuming_makes_the_runs_of_an_earlier_random_baseline_again_and_keeps_the_others(tmp_path):
    X, y = make_friedman1(600, noise=1, random_state=0)
    options = {"methods": ["guided", "random"], "max_size": 20, "repeats": 1, "checkpoint": tmp_path / "runs.json"}
    fresh = compare_methods(X, y, random_state=0, **options)
    stored = json.loads(options["checkpoint"].read_text())
    del stored["random"]
    stored["outcomes"] = [outcome | {"r2": -1.0} for outcome in stored["outcomes"]]
    options["checkpoint"].write_text(json.dumps(stored))
    resumed = compare_methods(X, y, **options)
    assert resumed.values("guided", "r2") == -1 and resumed.values("random", "r2") == fresh.values("random", "r2")


def test_a_rival_that_selects_has_as_many_idle_cores_as_guided(monkeypatch):
    idle, evolve = [], search.evolve
    monkeypatch.setattr(search, "evolve", lambda *arguments: idle.append(cores._idle()) or evolve(*arguments))
    X, y = make_moons(400, noise=0.2, random_state=0)
    compare_methods(X, y, methods=["guided", "masvm"], max_size=10, repeats=1, random_state=0, n_jobs=2)
    assert idle[-1] == idle[-2] == min(2, cpu_count()) - 1
