from dataclasses import replace

import numpy as np
import pytest

from memetic.assess.warnings import shortfalls, warnings_on
from memetic.report.verdict import describe_source, evidence, remarks, score_table, verdict
from memetic.result import Full, Gap
from memetic.svm.scores import RegressionScores


@pytest.fixture
def outcome(plane):
    """Makes up a selection of `size` rows from a frontier of 100, 412 and the full SVM's 5,537."""

    def make(
        size=412,
        gap=0.1,
        margin=0.5,
        auc=(0.0, 0.1),
        exact=True,
        tolerance=0.5,
        max_size=None,
        bounds=(2.24, 0.4),
        **fields,
    ):
        real = plane.selection
        frontier = [
            replace(real.frontier[0], indices=np.arange(count), bound=bound, full=None)
            for count, bound in zip((100, 412, 5537), (*bounds, 0.0), strict=True)
        ]
        frontier[-1] = replace(frontier[-1], full="exact" if exact else "stand-in")
        gaps = {"gap": Gap(gap, gap - margin, gap + margin), "auc_gap": Gap(auc[0], auc[0] - auc[1], sum(auc))}
        sizes = {"model": size, "subset": size, "random": size, "full": 5537}
        report = replace(real.report, full=Full(real.report.random, 5537, exact), sizes=sizes, **gaps)
        made = {"report": report, "frontier": frontier, "options": real.options | {"max_size": max_size}}
        made |= {"class_counts": np.array([9000, 9000]), "adjustment": None}
        return replace(real, indices=np.arange(size), tolerance=tolerance, **made | fields)

    return make


FULL = "the full SVM's 5,537 support vectors"


@pytest.mark.parametrize(
    ("case", "words"),
    [
        ({"gap": 0.1, "margin": 0.15}, f"within 0.3 points of {FULL}."),
        ({"gap": 0.15, "margin": 1.15}, f"about 0.1 points behind {FULL} in accuracy, and within 0.1 points in AUC."),
        ({"gap": 0.0, "margin": 1}, f"about level with {FULL} in accuracy, and within 0.1 points in AUC."),
        ({"gap": -1.0, "auc": (-2, 1)}, f"about 1 point ahead of {FULL} in accuracy, and about 2 points ahead in AUC."),
        (
            {"gap": 0.0, "margin": 0.2, "auc": (3, 2.6)},
            f"within 0.2 points of {FULL} in accuracy, and about 3 points behind in AUC; the tolerance is 0.5 points.",
        ),
    ],
)
def test_the_verdict_says_within_only_where_both_intervals_show_it(outcome, case, words):
    assert verdict(outcome(**case)) == f"412 rows are {words}"
    assert warnings_on(outcome(**case)) == []


def test_one_row_is_singular(outcome):
    assert verdict(outcome(size=1)).startswith("1 row is ")


def test_the_interval_is_of_the_subsets_lead(outcome):
    selection = outcome(gap=0.2)
    assert score_table(selection, selection.report)[2][-1] == "-0.20 (-0.70 to +0.30)"


def test_scores_from_before_the_latest_rows_go_with_the_size_of_that_time(outcome):
    selection = outcome(margin=0.1)
    report = replace(selection.report, split="time", source="held-out rows")
    later = replace(selection, report=report, indices=np.arange(900))
    assert verdict(later).startswith("Before the latest rows were learned from, 412 rows were within")
    assert score_table(later, report)[2][1] == "412"


def test_a_model_that_is_no_better_than_a_constant_has_no_lead(outcome):
    selection = outcome(gap=-1759.0)
    report = replace(selection.report, constant_gap=Gap(1, -1, 3), constant_auc_gap=Gap(-1, -4, 2))
    selection = replace(selection, report=report)
    assert "no better than always predicting the commonest class" in warnings_on(selection)[0]
    assert "1759" not in str([verdict(selection), evidence(selection), score_table(selection, report)])


def test_no_tolerance_is_advised_that_is_no_looser(outcome):
    assert "--tolerance" not in " ".join(shortfalls(outcome(size=5537, bounds=(2.24, 0.2))))


def test_a_stand_in_is_never_passed_off_as_the_full_svm(outcome):
    selection = outcome(exact=False)
    assert "stand-in" in verdict(selection) and "--verify" in evidence(selection)[-1]
    assert "stand-in" in score_table(selection, selection.report)[3][0]


@pytest.mark.parametrize(
    ("case", "cause", "remedy"),
    [
        ({"size": 100, "max_size": 150}, "ceiling of 150 rows", "--max-size 412"),
        ({"size": 100, "max_size": 150, "tolerance": None, "gap": 2.0}, "ceiling of 150 rows", "--max-size 412"),
        ({"size": 100, "options": {"max_size": 900, "max_bytes": 2000}}, "900 rows and 2,000 bytes", "412 rows"),
        ({"size": 100, "max_size": 150, "stop_reason": "time limit"}, "time limit", "More time"),
        ({"size": 5537, "stop_reason": "interrupted"}, "interruption", "--resume"),
        ({"exact": False, "stop_reason": "time limit"}, "stand-in", "More time"),
        ({"size": 5537, "bounds": (2.24, 0.83)}, "gains nothing", "--tolerance 0.9 or --max-size 412"),
        ({"size": 5537, "bounds": (60, 50), "class_counts": np.array([50, 50])}, "gains nothing", "too few rows"),
        ({"size": 5537, "max_size": 9000, "tolerance": None}, "ceiling leaves room", "--tolerance"),
        ({"auc": (3, 1)}, "wider gap", "smaller --tolerance"),
        ({"gap": 1.5}, "wider gap", "smaller --tolerance"),
    ],
)
def test_a_shortfall_names_its_cause_and_what_would_help(outcome, case, cause, remedy):
    first, *rest = shortfalls(outcome(**case))
    assert cause in first and remedy in " ".join(rest)


def test_a_size_that_was_asked_for_and_does_well_is_no_shortfall(outcome):
    assert shortfalls(outcome(size=100, max_size=100, tolerance=None)) == []
    assert shortfalls(outcome(size=100, gap=2.0, stop_reason="taken from the frontier")) == []


def test_a_sacrificed_class_and_a_cut_search_are_remarked_on(outcome):
    selection = outcome(stop_reason="time limit", label_noise=0.0)
    report = replace(selection.report, subset=replace(selection.report.subset, recall=(1.0, 0.0)))
    lost, cut = remarks(
        replace(selection, report=report), lambda label: f"class {selection.classes.tolist().index(label)}"
    )
    assert lost == "Classes never predicted rightly: class 1." and "cut short" in cut


def test_the_split_and_the_score_on_stretches_are_named(outcome):
    report = replace(outcome().report, source="held-out rows", split="group", on_stretches=0.61)
    assert describe_source(report) == "on 300 held-out rows, split by whole groups"
    assert "0.6100" in evidence(outcome(report=report))[-1]


def test_a_regression_is_told_in_its_own_scores(outcome):
    selection, scores = outcome(), RegressionScores(0.8, 1234.5, 0.25)
    report = replace(
        selection.report, subset=scores, model=scores, random=scores, constant=scores, full=Full(scores, 5537, True)
    )
    selection = replace(selection, report=report, model=replace(selection.model, classes=np.empty(0)))
    header, _, _, full, _, constant = score_table(selection, report)
    assert (header[1:5], constant[0]) == (["size", "R²", "RMSE", "MAE"], "always the mean")
    assert full == ["full SVM", "5,537", "0.8000", "1234.5", "0.25", ""]
    assert "points of R²" in evidence(selection)[0]
