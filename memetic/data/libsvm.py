"""LIBSVM files, read a block of lines at a time."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from io import TextIOWrapper
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from memetic.data.errors import InputError, NoRows
from memetic.data.libsvm_lines import describe_unlabelled, parse_block, token_at
from memetic.data.limits import MAX_CLASSES, MAX_LINE_LENGTH
from memetic.data.source import Source
from memetic.data.types import Array, Matrix

C_INT_MAX = 2**31 - 1

_BLOCK = 1 << 19  # characters; a block and its arrays stay in the processor's cache


@dataclass(frozen=True)
class LibsvmFile:
    """What a file holds, before an index base is chosen."""

    entries: Matrix  # column j is file index j; zeros are stored as written
    labels: Array  # float64; NaN where a row has none
    spellings: dict[float, str]  # how each label is first written
    first_unlabelled: str  # what to say of the first row without a label, if there is one
    svm_scale_reads: bool

    @property
    def index_base(self) -> int:
        return 0 if self.entries.nnz and self.entries.indices.min() == 0 else 1

    def take_matrix(self, base: int, width: int) -> tuple[Matrix, Array]:
        """Return the columns from index `base` on, and the file indices left outside. This uses up `entries`."""
        entries = self.entries
        outside = (entries.indices < base) | (entries.indices >= base + width)
        dropped = np.unique(entries.indices[outside][entries.data[outside] != 0])
        entries.data[outside] = 0
        entries.eliminate_zeros()
        entries.indices -= base
        kind = _index_type(max(width, entries.nnz))
        arrays = entries.data, entries.indices.astype(kind, copy=False), entries.indptr.astype(kind, copy=False)
        return csr_array(arrays, shape=(entries.shape[0], width)), dropped


def read_libsvm(source: Source) -> LibsvmFile:
    with source.open_text() as stream:
        file = _gather(_blocks(stream))
        is_plain = source.is_plain_file and stream.newlines in ("\n", "\r\n", ("\n", "\r\n"))
    if file is None:
        raise NoRows
    return replace(file, svm_scale_reads=file.svm_scale_reads and is_plain and source.encoding == "utf-8")


def libsvm_blocks(source: Source) -> Iterator[LibsvmFile]:
    """Yield one run of rows after another, each as if it were a file."""
    with source.open_text() as stream:
        parts = filter(None, (_gather([block]) for block in _blocks(stream)))
        if (first := next(parts, None)) is None:
            raise NoRows
        yield first
        yield from parts


def _gather(blocks: Iterable[tuple[bytes, int]]) -> LibsvmFile | None:
    # These grow in place, where joining a list of blocks would need the memory twice.
    labels, values = bytearray(), bytearray()
    indices: list[Array] = []
    ends = [np.zeros(1, np.int64)]
    spellings: dict[float, str] = {}
    unlabelled, largest, plain = "", 0, True
    for text, first_line in blocks:
        block = parse_block(text, first_line)
        largest = max(largest, int(block.indices.max(initial=0)))
        plain &= block.plain
        ends.append(block.ends + len(values) // 8)
        indices.append(block.indices.astype(_index_type(largest + 1)))
        labels += block.labels.data
        values += block.values.data
        if not unlabelled and len(gaps := np.flatnonzero(np.isnan(block.labels))):
            unlabelled = describe_unlabelled(text, block.starts[gaps[0]], first_line)
        if len(spellings) <= MAX_CLASSES:
            for label, row in zip(*np.unique(block.labels, return_index=True), strict=True):
                if label not in spellings and not np.isnan(label):
                    spellings[float(label)] = token_at(text, block.starts[row])
    if not labels:
        return None

    y = np.frombuffer(labels)
    kind = _index_type(max(largest + 1, len(values) // 8))
    arrays: tuple[Array, ...] = (
        np.frombuffer(values),
        np.concatenate(indices, dtype=kind),
        np.concatenate(ends, dtype=kind),
    )
    entries = csr_array(arrays, shape=(len(y), largest + 1))
    fits_c = largest < C_INT_MAX and bool(np.all((y == np.rint(y)) & (abs(y) <= C_INT_MAX)))
    ends_safely = entries.indptr[-1] > entries.indptr[-2]  # svm-scale can run past a last line that is only a label
    return LibsvmFile(entries, y, spellings, unlabelled, bool(plain and fits_c and ends_safely))


def copy_rows(source: Source, positions: Array, path: Path) -> None:
    """Write the data rows at ascending `positions`, as UTF-8 lines with their text unchanged."""
    with path.open("wb") as subset:
        subset.writelines(lines_at(source, positions))


def lines_at(source: Source, positions: Array) -> Iterator[bytes]:
    passed = 0
    with source.open_text() as stream:
        for text, _ in _blocks(stream):
            rows = [line for line in text.split(b"\n") if line.lstrip(b" \t")[:1] not in (b"", b"#")]
            first, last = np.searchsorted(positions, [passed, passed + len(rows)])
            yield from (rows[position - passed] + b"\n" for position in positions[first:last])
            passed += len(rows)
            if last == len(positions):
                return


def _blocks(stream: TextIOWrapper) -> Iterator[tuple[bytes, int]]:
    """Yield runs of whole lines, each with the number of its first."""
    line = 1
    while text := stream.read(_BLOCK):
        rest = "" if text.endswith("\n") else stream.readline(MAX_LINE_LENGTH)
        if len(text) - text.rfind("\n") - 1 + len(rest.rstrip("\n")) > MAX_LINE_LENGTH:
            line += text.count("\n")
            raise InputError(f"line {line}: longer than the limit of {MAX_LINE_LENGTH:,} characters")
        block = (text + rest).encode()
        yield block if block.endswith(b"\n") else block + b"\n", line
        line += int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))


def _index_type(size: int) -> type:
    return np.int32 if size <= C_INT_MAX else np.int64
