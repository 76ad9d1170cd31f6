"""The page that reports a selection."""

import base64
from collections.abc import Sequence
from typing import Any
from xml.etree.ElementTree import Element

from memetic.data.types import Array
from memetic.report import selection_charts as charts
from memetic.report.chart import Chart
from memetic.report.columns import column_notes
from memetic.report.data_chart import data_chart
from memetic.report.markup import card, document, table, tag
from memetic.report.verdict import (
    Spell,
    describe_settings,
    describe_source,
    evidence,
    remarks,
    score_table,
    verdict,
)
from memetic.selection import Selection

PAGE = "report.html"
MOST_SUSPECTS = 10


def selection_page(
    selection: Selection,
    X: Any,
    y: Any,
    *,
    title: str,
    feature_names: Sequence[str] | None = None,
    positions: Array | None = None,
    spell: Spell = str,
) -> str:
    """A self-contained HTML page on a selection from `X` and `y`.

    `positions` gives each row's position in the user's file, and `spell` prints a label.
    """
    cards = [_scores(selection), *selection_cards(selection, X, y, feature_names, positions, spell)]
    if notes := [*column_notes(selection, feature_names), *selection.notices]:
        cards.append(card("Notes", tag("ul", *(tag("li", note) for note in notes), class_="notes"), "", wide=True))
    lines = [*evidence(selection), *remarks(selection, spell)]
    return document("Subset selection", title, verdict(selection), lines, cards, selection.warnings)


def selection_cards(
    selection: Selection, X: Any, y: Any, feature_names: Sequence[str] | None, positions: Array | None, spell: Spell
) -> list[Element]:
    first = [
        charts.frontier_chart(selection),
        charts.roc_chart(selection),
        charts.predictions_chart(selection),
        charts.residuals_chart(selection),
        charts.influence_chart(selection, feature_names),
        charts.classes_chart(selection, spell),
    ]
    search = [
        charts.convergence_chart(selection),
        charts.growth_chart(selection),
        charts.weights_chart(selection, feature_names),
    ]
    return [
        *(chart_card(chart) for chart in first if chart),
        *([_classes(selection, spell)] if len(selection.classes) else []),
        *(chart_card(chart) for chart in search if chart),
        _suspects(selection, positions, spell),
        chart_card(data_chart(selection, X, y, feature_names, spell), large=True),
    ]


def chart_card(chart: Chart, large: bool = False) -> Element:
    from memetic.report.axes import svg_of  # matplotlib is slow to load, so the commands load it beside their work

    source = f"data:image/svg+xml;base64,{base64.b64encode(svg_of(chart, large)).decode()}"
    return card(chart.title, tag("img", src=source, alt=chart.title, class_="plot"), chart.caption, wide=large)


def _scores(selection: Selection) -> Element:
    size, total = len(selection.indices), selection.class_counts.sum()
    caption = f"Chose {size:,} of {total:,} rows: {describe_settings(selection)}."
    if (report := selection.report) is None:
        return card("Settings", None, caption, wide=True)
    header, *rows = score_table(selection, report)
    return card(f"Scores {describe_source(report)}", table(header, rows), caption, wide=True)


def _classes(selection: Selection, spell: Spell) -> Element:
    columns = {
        "class": [spell(label) for label in selection.classes.tolist()],
        "rows": [f"{count:,}" for count in selection.class_counts],
        "chosen": [f"{count:,}" for count in selection.subset_counts],
    }
    caption = ""
    if report := selection.report:
        columns["recall"] = [_percent(recall) for recall in report.subset.recall]
        if report.full:
            columns["recall, full SVM"] = [_percent(recall) for recall in report.full.recall]
        columns["recall, random"] = [_percent(recall) for recall in report.random.recall]
        caption = "Recall is the share of a class's unseen rows that the stock SVM gets right."
    return card("Each class", table(list(columns), zip(*columns.values(), strict=True)), caption)


def _suspects(selection: Selection, positions: Array | None, spell: Spell) -> Element:
    suspects = selection.suspects
    examined = f"of the {suspects.n_examined:,} rows examined"
    if not len(suspects.indices):
        return card("Suspect rows", None, f"None {examined} looks mislabelled.")
    parts = (suspects.indices, suspects.given, suspects.suggested, suspects.scores)
    spell = spell if len(selection.classes) else "{:.6g}".format
    rows = [
        (str(row if positions is None else positions[row]), spell(given), spell(suggested), f"{score:.3f}")
        for row, given, suggested, score in zip(*(part[:MOST_SUSPECTS].tolist() for part in parts), strict=True)
    ]
    caption = f"The {len(rows)} likeliest to be mislabelled {examined}. Positions count data rows from 0."
    caption += " The score estimates the chance that the given label is wrong."
    return card("Suspect rows", table(["position", "given", "suggested", "score"], rows), caption)


def _percent(share: float | None) -> str:
    return "n/a" if share is None else f"{share:.2%}"
