import html
import pickle
import re
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from memetic.report.comparison_page import comparison_page
from memetic.report.page import selection_page
from memetic.report.verdict import remarks, verdict


def page_of(case, **options):
    return selection_page(case.selection, case.X, case.y, title="data", **options)


def headings(page):
    return [html.unescape(text) for text in re.findall(r"<h[12][^>]*>(.*?)</h[12]>", page)]


def scored(selection, ours, theirs, **fields):
    report = selection.report
    subset, random = replace(report.subset, accuracy=ours, **fields), replace(report.random, accuracy=theirs)
    return replace(selection, report=replace(report, subset=subset, random=random))


def test_the_verdict_comes_first_and_every_picture_follows(plane):
    first, *rest = headings(page_of(plane))
    assert first == verdict(plane.selection)
    pictures = ["Convergence", "Size against quality", "ROC curve", "Class make-up", "Feature weights", "Suspect rows"]
    assert [heading for heading in rest if heading in pictures] == pictures
    assert rest[-1] == "The chosen rows"


@pytest.mark.parametrize(
    ("ours", "theirs", "words"),
    [
        (0.9, 0.8, "90.0% accuracy, ahead of the 80.0%"),
        (0.8, 0.9, "80.0% accuracy, which is worse than the 90.0%"),
        (0.9, 0.9, "no better than"),
        (0.9994, 0.9991, "99.94% accuracy, ahead of the 99.91%"),
    ],
)
def test_the_verdict_tells_a_loss_as_plainly_as_a_win(plane, ours, theirs, words):
    assert words in verdict(scored(plane.selection, ours, theirs))


def test_a_sacrificed_class_and_a_cut_search_are_remarked_on(plane):
    selection = replace(scored(plane.selection, 0.5, 0.5, recall=(1.0, 0.0)), stop_reason="time limit")
    lines = remarks(selection, lambda label: f"class {selection.classes.tolist().index(label)}")
    assert "Classes never predicted rightly: class 1." in lines
    assert "cut short" in lines[-1]


@pytest.mark.parametrize("name", ["crowd", "text", "line"])
def test_other_shapes_of_data_give_a_page_that_admits_to_having_no_score(request, name):
    page = page_of(request.getfixturevalue(name))
    assert "no score" in headings(page)[0]
    assert "ROC curve" not in headings(page)
    assert "nan" not in page


def test_scores_from_the_search_are_not_passed_off_as_test_scores(plane):
    page = page_of(plane)
    assert "score on training rows" in page
    assert "score that guided the search" in page


def test_suspects_are_given_by_their_position_in_the_file(plane):
    page = page_of(plane, positions=np.arange(600) + 70_000)
    assert f">{plane.selection.suspects.indices[0] + 70_000}<" in page


def test_a_file_name_that_is_not_unicode_can_still_be_written(plane):
    assert selection_page(plane.selection, plane.X, plane.y, title="caf\udce9.csv").isascii()


def test_the_page_loads_no_slow_library(plane):
    script = (
        "import pickle, sys; from memetic.report.page import selection_page;"
        "selection_page(*pickle.load(sys.stdin.buffer), title='');"
        "print([name for name in ('matplotlib', 'sklearn', 'scipy.stats', 'pandas') if name in sys.modules])"
    )
    given = pickle.dumps((plane.selection, plane.X, plane.y))
    assert subprocess.run([sys.executable, "-c", script], input=given, capture_output=True).stdout.strip() == b"[]"


def test_a_comparisons_page_opens_with_its_verdict_and_ends_with_a_selection(plane, comparison):
    found = headings(comparison_page(comparison, plane.X, plane.y, title="data"))
    assert found[:3] == [comparison.verdict, "Results on test rows", "Learning curves"]
    assert found[-1] == "The chosen rows"


def test_a_resumed_comparison_needs_no_selection_for_its_page(plane, comparison):
    assert headings(comparison_page(replace(comparison, example=None), plane.X, plane.y, title=""))[-1] == "The methods"
