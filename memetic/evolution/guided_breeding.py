"""How the guided method makes children."""

from dataclasses import dataclass, replace

import numpy as np

from memetic.evolution.breeding import Breeder
from memetic.evolution.fitness import AS_GOOD, is_faultless, with_C_in_reach
from memetic.evolution.guided import MANY_ROWS
from memetic.evolution.individual import Child, Individual
from memetic.evolution.reshaping import can_reshape
from memetic.evolution.scout import Scout
from memetic.evolution.state import State
from memetic.evolution.stopping import Deadline, has_gained_little, is_on_plateau
from memetic.svm.settings import Settings

BROOD = 2  # more siblings gain less than more generations do
ALONE_ROWS, CLIMB = 400, 0.02  # up to this size, a generation has one child while each takes this share off the error
C_STEP, GAMMA_STEP = 3.0, 1.5
C_SLACK = 10  # over the largest coefficient
DIRECTIONS = ((0, 1), (1, 1), (-1, 1), (-1, 0), (1, 0), (1, -1), (0, -1))  # in steps of C and of gamma
BOLD_GAMMA = (2, 4)
KICK = 0.2  # share of the rows
SCOUT_ROWS, SCOUT_LEAD = 400, 0.85
FEW_ERRORS = 200
HARDER = ((10, 1), (3, 3), (1000, 1 / 20))  # factors on C and gamma


@dataclass(frozen=True, eq=False)
class GuidedBreeder(Breeder):
    """Mixing two educated subsets blindly ruins both, so here rows are offered to education, which takes what helps."""

    tunes_C: bool
    tunes_gamma: bool
    scout: Scout | None
    ceiling: int
    deadline: Deadline

    def brood_size(self, state: State) -> int:
        """The population is called on when the best can no longer climb alone."""
        is_climbing = len(state.best) <= ALONE_ROWS and not has_gained_little(state, 1, CLIMB)
        return 1 if is_climbing else min(BROOD, self.method.population)

    def populate(self, state: State, count: int, rng: np.random.Generator) -> list[Child]:
        first, *others = super().populate(state, min(count, BROOD), rng)
        return [first, *(replace(child, settings=self._varied(child.settings, 0, 1, rng)) for child in others)]

    def mate(self, state: State, first: Individual, second: Individual, rng: np.random.Generator) -> Child:
        """The better parent, offered the other's rows and some from the pool and the candidates.

        The best of all stands in for a parent that has fallen behind in size, or when children are few or dear.
        """
        is_behind = len(first) < 0.8 * len(state.best)
        if first is not state.best and (is_behind or self.brood_size(state) == 1 or len(state.best) > MANY_ROWS):
            first, second = state.best, first
        sources = [np.concatenate(self.candidates)] + [state.pool] * self.method.pool
        drawn = [rng.choice(rows, min(len(rows), len(first)), replace=False) for rows in sources]
        return replace(first.as_child(), offered=np.unique(np.concatenate([second.rows, *drawn])))

    def mutate(self, state: State, child: Child, number: int, rng: np.random.Generator) -> Child:
        """Vary the settings. In global mode, also drop some rows, to leave a local optimum.

        In odd generations the siblings step in opposite directions. In even ones the first keeps its settings, and the
        last reshapes its kernel if it can. A subset that cannot use the rows that it is allowed has too wide a kernel,
        so now and then the last narrows it boldly instead.
        """
        if self.tunes_C:
            child = replace(child, settings=with_C_in_reach(self.problem, child, C_SLACK))
        turn, size, is_last = state.generation, len(child.rows), number == self.brood_size(state) - 1
        if is_last and turn % 3 == 0 and self.tunes_gamma and size < state.limit / 2:
            return replace(child, settings=self._narrowed(child.settings, turn, rng))
        are_opposed = turn % 2 == 1 and size <= MANY_ROWS
        may_reshape = self.tunes_gamma and can_reshape(self.problem, child.settings, size)
        if is_last and may_reshape and not are_opposed:
            return replace(child, reshapes=True)
        if is_last or are_opposed:
            child = replace(child, settings=self._varied(child.settings, turn, 1 if is_last else -1, rng))
        if state.is_local or size > MANY_ROWS:
            return child
        kept = rng.random(size) >= KICK
        kept[np.unique(self.problem.labels[child.rows], return_index=True)[1]] = True
        return replace(child, rows=child.rows[kept], start=None if child.start is None else child.start[kept])

    def super_individuals(self, state: State, rng: np.random.Generator) -> list[Child]:
        return []

    def regenerates(self, state: State) -> bool:
        """Once, if there is room: when a nearly faultless subset stalls, or a vote of near rows errs clearly less."""
        best, is_end = state.best, is_on_plateau(state, is_guided=True)
        if state.has_scouted or self.ceiling < 1.5 * len(best):
            return False
        if self._is_nearly_right(best):
            return is_end or not state.is_local
        if self.scout is None or not (is_end or len(best) >= SCOUT_ROWS):
            return False
        error = 1 - np.average(best.unseen_hits, weights=self.problem.weigh(self.problem.validation).weights)
        # A search that is still gaining may yet close a small gap.
        gap = (2 if is_end else 4) * AS_GOOD
        return bool(self.scout.unseen_error(_final_settings(state)) < min(SCOUT_LEAD * error, error - gap))

    def regenerate(self, state: State, rng: np.random.Generator) -> list[Child]:
        """Pioneers: the best under harder margins, or else random rows under the scout's fine settings."""
        state.has_scouted, best = True, state.best
        if self.scout is not None and not self._is_nearly_right(best):
            fine = self.scout.fine_settings(_final_settings(state), self.deadline)
            return [Child(self.problem.draw(len(best), rng).rows, settings, reach=self.ceiling) for settings in fine]
        variants = [best.settings.scaled(C**self.tunes_C, gamma**self.tunes_gamma) for C, gamma in HARDER]
        if best.settings.feature_weights is not None and self.problem.fits_weights:
            variants.append(replace(variants[0], feature_weights=None))
        reach = min(self.ceiling, 2 * (len(best) + FEW_ERRORS))
        return [replace(best.as_child(), settings=settings, reach=reach) for settings in variants]

    def _is_nearly_right(self, individual: Individual) -> bool:
        """Whether it would stay small with all the rows that it gets wrong."""
        n_errors = (1 - individual.accuracy) * self.problem.n_rows
        return is_faultless(individual) and n_errors <= min(2 * len(individual), FEW_ERRORS)

    def _narrowed(self, settings: Settings, generation: int, rng: np.random.Generator) -> Settings:
        """Along all features or, every other time, along those that the feature weights have muted."""
        if settings.feature_weights is not None and self.problem.fits_weights and generation % 2:
            return replace(
                settings, feature_weights=np.maximum(settings.feature_weights, settings.feature_weights**0.25)
            )
        return settings.scaled(gamma=rng.uniform(*BOLD_GAMMA))

    def _varied(self, settings: Settings, turn: int, sign: int, rng: np.random.Generator) -> Settings:
        """A step in the direction whose `turn` it is, or against it."""
        C_steps, gamma_steps = np.multiply(DIRECTIONS[turn % len(DIRECTIONS)], sign * rng.uniform(0.6, 1.2))
        return settings.scaled(C_STEP ** (C_steps * self.tunes_C), GAMMA_STEP ** (gamma_steps * self.tunes_gamma))


def _final_settings(state: State) -> Settings | None:
    """Those that the search has ended on, if it has."""
    return state.best.settings if is_on_plateau(state, is_guided=True) else None
