"""What a selection achieved, in the words that the summary and the page share."""

import math
from collections.abc import Callable
from typing import Any

from memetic.data.labels import counted
from memetic.problem.judge import DEFAULT_TOLERANCE
from memetic.problem.metric import OWN_METRICS
from memetic.result import FrontierPoint, Report
from memetic.selection import Selection
from memetic.svm.model_file import KERNEL_SETTINGS

Spell = Callable[[Any], str]

NAMED_CLASSES = 5
FEW_ROWS = 2000  # too few to see half a point
WIDEST_TOLERANCE = 10  # that is worth advising
CUTS = {"time limit": ("The time limit", "More time"), "interrupted": ("The interruption", "--resume")}
SPLITS = {"random": "split at random", "group": "split by whole groups", "time": "split by time"}
ADJUSTMENTS = {"refit": "model (refitted on all rows)", "threshold": "model (threshold moved)"}
SCORE_NAMES = {"auc": "AUC", "accuracy": "accuracy", "balanced": "balanced", "r2": "R²", "rmse": "RMSE", "mae": "MAE"}


def verdict(selection: Selection) -> str:
    """The subset against the full SVM, in one sentence."""
    size, report = counted(len(selection.indices), "row"), selection.report
    rows_are = f"{size} {'is' if len(selection.indices) == 1 else 'are'}"
    if selection.chosen_point.full == "exact":
        return f"These {size} are the full SVM's own support vectors."
    if report is None or report.full is None or report.gap is None:
        return f"The search chose {size}, but there is no score on unseen rows against the full SVM."
    owner = "the full SVM" if report.full.exact else "a stand-in SVM"
    full = f"{owner}'s {counted(report.full.support_vectors, 'support vector')}"
    gap, tolerance = round(report.gap.points, 2), selection.tolerance
    if gap <= 0:
        return f"{rows_are} {f'{_points(-gap)} ahead of' if gap else 'level with'} {full}."
    if gap <= _allowed(selection):
        return f"{rows_are} within {_points(_rounded_up(gap))} of {full}."
    excess = "" if tolerance is None else f", more than the tolerance of {_points(tolerance)}"
    return f"{rows_are} {_points(gap)} behind {full}{excess}."


def shortfalls(selection: Selection) -> list[str]:
    """To be told first: why the result is not a few rows within the tolerance, and what would help."""
    chosen, cut = selection.chosen_point, CUTS.get(selection.stop_reason)
    gap = selection.report.gap if selection.report else None
    allowed = _allowed(selection)
    if selection.stop_reason == "taken from the frontier" or chosen.bound is None:
        return []
    if selection.options.get("epsilon") and selection.frontier[-1].full and len(selection.frontier[-1].indices) < 2:
        tube = f"A tube of epsilon {selection.options['epsilon']:g} holds all targets, so the SVR is a constant."
        return [tube, "Give -p in the target's units, well under their range, or leave it out."]
    if chosen.full:
        return _no_gain(selection, chosen)
    # Under a ceiling alone no tolerance was asked for, so only a gap that unseen rows bear out is worth a warning.
    if chosen.bound > allowed and (selection.tolerance is not None or (gap and gap.points > allowed)):
        caps = {"row": selection.options["max_size"], "byte": selection.options.get("max_bytes")}
        cap = " and ".join(counted(n, unit) for unit, n in caps.items() if n) or counted(len(chosen.indices), "row")
        cause = cut[0] if cut else f"The ceiling of {cap}"
        sizes = [len(p.indices) for p in selection.frontier if p.bound is not None and p.bound <= allowed]
        helps = [f"{cut[1]} would help."] if cut else []
        helps += [f"The frontier gets there with {counted(size, 'row')}: try --max-size {size}." for size in sizes[:1]]
        return [f"{cause} kept the subset from being safely within {_points(allowed)} of the full SVM.", *helps]
    if cut and selection.frontier[-1].full == "stand-in":
        return [f"{cut[0]} ended a search that was held to a stand-in for the full SVM.", f"{cut[1]} would help."]
    if gap and gap.low > allowed and selection.tolerance is not None:
        lead = "Unseen rows show a clearly wider gap than the search saw."
        return [lead, "A smaller --tolerance, or a larger size from the frontier, would help."]
    return []


