"""An output folder that is checked before the work, and whose files change only once all new ones are written."""

import os
import shutil
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from itertools import count, takewhile
from pathlib import Path

from memetic.data.errors import InputError, writing_to

STAGE, REPLACED, LOCK = ".unfinished", ".unfinished-replaced", ".unfinished-lock"
PROBE_BYTES = 1 << 18


@dataclass(frozen=True)
class OutputFolder:
    """Write the files into `stage`, then `publish` them."""

    path: Path
    earlier: frozenset[str]  # the files there that an earlier run wrote

    @property
    def stage(self) -> Path:
        return self.path / STAGE

    def require_free(self, names: Iterable[str]) -> None:
        """Refuse names whose writing would replace a file of the user's."""
        if taken := [name for name in names if name not in self.earlier and os.path.lexists(self.path / name)]:
            raise InputError(
                f"{self.path / taken[0]} is not known to be from an earlier run; move it, or choose another folder"
            )

    def publish(self, first: str | None = None) -> None:
        """Put the staged files in the place of the earlier ones, all or none. `first` lists the others."""
        names = sorted(os.listdir(self.stage), key=lambda name: name != first)  # noqa: PTH208
        self.require_free(names)
        replaced = self.path / REPLACED
        with ExitStack() as undo:
            replaced.mkdir()
            undo.callback(_restore, self.path)
            for name in sorted(self.earlier, key=lambda name: name != first):
                with suppress(FileNotFoundError):
                    (self.path / name).replace(replaced / name)
            for name in names:
                undo.callback((self.path / name).unlink, missing_ok=True)
                (self.stage / name).replace(self.path / name)
            replaced.replace(self.stage / REPLACED)  # the one step that makes the new result final
            undo.pop_all()


def new_folder(name: str) -> Path:
    """Make the folder `name`, or else the first of `name-2`, `name-3` and so on that is free."""
    numbers = count(2)
    path = Path(name)
    with writing_to(path):
        while True:
            with suppress(FileExistsError):
                path.mkdir()
                return path
            path = Path(f"{name}-{next(numbers)}")


@contextmanager
def claim_folder(
    path: Path | None, *, default: str = "", refusal: str | None, earlier: Callable[[Path], Collection[str]]
) -> Iterator[OutputFolder]:
    """Hold the folder `path`, or a new one named after `default`. If nothing is left in it, nothing is left of it.

    A folder that is not empty is refused with the advice `refusal`, unless that is None. `earlier(path)` then names
    the files in it that may be replaced.
    """
    with ExitStack() as undo:
        if path is None:
            path = new_folder(default)
            made = [path]
        else:
            made = list(takewhile(lambda folder: not os.path.lexists(folder), [path, *path.parents]))
        with writing_to(path):
            undo.callback(_remove_if_empty, made)
            if path.exists() and not path.is_dir():
                raise InputError(f"{path} is a file, and the output needs a folder")
            path.mkdir(parents=True, exist_ok=True)
            undo.enter_context(_locked(path))
            _restore(path)
            present = {entry.name for entry in path.iterdir()} - {STAGE, LOCK}
            if present and refusal is not None:
                raise InputError(f"the folder {path} is not empty; {refusal}")
            folder = OutputFolder(path, frozenset(present.intersection(earlier(path))))
            shutil.rmtree(folder.stage, ignore_errors=True)
            folder.stage.mkdir()
            undo.callback(shutil.rmtree, folder.stage, ignore_errors=True)
            _probe(folder.stage / "probe")
        yield folder


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a file to write, which then takes the place of `path` at one stroke."""
    target = path.resolve()
    unfinished = target.with_name(f".memetic-{os.getpid()}.part")
    with writing_to(path):
        if target.exists():
            target.open("a").close()  # a read-only file is refused, not replaced
        try:
            yield unfinished
            if target.exists():
                unfinished.chmod(target.stat().st_mode)
            unfinished.replace(target)
        finally:
            unfinished.unlink(missing_ok=True)


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    """The lock ends with the process, however that ends."""
    from filelock import FileLock, Timeout  # slow to load, and predicting needs none

    lock = FileLock(path / LOCK)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise InputError(f"the folder {path} is in use by another run") from None
    try:
        yield
    finally:
        with suppress(OSError):  # on Windows, releasing removes it
            (path / LOCK).unlink()
        lock.release()


def _restore(path: Path) -> None:
    """Put back the earlier result, if its replacement failed or was killed half way."""
    if (path / REPLACED).is_dir():
        for file in (path / REPLACED).iterdir():
            file.replace(path / file.name)
        (path / REPLACED).rmdir()


def _probe(path: Path) -> None:
    path.write_bytes(bytes(PROBE_BYTES))
    path.unlink()


def _remove_if_empty(folders: list[Path]) -> None:
    for folder in folders:
        with suppress(OSError):
            folder.rmdir()
