"""The work of `transform`."""

import sys
from argparse import Namespace

import numpy as np

from memetic.cli.predicting import destination, read_rows, refuse_to_replace_input
from memetic.cli.terminal import indented, show
from memetic.data.dataset import Dataset
from memetic.data.libsvm_text import feature_texts, join_lines
from memetic.selection.folder.loading import StoredSelection, load
from memetic.selection.folder.numbering import Numbering


def transform(args: Namespace) -> int:
    stored = load(args.folder)
    refuse_to_replace_input(args)
    with destination(args.output) as write:
        data = read_rows(args, stored)
        write(_as_text(stored, data))
    notes = list(data.notices)
    if unlabelled := np.count_nonzero(~data.labelled):
        notes.append(f"Rows without a label, written with the label 0: {unlabelled:,}.")
    if notes and not args.quiet:
        show([["Notes", *indented(notes)]], sys.stderr)
    return 0


def _as_text(stored: StoredSelection, data: Dataset) -> str:
    numbering, labels = Numbering.of(stored), np.zeros(data.X.shape[0], np.int64)
    if data.y is not None:
        labels[data.labelled] = numbering.labels_of(stored.classes, data.y)
    return join_lines(labels.tolist(), feature_texts(stored.scaler.transform(data.X), numbering.indices))
