"""The command `compare`: claim a folder, read, run, write, and tell."""

import sys
from argparse import Namespace
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import partial
from operator import attrgetter
from pathlib import Path

from memetic.cli.flags import default_folder
from memetic.cli.inputs import arrays_of, notices_of, read_inputs, title_of
from memetic.cli.progress import Tell, progress
from memetic.cli.resuming import afresh
from memetic.cli.signals import Stopped
from memetic.cli.terminal import indented, printable, quote, show, table
from memetic.comparison import wording
from memetic.comparison.compare import SUBJECT, compare_methods
from memetic.comparison.result import Comparison
from memetic.comparison.runs import SCORE_NAMES
from memetic.data.errors import writing_to
from memetic.data.rows import Rows
from memetic.data.spreadsheet import write_csv
from memetic.report.comparison_page import comparison_page
from memetic.report.page import PAGE
from memetic.store.journal import kind_of
from memetic.store.output import OutputFolder, claim_folder

JOURNAL, RESULTS = "comparison.json", "results.csv"
FILES = (JOURNAL, RESULTS, PAGE)


def run(args: Namespace) -> int:
    with _claim(args) as folder:
        folder.require_free(FILES)
        journal_kept = afresh(partial((folder.path / JOURNAL).unlink, missing_ok=True), keeps=bool(folder.earlier))
        try:
            with journal_kept, progress(args.quiet) as tell:
                tell(f"reading {args.data}")
                data, test = read_inputs(args)
                with writing_to(folder.path):
                    comparison = _run(args, data, test, folder, tell)
                    _write(comparison, data, title_of(args.data), folder)
        except Stopped:
            if (folder.path / JOURNAL).exists():
                hint = f"To continue, repeat the command with -o {quote(folder.path)} --resume"
                print(printable(hint) + " and without --overwrite" * args.overwrite, file=sys.stderr)
            raise
    if not args.quiet:
        unused = ["The comparison does not use the rows' weights."] * (data.weights is not None)
        show(_summary(comparison, data.warnings + notices_of(data, test) + unused, folder.path), sys.stdout)
    return 0


def _claim(args: Namespace) -> AbstractContextManager[OutputFolder]:
    advice = "pass --resume to continue a comparison in it, --overwrite to replace one, or choose another"
    if args.resume:
        advice = "it holds no comparison to resume"
    refusal = None if args.overwrite or (args.resume and (args.output / JOURNAL).is_file()) else advice
    return claim_folder(
        args.output, default=default_folder(args.data, "comparison"), refusal=refusal, earlier=_earlier_files
    )


def _earlier_files(folder: Path) -> tuple[str, ...]:
    """A results.csv or report.html is only known to be a comparison's if its journal is beside it."""
    journal = folder / JOURNAL
    return FILES if journal.is_file() and kind_of(SUBJECT).encode() in journal.read_bytes() else ()


def _run(args: Namespace, data: Rows, test: Rows | None, folder: OutputFolder, tell: Tell) -> Comparison:
    return compare_methods(
        data.X,
        data.y,
        test=arrays_of(test),
        groups=data.groups,
        times=data.times,
        split=args.split or "auto",
        task=data.schema.task,
        methods=args.methods,
        sizes=args.sizes,
        max_size=args.max_size,
        metric=args.metric,
        repeats=args.repeats,
        random_state=args.seed,
        n_jobs=args.jobs,
        callback=tell,
        checkpoint=folder.path / JOURNAL,
        resume=args.resume,
    )


def _write(comparison: Comparison, data: Rows, title: str, folder: OutputFolder) -> None:
    with (folder.stage / RESULTS).open("w", encoding="utf-8", newline="") as file:
        write_csv(file, [comparison.fields, *map(attrgetter(*comparison.fields), comparison.outcomes)])
    names, spell = data.schema.feature_names, data.schema.spell
    page = comparison_page(
        comparison, data.X, data.y, title=title, feature_names=names, positions=data.positions, spell=spell
    )
    (folder.stage / PAGE).write_text(page, encoding="utf-8")
    replace(folder, earlier=folder.earlier - {JOURNAL}).publish()  # the journal is written in place, not staged


def _summary(comparison: Comparison, notices: list[str], folder: Path) -> list[list[str]]:
    tests = wording.tests_table(comparison, comparison.score)
    name = SCORE_NAMES[comparison.score].capitalize()
    return [
        ["On test rows: mean ±standard deviation", *indented(table(wording.results_table(comparison)))],
        [f"{name}: two-tailed Wilcoxon tests", *indented(table(tests))] if tests[1:] else [],
        ["Notes", *indented(wording.remarks(comparison) + notices)],
        [wording.standing(comparison), *wording.advice(comparison)],
        [f"Wrote {RESULTS} and {PAGE} to {quote(folder)}"],
    ]
