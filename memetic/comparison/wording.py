"""A comparison in words and tables, the same on the terminal and on the page."""

import numpy as np

from memetic.comparison.methods import UNSIZED
from memetic.comparison.runs import OWN_FIELDS, SCORE_NAMES, PairedRuns, PairedTest
from memetic.data.types import Array
from memetic.problem.judge import DEFAULT_TOLERANCE, ERROR_SHARE

RIVAL_NAMES = {"random": "random sampling", "full": "the full SVM", "linear": "a linear model", "forest": "the forest"}
OTHER_LEARNERS = ("linear", "boosting")
STANDINGS = {
    "ahead": "significantly ahead of",
    "behind": "significantly behind",
    "no clear difference": "not clearly different from",
}
COLUMNS = {
    "rows": ("rows", ",.0f"),
    "accuracy": ("accuracy", ".4f"),
    "auc": ("AUC", ".4f"),
    "balanced_accuracy": ("balanced", ".4f"),
    "r2": ("R²", ".4f"),
    "rmse": ("RMSE", ".4g"),
    "mae": ("MAE", ".4g"),
    "metric": ("metric", "#.4g"),
    "support_vectors": ("support vectors", ",.0f"),
    "parameters": ("parameters", ",.0f"),
    "seconds": ("seconds", ",.2f"),
    "fit_seconds": ("last fit", ",.3f"),
}


def standing(comparison: PairedRuns) -> str:
    size, score = comparison.sizes[-1], comparison.score
    form = ".2%" if score == "accuracy" else ".4f"
    rows, ours = (comparison.values("guided", field, size) for field in ("rows", score))
    count = f"{'about ' * int(np.ptp(rows) > 0)}{rows.mean():,.0f}"
    allowance = f" of the {size:,} allowed" if size and rows.min() < size else ""
    count += " row" if count == "1" else " rows"
    opening = f"With {count}{allowance}, selection reaches {ours.mean():{form}} test {SCORE_NAMES[score]}"
    if not (tests := _deciding_tests(comparison)):
        return f"{opening}; no rival was run."

    def named(test: PairedTest) -> str:
        return f"{RIVAL_NAMES.get(test.rival, test.rival)} ({ours.mean() - test.difference:{form}})"

    standings: dict[str, list[str]] = {}
    for test in tests:
        on_average = ("level with", "ahead of", "behind")[int(np.sign(round(test.difference, 12)))]
        standings.setdefault(STANDINGS.get(test.finding, on_average), []).append(named(test))
    sentence = f"{opening}: {'; '.join(f'{words} {_listed(names)}' for words, names in standings.items())}"
    if tests[0].finding == "too few repeats":
        repeats = "1 repeat is" if comparison.repeats == 1 else f"{comparison.repeats} repeats are"
        sentence += f"; but {repeats} too few to decide, which takes {tests[0].repeats_needed}"
    return f"{sentence}."


def advice(comparison: PairedRuns) -> list[str]:
    """A sentence on each other learner that is the better choice."""
    return [words for test in _deciding_tests(comparison) if (words := _advice(comparison, test))]


def _deciding_tests(comparison: PairedRuns) -> list[PairedTest]:
    wanted = "guided", comparison.score, comparison.sizes[-1]
    return [test for test in comparison.tests if (test.ours, test.score, test.size) == wanted]


def _advice(comparison: PairedRuns, test: PairedTest) -> str:
    """Another learner is better if it leads by more than the usual tolerance, or is within it and smaller."""
    if test.rival not in OTHER_LEARNERS:
        return ""
    ours, theirs = (comparison.values(name, "parameters", test.size).mean() for name in ("guided", test.rival))
    error = 1 - comparison.values("guided", OWN_FIELDS[comparison.task][0], test.size).mean()
    lead, tolerance = -test.difference / comparison.span, min(DEFAULT_TOLERANCE, ERROR_SHARE * error)
    is_ahead = lead > tolerance and test.finding in ("behind", "too few repeats")
    if not is_ahead and not (lead >= -tolerance and theirs < ours):
        return ""
    name, verb = RIVAL_NAMES.get(test.rival, test.rival), "looks" if test.finding == "too few repeats" else "is"
    purpose = "" if is_ahead and theirs < ours else f" for {SCORE_NAMES[test.score] if is_ahead else 'size'}"
    sizes = "" if np.isnan(ours + theirs) else f", with {theirs:,.0f} parameters against {ours:,.0f}"
    gap = f"{100 * abs(lead):.1f} points {'ahead' if lead > 0 else 'behind'}" if abs(lead) >= 5e-4 else "level"
    return f"{name.capitalize()} {verb} the better choice{purpose}: {gap}{sizes}."


def remarks(comparison: PairedRuns) -> list[str]:
    """How the scores were measured, and what was left out."""
    if comparison.n_test_rows is None:
        quarter = "the latest quarter" if comparison.split == "time" else "another quarter"
        whole = ", in whole groups" if comparison.split == "group" else ""
        design = f"Each sets aside {quarter} of the {comparison.n_rows:,} rows to test on{whole}."
    else:
        design = f"Each trains on the {comparison.n_rows:,} rows with another seed"
        design += f", and tests on the same {comparison.n_test_rows:,}."
    skips = [f"Skipped {label(skip.method, skip.size)}: {skip.reason}." for skip in comparison.skipped]
    own = [f"The metric is {comparison.metric}, negated if it is a loss."] * (comparison.score == "metric")
    return [f"Paired repeats: {comparison.repeats}. {design}", *own, *skips, *comparison.notices]


def results_table(comparison: PairedRuns) -> list[list[str]]:
    """A header, then each method's means and standard deviations over the repeats."""
    runs = dict.fromkeys((outcome.method, outcome.size) for outcome in comparison.outcomes)
    ordered = sorted(runs, key=lambda run: (run[0] in UNSIZED, run[1] or 0))
    columns = {field: column for field, column in COLUMNS.items() if field in comparison.fields}
    return [["method", *(name for name, _ in columns.values())]] + [
        [label(method, size), *(_spread(comparison.values(method, f, size), form) for f, (_, form) in columns.items())]
        for method, size in ordered
    ]


def tests_table(comparison: PairedRuns, score: str) -> list[list[str]]:
    """A header, then the tests on one score."""
    return [["pair", "difference", "won", "lost", "p", "p, Holm", "finding"]] + [
        [
            f"{label(test.ours, test.size)} vs {test.rival}",
            f"{test.difference:+.4f}",
            str(test.wins),
            str(test.losses),
            f"{test.p:.2g}",
            f"{test.p_holm:.2g}",
            test.finding + f" (needs {test.repeats_needed})" * (test.finding == "too few repeats"),
        ]
        for test in comparison.tests
        if test.score == score
    ]


def label(method: str, size: int | None) -> str:
    return method if size is None else f"{method} at {size:,}"


def _spread(values: Array, form: str) -> str:
    values = values[~np.isnan(values)]
    if not len(values):
        return "-"
    return f"{values.mean():{form}}" + (f" ±{values.std(ddof=1):{form}}" if np.ptp(values) else "")


def _listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
