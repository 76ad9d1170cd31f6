"""Assembles a method's parts around the loop."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from deap import base
from joblib import Parallel

from memetic.data.sampling import group_by_class
from memetic.data.types import Array
from memetic.evolution.adaptation import Adaptation
from memetic.evolution.breeding import Breeder, GuidedBreeder
from memetic.evolution.guided import Course
from memetic.evolution.individual import Child, Individual
from memetic.evolution.loop import evolve
from memetic.evolution.methods import Method
from memetic.evolution.operators import select_parents
from memetic.evolution.problem import Problem
from memetic.evolution.scout import Scout
from memetic.evolution.state import State
from memetic.evolution.stopping import Deadline, is_on_plateau
from memetic.evolution.workers import Workers
from memetic.geometry.candidates import pick_candidates
from memetic.svm.settings import Settings

DEFAULT_CEILING = 20_000  # rows; a stock SVM on more is no longer quick
DOUBT, SPARING_DOUBT = 0.5, 0.25  # margins
SEARCH_SHARE = 0.9  # of the time left
CANDIDATE_SURVEY_ROWS = 10_000


@dataclass(frozen=True, eq=False)
class Search:
    method: Method
    settings: Settings  # to start from
    tunes_C: bool
    tunes_gamma: bool
    may_weigh: bool  # the features
    max_size: int | None
    seed: int

    def run(
        self,
        problem: Problem,
        parallel: Parallel,
        deadline: Deadline,
        state: State | None,
        observe: Callable[[State], None],
    ) -> tuple[State, str]:
        """Search from the start, or from an earlier run's `state`. Returns the last state and why it is the last."""
        method, workers, deadline = self.method, Workers(problem, parallel), deadline.after_share(SEARCH_SHARE)
        ceiling = self.course(problem, 0).ceiling
        adaptation, breeder = Adaptation(method, ceiling), self._breeder(problem, ceiling, deadline)

        def develop(state: State, children: list[Child], rng: np.random.Generator) -> list[Individual]:
            due = deadline.earlier(_last_generation_seconds(state))
            individuals = workers.develop(
                children, self.course(problem, state.limit) if method.guided else None, due, rng
            )
            state.is_whole = not due()
            return individuals

        def stop(state: State) -> str | None:
            if (
                state.is_whole
                and is_on_plateau(state, method.guided)
                and not (method.guided and breeder.regenerates(state))
            ):
                return "converged"
            reason = deadline.earlier(_last_generation_seconds(state)).reason()
            return reason or (None if state.is_whole else "time limit")

        toolbox = base.Toolbox()
        for name in ("populate", "regenerates", "regenerate", "brood_size", "mate", "mutate", "super_individuals"):
            toolbox.register(name, getattr(breeder, name))
        for name, step in {"select": select_parents, "develop": develop, "adapt": adaptation, "stop": stop}.items():
            toolbox.register(name, step)

        if state is not None and stop(state) == "converged":
            return state, "converged"
        state = state or adaptation.first_state(problem.n_classes, self.max_size is not None)
        return state, evolve(state, toolbox, method.population, self.seed, observe)

    def course(self, problem: Problem, limit: int) -> Course:
        """A user who names a size wants it well spent; otherwise rows are taken sparingly."""
        ceiling = min(self.max_size or DEFAULT_CEILING, problem.n_rows + len(problem.validation))
        return Course(limit, ceiling, DOUBT if self.max_size else SPARING_DOUBT)

    def _breeder(self, problem: Problem, ceiling: int, deadline: Deadline) -> Breeder:
        parts = (problem, self.method, self.settings, self._candidates(problem))
        if not self.method.guided:
            return Breeder(*parts)
        scout = None
        if self.tunes_gamma and self.settings.kernel.name == "rbf" and len(problem.validation):
            scout = Scout(problem, self.settings, self.tunes_C, self.may_weigh, self.seed)
        return GuidedBreeder(*parts, self.tunes_C, self.tunes_gamma, scout, ceiling, deadline)

    def _candidates(self, problem: Problem) -> list[Array]:
        rng = np.random.default_rng(self.seed)
        survey = problem.draw(CANDIDATE_SURVEY_ROWS, rng)
        rows = survey.rows
        if self.method.candidates:
            per_class = max(16, (400 if self.method.guided else 2000) // problem.n_classes)
            rows = rows[pick_candidates(problem.data[rows], survey.labels, per_class, rng)]
            return group_by_class(rows, problem.labels, problem.n_classes)
        return group_by_class(rows[:0], problem.labels, problem.n_classes)


def _last_generation_seconds(state: State) -> float:
    """Finishing a subset takes about as long as a generation of its size, so that much time is kept in hand."""
    return state.logbook[-1]["seconds"] - state.logbook[-2]["seconds"] if state.generation > 1 else 0.0
