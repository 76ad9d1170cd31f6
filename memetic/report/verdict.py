"""What a selection achieved, in words."""

import math

from memetic.report.selection_charts import Spell
from memetic.selection.result import Report, Selection

NAMED_CLASSES = 5


def verdict(selection: Selection) -> str:
    sizes = f"{len(selection.indices):,} of {selection.class_counts.sum():,} rows"
    report = selection.report
    if report is None:
        return f"{sizes} were chosen, but there is no score on unseen rows to say how good they are."
    field, name = ("balanced", "balanced accuracy") if selection.options["metric"] == "balanced" else ("accuracy",) * 2
    ours, theirs = getattr(report.subset, field), getattr(report.random, field)
    decimals = 1 if abs(ours - theirs) > 0.001 or ours == theirs else 2
    ours, theirs = (f"{100 * value:.{decimals}f}" for value in (ours, theirs))
    if ours == theirs:
        return f"{sizes} reach {ours}% {name}, no better than as many random rows."
    standing = "ahead of" if float(ours) > float(theirs) else "which is worse than"
    return f"{sizes} reach {ours}% {name}, {standing} the {theirs}% of as many random rows."


def remarks(selection: Selection, spell: Spell) -> list[str]:
    """What a reader must know before relying on the verdict."""
    lines = []
    if report := selection.report:
        lines.append(_evidence(report))
        recalls = zip(selection.classes.tolist(), report.subset.recall, strict=True)
        if lost := [spell(label) for label, recall in recalls if recall == 0]:
            more = f" and {len(lost) - NAMED_CLASSES:,} more" * (len(lost) > NAMED_CLASSES)
            lines.append(f"Classes never predicted rightly: {', '.join(lost[:NAMED_CLASSES])}{more}.")
    if selection.stop_reason in ("time limit", "interrupted"):
        lines.append(f"The search was cut short ({selection.stop_reason}); a whole run may do better.")
    return lines


def _evidence(report: Report) -> str:
    if report.source == "cross-validation":
        source = f"Measured by cross-validating the whole selection on {report.n_rows:,} rows."
    else:
        source = f"Measured on {report.n_rows:,} {report.source}, which took no part in the selection."
    # Agresti and Coull's 95% interval, which does not shrink to nothing at an accuracy of 1.
    count = report.n_rows + 4
    share = (report.subset.accuracy * report.n_rows + 2) / count
    margin = 196 * math.sqrt(share * (1 - share) / count)
    return f"{source} That many rows fix the accuracy to about ±{margin:.{1 if margin >= 0.1 else 2}f} points."
