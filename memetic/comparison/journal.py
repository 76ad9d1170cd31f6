"""The finished runs of a comparison, kept in a file so that it can resume."""

import json
from pathlib import Path
from typing import Any

from memetic.comparison.outcome import Outcome, Skip
from memetic.data.errors import InputError

KIND = "memetic comparison 1"


class Journal:
    """Without a `path`, it only remembers. Its file is replaced at one stroke after each run."""

    def __init__(self, path: Path | None, resume: bool) -> None:
        self.path = path
        self.identity: dict[str, Any] = {}
        self.outcomes: dict[tuple[str, int | None, int], Outcome] = {}
        self.skips: dict[tuple[str, int | None], Skip] = {}
        if resume and path is not None and path.exists():
            self._read(path)

    def claim(self, identity: dict[str, Any]) -> None:
        """Refuse to mix runs of different data or settings. What the earlier runs did not have may be new."""
        if changed := [name for name, value in identity.items() if self.identity.get(name, value) != value]:
            raise InputError(f"cannot resume from {self.path}: changed since that run: {', '.join(changed)}")
        self.identity |= identity

    def add(self, *records: Outcome | Skip) -> None:
        self._remember(*records)
        if self.path is not None:
            outcomes, skips = list(map(vars, self.outcomes.values())), list(map(vars, self.skips.values()))
            stored = {"kind": KIND, "identity": self.identity, "outcomes": outcomes, "skips": skips}
            unfinished = self.path.with_name(f"{self.path.name}.part")
            unfinished.write_text(json.dumps(stored), encoding="ascii")
            unfinished.replace(self.path)

    def _remember(self, *records: Outcome | Skip) -> None:
        for record in records:
            if isinstance(record, Skip):
                self.skips[record.method, record.size] = record
            else:
                self.outcomes[record.method, record.size, record.repeat] = record

    def _read(self, path: Path) -> None:
        try:
            stored = json.loads(path.read_bytes())
            if stored["kind"] != KIND:
                raise ValueError(stored["kind"])
            self.identity = dict(stored["identity"])
            self._remember(*(Outcome(**o) for o in stored["outcomes"]), *(Skip(**s) for s in stored["skips"]))
        except (KeyError, TypeError, ValueError):
            raise InputError(f"{path} is damaged, or is not the record of a comparison") from None
