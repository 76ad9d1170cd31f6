"""The page that reports a selection. It is written on every run, so it imports nothing slow."""

from collections.abc import Sequence
from typing import Any
from xml.etree.ElementTree import Element

from memetic.data.types import Array
from memetic.report import selection_charts as charts
from memetic.report.data_chart import data_chart
from memetic.report.markup import card, document, table
from memetic.report.selection_charts import Spell
from memetic.report.svg import chart_card
from memetic.report.verdict import remarks, verdict
from memetic.selection.result import Selection
from memetic.svm.model_file import KERNEL_SETTINGS

PAGE = "report.html"
MOST_SUSPECTS = 10
ADJUSTMENTS = {"refit": "Model, refitted on all rows", "threshold": "Model, threshold moved"}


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
    return document("Subset selection", title, verdict(selection), remarks(selection, spell), cards)


def selection_cards(
    selection: Selection, X: Any, y: Any, feature_names: Sequence[str] | None, positions: Array | None, spell: Spell
) -> list[Element]:
    search = [
        charts.convergence_chart(selection),
        charts.growth_chart(selection),
        charts.frontier_chart(selection),
        charts.roc_chart(selection),
        charts.classes_chart(selection, spell),
    ]
    weights = charts.weights_chart(selection, feature_names)
    return [
        *(chart_card(chart) for chart in search if chart),
        _classes(selection, spell),
        *([chart_card(weights)] if weights else []),
        _suspects(selection, positions, spell),
        chart_card(data_chart(selection, X, y, feature_names, spell), large=True),
    ]


def _scores(selection: Selection) -> Element:
    params, report = selection.svc_params, selection.report
    values = [f"{name} {params[name]:g}" for name in ("C", *KERNEL_SETTINGS[params["kernel"]])]
    settings = f"The rows were chosen for the {params['kernel']} kernel with {', '.join(values)}, on scaled features"
    settings += f" {'without' if selection.feature_weights is None else 'with'} learned weights."
    settings += f" The model has {selection.model.n_support:,} support vectors."
    if report is None:
        return card("Settings", None, settings, wide=True)
    scored = {"Stock SVM on the chosen rows": report.subset}
    scored |= {ADJUSTMENTS[selection.adjustment]: report.model} if selection.adjustment else {}
    scored |= {"Tuned SVM on as many random rows": report.random}
    rows = [
        (name, "n/a" if s.auc is None else f"{s.auc:.4f}", _percent(s.accuracy), _percent(s.balanced))
        for name, s in scored.items()
    ]
    return card("Scores on unseen rows", table(["", "AUC", "accuracy", "balanced accuracy"], rows), settings, wide=True)


def _classes(selection: Selection, spell: Spell) -> Element:
    columns = {
        "class": [spell(label) for label in selection.classes.tolist()],
        "rows": [f"{count:,}" for count in selection.class_counts],
        "chosen": [f"{count:,}" for count in selection.subset_counts],
    }
    caption = ""
    if report := selection.report:
        columns["recall"] = [_percent(recall) for recall in report.subset.recall]
        columns["recall, random"] = [_percent(recall) for recall in report.random.recall]
        caption = "Recall is the share of a class's unseen rows that the stock SVM gets right."
    return card("Each class", table(list(columns), zip(*columns.values(), strict=True)), caption)


def _suspects(selection: Selection, positions: Array | None, spell: Spell) -> Element:
    suspects = selection.suspects
    examined = f"of the {suspects.n_examined:,} rows examined"
    if not len(suspects.indices):
        return card("Suspect rows", None, f"None {examined} looks mislabelled.")
    parts = (suspects.indices, suspects.given, suspects.suggested, suspects.scores)
    rows = [
        (str(row if positions is None else positions[row]), spell(given), spell(suggested), f"{score:.3f}")
        for row, given, suggested, score in zip(*(part[:MOST_SUSPECTS].tolist() for part in parts), strict=True)
    ]
    caption = f"The {len(rows)} likeliest to be mislabelled {examined}. Positions count data rows from 0."
    caption += " The score estimates the chance that the given label is wrong."
    return card("Suspect rows", table(["position", "given", "suggested", "score"], rows), caption)


def _percent(share: float | None) -> str:
    return "n/a" if share is None else f"{share:.2%}"
