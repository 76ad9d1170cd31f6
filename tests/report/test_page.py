import base64
import html
import pickle
import re
import subprocess
import sys
from dataclasses import replace
from xml.etree.ElementTree import fromstring

import matplotlib
import numpy as np
import pytest

from memetic.report.comparison_page import comparison_page
from memetic.report.page import selection_page
from memetic.report.verdict import verdict


def page_of(case, **options):
    return selection_page(case.selection, case.X, case.y, title="data", **options)


def headings(page):
    return [html.unescape(text) for text in re.findall(r"<h[12][^>]*>(.*?)</h[12]>", page)]


def pictures(page):
    return [fromstring(base64.b64decode(code)) for code in re.findall(r'svg\+xml;base64,([^"]*)', page)]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ["$5 to $10", "<b>&amp;", "日本語", "_x", "a\x01b", "caf\udce9"])
def test_a_name_in_a_picture_is_text(plane, name):
    texts = list(pictures(page_of(plane, feature_names=[name, "y"], spell=lambda _: name))[-1].itertext())
    assert texts.count(re.sub("[\x01\udce9]", " ", name)) == 3  # an axis and two classes


def test_the_users_matplotlib_style_neither_changes_the_page_nor_is_changed(plane):
    plain = page_of(plane)
    with matplotlib.rc_context({"text.usetex": True, "axes.facecolor": "black"}):
        assert page_of(plane) == plain
        assert matplotlib.rcParams["text.usetex"]


def test_the_verdict_comes_first_and_the_test_scores_next(plane):
    page = page_of(plane)
    assert headings(page)[:2] == [verdict(plane.selection), "Scores on 300 test rows"]
    assert f">{plane.selection.report.subset.accuracy:.4f}<" in page


def test_warnings_come_even_before_the_verdict(plane):
    page = selection_page(replace(plane.selection, warnings=["First.", "<Second>"]), plane.X, plane.y, title="data")
    assert page.index("First.") < page.index("&lt;Second&gt;") < page.index("<h1>")


@pytest.mark.parametrize("name", ["crowd", "text", "line"])
def test_other_shapes_of_data_give_a_page_that_admits_to_having_no_score(request, name):
    page = page_of(request.getfixturevalue(name))
    assert "no score" in headings(page)[0] or "own support vectors" in headings(page)[0]
    assert not any(heading.startswith("Scores") for heading in headings(page))
    assert "ROC curve" not in headings(page)
    assert not re.search(r"\bnan\b", re.sub('base64,[^"]*', "", page))


def test_suspects_are_given_by_their_position_in_the_file(plane):
    assert ">70005<" in page_of(plane, positions=np.arange(600) + 70_000)


def test_a_file_name_that_is_not_unicode_can_still_be_written(plane):
    assert selection_page(plane.selection, plane.X, plane.y, title="caf\udce9.csv").isascii()


def test_the_page_loads_no_slow_library(plane):
    script = (
        "import pickle, sys; from memetic.report.page import selection_page;"
        "selection_page(*pickle.load(sys.stdin.buffer), title='');"
        "print([name for name in ('sklearn', 'scipy.stats', 'pandas') if name in sys.modules])"
    )
    given = pickle.dumps((plane.selection, plane.X, plane.y))
    assert subprocess.run([sys.executable, "-c", script], input=given, capture_output=True).stdout.strip() == b"[]"


def test_a_comparisons_page_opens_with_its_verdict_and_ends_with_a_selection(plane, comparison):
    found = headings(comparison_page(comparison, plane.X, plane.y, title="data"))
    assert comparison.verdict.startswith(found[0])
    assert found[1:3] == ["Results on test rows", "Learning curves"] and "Model size" in found
    assert found[-1] == "The chosen rows"


def test_a_better_choice_comes_even_before_a_comparisons_verdict(plane, comparison):
    outcomes = [replace(one, accuracy=1.0) if one.method == "linear" else one for one in comparison.outcomes]
    page = comparison_page(replace(comparison, outcomes=outcomes, example=None), plane.X, plane.y, title="")
    assert page.index("A linear model looks the better choice") < page.index("<h1>")


def test_a_resumed_comparison_needs_no_selection_for_its_page(plane, comparison):
    assert headings(comparison_page(replace(comparison, example=None), plane.X, plane.y, title=""))[-1] == "The methods"
