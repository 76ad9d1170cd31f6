"""What a selection achieved, in the words that the summary and the page share."""

from collections.abc import Callable
from typing import Any

from memetic.assess.gap import WIDEST_MARGIN
from memetic.assess.warnings import CUTS, allowed_gap, constant_name, points, protected_gaps, rounded_up, shortfalls
from memetic.data.labels import counted
from memetic.problem.metric import OWN_METRICS
from memetic.result import Gap, Report
from memetic.selection import Selection
from memetic.svm.model_file import KERNEL_SETTINGS

Spell = Callable[[Any], str]

NAMED_CLASSES = 5
SPLITS = {"random": "split at random", "group": "split by whole groups", "time": "split by time"}
ADJUSTMENTS = {"refit": ", refitted on all rows", "threshold": ", with its threshold moved"}
SCORE_NAMES = {"auc": "AUC", "accuracy": "accuracy", "balanced": "balanced", "r2": "R²", "rmse": "RMSE", "mae": "MAE"}


def verdict(selection: Selection) -> str:
    """The subset against the full SVM, in one sentence that claims only what the intervals show."""
    report, size = selection.report, counted(len(selection.indices), "row")
    if report and not report.beats_constant:
        return f"The model of these {size} is not shown to be of use."
    if selection.chosen_point.full == "exact":
        return f"These {size} are the full SVM's own support vectors."
    if report is None or report.full is None or report.gap is None:
        return f"The search chose {size}, but there is no score on unseen rows against the full SVM."
    sizes, allowed, gaps = _sizes(selection, report), allowed_gap(selection), protected_gaps(selection)
    full = "the full SVM" if report.full.exact else "a stand-in SVM"
    rivals = f"{full}'s {counted(sizes['full'], 'support vector')}"
    subject = f"{counted(sizes['subset'], 'row')} {'is' if sizes['subset'] == 1 else 'are'}"
    if report.source == "cross-validation":
        subject, rivals = "In cross-validation, the chosen rows are", full
    elif _is_of_an_earlier_model(selection, report):
        subject = f"Before the latest rows were learned from, {subject.replace(' is', ' was').replace(' are', ' were')}"
    widest = max(gaps, key=lambda gap: gap.high)
    if 0 <= widest.high <= allowed:
        return f"{subject} {' '.join(_standing(widest, allowed))} {rivals}."
    sentence = f"{subject} {' '.join(_standing(gaps[0], allowed))} {rivals}"
    sentence += "".join(f" in {measure(selection)}, and {_standing(gap, allowed)[0]} in AUC" for gap in gaps[1:])
    is_over = selection.tolerance is not None and any(gap.points > allowed for gap in gaps)
    return sentence + f"; the tolerance is {points(allowed)}" * is_over + "."


def _standing(gap: Gap, allowed: float) -> tuple[str, ...]:
    """In words, and the preposition that leads on to the rival."""
    size = points(round(abs(gap.points), 1))
    if 0 <= gap.high <= allowed:
        return f"within {points(min(allowed, rounded_up(gap.high or 0.1)))}", "of"
    if not round(gap.points, 1):
        return "about level", "with"
    return (f"about {size} ahead", "of") if gap.points < 0 else (f"about {size} behind",)


def evidence(selection: Selection) -> list[str]:
    """How sure the verdict is."""
    report, lines = selection.report, []
    if report is None:
        return []
    if report.beats_constant and report.gap:
        in_auc = f"; in AUC, the subset's is {_lead(report.auc_gap)}" if report.auc_gap else ""
        lines.append(f"A lead is in points of {measure(selection)}, with its 95% interval{in_auc}.")
    if report.source == "cross-validation":
        lines.append("Each fold repeats the whole selection on fewer rows; the sizes are means over the folds.")
    elif _is_of_an_earlier_model(selection, report):
        lines.append("The sizes and scores are those before the latest rows were learned from.")
    if wild := report.wild:
        left_out = counted(int(wild["n_rows"]), "row")
        lines.append(
            f"These scores lack {left_out} with extreme targets; with them, the model's R² is {wild['r2']:.4f}."
        )
    if (update := selection.update) and update.scored_rows:
        scores = f"an {selection.task.score_name} of {update.scored_new:.4f}, and the old one {update.scored_old:.4f}"
        lines.append(f"On the {counted(update.scored_rows, 'new row')} among these, the new model has {scores}.")
    if report.full and not report.full.exact:
        way = "all are too many to hold" if selection.working_rows else "--verify trains the full SVM"
        lines.append(f"The stand-in was trained on a sample of the rows; {way}.")
    if report.on_stretches is not None:
        score = f"{report.on_stretches:.4f} in {measure(selection)}"
        lines.append(f"On unseen whole stretches of the file, an SVM like the full one scores {score}.")
    return lines


