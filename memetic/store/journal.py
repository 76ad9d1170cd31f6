"""Work that is done, kept in a file so that a search, a scan or a comparison can resume."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar
from zipfile import BadZipFile, is_zipfile

import numpy as np

from memetic.data.errors import InputError
from memetic.data.types import Array

UNFINISHED = ".part"  # after the file's name

Work = TypeVar("Work")


class Damaged(InputError):
    """A journal cannot be read."""


class Journal:
    """A record in JSON's types, and any arrays. The file is JSON or, with arrays, an .npz archive that holds it.

    Without a `path`, nothing is kept. Unless it is to `resume`, a file that is there is ignored, and later replaced.
    """

    def __init__(self, path: Path | None, subject: str, resume: bool = True) -> None:
        self.path, self.subject, self.kind = path, subject, kind_of(subject)
        self.identity: dict[str, Any] = {}  # of the data and options
        self._found: dict[str, Any] = {}
        if resume and path is not None and path.exists():
            with self._reading():
                self._found = _load(path)
                if self._found["kind"] != self.kind:
                    raise ValueError(self._found["kind"])
                self.identity = dict(self._found["identity"])

    def claim(self, identity: dict[str, Any]) -> None:
        """Refuse to mix work on different data or options. What the earlier work did not have may be new."""
        identity = json.loads(json.dumps(identity, default=str))  # a label may be a date
        if changed := [name for name, value in identity.items() if self.identity.get(name, value) != value]:
            raise InputError(f"cannot resume from {self.path}: changed since that run: {', '.join(changed)}")
        self.identity |= identity

    def read(self, decode: Callable[[dict[str, Any]], Work]) -> Work | None:
        """What `decode` makes of the record and arrays that were found, by their names; None if there was no file."""
        with self._reading():
            return decode(self._found) if self._found else None

    def write(self, record: dict[str, Any], arrays: dict[str, Array] | None = None) -> None:
        """Replace the file at one stroke."""
        if self.path is None:
            return
        text = json.dumps({"kind": self.kind, "identity": self.identity} | record).encode()
        unfinished = self.path.with_name(self.path.name + UNFINISHED)
        with unfinished.open("wb") as file:
            if arrays:
                members: dict[str, Any] = arrays | {"record": np.frombuffer(text, np.uint8)}
                np.savez(file, **members)
            else:
                file.write(text)
        unfinished.replace(self.path)

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except (BadZipFile, EOFError, IndexError, KeyError, TypeError, ValueError):
            raise Damaged(
                f"{self.path} is damaged, or is not the record of a {self.subject} that this release can resume; "
                "remove it to start again"
            ) from None


def kind_of(subject: str) -> str:
    """What a file says that it is."""
    return f"memetic {subject} 1"


def _load(path: Path) -> dict[str, Any]:
    if not is_zipfile(path):
        return dict(json.loads(path.read_bytes()))
    with path.open("rb") as file, np.load(file) as archive:
        return dict(archive) | dict(json.loads(archive["record"].tobytes()))
