"""Scanning files. What is drawn is written as one small file of their kind, and read as any other."""

import shutil
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar
from zipfile import BadZipFile

import numpy as np

from memetic.data.counters import find_counters
from memetic.data.dataset import read_rows
from memetic.data.errors import InputError, writing_to, writing_to_scratch
from memetic.data.libsvm import libsvm_blocks
from memetic.data.roles import Roles
from memetic.data.rows import Rows
from memetic.data.schema import Schema
from memetic.data.source import Source
from memetic.data.types import Array
from memetic.scan.file_parts import FilePart
from memetic.scan.parts import LOOK_ROWS, Excerpt, Work, WorkingSet, excerpt_of
from memetic.store.journal import Damaged, Journal

DRAWN = "drawn.npz"  # in a result's folder: where its working set's rows are
TASKS_AHEAD = 4  # for each of the cluster's threads

Value = TypeVar("Value")


@dataclass(frozen=True, eq=False)
class Files:
    parts: list[FilePart]
    tell: Callable[[str], object] = bool
    client: Any = None  # of dask.distributed
    journals: Path | None = None  # the folder that `claim_journals` has checked

    @property
    def sizes(self) -> list[float]:
        return [part.stamp.n_bytes * part.share for part in self.parts]

    def run(self, step: str, works: Sequence[Work]) -> list[Excerpt]:
        excerpts: list[Excerpt] = []
        while saved := self._saved(step, len(excerpts)):
            excerpts.append(saved)
        numbers = {name: at for at, name in enumerate(dict.fromkeys(part.name for part in self.parts), 1)}
        total, within = sum(each.n_rows for each in excerpts), 0

        def count(n_rows: int) -> None:
            nonlocal within
            within, name = within + n_rows, self.parts[len(excerpts)].name
            self.tell(f"{step} file {numbers[name]:,} of {len(numbers):,}, after {total + within:,} rows: {name}")

        tasks = [partial(excerpt_of, *pair, *[count] * (not self.client)) for pair in zip(self.parts, works)]  # noqa: B905
        results = in_order(tasks[len(excerpts) :], self.client)
        while len(excerpts) < len(tasks):
            count(0)
            try:
                excerpt = next(results)
            finally:  # also if the change has made the part unreadable
                self.parts[len(excerpts)].require_unchanged()
            excerpts.append(excerpt)
            total, within = total + excerpts[-1].n_rows, 0
            self._save(step, len(excerpts) - 1, excerpt)
        return excerpts

    def learn(self, excerpts: Sequence[Excerpt]) -> Rows:
        return self._read(excerpts, self.parts[0].roles, is_sample=True)

    def rows(
        self, working: WorkingSet, roles: Roles, schema: Schema | None = None, ignore_labels: bool = False
    ) -> Rows:
        """As `read_dataset` gives it."""
        roles = replace(roles, task=working.task or roles.task)
        data = self._read(working.excerpts, roles, working.task is not None, schema, ignore_labels)
        positions, stands_for, file = working.positions, working.stands_for, data.file
        assert file is not None

        def copy_rows(rows: Array, path: Path) -> None:
            file.copy_rows(np.searchsorted(positions, rows), path)

        return replace(
            data,
            positions=positions[data.positions],
            stands_for=None if stands_for is None else stands_for[data.positions],
            file=file._replace(copy_rows=copy_rows, svm_scale_reads=False),
        )

    def fetch(self, folder: Path, task: str) -> WorkingSet:
        """The working set that `store` wrote of these files."""
        try:
            with (folder / DRAWN).open("rb") as file, np.load(file) as archive:
                sizes, ends, n_rows, counts, *by_row = (archive[f"arr_{at}"] for at in range(7))
        except (BadZipFile, EOFError, KeyError, ValueError):
            raise InputError(f"{folder / DRAWN} is damaged") from None
        if sizes.tolist() != self.sizes:
            raise InputError("these are not the files that the frontier was found on")
        fields = zip(n_rows.tolist(), *(np.split(each, ends[:-1]) for each in by_row), counts, strict=True)
        return WorkingSet(self.run("fetching", [partial(_given, Excerpt(*each)) for each in fields]), task)

    def store(self, working: WorkingSet, folder: Path) -> None:
        if working.task is None:
            return
        n_rows, *by_row, counts, _ = zip(*working.excerpts, strict=True)
        ends = np.cumsum([len(each) for each in by_row[0]])
        np.savez(folder / DRAWN, self.sizes, ends, n_rows, counts, *map(np.concatenate, by_row))

    def _saved(self, step: str, number: int) -> Excerpt | None:
        """None also for a damaged one, whose part is then read again."""

        def decode(stored: dict[str, Any]) -> Excerpt:
            n_rows, *arrays, cells = (stored[name] for name in Excerpt._fields)
            return Excerpt._make([int(n_rows), *arrays, cells.tobytes()])

        with suppress(Damaged):
            return Journal(self.journals and self.journals / f"{step}-{number}.npz", "scan").read(decode)
        return None

    def _save(self, step: str, number: int, excerpt: Excerpt) -> None:
        if self.journals:
            arrays = excerpt._replace(cells=np.frombuffer(excerpt.cells, np.uint8))._asdict()
            with writing_to(self.journals.parent):
                Journal(self.journals / f"{step}-{number}.npz", "scan", resume=False).write({}, arrays)

    def _read(
        self,
        excerpts: Sequence[Excerpt],
        roles: Roles,
        is_sample: bool,
        schema: Schema | None = None,
        ignore_labels: bool = False,
    ) -> Rows:
        first, ends = self.parts[0], np.cumsum([len(each.addresses) for each in excerpts])

        def origin(row: int) -> str:
            at = int(np.searchsorted(ends, row, side="right"))
            return f"{self.parts[at].name}: {self.parts[at].locate(excerpts[at].addresses[row - ends[at]])}"

        counting = _counting(self.parts[np.argmax(self.sizes)]) if is_sample and not schema else []
        roles = replace(roles, counters=list(map(str, counting)))
        with writing_to_scratch(), TemporaryDirectory(prefix="memetic-", ignore_cleanup_errors=True) as folder:
            source = Source(first.join([each.cells for each in excerpts], Path(folder)))
            data = read_rows(source, roles, schema, False, ignore_labels, origin, first.keys)
        unread = ["Folders such as year=2024 give columns to CSV and Parquet only."] * (
            first.kind in ("libsvm", "arff")
        )
        return replace(data, notices=data.notices + unread * bool(first.piece.constants))


