"""Ranking the rows whose targets the model doubts."""

import numpy as np

from memetic.data.scaler import Scaler
from memetic.data.types import Array
from memetic.problem.deadline import Deadline
from memetic.selection.result import Suspects
from memetic.selection.task import Labelled
from memetic.svm import cores
from memetic.svm.model import Model

MOST_SUSPECTS = 100_000
LEAST_NOISE = 0.01  # assumed in data where none was found
CHUNK_ENTRIES = 1 << 25
WILD_SPREAD = 3.0  # of a wrong target, in deviations of the targets


def find_suspects(data: Labelled, scaler: Scaler, model: Model, noise: float, deadline: Deadline) -> Suspects:
    """The rows that `model` labels otherwise, or misses by far. Past the deadline, the rest go unexamined."""
    noise = max(noise, LEAST_NOISE)
    spread = 0.0 if data.targets is None else WILD_SPREAD * float(data.targets[data.rows].std())

    everyone = np.concatenate([data.wild, data.rows])

    def examine(rows: Array) -> tuple[int, Array, Array, Array]:
        if deadline() and rows[0] != everyone[0]:
            return 0, rows[:0], rows[:0], np.empty(0)
        margins, predicted = model.examine(scaler.apply(data.X[rows]), data.labels[rows])
        if data.targets is None:
            doubted, sharpness = predicted != data.labels[rows], max(model.calibration.sharpness, 2.0)
            odds = (1 + np.exp(np.clip(-sharpness * margins[doubted], -30, 30)).sum(axis=1)) / margins.shape[1]
        else:
            # Sound targets miss by a Laplace law, and wrong ones by a far wider one.
            misses = np.abs(predicted - data.targets[rows])
            doubted = misses > model.calibration.half_widths(predicted, 0.95)
            usual = model.calibration.half_widths(predicted[doubted], 0.9) / np.log(10) + 1e-12 * spread
            odds = usual / np.maximum(spread, usual) * np.exp(np.minimum(misses[doubted] / usual, 600))
        odds *= noise / (1 - noise)
        return len(rows), rows[doubted], predicted[doubted], odds

    size = max(256, CHUNK_ENTRIES // (model.n_support + 30 * model.machine.n_classes + scaler.width**0.5 * 30))
    examined, *parts = zip(*cores.each(examine, np.array_split(everyone, 1 + len(everyone) // int(size))), strict=True)
    rows, suggested, odds = map(np.concatenate, parts)
    order = np.argsort(-odds, kind="stable")[:MOST_SUSPECTS]
    suggested = data.classes[suggested[order]] if data.targets is None else suggested[order]
    return Suspects(rows[order], data.y(rows[order]), suggested, odds[order] / (1 + odds[order]), sum(examined))
