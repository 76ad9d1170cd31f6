"""Ranking the rows whose labels the model doubts."""

import numpy as np
from joblib import Parallel, delayed

from memetic.data.scaler import Scaler
from memetic.data.types import Array
from memetic.evolution.stopping import Deadline
from memetic.selection.result import Suspects
from memetic.selection.task import Labelled
from memetic.svm import cores
from memetic.svm.loss import Loss
from memetic.svm.model import Model
from memetic.svm.scores import margins_and_votes

MOST_SUSPECTS = 100_000
LEAST_NOISE = 0.01  # assumed in data where none was found
CHUNK_ROWS = 16_384


def find_suspects(
    data: Labelled, scaler: Scaler, model: Model, noise: float, threads: Parallel, deadline: Deadline
) -> Suspects:
    """The rows that `model` labels otherwise. Past the deadline, the rest of the rows go unexamined."""
    loss = Loss(max(noise, LEAST_NOISE), max(model.calibration.sharpness, Loss.sharpness))

    def examine(rows: Array) -> tuple[int, Array, Array, Array]:
        if deadline() and rows[0] != data.rows[0]:
            return 0, rows[:0], rows[:0], np.empty(0)
        with cores.at_work():
            margins, predicted = margins_and_votes(model, scaler.apply(data.X[rows]), data.labels[rows])
        doubted = predicted != data.labels[rows]
        return len(rows), rows[doubted], predicted[doubted], 1 - loss.beliefs(margins[doubted])[1]

    chunks = np.array_split(data.rows, 1 + len(data.rows) // CHUNK_ROWS)
    examined, *parts = zip(*threads(delayed(examine)(rows) for rows in chunks), strict=True)
    rows, suggested, scores = map(np.concatenate, parts)
    order = np.argsort(-scores, kind="stable")[:MOST_SUSPECTS]
    given = data.classes[data.labels[rows[order]]]
    return Suspects(rows[order], given, data.classes[suggested[order]], scores[order], sum(examined))
