"""The errors that are told in one line."""

import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path


class InputError(ValueError):
    """Data or settings that cannot be used. The message is one line, and names the cause."""


class UnknownLabels(InputError):
    """A later file has labels that training did not have."""


class NoRows(InputError):
    """One file among many may be empty."""

    def __init__(self, message: str = "the file has no data rows") -> None:
        super().__init__(message)


class MachineError(InputError):
    """A disk or the cluster has failed, not the data, so what is done so far is worth keeping."""


@contextmanager
def writing_to(place: Path | str) -> Iterator[None]:
    """Tell a full disk or a lack of permission as a refusal."""
    try:
        yield
    except OSError as error:
        file = f" ({Path(error.filename).name})" if isinstance(error, PermissionError) and error.filename2 else ""
        raise MachineError(f"cannot write to {place}{file}: {error.strerror or error}") from error


def writing_to_scratch() -> AbstractContextManager[None]:
    return writing_to(f"the temporary folder {tempfile.gettempdir()} (TMPDIR names another)")
