"""Where `predict` and `transform` write. Nothing arrives there unless all of it does."""

import shutil
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO

from memetic.cli.terminal import printable
from memetic.data.errors import InputError, writing_to, writing_to_scratch
from memetic.scan.paths import find_files, is_one_file
from memetic.store.output import replacing
from memetic.store.record import recorded_files

DEVICE_FOLDERS = (Path("/dev"), Path("/dev/fd"))  # /dev/stdout may lead to a file that is being appended to
HELD_IN_MEMORY = 1 << 24  # bytes; more wait in a temporary file


@contextmanager
def destination(args: Namespace) -> Iterator[IO[str]]:
    """Give a stream for `args.output`. A file is found writable first, and replaced at one stroke."""
    path = args.output
    if path is None:
        with _spool() as held:
            with writing_to_scratch():
                yield held
                held.seek(0)
            lines = (printable(line[:-1]) + "\n" for line in held) if sys.stdout.isatty() else held
            sys.stdout.buffer.writelines(map(str.encode, lines))
            sys.stdout.flush()
    elif path.parent in DEVICE_FOLDERS or (path.exists() and not path.is_file()):
        with writing_to(path), path.open("a", encoding="utf-8", newline="") as device, _spool() as held:
            with writing_to_scratch():
                yield held
                held.seek(0)
            shutil.copyfileobj(held, device)
    else:
        _refuse_to_replace_input(args)
        with replacing(path) as unfinished, unfinished.open("w", encoding="utf-8", newline="") as file:
            yield file


def _spool() -> IO[str]:
    return SpooledTemporaryFile(HELD_IN_MEMORY, "w+", encoding="utf-8", newline="\n")


def _refuse_to_replace_input(args: Namespace) -> None:
    names = args.names if is_one_file(args.names) else [file.name for file in find_files(args.names)]
    inputs = [*map(Path, names), *(args.folder / name for name in recorded_files(args.folder))]
    if args.output.is_file() and any(path.exists() and path.samefile(args.output) for path in inputs):
        raise InputError(f"-o {args.output} would replace the data or a file of the selection; choose another")
