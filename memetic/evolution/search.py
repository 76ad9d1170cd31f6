"""Assembles a method's parts around the loop."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from deap import base
from joblib import Parallel

from memetic.data.sampling import group_by_class
from memetic.data.types import Array
from memetic.evolution.adaptation import Adaptation
from memetic.evolution.breeding import Breeder
from memetic.evolution.guided import Course
from memetic.evolution.guided_breeding import GuidedBreeder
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

# Unless told otherwise, a subset is at most this share of the rows, within these bounds: a larger one saves little.
DEFAULT_SHARE, DEFAULT_CEILINGS = 1 / 6, (5000, 20_000)
SEARCH_SHARE = 0.8  # of the time left
CANDIDATES, GUIDED_CANDIDATES = 2000, 400
CANDIDATE_SURVEY_ROWS = 10_000


@dataclass(frozen=True, eq=False)
class Search:
    method: Method
    settings: Settings  # to start from
    tunes_C: bool
    tunes_gamma: bool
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
        method, deadline = self.method, deadline.after_share(SEARCH_SHARE)
        workers = Workers(problem, parallel, by_loss=method.guided and not method.ranks_by_auc)
        ceiling = self.ceiling(problem)
        adaptation, breeder = Adaptation(method, ceiling), self._breeder(problem, ceiling, deadline)

        def develop(state: State, children: list[Child], rng: np.random.Generator) -> list[Individual]:
            due = deadline.earlier(_last_generation_seconds(state))
            individuals = workers.develop(children, self.course(state.limit) if method.guided else None, due, rng)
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

    def ceiling(self, problem: Problem) -> int:
        n_rows = problem.n_rows + len(problem.validation)
        default = min(max(int(DEFAULT_SHARE * n_rows), DEFAULT_CEILINGS[0]), DEFAULT_CEILINGS[1])
        return min(int(self.max_size or default), n_rows)

    def course(self, limit: int) -> Course:
        return Course(limit, self.max_size is None)

    def _breeder(self, problem: Problem, ceiling: int, deadline: Deadline) -> Breeder:
        parts = (problem, self.method, self.settings, self._candidates(problem))
        if not self.method.guided:
            return Breeder(*parts)
        scout = None
        if self.tunes_gamma and self.settings.kernel.name == "rbf" and len(problem.validation):
            scout = Scout(problem, self.settings, self.tunes_C, self.seed)
        return GuidedBreeder(*parts, self.tunes_C, self.tunes_gamma, scout, ceiling, deadline)

    def _candidates(self, problem: Problem) -> list[Array]:
        rows = np.empty(0, np.int64)
        if self.method.candidates:
            rng = np.random.default_rng(self.seed)
            survey = problem.draw(CANDIDATE_SURVEY_ROWS, rng)
            per_class = max(16, (GUIDED_CANDIDATES if self.method.guided else CANDIDATES) // problem.n_classes)
            rows = survey.rows[pick_candidates(problem.data[survey.rows], survey.labels, per_class, rng)]
        return group_by_class(rows, problem.labels, problem.n_classes)


def _last_generation_seconds(state: State) -> float:
    """Finishing a subset takes about as long as a generation of its size, so that much time is kept in hand."""
    return state.logbook[-1]["seconds"] - state.logbook[-2]["seconds"] if state.generation > 1 else 0.0