def remarks(selection: Selection, spell: Spell) -> list[str]:
    """What else a reader must know before relying on the verdict."""
    lines = changes(selection)
    if selection.report and len(selection.classes):
        recalls = zip(selection.classes.tolist(), selection.report.subset.recall, strict=True)
        if lost := [spell(label) for label, recall in recalls if recall == 0]:
            more = f" and {len(lost) - NAMED_CLASSES:,} more" * (len(lost) > NAMED_CLASSES)
            lines.append(f"Classes never predicted rightly: {', '.join(lost[:NAMED_CLASSES])}{more}.")
    if selection.stop_reason in CUTS and not shortfalls(selection):
        lines.append(f"The search was cut short ({selection.stop_reason}); a whole run may do better.")
    if selection.label_noise:
        share = f"about {selection.label_noise:.0%} of the labels"
        lines.append(f"Even where the model is surest, {share} disagree with it, as if wrong; see suspects.csv.")
    return lines


def changes(selection: Selection) -> list[str]:
    """Since the result that an update started from."""
    if (update := selection.update) is None:
        return []
    lines = [f"Update: rows new or changed: {update.new_rows:,}; rows gone or changed: {update.gone_rows:,}."]
    if not update.is_matched:
        lines = ["Update: none of the earlier rows was known again, so all count as new."]
    if update.old_score is not None:
        which = "all the new rows" if update.is_matched else "these rows, which it may have learned from"
        lines.append(f"On {which}, the old model has an {selection.task.score_name} of {update.old_score:.4f}.")
    lines.append(f"Chosen rows: {update.kept:,} kept, {update.dropped:,} dropped, {update.added:,} added.")
    fate = f"tuned again, as {update.retuned}" if update.retuned else "kept"
    return [*lines, f"The scaling and the full SVM's settings were {fate}."]


def describe_source(report: Report) -> str:
    """The rows that the scores are from."""
    how = f", {SPLITS[report.split]}" if report.split in SPLITS else ""
    if report.source == "cross-validation":
        return f"by cross-validation on {report.n_rows:,} rows{how}"
    return f"on {counted(report.n_rows, report.source.removesuffix('s'))}{how}"


def describe_settings(selection: Selection) -> str:
    params = selection.params
    names = ["C", *KERNEL_SETTINGS[params["kernel"]], *["epsilon"] * ("epsilon" in params)]
    settings = ", ".join(f"{name} {params[name]:.4g}" for name in names)
    weighted = "" if selection.feature_weights is None else ", learned feature weights"
    model = f"{counted(selection.model.n_support, 'support vector')}{ADJUSTMENTS.get(selection.adjustment or '', '')}"
    return f"{params['kernel']} kernel, {settings}{weighted}; the model has {model}"


def score_table(selection: Selection, report: Report) -> list[list[str]]:
    """A header, and a row for each predictor."""
    titles = {"model": "model (predict and export use it)", "subset": "stock SVM on the subset"}
    if report.full:
        titles["full"] = "full SVM" if report.full.exact else "stand-in for the full SVM"
    titles |= {"random": "random rows"} | (
        {"constant": f"always {constant_name(selection)}"} if report.constant else {}
    )
    fields, sizes = [field for field in SCORE_NAMES if hasattr(report.subset, field)], _sizes(selection, report)
    gaps = {"model": report.model_gap, "subset": report.gap} if report.gap and report.beats_constant else {}
    header = ["", "size", *(SCORE_NAMES[field] for field in fields), *[measure(selection)] * bool(report.metric)]
    rows = [header + ["lead over the full SVM"] * bool(gaps)]
    for name, title in titles.items():
        cells = [f"{sizes[name]:,}" if name in sizes else "", *(_figure(getattr(report, name), one) for one in fields)]
        cells += [f"{report.metric[name]:#.4g}" if name in report.metric else ""] if report.metric else []
        rows.append([title, *cells, *[_lead(gaps.get(name))] * bool(gaps)])
    return rows


def measure(selection: Selection) -> str:
    """What the gap is in, and what the search's `accuracy` holds."""
    if selection.options["metric"] not in OWN_METRICS:
        return selection.options["metric"].removesuffix("()")
    return "balanced accuracy" if selection.options["metric"] == "balanced" else selection.task.score_name


def _sizes(selection: Selection, report: Report) -> dict[str, int]:
    """Of what was scored. An older report does not say."""
    own = {"model": selection.model.n_support, "subset": len(selection.indices), "random": len(selection.indices)}
    return report.sizes or own | ({"full": report.full.support_vectors} if report.full else {})


def _is_of_an_earlier_model(selection: Selection, report: Report) -> bool:
    return report.split == "time" and report.source == "held-out rows" and not len(selection.held_out)


def _figure(scores: Any, field: str) -> str:
    value = getattr(scores, field)
    return "-" if value is None else f"{value:.5g}" if field in ("rmse", "mae") else f"{value:z.4f}"


def _lead(gap: Gap | None) -> str:
    if gap is None:
        return ""
    interval = f"{-gap.high:+z.2f} to {-gap.low:+z.2f}" if gap.high - gap.points < WIDEST_MARGIN else "no interval"
    return f"{-gap.points:+z.2f} ({interval})"
