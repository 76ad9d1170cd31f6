"""The command `predict`."""

import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from io import StringIO
from itertools import chain
from typing import IO, Any

import numpy as np

from memetic.cli.destination import destination
from memetic.cli.tallies import Misses, Tally
from memetic.cli.terminal import indented, printable, show
from memetic.data.blocks import Block, read_blocks
from memetic.data.errors import InputError, UnknownLabels
from memetic.data.formats import WHOLE, Piece
from memetic.data.roles import Roles
from memetic.data.spreadsheet import write_csv
from memetic.data.types import Array, Matrix
from memetic.result import Suspects
from memetic.scan.file_parts import FilePart
from memetic.scan.files import in_order
from memetic.scan.opening import open_parts
from memetic.scan.paths import find_files, is_one_file
from memetic.selection import StoredSelection, load
from memetic.svm.explanation import explain

MOST_NOTICES = 20
N_NAMED = 3  # rows on each side of an explanation


def run(args: Namespace) -> int:
    stored = load(args.folder)
    _require_fitting_flags(args, stored)
    tally, notices = _tally(args, stored), list[str]()
    with destination(args) as output:
        if header := _header(args, stored):
            write_csv(output, [[stored.task.target_name, *header]])
        if args.scheduler is None:
            _predict_blocks(args, stored, read_rows(args, stored, notices), tally, output)
        else:
            _predict_on_cluster(args, stored, tally, notices, output)
    if not args.quiet and (sections := tally.describe() + [["Notes", *indented(notices)]] * bool(notices)):
        show(sections, sys.stderr)
    return 0


def read_rows(args: Namespace, stored: StoredSelection, notices: list[str]) -> Iterator[Block]:
    if is_one_file(args.names):
        yield from _read_piece(args, stored, args.data, WHOLE, notices)
        return
    for part in _parts(args):
        yield from _read_piece(args, stored, part.name, part.piece, own := list[str]())
        _gather(notices, part, own)


def _parts(args: Namespace) -> list[FilePart]:
    return open_parts(find_files(args.names), Roles(), must_match=False)


def _gather(notices: list[str], part: FilePart, own: list[str]) -> None:
    notices += [f"{part.name}: {notice}" for notice in own]
    notices[MOST_NOTICES:] = ["and more"] * (len(notices) > MOST_NOTICES)


def _tally(args: Namespace, stored: StoredSelection) -> Any:
    return Tally(stored) if len(stored.classes) else Misses(stored, args.interval)


def _predict_blocks(
    args: Namespace, stored: StoredSelection, blocks: Iterable[Block], tally: Any, output: IO[str]
) -> None:
    for block in blocks:
        scaled = stored.scaler.transform(block.X)
        predicted = stored.model.predict(scaled)
        _write(args, stored, scaled, predicted, output)
        if not args.quiet:
            tally.add(block, scaled, predicted)


def _predict_on_cluster(
    args: Namespace, stored: StoredSelection, tally: Any, notices: list[str], output: IO[str]
) -> None:
    from memetic.evolution.cluster import connected

    parts, stored = _parts(args), replace(stored, frontier=[], held_out=np.empty(0), suspects=Suspects())
    with connected(args.scheduler) as client:
        results = in_order((partial(_predict_part, args, stored, part) for part in parts), client)
        for part, (text, own_tally, own_notices) in zip(parts, results, strict=True):
            output.write(text)
            tally.merge(own_tally)
            _gather(notices, part, own_notices)


def _predict_part(args: Namespace, stored: StoredSelection, part: FilePart) -> tuple[str, Any, list[str]]:
    output, tally, notices = StringIO(newline=""), _tally(args, stored), list[str]()
    _predict_blocks(args, stored, _read_piece(args, stored, str(part.path), part.piece, notices), tally, output)
    return output.getvalue(), tally, notices


def _read_piece(
    args: Namespace, stored: StoredSelection, path: str, piece: Piece, notices: list[str]
) -> Iterator[Block]:
    try:
        yield from read_blocks(path, stored.schema, notices, ignore_labels=args.ignore_labels, piece=piece)
    except UnknownLabels as error:
        raise InputError(f"{error}; --ignore-labels leaves them unread") from error


def _require_fitting_flags(args: Namespace, stored: StoredSelection) -> None:
    if len(stored.classes) and args.interval:
        raise InputError(f"--interval is for regression, and {args.folder} predicts classes; try --probabilities")
    if args.interval:
        stored.model.interval(np.empty(0), args.interval)  # refuses a coverage that it cannot vouch for
    if not len(stored.classes) and (args.probabilities or args.decision_values):
        flag = "--probabilities" if args.probabilities else "--decision-values"
        raise InputError(f"{flag} is for classes, and {args.folder} is a regression; try --interval 0.9")


def _header(args: Namespace, stored: StoredSelection) -> list[str]:
    names = stored.schema.spell_all(stored.classes)
    decisions = [f"decision({name})" for name in (names[1:] if len(names) == 2 else names)]
    header = decisions * args.decision_values + [f"p({name})" for name in names] * args.probabilities
    return header + ["low", "high"] * bool(args.interval) + _explanation_header(stored) * args.explain


def _write(args: Namespace, stored: StoredSelection, scaled: Matrix, predicted: Array, output: IO[str]) -> None:
    labels = stored.schema.spell_all(predicted)
    asked = [stored.model.decision_function] * args.decision_values + [stored.model.predict_proba] * args.probabilities
    parts: list[Iterable[list[str]]] = [_number_cells(method(scaled)) for method in asked]
    if args.interval:
        parts.append(stored.schema.spell_all(bounds) for bounds in stored.model.interval(predicted, args.interval))
    if args.explain:
        parts.append(_explanation_cells(stored, scaled, predicted))
    if parts:
        write_csv(output, ([label, *chain(*cells)] for label, *cells in zip(labels, *parts, strict=True)))
    elif args.output is not None and args.output.suffix.lower() == ".csv":
        write_csv(output, zip(labels))
    else:
        one_line = {name: name if name.splitlines() == [name] else printable(name) for name in set(labels)}
        output.write("".join(f"{one_line[label]}\n" for label in labels))


def _number_cells(values: Array) -> Iterator[list[str]]:
    return (list(map("{:.7g}".format, row.tolist())) for row in values.reshape(len(values), -1))


def _explanation_header(stored: StoredSelection) -> list[str]:
    names = [f"{side}{rank + 1}" for side in ("for", "against") for rank in range(N_NAMED)]
    return ["rival"] * bool(len(stored.classes)) + [cell for name in names for cell in (name, f"weight({name})")]


def _explanation_cells(stored: StoredSelection, scaled: Matrix, predicted: Array) -> Iterator[list[str]]:
    names = stored.schema.spell_all(stored.classes)
    for run in explain(stored.model, scaled, predicted, N_NAMED):
        for rival, positions, terms in zip(run.rivals, stored.support[run.vectors], run.terms, strict=True):
            cells = names[rival : rival + 1]
            for position, term in zip(positions.flat, terms.flat, strict=True):
                cells += [str(position), f"{term:.4g}"] if term else ["", ""]
            yield cells
