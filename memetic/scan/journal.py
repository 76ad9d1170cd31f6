"""The excerpts of the parts that are done, on disk, so that a run goes on after the last of them."""

import json
import shutil
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from memetic.data.errors import InputError, writing_to
from memetic.scan.parts import Excerpt


class Journal:
    def __init__(self, folder: Path, identity: dict[str, Any]) -> None:
        """Refuses a folder that was written under another `identity`."""
        self._folder, record = folder, folder / "identity.json"
        try:
            earlier = json.loads(record.read_bytes())
        except (FileNotFoundError, ValueError):
            shutil.rmtree(folder, ignore_errors=True)
            with writing_to(folder.parent):
                folder.mkdir()
                record.write_text(json.dumps(identity))
            return
        if changed := [name for name, value in json.loads(json.dumps(identity)).items() if earlier.get(name) != value]:
            raise InputError(f"cannot resume in {folder.parent}: changed since that run: {', '.join(changed)}")

    def load(self, step: str, number: int) -> Excerpt | None:
        """None also for one that was cut off, whose part is then read again."""
        try:
            with (self._folder / f"{step}-{number}.npz").open("rb") as file, np.load(file) as archive:
                n_rows, *arrays, cells = (archive[name] for name in Excerpt._fields)
        except (BadZipFile, EOFError, FileNotFoundError, KeyError, ValueError):
            return None
        return Excerpt._make([int(n_rows), *arrays, cells.tobytes()])

    def save(self, step: str, number: int, excerpt: Excerpt) -> None:
        arrays = excerpt._replace(cells=np.frombuffer(excerpt.cells, np.uint8))._asdict()
        with writing_to(self._folder.parent):
            np.savez(self._folder / f"{step}-{number}.npz", **arrays)
