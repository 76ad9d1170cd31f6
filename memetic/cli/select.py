"""The command `select`: claim a folder, read, search, write, and tell."""

import sys
import time
from argparse import Namespace
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import replace
from functools import partial
from importlib import import_module
from pathlib import Path
from threading import Thread
from typing import Any

from memetic.api import select_subset, take_point
from memetic.cli.arguments import SEARCH_SETTINGS
from memetic.cli.flags import default_folder
from memetic.cli.inputs import arrays_of, by_row, options_of, read_inputs, read_update, title_of
from memetic.cli.next_steps import next_steps
from memetic.cli.progress import Tell, progress
from memetic.cli.resuming import (
    CHECKPOINT,
    JOURNAL,
    afresh,
    clear_checkpoint,
    clear_journal,
    finished_before,
    holds_run,
)
from memetic.cli.scanner import Scanner, needs_scan
from memetic.cli.signals import Interruption
from memetic.cli.summary import summarize
from memetic.cli.svm_flags import svm_settings
from memetic.cli.terminal import show
from memetic.data.blas import one_blas_thread
from memetic.data.errors import writing_to
from memetic.data.rows import Rows
from memetic.evolution.cluster import cluster
from memetic.fit.run import describe_generation
from memetic.report.page import PAGE, selection_page
from memetic.scan.files import DRAWN
from memetic.selection import Selection, StoredSelection, load
from memetic.store.numbering import with_rows_mapped
from memetic.store.output import OutputFolder, claim_folder
from memetic.store.record import RECORD, recorded_files
from memetic.store.saving import FILES, write_files

WRITING_SHARE, MAX_WRITING_SECONDS = 0.1, 1.5  # of a time limit
PHASES = {
    "tune": "tuning the scaling, the feature weights, C and gamma",
    "reference": "training the full SVM",
    "search": "searching",
    "rejoin": "adding the validation rows",
    "refit": "refitting the model",
    "verify": "verifying against the SVM on all rows",
    "report": "scoring on unseen rows",
    "suspects": "looking for wrong labels",
}


def run(args: Namespace) -> int:
    started, interruption = time.monotonic(), Interruption()
    source = None if args.source is None else load(args.source)
    earlier = None if args.update is None else load(args.update)
    with _claim(args) as folder, _journal_kept(args, folder.path), progress(args.quiet) as tell:
        tell(f"reading {args.data}")
        seed = (
            args.random_state if args.random_state is not None else options_of(earlier).random_state if earlier else 0
        )
        scanner = Scanner(args, source, seed, folder.path, tell) if needs_scan(args, source) else None
        if earlier is None:
            start, (data, test) = None, read_inputs(args, source.schema if source else None, scanner)
        else:
            data, test, start = read_update(args, earlier, scanner)
        folder.require_free([*FILES, PAGE, data.subset_name, *[DRAWN] * bool(scanner)])
        settings = (vars(options_of(earlier)) if earlier else {"random_state": 0}) | _settings(args, data)
        selection = finished_before(folder, data, settings) if args.resume and not args.overwrite else None
        if selection is None:
            _load_plots_meanwhile()
            checkpoint_kept = afresh(partial(clear_checkpoint, folder.path), keeps=args.resume)
            with interruption.listening(), checkpoint_kept, writing_to(folder.path):
                if source is None:
                    selection = _search(args, settings | {"start": start}, data, test, folder.path, interruption, tell)
                else:
                    selection = _take(args, source, data, test)
                selection = selection.read_as(data.schema.table, data.notices, data.warnings)
                tell(f"writing {folder.path}")
                if scanner:
                    scanner.store(folder.stage)
                _write(selection, data, title_of(*args.names), folder)
        else:
            tell("nothing to resume: the run has ended")
    if not args.quiet:
        summary = summarize(selection, data, test, time.monotonic() - started)
        show([*summary, *next_steps(selection, args, data, test, folder.path)], sys.stdout)
    return interruption.exit_status


def _claim(args: Namespace) -> AbstractContextManager[OutputFolder]:
    advice = "pass --overwrite to replace an earlier result in it, or choose another"
    if args.resume:
        advice = "it holds no run to resume"
    elif args.output is not None and any((args.output / name).exists() for name in (CHECKPOINT, JOURNAL)):
        advice = "pass --resume to continue the run in it, or --overwrite to start again"
    refusal = None if args.overwrite or (args.resume and holds_run(args.output)) else advice
    return claim_folder(
        args.output, default=default_folder(args.data, "selection"), refusal=refusal, earlier=recorded_files
    )


@contextmanager
def _journal_kept(args: Namespace, folder: Path) -> Iterator[None]:
    """A scan's journal outlasts only a run that can be resumed."""
    with afresh(partial(clear_journal, folder), keeps=args.resume):
        yield
    if not (folder / CHECKPOINT).exists():
        clear_journal(folder)


def _load_plots_meanwhile() -> None:
    """The search's kernels release the GIL. The BLAS libraries are listed first: that may hang while others load."""
    with one_blas_thread():
        Thread(target=import_module, args=["memetic.report.axes"]).start()


def _settings(args: Namespace, data: Rows) -> dict[str, Any]:
    """The keywords of `select_subset` that decide the result."""
    given = {name: getattr(args, name) for name in ("max_size", *SEARCH_SETTINGS) if getattr(args, name) is not None}
    return given | svm_settings(args, data.schema)


def _search(
    args: Namespace,
    settings: dict[str, Any],
    data: Rows,
    test: Rows | None,
    folder: Path,
    interruption: Interruption,
    tell: Tell,
) -> Selection:
    tell("resuming the search" if (folder / CHECKPOINT).exists() else f"preparing {len(data.positions):,} rows")
    limit = args.time_limit and args.time_limit - min(WRITING_SHARE * args.time_limit, MAX_WRITING_SECONDS)
    is_local = args.scheduler is None or (folder / JOURNAL).exists()  # a working set is searched here
    with nullcontext() if is_local else cluster(args.scheduler):
        return select_subset(
            data.X,
            data.y,
            **settings,
            **by_row(data),
            test=arrays_of(test),
            time_limit=limit,
            n_jobs=args.jobs,
            callback=lambda entry: tell(describe_generation(entry)),
            on_phase=lambda name: tell(PHASES[name]) if name in PHASES else None,
            verify=args.verify,
            interrupt=interruption.event,
            checkpoint=folder / CHECKPOINT,
        )


def _take(args: Namespace, source: StoredSelection, data: Rows, test: Rows | None) -> Selection:
    options_of(source)  # refuses damaged ones by the name of their file
    source = replace(with_rows_mapped(source, data.positions.searchsorted), layout=None)  # the rows are encoded
    return take_point(
        source, data.X, data.y, **by_row(data), max_size=args.max_size, test=arrays_of(test), n_jobs=args.jobs
    )


def _write(selection: Selection, data: Rows, title: str, folder: OutputFolder) -> None:
    data.write_subset(selection.indices, folder.stage / data.subset_name)
    schema = data.schema
    page = selection_page(
        selection,
        data.X,
        data.y,
        title=title,
        feature_names=schema.feature_names,
        positions=data.positions,
        spell=schema.spell,
    )
    (folder.stage / PAGE).write_text(page, encoding="utf-8")
    write_files(with_rows_mapped(selection, data.positions.take), schema, folder.stage)
    folder.publish(RECORD)
    if selection.stop_reason != "interrupted":
        clear_checkpoint(folder.path)
