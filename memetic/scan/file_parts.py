"""Files as parts. A text file is one part, and a Parquet file as many as its row groups allow."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from memetic.data.blocks import Block
from memetic.data.dataset import libsvm_rows
from memetic.data.errors import InputError
from memetic.data.formats import WHOLE, Format, Piece
from memetic.data.libsvm import LibsvmFile, libsvm_blocks, lines_at
from memetic.data.roles import Roles
from memetic.data.schema import Schema
from memetic.data.source import CHANGED, Source, naming
from memetic.data.types import Array
from memetic.scan.parts import RawBlock, Strata


class Stamp(NamedTuple):
    """What shows that a file was rewritten. Copying and moving can keep the time of writing, but not that of change."""

    n_bytes: int
    written: int
    changed: int

    @classmethod
    def of(cls, path: Path) -> "Stamp":
        status = path.stat()
        return cls(status.st_size, status.st_mtime_ns, status.st_ctime_ns)


@dataclass(frozen=True)
class FilePart:
    """Of a LIBSVM file, unless a subclass reads it otherwise. Its excerpts are bytes."""

    name: str  # as the user gave it
    path: Path  # as a worker finds it
    stamp: Stamp  # of the file, when it was first seen
    kind: Format
    roles: Roles
    piece: Piece = WHOLE
    share: float = 1.0  # of the file

    @contextmanager
    def source(self) -> Iterator[Source]:
        with naming(self.name):
            source = Source(self.path)
            if self.path.stat().st_size != self.stamp.n_bytes:  # a worker may have a copy, with times of its own
                raise InputError(CHANGED)
            yield source

    def require_unchanged(self) -> None:
        """For the machine that took the stamp."""
        if not self.path.exists() or Stamp.of(self.path) != self.stamp:
            raise InputError(f"{self.name}: {CHANGED}")

    def blocks(self) -> Iterator[RawBlock]:
        passed = 0
        with self.source() as source:
            for file in libsvm_blocks(source):
                if file.first_unlabelled:
                    raise InputError(file.first_unlabelled)
                rows = np.arange(passed, passed := passed + len(file.labels))
                yield RawBlock(rows[:, None], partial(_strata, file), partial(_encode, file))

    def extract(self, addresses: Array) -> bytes:
        with self.source() as source:
            return b"".join(lines_at(source, addresses[:, 0]))

    @property
    def keys(self) -> tuple[str, ...]:
        """The columns that its excerpts have from its folders' names, as `read_dataset` takes them."""
        return ()

    def join(self, excerpts: Sequence[bytes], folder: Path) -> Path:
        """Write excerpts of parts like this one as one file."""
        (folder / "rows.libsvm").write_bytes(b"".join(excerpts))
        return folder / "rows.libsvm"

    def locate(self, address: Array) -> str:
        return f"row {address[0] + 1}"

    def compared(self, earlier: Any) -> Any:
        """Refuse a file that is unlike what the `earlier` ones returned.

        Only files whose rows hold most of their indices can show that one counts them from 0 and another from 1.
        """
        with self.source() as source:
            entries = next(libsvm_blocks(source)).entries
        if 2 * entries.nnz <= entries.shape[0] * (entries.shape[1] - 1) or not entries.nnz:
            return earlier
        own = self.name, int(entries.indices.min()), entries.shape[1] - 1
        name, low, high = earlier or own
        if {low, own[1]} == {0, 1} and high - low == own[2] - own[1]:
            raise InputError(
                f"{self.name}: its indices run from {own[1]} to {own[2]}, but from {low} to {high} in {name}"
            )
        return earlier or own

    def peek(self) -> None:
        """Refuse a file that is empty, or damaged at its start."""
        with self.source() as source:
            next(libsvm_blocks(source))

    def pieces(self) -> Sequence["FilePart"]:
        return [self]


def _strata(file: LibsvmFile) -> Strata:
    values, codes = np.unique(file.labels, return_inverse=True)
    return values.tolist(), codes


def _encode(file: LibsvmFile, schema: Schema) -> Block:
    return Block(*libsvm_rows(file, schema, ignore_labels=False)[:3])
