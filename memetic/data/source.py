"""An input file that can be read more than once, whether it is plain, compressed or a pipe."""

import bz2
import codecs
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
from functools import cached_property, partial
from io import TextIOWrapper
from itertools import islice
from pathlib import Path
from typing import IO, Any

from charset_normalizer import from_bytes

from memetic.data.errors import InputError

_DECOMPRESSORS: dict[bytes, Callable[..., Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
# In order of preference. The library's own ranking takes some short UTF-8 files for Windows-1252.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_SAMPLE, _MOST_SAMPLES = 1 << 18, 64
_NOT_ASCII = bytes(range(128, 256))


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
            raise InputError("the file has changed since it was first read")
        with _reporting(), open(self._file.fileno(), "rb", closefd=False) as stream:
            stream.seek(0)
            yield self._decompress(stream) if self._decompress else stream

    @cached_property
    def encoding(self) -> str:
        with self.open() as stream:
            samples = islice(iter(partial(stream.read, _SAMPLE), b""), _MOST_SAMPLES)
            sample = next((sample for sample in samples if not sample.isascii()), b"")  # ASCII tells nothing
        if len(sample) == _SAMPLE:  # never half a character
            sample = sample[: len(sample.rstrip(_NOT_ASCII)) // 2 * 2]
        matches = from_bytes(sample, cp_isolation=_ENCODINGS, threshold=10)
        return min((match.encoding for match in matches), key=_ENCODINGS.index, default="utf_8")

    @property
    def is_bare_utf_8(self) -> bool:
        return self.encoding == "utf_8" and self.head(3) != codecs.BOM_UTF8

    @contextmanager
    def open_text(self, newline: str | None = None) -> Iterator[TextIOWrapper]:
        """Open as text, without its byte order mark."""
        encoding = self.encoding.replace("utf_8", "utf_8_sig")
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
    spool = tempfile.TemporaryFile()  # noqa: SIM115
    shutil.copyfileobj(pipe, spool)
    spool.seek(0)
    return spool
