"""An input file that can be read more than once, whether it is plain, compressed or a pipe."""

import bz2
import gzip
import lzma
import os
import shutil
import sys
import tempfile
import weakref
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from io import TextIOWrapper
from pathlib import Path
from typing import IO, Any

from memetic.data.errors import InputError, writing_to_scratch

CHANGED = "the file has changed since it was first read"

_DECOMPRESSORS: dict[bytes, Callable[..., Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "cp1252")
_LOOK = 1 << 21  # bytes


class Source:
    """The bytes behind a path, or behind standard input for `-`. They stay readable if the file is moved or deleted."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)
        with _reporting():
            if os.fspath(path) == "-":
                self._file, is_file = _spooled(sys.stdin.buffer), False
            elif is_file := self.path.is_file():
                self._file = self.path.open("rb")
            else:
                with self.path.open("rb") as pipe:
                    self._file = _spooled(pipe)
            weakref.finalize(self, self._file.close)
            self._stamp = self._current_stamp()
            start = self._file.read(8)
        self._decompress = next((opener for magic, opener in _DECOMPRESSORS.items() if start.startswith(magic)), None)
        self.is_plain_file = is_file and self._decompress is None  # another program finds these bytes under this name

    @property
    def suffix(self) -> str:
        """The extension in lower case, less that of the compression."""
        suffixes = [suffix.lower() for suffix in self.path.suffixes]
        return next((suffix for suffix in reversed(suffixes) if suffix not in (".gz", ".bz2", ".xz")), "")

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """Open the decompressed bytes at their start. Only the stream that was opened last may be read."""
        if self._current_stamp() != self._stamp:
            raise InputError(CHANGED)
        with _reporting(), open(self._file.fileno(), "rb", closefd=False) as stream:
            stream.seek(0)
            yield self._decompress(stream) if self._decompress else stream

    @cached_property
    def encoding(self) -> str:
        """One of `_ENCODINGS`. A start of plain ASCII shows nothing, whatever charset its cells speak of."""
        if (start := self.head(_LOOK + 1)).isascii():
            return "utf-8"
        import chardet  # slow to load

        found = chardet.detect(start, max_bytes=_LOOK, include_encodings=_ENCODINGS, compat_names=False)
        return found["encoding"] or "cp1252"  # it takes Ctrl-A separators for binary data

    @contextmanager
    def open_text(self, newline: str | None = None) -> Iterator[TextIOWrapper]:
        """Open as text, without its byte order mark."""
        encoding = self.encoding
        with self.open() as stream:
            yield TextIOWrapper(stream, encoding, newline=newline)

    def head(self, size: int) -> bytes:
        with self.open() as stream:
            return stream.read(size)

    def _current_stamp(self) -> tuple[int, int]:
        status = os.fstat(self._file.fileno())
        return status.st_size, status.st_mtime_ns


@contextmanager
def naming(path: str | os.PathLike[str]) -> Iterator[None]:
    """Put the file's name before every refusal raised inside."""
    try:
        yield
    except InputError as error:
        name = "standard input" if os.fspath(path) == "-" else os.fspath(path)
        raise type(error)(f"{name if name.isprintable() else repr(name)}: {error}") from error.__cause__


@contextmanager
def _reporting() -> Iterator[None]:
    try:
        yield
    except UnicodeDecodeError as error:
        raise InputError("the text is damaged, or in an encoding that is not read; save it as UTF-8") from error
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        raise InputError(f"cannot be read: {getattr(error, 'strerror', None) or error}") from error


def _spooled(pipe: IO[bytes]) -> IO[bytes]:
    """Copy a pipe to a nameless file, which vanishes with the process however that ends."""
    with writing_to_scratch():
        spool = tempfile.TemporaryFile()  # noqa: SIM115
        shutil.copyfileobj(pipe, spool)
        spool.seek(0)
    return spool
