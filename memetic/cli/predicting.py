"""The work of `predict`."""

import io
import os
import sys
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from memetic.cli.confusion import describe_predictions
from memetic.cli.terminal import indented, printable, show
from memetic.data.dataset import Dataset, read_dataset
from memetic.data.errors import InputError, UnknownLabels
from memetic.data.spreadsheet import write_csv
from memetic.data.types import Matrix
from memetic.selection.folder.loading import StoredSelection, load
from memetic.selection.folder.output import writing_to
from memetic.selection.folder.record import recorded_files

DEVICE_FOLDERS = (Path("/dev"), Path("/dev/fd"))  # /dev/stdout may lead to a file that is being appended to


def predict(args: Namespace) -> int:
    stored = load(args.folder)
    refuse_to_replace_input(args)
    with destination(args.output) as write:
        data = read_rows(args, stored)
        scaled = stored.scaler.transform(data.X)
        predicted = stored.model.predict(scaled)
        write(_as_text(args, stored, scaled, stored.schema.spell_all(predicted)))
    if not args.quiet and (data.y is not None or data.notices):
        scores = [] if data.y is None else describe_predictions(stored, data, scaled, predicted)
        show([*scores, ["Notes", *indented(data.notices)] if data.notices else []], sys.stderr)
    return 0


def read_rows(args: Namespace, stored: StoredSelection) -> Dataset:
    try:
        return read_dataset(args.data, schema=stored.schema, keep_unlabelled=True, ignore_labels=args.ignore_labels)
    except UnknownLabels as error:
        raise InputError(f"{error}; --ignore-labels leaves them unread") from error


def _as_text(args: Namespace, stored: StoredSelection, scaled: Matrix, labels: list[str]) -> str:
    names = stored.schema.spell_all(stored.classes)
    header, columns = [], []
    if args.decision_values:
        header += [f"decision({name})" for name in (names[1:] if len(names) == 2 else names)]
        columns.append(stored.model.decision_function(scaled))
    if args.probabilities:
        header += [f"p({name})" for name in names]
        columns.append(stored.model.predict_proba(scaled))
    text = io.StringIO()
    if columns:
        rows = zip(labels, np.column_stack(columns).tolist(), strict=True)
        write_csv(text, [["label", *header]])
        write_csv(text, ([label, *map("{:.7g}".format, values)] for label, values in rows))
    elif args.output is not None and args.output.suffix.lower() == ".csv":
        write_csv(text, zip(labels))
    else:
        one_line = {name: name if name.splitlines() == [name] else printable(name) for name in names}
        text.writelines(f"{one_line[label]}\n" for label in labels)
    return text.getvalue()


def refuse_to_replace_input(args: Namespace) -> None:
    if args.output is not None and args.output.is_file():
        inputs = [Path(args.data), *(args.folder / name for name in recorded_files(args.folder))]
        if any(path.exists() and path.samefile(args.output) for path in inputs):
            raise InputError(f"-o {args.output} would replace the data or a file of the selection; choose another")


@contextmanager
def destination(path: Path | None) -> Iterator[Callable[[str], object]]:
    """Give a function to call with the whole text. A file is found writable first, and replaced at one stroke."""
    if path is None:
        yield _to_standard_output
    elif path.parent in DEVICE_FOLDERS or (path.exists() and not path.is_file()):
        with writing_to(path), path.open("a", encoding="utf-8") as device:
            yield device.write
    else:
        target = path.resolve()
        unfinished = target.with_name(f".memetic-{os.getpid()}.part")
        with writing_to(path):
            if target.exists():
                target.open("a").close()  # a read-only file is refused, not replaced
            unfinished.touch()
            try:
                yield lambda text: unfinished.write_text(text, encoding="utf-8")
                if target.exists():
                    unfinished.chmod(target.stat().st_mode)
                unfinished.replace(target)
            finally:
                unfinished.unlink(missing_ok=True)


def _to_standard_output(text: str) -> None:
    if sys.stdout.isatty():
        text = "\n".join(map(printable, text.split("\n")))
    sys.stdout.buffer.write(text.encode())
    sys.stdout.flush()