def claim_journals(folder: Path, identity: dict[str, Any]) -> Path:
    """Refuse a folder that holds the excerpts of another scan. Where that cannot be told, they are removed."""
    path = folder / "identity.json"
    with suppress(Damaged):
        if (journal := Journal(path, "scan")).identity:
            journal.claim(identity)
            return folder
    shutil.rmtree(folder, ignore_errors=True)
    with writing_to(folder.parent):
        folder.mkdir()
        (journal := Journal(path, "scan")).claim(identity)
        journal.write({})
    return folder


def in_order(tasks: Iterable[Callable[[], Value]], client: Any) -> Iterator[Value]:
    """Run here, or on the workers of a dask.distributed `client`, which go only a little ahead of the reader."""
    pending: deque[Any] = deque()
    ahead = TASKS_AHEAD * max(1, sum(client.nthreads().values())) if client else 0
    for task in tasks:
        if not client:
            yield task()
            continue
        pending.append(client.submit(task, pure=False))
        if len(pending) > ahead:
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()


def _given(excerpt: Excerpt, blocks: object) -> Excerpt:
    return excerpt


def _counting(part: FilePart) -> list[Any]:
    """The names or indices of the columns that count the first rows."""
    if part.kind == "libsvm":
        with part.source() as source:
            return list(find_counters(next(libsvm_blocks(source)).entries))
    from memetic.scan.table_parts import TextPart, row_numbers

    assert isinstance(part, TextPart)
    return row_numbers(part.start(LOOK_ROWS)[1])
