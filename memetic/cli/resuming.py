"""What `--resume` finds in a folder. The search itself keeps, checks and continues the checkpoint."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from memetic.cli.inputs import by_row, options_of
from memetic.data.errors import InputError, MachineError
from memetic.data.features import as_rows
from memetic.data.rows import Rows
from memetic.options import Options
from memetic.selection import Selection, load
from memetic.store.journal import UNFINISHED
from memetic.store.output import OutputFolder
from memetic.store.record import RECORD

CHECKPOINT = "memetic.checkpoint"
JOURNAL = "memetic.scan"  # a folder
_CHECKPOINT_FILES = (CHECKPOINT, CHECKPOINT + UNFINISHED)


def finished_before(folder: OutputFolder, data: Rows, settings: dict[str, Any]) -> Selection | None:
    """The folder's result, if its run has ended. A result of other data or settings is refused."""
    if (folder.path / CHECKPOINT).exists() or not folder.earlier:
        return None
    stored = load(folder.path)
    options = options_of(stored)
    wanted = vars(Options()) | settings
    changed = [name for name, value in vars(options).items() if value != wanted[name]]
    digest = as_rows(data.X, data.y, **by_row(data), split=options.split, task=options.task).learnable().digest
    if stored.schema != data.schema or digest != stored.data_digest:
        changed.append("the data")
    if changed:
        raise InputError(f"cannot resume in {folder.path}: changed since that run: {', '.join(changed)}")
    return None if stored.stop_reason == "interrupted" else stored


def holds_run(folder: Path) -> bool:
    return (folder / JOURNAL).is_dir() or any((folder / name).is_file() for name in (*_CHECKPOINT_FILES, RECORD))


@contextmanager
def afresh(clear: Callable[[], object], keeps: bool) -> Iterator[None]:
    """Unless a run `keeps` saved work, it starts without any, and if refused leaves none in the way of a retry."""
    if not keeps:
        clear()
    try:
        yield
    except InputError as error:
        if not (keeps or isinstance(error, MachineError)):
            clear()
        raise


def clear_journal(folder: Path) -> None:
    shutil.rmtree(folder / JOURNAL, ignore_errors=True)


def clear_checkpoint(folder: Path) -> None:
    for name in _CHECKPOINT_FILES:
        (folder / name).unlink(missing_ok=True)
