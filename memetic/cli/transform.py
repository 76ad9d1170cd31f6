"""The command `transform`."""

import sys
from argparse import Namespace

import numpy as np

from memetic.cli.destination import destination
from memetic.cli.predict import read_rows
from memetic.cli.terminal import indented, show
from memetic.data.blocks import Block
from memetic.data.libsvm_text import feature_texts, join_lines
from memetic.selection import StoredSelection, load
from memetic.store.numbering import Numbering


def run(args: Namespace) -> int:
    stored = load(args.folder)
    notes: list[str] = []
    unlabelled = 0
    with destination(args) as output:
        for block in read_rows(args, stored, notes):
            output.write(_as_text(stored, block))
            unlabelled += int(np.count_nonzero(~block.labelled))
    if unlabelled:
        notes.append(f"Rows without a label, written with the label 0: {unlabelled:,}.")
    if notes and not args.quiet:
        show([["Notes", *indented(notes)]], sys.stderr)
    return 0


def _as_text(stored: StoredSelection, data: Block) -> str:
    numbering, labels = Numbering.of(stored), np.full(data.X.shape[0], "0", object)
    if data.y is not None:
        labels[data.labelled] = numbering.labels_of(stored.classes, data.y)
    return join_lines(labels.tolist(), feature_texts(stored.scaler.transform(data.X), numbering.indices))
