"""Ranking the rows whose targets the model doubts."""

import numpy as np

from memetic.data.rows import Rows
from memetic.data.scaler import Scaler
from memetic.data.types import Array
from memetic.problem.deadline import Deadline
from memetic.problem.task import Answers, Task
from memetic.result import Suspects
from memetic.svm import cores
from memetic.svm.model import Model

MOST_SUSPECTS = 100_000
LEAST_NOISE = 0.01  # assumed in data where none was found
CHUNK_ENTRIES = 1 << 25


def find_suspects(rows: Rows, task: Task, scaler: Scaler, model: Model, noise: float, deadline: Deadline) -> Suspects:
    """The rows that `model` labels otherwise, or misses by far. Past the deadline, the rest go unexamined."""
    noise, everyone, labels = max(noise, LEAST_NOISE), np.concatenate([rows.wild, rows.active]), rows.labels

    def examine(at: Array) -> tuple[int, Array, Array, Array]:
        if deadline() and at[0] != everyone[0]:
            return 0, at[:0], at[:0], np.empty(0)
        answers = Answers(*model.examine(scaler.apply(rows.X[at]), labels[at]))
        doubted, odds = task.doubts(answers, rows.truth[at], model.calibration)
        odds *= noise / (1 - noise)
        return len(at), at[doubted], answers.predicted[doubted], odds

    size = max(256, CHUNK_ENTRIES // (model.n_support + 30 * model.machine.n_classes + scaler.width**0.5 * 30))
    examined, *parts = zip(*cores.each(examine, np.array_split(everyone, 1 + len(everyone) // int(size))), strict=True)
    doubted, suggested, odds = map(np.concatenate, parts)
    order = np.argsort(-odds, kind="stable")[:MOST_SUSPECTS]
    given, suggested = rows.named(rows.truth[doubted[order]]), rows.named(suggested[order])
    return Suspects(doubted[order], given, suggested, odds[order] / (1 + odds[order]), sum(examined))
