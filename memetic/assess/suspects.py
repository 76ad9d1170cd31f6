"""Ranking the rows whose targets the model doubts."""

import numpy as np

from memetic.data.guess_trial import trial_sample
from memetic.data.rows import Rows
from memetic.data.scaler import Scaler
from memetic.data.types import Array
from memetic.problem.deadline import Deadline
from memetic.problem.task import Answers, Task
from memetic.result import Suspects
from memetic.svm import cores
from memetic.svm.model import Model

MOST_SUSPECTS = 100_000
SAMPLE_ROWS, SAMPLE_MARGINS = 10_000, 200_000  # that the share of wrong labels is estimated on
CHUNK_ENTRIES = 1 << 25


def find_suspects(rows: Rows, task: Task, scaler: Scaler, model: Model, deadline: Deadline) -> tuple[Suspects, float]:
    """The rows whose targets are likelier wrong than right, and the share of wrong labels if that is clear.

    Past the deadline, the remaining rows go unexamined.
    """
    everyone, labels = np.concatenate([rows.wild, rows.active]), rows.labels

    def answers_for(at: Array) -> Answers:
        return Answers(*model.examine(scaler.apply(rows.X[at]), labels[at]))

    def examine(at: Array) -> tuple[int, Array, Array, Array]:
        if deadline() and at[0] != everyone[0]:
            return 0, at[:0], at[:0], np.empty(0)
        odds = task.doubts(answers := answers_for(at), rows.truth[at], noise)
        return len(at), at[odds > 1], answers.predicted[odds > 1], odds[odds > 1]

    sample = trial_sample(rows.active, min(SAMPLE_ROWS, SAMPLE_MARGINS // rows.n_classes))
    noise = task.label_noise(answers_for(sample), rows.truth[sample], model.calibration)
    size = max(256, CHUNK_ENTRIES // (model.n_support + 30 * model.machine.n_classes + scaler.width**0.5 * 30))
    examined, *parts = zip(*cores.each(examine, np.array_split(everyone, 1 + len(everyone) // int(size))), strict=True)
    doubted, suggested, odds = map(np.concatenate, parts)
    order = np.argsort(-odds, kind="stable")[:MOST_SUSPECTS]
    given, suggested = rows.named(rows.truth[doubted[order]]), rows.named(suggested[order])
    return Suspects(doubted[order], given, suggested, odds[order] / (1 + odds[order]), sum(examined)), noise.told
