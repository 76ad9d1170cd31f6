"""The page that reports a comparison."""

from collections.abc import Sequence
from typing import Any
from xml.etree.ElementTree import Element

import numpy as np

from memetic.comparison import wording
from memetic.comparison.methods import DESCRIPTIONS
from memetic.comparison.result import Comparison
from memetic.data.arrays import as_matrix
from memetic.data.types import Array
from memetic.report.comparison_charts import learning_chart, parameters_chart, scores_chart, times_chart
from memetic.report.markup import card, document, table, tag
from memetic.report.page import chart_card, selection_cards
from memetic.report.verdict import Spell

RESULTS_CAPTION = (
    "Mean ± standard deviation over the repeats. Seconds cover choosing, tuning and fitting; the last fit alone is what"
    " training again would cost. Parameters are the numbers that a model holds, zeros aside."
)
TESTS_CAPTION = (
    "Two-tailed Wilcoxon signed-rank tests at the 5% level, with Holm's correction over the rivals and sizes. The"
    " repeats share their data, so a finding holds for this data, and says less about other data."
)


def comparison_page(
    comparison: Comparison,
    X: Any,
    y: Any,
    *,
    title: str,
    feature_names: Sequence[str] | None = None,
    positions: Array | None = None,
    spell: Spell = str,
) -> str:
    """A self-contained HTML page on a comparison of `X` and `y`. The keywords are those of `selection_page`."""
    header, *rows = wording.results_table(comparison)
    cards = [card("Results on test rows", table(header, rows), RESULTS_CAPTION, wide=True)]
    cards += [chart_card(curves, large=True)] if (curves := learning_chart(comparison, comparison.score)) else []
    charts = [*(scores_chart(comparison, score) for score in wording.SCORE_NAMES), times_chart(comparison)]
    charts.append(parameters_chart(comparison))
    cards += [*(chart_card(chart) for chart in charts if chart), *_tests(comparison), _methods(comparison)]
    if example := comparison.example:
        heading = f"Inside the selection of repeat {example.repeat + 1}"
        X, y = as_matrix(X)[example.rows], np.asarray(y).ravel()[example.rows]
        places = example.rows if positions is None else positions[example.rows]
        cards.append(tag("h2", heading, class_="wide part"))
        cards += selection_cards(example.selection, X, y, feature_names, places, spell)
    advice = " ".join(wording.advice(comparison))
    return document(
        "Comparison", title, wording.standing(comparison), wording.remarks(comparison), cards, [advice] * bool(advice)
    )


def _tests(comparison: Comparison) -> list[Element]:
    cards = []
    for score, name in sorted(wording.SCORE_NAMES.items(), key=lambda item: item[0] != comparison.score):
        header, *rows = wording.tests_table(comparison, score)
        if rows and score == comparison.score:
            cards.append(card(f"Are the differences in {name} real?", table(header, rows), TESTS_CAPTION, wide=True))
        elif rows:
            cards[0].append(tag("details", tag("summary", f"The same for {name}"), table(header, rows)))
    return cards


def _methods(comparison: Comparison) -> Element:
    entries = [
        element
        for name in comparison.methods
        for element in (
            tag("dt", name),
            tag("dd", DESCRIPTIONS.get(name, "a stock SVM on the rows that your own method selects")),
        )
    ]
    caption = "All methods share each repeat's rows. Rivals are tuned on training rows, for their own size."
    return card("The methods", tag("dl", *entries), caption, wide=True)
