"""What `--resume` finds in a folder. The search itself keeps, checks and continues the checkpoint."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from inspect import signature
from pathlib import Path
from typing import Any

from memetic.data.dataset import Dataset
from memetic.data.errors import InputError, MachineError
from memetic.selection.folder.loading import StoredSelection, load
from memetic.selection.folder.output import OutputFolder
from memetic.selection.folder.record import RECORD
from memetic.selection.options import Options
from memetic.selection.result import Selection
from memetic.selection.subset import select_subset
from memetic.selection.task import check_training

CHECKPOINT = "memetic.checkpoint"
JOURNAL = "memetic.scan"  # a folder
_CHECKPOINT_FILES = (CHECKPOINT, f"{CHECKPOINT}.part")


def finished_before(folder: OutputFolder, data: Dataset, settings: dict[str, Any]) -> Selection | None:
    """The folder's result, if its run has ended. A result of other data or settings is refused."""
    if (folder.path / CHECKPOINT).exists() or not folder.earlier:
        return None
    stored = load(folder.path)
    options = options_of(stored)
    wanted = {name: parameter.default for name, parameter in signature(select_subset).parameters.items()} | settings
    changed = [name for name, value in vars(options).items() if value != wanted[name]]
    digest = check_training(
        data.X, data.y, data.weights, options, data.groups, data.times, None, data.stands_for
    ).digest
    if stored.schema != data.schema or digest != stored.data_digest:
        changed.append("the data")
    if changed:
        raise InputError(f"cannot resume in {folder.path}: changed since that run: {', '.join(changed)}")
    return None if stored.stop_reason == "interrupted" else stored


def options_of(stored: StoredSelection) -> Options:
    """Loading leaves them unchecked, because predicting does not need them."""
    try:
        return Options.from_plain(stored.options)
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"{stored.folder / RECORD} has options that are damaged or unknown: {error}") from error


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