def evidence(selection: Selection) -> list[str]:
    """How sure the verdict is."""
    report, lines = selection.report, []
    if report is None:
        return []
    if gap := report.gap:
        interval = f"95% interval {_lead(gap.high)} to {_lead(gap.low)}"
        lines.append(f"Subset minus full SVM: {_lead(gap.points)} points of {measure(selection)} ({interval}).")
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
        lines.append(f"About {selection.label_noise:.0%} of the labels look wrong; suspects.csv ranks the rows.")
    return lines


def changes(selection: Selection) -> list[str]:
    """Since the result that an update started from."""
    if (update := selection.update) is None:
        return []
    lines = [f"Update: rows new or changed: {update.new_rows:,}; rows gone or changed: {update.gone_rows:,}."]
    if not update.is_matched:
        lines = ["Update: none of the earlier rows was known again, so all count as new."]
    if update.old_score is not None:
        which = "the new rows" if update.is_matched else "these rows, which it may have learned from"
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
    return f"{params['kernel']} kernel, {settings}{weighted}; {counted(selection.model.n_support, 'support vector')}"


def score_table(selection: Selection, report: Report) -> list[list[str]]:
    """A header, and a row for each SVM."""
    titles = {"subset": "stock SVM on the subset"}
    if report.full:
        titles["full"] = "full SVM" if report.full.exact else "stand-in for the full SVM"
    if selection.adjustment:
        titles["model"] = ADJUSTMENTS[selection.adjustment]
    titles["random"] = "random subset, same size"
    fields = [field for field in SCORE_NAMES if hasattr(report.subset, field)]
    rows = [["", *(SCORE_NAMES[field] for field in fields), *[measure(selection)] * bool(report.metric)]]
    for name, title in titles.items():
        own = [f"{report.metric[name]:#.4g}"] if report.metric else []
        rows.append([title, *(_figure(getattr(report, name), field) for field in fields), *own])
    return rows


def measure(selection: Selection) -> str:
    """What the gap is in, and what the search's `accuracy` holds."""
    if selection.options["metric"] not in OWN_METRICS:
        return selection.options["metric"].removesuffix("()")
    return "balanced accuracy" if selection.options["metric"] == "balanced" else selection.task.score_name


def _no_gain(selection: Selection, chosen: FrontierPoint) -> list[str]:
    result = f"the result is the {'full SVM' if chosen.full == 'exact' else 'stand-in SVM'}'s support vectors"
    if cut := CUTS.get(selection.stop_reason):
        return [f"{cut[0]} came before a smaller subset was good enough: {result}.", f"{cut[1]} would help."]
    if selection.tolerance is None:
        return [f"The ceiling leaves room for all that the full SVM needs: {result}.", "A --tolerance asks for fewer."]
    lines = [f"Selection gains nothing here: {result}."]
    if selection.class_counts.sum() < FEW_ROWS:
        lines.append(f"There may be too few rows to show that fewer stay within {_points(selection.tolerance)}.")
    smaller = [(point.bound, len(point.indices)) for point in selection.frontier[:-1] if point.bound is not None]
    if smaller:
        bound, size = min(smaller)
        looser = f"--tolerance {_rounded_up(bound):g} or " * (bound <= WIDEST_TOLERANCE)
        lines.append(f"For fewer rows at some risk, try {looser}--max-size {size}.")
    return lines


def _allowed(selection: Selection) -> float:
    return 100 * DEFAULT_TOLERANCE if selection.tolerance is None else selection.tolerance


def _figure(scores: Any, field: str) -> str:
    value = getattr(scores, field)
    return "-" if value is None else f"{value:.5g}" if field in ("rmse", "mae") else f"{value:.4f}"


def _points(value: float) -> str:
    text = f"{round(value, 2):g}"
    return f"{text} point{'s' * (text != '1')}"


def _rounded_up(value: float) -> float:
    return math.ceil(10 * value - 1e-9) / 10


def _lead(gap: float) -> str:
    return f"{-gap:+z.2f}"
