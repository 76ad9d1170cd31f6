"""Developing a generation's children in parallel: education where the method has it, then fitness."""

from dataclasses import dataclass

import numpy as np
from joblib import Parallel, delayed

from memetic.evolution.fitness import evaluate
from memetic.evolution.guided import Course, educate
from memetic.evolution.individual import Child, Individual
from memetic.evolution.problem import Problem
from memetic.evolution.stopping import Deadline


@dataclass(frozen=True, eq=False)
class Workers:
    """Each child is one coarse task with its own generator, so the outcome does not depend on who runs it."""

    problem: Problem
    parallel: Parallel

    def develop(
        self, children: list[Child], course: Course | None, deadline: Deadline, rng: np.random.Generator
    ) -> list[Individual]:
        """Past the deadline, all but the first child may be left out."""
        tasks = (
            delayed(_develop)(self.problem, child, course, own_rng, deadline, number == 0)
            for number, (child, own_rng) in enumerate(zip(children, rng.spawn(len(children)), strict=True))
        )
        return [individual for individual in self.parallel(tasks) if individual is not None]


def _develop(
    problem: Problem, child: Child, course: Course | None, rng: np.random.Generator, deadline: Deadline, is_due: bool
) -> Individual | None:
    if deadline() and not is_due:
        return None
    if course is not None:
        child = educate(problem, child, course, rng, deadline)
    return evaluate(problem, child, by_loss=course is not None)
