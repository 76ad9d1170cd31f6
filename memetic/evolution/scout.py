"""Settings for a fresh start at a fine scale.

A small subset needs a wide kernel, and small steps from there never reach structure that only thousands of rows can
draw. A kernel vote shows cheaply whether there is any.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from memetic.evolution.problem import Problem
from memetic.evolution.stopping import Deadline
from memetic.geometry.vote import Outcome, Vote
from memetic.svm.settings import Settings

VOTERS, QUERIES = 30_000, 1200
WIDENINGS = (8, 16)  # an SVM wants a wider kernel than a vote does
HARD_C = 100.0


@dataclass(frozen=True, eq=False)
class Scout:
    problem: Problem
    settings: Settings  # the search's first
    tunes_C: bool
    seed: int
    _looks: dict[Settings, Outcome] = field(default_factory=dict)  # by the settings that they started from

    @cached_property
    def _vote(self) -> Vote:
        rng = np.random.default_rng(self.seed)
        sample = self.problem.draw(VOTERS + QUERIES, rng)
        asked, voting = np.split(rng.permutation(len(sample.rows)), [min(QUERIES, len(sample.rows) // 4)])
        ballots = np.eye(self.problem.n_classes, dtype=np.float32)[sample.labels[voting]] * sample.weights[voting, None]
        voters, queries = self.problem.data[sample.rows[voting]], self.problem.data[sample.rows[asked]]
        return Vote(voters, ballots, queries, sample.labels[asked], sample.weights[asked])

    @cached_property
    def _first_look(self) -> Outcome:
        return self._vote.best_width(self.settings.scaled(gamma=32))

    @cached_property
    def _first_error(self) -> float:
        return self._error_of(self._first_look)

    def unseen_error(self, found: Settings | None) -> float:
        """The vote's on the validation rows, where individuals have theirs. It also tries the `found` weights."""
        look = self._look(found)
        return self._first_error if look is self._first_look else self._error_of(look)

    def fine_settings(self, found: Settings | None, deadline: Deadline) -> list[Settings]:
        best = self._look(found)
        if self.problem.fits_weights:
            graded = np.flatnonzero([len(np.unique(column)) > 2 for column in self._vote.queries.T])
            best = self._vote.best_weights(best, graded, deadline)
        settings = best.settings.with_C(HARD_C) if self.tunes_C else best.settings
        return [settings.scaled(gamma=1 / widening) for widening in WIDENINGS]

    def _look(self, found: Settings | None) -> Outcome:
        if found is None or found.feature_weights is None:
            return self._first_look
        if found not in self._looks:
            self._looks[found] = self._vote.best_width(found.scaled(gamma=16))
        return min(self._first_look, self._looks[found], key=lambda look: look.loss)

    def _error_of(self, look: Outcome) -> float:
        judges = self.problem.weigh(self.problem.validation)
        vote = replace(self._vote, queries=self.problem.data[judges.rows], labels=judges.labels, weights=judges.weights)
        return vote.hold(look.settings).error
