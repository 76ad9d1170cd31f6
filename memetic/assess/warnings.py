"""What a user must hear before anything else: that a model is of no use, or that the promise was not kept."""

import math

from memetic.data.labels import counted
from memetic.problem.judge import DEFAULT_TOLERANCE
from memetic.result import FrontierPoint, Gap, Result

FEW_ROWS = 2000  # too few to see half a point
LEAST_R2 = -1  # on a short, late stretch of a trend, even a perfect model gets about 0
WIDEST_TOLERANCE = 10  # that is worth advising
CUTS = {"time limit": ("The time limit", "More time"), "interrupted": ("The interruption", "--resume")}


def warnings_on(result: Result) -> list[str]:
    """Each names a cause, and then what would help. Of a useless model, only a limit that may be to blame is told."""
    if result.options.get("epsilon") and result.frontier[-1].full and len(result.frontier[-1].indices) < 2:
        tube = f"A tube of epsilon {result.options['epsilon']:g} holds all targets, so the SVR is a constant."
        return [f"{tube} Give -p in the target's units, well under their range, or leave it out."]
    is_of_use = result.report is None or result.report.beats_constant
    has_cause = result.stop_reason in CUTS or result.options.get("max_size") or result.options.get("max_bytes")
    causes = _no_better_than_a_constant(result), shortfalls(result) if is_of_use or has_cause else []
    return [" ".join(sentences) for sentences in causes if sentences]


def allowed_gap(result: Result) -> float:
    """In points. Under a ceiling alone no tolerance was asked for, so it is the usual one."""
    return 100 * DEFAULT_TOLERANCE if result.tolerance is None else result.tolerance


def protected_gaps(result: Result) -> list[Gap]:
    """Those of the report that the tolerance is about: in the measure, and in AUC unless another metric was named."""
    if (report := result.report) is None:
        return []
    return [gap for gap in (report.gap, report.auc_gap if result.options.get("metric") == "auc" else None) if gap]


def constant_name(result: Result) -> str:
    return "the commonest class" if len(result.classes) else "the mean"


def points(value: float) -> str:
    text = f"{round(value, 2):g}"
    return f"{text} point{'s' * (text != '1')}"


def rounded_up(value: float) -> float:
    return math.ceil(10 * value - 1e-9) / 10


def _no_better_than_a_constant(result: Result) -> list[str]:
    report, guess = result.report, f"always predicting {constant_name(result)}"
    if report is None or (gap := report.constant_gap) is None:
        return []
    if len(result.classes) and report.model.auc is None:
        return ["The unseen rows are all of one class, so they say little.", "Give rows of every class with --test."]
    if not report.beats_constant:
        lead = f"On unseen rows the model is {'no' if gap.points >= 0 else 'not clearly'} better than {guess}."
        return [lead, "The features may not hold what is needed, or the rows or groups may be too few."]
    if getattr(report.model, "r2", 0) < LEAST_R2:
        return [f"The model's R² is {report.model.r2:.2f}: the unseen rows are unlike those that it learned from."]
    if gap.points >= 0:
        lead = f"The model ranks rows (AUC {report.model.auc:.2f}), but its labels are no better than {guess}."
        return [lead, "Use its probabilities, or select with --metric balanced."]
    return []


def shortfalls(result: Result) -> list[str]:
    """Why the result is not a few rows within the tolerance, and what would help."""
    chosen, cut = result.chosen_point, CUTS.get(result.stop_reason)
    gaps, allowed = protected_gaps(result), allowed_gap(result)
    if result.stop_reason == "taken from the frontier" or chosen.bound is None:
        return []
    if chosen.full:
        return _no_gain(result, chosen)
    # Under a ceiling alone no tolerance was asked for, so only a gap that unseen rows bear out is worth a warning.
    if chosen.bound > allowed and (result.tolerance is not None or any(gap.points > allowed for gap in gaps)):
        caps = {"row": result.options["max_size"], "byte": result.options.get("max_bytes")}
        cap = " and ".join(counted(n, unit) for unit, n in caps.items() if n) or counted(len(chosen.indices), "row")
        cause = cut[0] if cut else f"The ceiling of {cap}"
        sizes = [len(p.indices) for p in result.frontier if p.bound is not None and p.bound <= allowed]
        helps = [f"{cut[1]} would help."] if cut else []
        helps += [f"The frontier gets there with {counted(size, 'row')}: try --max-size {size}." for size in sizes[:1]]
        return [f"{cause} kept the subset from being safely within {points(allowed)} of the full SVM.", *helps]
    if cut and result.frontier[-1].full == "stand-in":
        return [f"{cut[0]} ended a search that was held to a stand-in for the full SVM.", f"{cut[1]} would help."]
    if result.tolerance is not None and any(gap.low > allowed for gap in gaps):
        lead = "Unseen rows show a clearly wider gap than the search saw."
        return [lead, "A smaller --tolerance, or a larger size from the frontier, would help."]
    return []


def _no_gain(result: Result, chosen: FrontierPoint) -> list[str]:
    outcome = f"the result is the {'full SVM' if chosen.full == 'exact' else 'stand-in SVM'}'s support vectors"
    if cut := CUTS.get(result.stop_reason):
        return [f"{cut[0]} came before a smaller subset was good enough: {outcome}.", f"{cut[1]} would help."]
    if result.tolerance is None:
        return [f"The ceiling leaves room for all that the full SVM needs: {outcome}.", "A --tolerance asks for fewer."]
    lines = [f"Selection gains nothing here: {outcome}."]
    if result.class_counts.sum() < FEW_ROWS:
        lines.append(f"There may be too few rows to show that fewer stay within {points(result.tolerance)}.")
    smaller = [(point.bound, len(point.indices)) for point in result.frontier[:-1] if point.bound is not None]
    if smaller:
        bound, size = min(smaller)
        looser = f"--tolerance {rounded_up(bound):g} or " * (result.tolerance < bound <= WIDEST_TOLERANCE)
        lines.append(f"For fewer rows at some risk, try {looser}--max-size {size}.")
    return lines
