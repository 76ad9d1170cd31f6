"""DATA as `select` reads it where that is several files, or one that is too large to hold."""

from argparse import Namespace
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from memetic.cli.progress import Tell
from memetic.cli.resuming import JOURNAL
from memetic.data.roles import Roles
from memetic.data.rows import Rows
from memetic.data.schema import Schema
from memetic.evolution.cluster import connected
from memetic.scan.files import Files, claim_journals
from memetic.scan.opening import is_too_large, open_parts
from memetic.scan.parts import WorkingSet, take_everything
from memetic.scan.paths import find_files, is_one_file
from memetic.scan.working_set import WORKING_ROWS, scan
from memetic.selection import StoredSelection


def needs_scan(args: Namespace, source: StoredSelection | None) -> bool:
    """`--from` reads DATA as the run of `source` did."""
    return not is_one_file(args.names) or (bool(source.working_rows) if source else is_too_large(args.data))


@dataclass
class Scanner:
    """Is called as `read_dataset` is. The first call scans, and any later one reads the same rows again."""

    args: Namespace
    source: StoredSelection | None
    seed: int
    folder: Path
    tell: Tell
    _found: tuple[Files, WorkingSet] | None = None

    def __call__(self, _: str, schema: Schema | None = None, ignore_labels: bool = False, **roles: Any) -> Rows:
        files, working = self._found = self._found or self._scan(Roles(**roles))
        return files.rows(working, Roles(**roles), schema, ignore_labels)

    def store(self, folder: Path) -> None:
        """Write what `--from` needs to find the working set again."""
        assert self._found is not None
        self._found[0].store(self._found[1], folder)

    def _scan(self, roles: Roles) -> tuple[Files, WorkingSet]:
        args, source, parts = self.args, self.source, open_parts(find_files(self.args.names), roles)
        if source is not None:
            files = Files(parts, self.tell)
            working = files.fetch(source.folder, source.schema.task) if source.working_rows else take_everything(files)
            return files, working
        stamps = [[str(part.path), *part.stamp] for part in parts]
        identity = vars(roles) | {"the data": stamps, "the seed": self.seed, "the working set's size": WORKING_ROWS}
        with nullcontext() if args.scheduler is None else connected(args.scheduler) as client:
            files = Files(parts, self.tell, client, claim_journals(self.folder / JOURNAL, identity))
            return files, scan(files, self.seed, args.jobs, args.verify, self.tell)
