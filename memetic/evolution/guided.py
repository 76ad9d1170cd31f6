"""The default method: a population of all sizes, bred where the answer lies and wherever the frontier has a hole."""

import math
from dataclasses import dataclass, replace

import numpy as np
from deap import tools

from memetic.data.sampling import draw_from_each
from memetic.data.types import Array
from memetic.evolution.breeding import BREEDING, Nursery, Recipe
from memetic.evolution.candidates import cell_candidates
from memetic.evolution.frontier import Hole, bridge, find_holes, trim
from memetic.evolution.individual import Child, Individual, Subset
from memetic.evolution.methods import Method
from memetic.evolution.state import State
from memetic.evolution.strategy import Followed, Goal, Incumbent, Strategy
from memetic.evolution.workers import bring_up
from memetic.problem.deadline import Deadline
from memetic.problem.judge import DEFAULT_TOLERANCE, Judge, Verdict
from memetic.problem.model_selection import starting_settings
from memetic.problem.problem import Problem, Svm
from memetic.problem.reference import EFFORT, Reference
from memetic.problem.tuning import Freedom
from memetic.svm import cores
from memetic.svm.settings import Settings

SURVEYED_ROWS = 2000  # among which the candidates are found


@dataclass(frozen=True, eq=False)
class Guided(Strategy):
    tunes_settings = learns_weights = follows_new_rows = True
    needs_threshold = False

    judge: Judge
    full: Individual
    method: Method
    freedom: Freedom
    candidates: list[Array]  # by class
    ceiling: int
    tolerance: float | None  # without one, the best that fits is sought
    last_resort: float  # the gap that is taken before the full SVM is; that may be more than the tolerance

    @classmethod
    def begin(
        cls, judge: Judge, full: Individual, goal: Goal, deadline: Deadline, rng: np.random.Generator
    ) -> Strategy:
        problem, method, incumbent = judge.reference.problem, goal.method, goal.incumbent
        candidates = cell_candidates(problem, rng, SURVEYED_ROWS) if method.candidates else problem.groups
        tolerance = judge.default_tolerance if goal.tolerance is None and goal.ceiling is None else goal.tolerance
        # A full SVM that overlooks a class errs little only because that is rare, and it may rank like chance.
        is_poor = goal.tolerance is None and judge.reference.ranker and judge.reference.ranker.is_clearly_ahead
        last_resort = math.inf if tolerance is None else DEFAULT_TOLERANCE if is_poor else tolerance
        parts = judge, full, method, goal.freedom, candidates, goal.ceiling or goal.n_rows, tolerance, last_resort
        return cls(*parts) if incumbent is None else (Carried if incumbent.verdict else Seeded)(*parts, incumbent)

    @property
    def reference(self) -> Reference:
        return self.judge.reference

    def leader(self, state: State) -> Individual:
        return self._best_of(state.frontier)

    def best(self, state: State) -> Individual:
        within = [one for one in state.frontier if one.verdict.bound <= self.last_resort < math.inf]
        return self._best_of([one for one in within if len(one) <= self.ceiling] or [*state.frontier, self.full])

    def breed(self, state: State, rng: np.random.Generator) -> list[Child]:
        if not state.generation:
            return self._founders(rng)
        count = min(BREEDING.brood, self.method.population) * (not self._is_stalled(state))
        turns = range(count * (state.generation - 1), count * state.generation)
        children = [self._near_the_answer(state, turn, rng) for turn in turns]
        for low, high in self._open_holes(state):
            size = int((len(low) * len(high)) ** 0.5)
            if not any(len(low) < child.size < len(high) for child in children):
                children.append(self._mated(state, low, high, size, ("crossover", "condense", "educate"), rng))
        return sorted(children, key=lambda child: -child.size)

    def adapt(self, state: State, newcomers: list[Individual]) -> None:
        """Within the tolerance, fewer rows are a gain; short of it, a smaller gap is."""
        leader = self.leader(state)
        survivors = tools.selNSGA2(state.frontier, self.method.population - 1) if self.method.population > 1 else []
        state.population = sorted(dict.fromkeys([leader, *survivors]), key=len)
        bound, is_met = max(self._bound(leader), 0), self._is_met(leader)
        error = math.log(len(leader)) - 100 if is_met else math.log(bound + (self._aim or DEFAULT_TOLERANCE) / 2)
        state.stalls = 0 if error < state.record - BREEDING.real_gain else state.stalls + 1
        state.record = state.record if state.stalls else error
        factor = (bound / self.tolerance) ** 0.5 if self.tolerance else math.inf
        aim = len(leader) * (np.clip(factor, 0.5, 0.8) if is_met else np.clip(factor, 1.15, 2.5))
        if is_met and (failed := [len(one) for one in state.frontier if len(one) < len(leader)]):
            aim = max(aim, min((failed[-1] * len(leader)) ** 0.5, 0.8 * len(leader)))  # the answer lies between
        if self.tolerance is None and bound > self._aim / 2:
            aim = self.ceiling
        state.limit = int(np.clip(aim, self.reference.problem.n_classes, self._largest))

    def has_converged(self, state: State) -> bool:
        return self._is_stalled(state) and not self._open_holes(state)

    def is_futile(self) -> bool:
        return len(self.full) <= self.ceiling and self.judge.least_bound > self.last_resort

    def held_to(self, one: Individual) -> float | None:
        return self.tolerance if self.tolerance is None or one.verdict.bound <= self.tolerance else self.last_resort

    def gap_bound(self, one: Individual) -> float:
        return 100 * one.verdict.bound

    def fill_frontier(self, state: State, deadline: Deadline) -> None:
        """Up to the full SVM: from above if the search fell short, and from below past a subset that is good."""
        if self._fragile(self.leader(state)) > self.last_resort:
            state.admit(trim(self.judge, self.freedom, self.last_resort, deadline))
        fillers = bridge(find_holes(state.frontier, self.full), self.judge, self.freedom, self._aim, deadline)
        state.frontier = sorted(state.frontier + fillers, key=len)

    def follow(
        self,
        chosen: Individual,
        state: State,
        whole: Reference,
        full: Svm,
        deadline: Deadline,
        rng: np.random.Generator,
    ) -> Followed | None:
        """If it ends past the tolerance, the next subset with room for as much drift is tried, and at last `full`."""
        fits, most, source = len(full) <= self.ceiling, min(self.ceiling, len(full) - 1), chosen
        if chosen is self.full:
            return None if fits else Followed(chosen, chosen.svm)
        while True:
            followed = self._caught_up(source, whole, deadline, rng)
            bound = followed.source.verdict.bound
            if self.tolerance is None or (bound <= self.last_resort and len(followed.svm) < len(full)):
                return followed
            room = self.last_resort - (bound - source.verdict.bound)
            safer = [one for one in state.frontier if len(source) < len(one) <= most and one.verdict.bound <= room]
            if not safer or deadline():
                break
            source = safer[0]
        # Much of a drift is the full SVM's own jitter, which is worth a few more rows but not all of them.
        bound -= min(max(0, bound - source.verdict.bound), self.judge.allowance(source.svm))
        if bound <= self.last_resort and len(followed.svm) < len(full):
            return Followed(replace(source, verdict=replace(followed.source.verdict, bound=bound)), followed.svm)
        return None if fits else followed

    def _caught_up(self, one: Individual, whole: Reference, deadline: Deadline, rng: np.random.Generator) -> Followed:
        """It grows as the full SVM did, and once more if that has not kept it within the tolerance."""
        svm = self.complete(one, whole, deadline, rng)
        verdict = self._verdict_on(svm, one, whole)
        if self.tolerance is not None and one.verdict.bound <= self.tolerance < verdict.bound:
            grown = Individual(Subset(svm, one.subset.bar), verdict)
            svm = self._grown(grown, whole, math.ceil(BREEDING.reach * len(svm)), deadline, rng)
            verdict = self._verdict_on(svm, one, whole)
        return Followed(replace(one, verdict=verdict), svm)

    def _verdict_on(self, grown: Svm, one: Individual, whole: Reference) -> Verdict:
        return self.judge.again(one.verdict, one.svm, grown, whole)

    def complete(self, chosen: Individual, whole: Reference, deadline: Deadline, rng: np.random.Generator) -> Svm:
        """Let the chosen subset grow as the full SVM did with the validation rows, if that brings it nearer to it."""
        before = self.reference
        growth = np.clip(len(whole.svm) / len(before.svm), 1, len(whole.problem.rows) / len(before.problem.rows))
        growth *= BREEDING.reach**2 if self.tolerance is None else 1
        return self._grown(chosen, whole, math.ceil(growth * len(chosen)), deadline, rng)

    def pruned(self, subset: Subset, whole: Reference, size: int, deadline: Deadline) -> Svm:
        svm, rng = subset.svm, np.random.default_rng(size)
        rows = np.intersect1d(svm.rows, whole.problem.rows)
        child = replace(self._nursery, ceiling=size).child(rows, svm.settings, subset.bar, size, ("educate",), True)
        return bring_up(whole, replace(child, start=svm), self.freedom, rng, deadline)[-1].svm

    def _grown(self, one: Individual, whole: Reference, size: int, deadline: Deadline, rng: np.random.Generator) -> Svm:
        svm, judge = one.svm, replace(self.judge, reference=whole, seeks_best=True, yardstick=None)
        offered = np.setdiff1d(whole.svm.rows, self.reference.problem.rows)
        children = (self._child_of(one, size, recipe) for recipe in [("condense", "educate"), ("educate",), ()])
        distinct = {child.operators: replace(child, offered=offered) for child in children}.values()

        def grown(task: tuple[Child, np.random.Generator]) -> tuple[float, Svm]:
            own = bring_up(whole, task[0], self.freedom, task[1], deadline)[-1].svm
            return math.inf if len(own) > self.ceiling or deadline() else judge(own).error, own

        outcomes = cores.each(grown, list(zip(distinct, rng.spawn(len(distinct)), strict=True)))
        bound, best = min(outcomes, key=lambda outcome: outcome[0])
        return best if bound < math.inf else svm

    @property
    def _nursery(self) -> Nursery:
        return Nursery(self.reference.problem.n_classes, self.ceiling, self.method.without)

    @property
    def _starts(self) -> list[tuple[float, Settings]]:
        """The founders' bars and settings."""
        reference, full = self.reference, self.reference.svm.settings
        founders = reference.problem.loss.founders(reference.margins, full)
        return [(bar, self.freedom.move(full, *factors)) for bar, *factors in founders]

    @property
    def _largest(self) -> int:
        """A subset that is nearly the full SVM is not worth a search."""
        return min(self.ceiling, max(self.reference.problem.n_classes, int(0.85 * len(self.full))))

    def _best_of(self, members: list[Individual]) -> Individual:
        """The smallest that is within the tolerance or, if none fits the ceiling, the fittest that does."""
        fitting = (one for one in members if len(one) <= self.ceiling)
        return min(fitting, key=lambda one: (-math.inf if self._is_met(one) else self._bound(one), len(one)))

    def _is_met(self, one: Individual) -> bool:
        return self.tolerance is not None and self._bound(one) <= self.tolerance

    def _bound(self, one: Individual) -> float:
        return self._fragile(one) + one.verdict.error - one.verdict.bound

    @property
    def _aim(self) -> float:
        """The gap that is good enough. Under a ceiling alone none was asked for, so it is the usual one."""
        return DEFAULT_TOLERANCE if self.tolerance is None else self.tolerance

    def _fragile(self, one: Individual) -> float:
        """Its bound, widened for a handful of rows. More cost nothing, so that is not worth a looser tolerance."""
        bound = one.verdict.bound
        return bound + min(max(0, bound), self._aim, DEFAULT_TOLERANCE) * BREEDING.fragile_rows / len(one)

    def _is_stalled(self, state: State) -> bool:
        """Giving up short of the tolerance means all of the full SVM's rows, so that takes twice the patience."""
        is_short = self.tolerance is not None and not self._is_met(self.leader(state))
        return state.stalls >= min(BREEDING.patience * (1 + is_short), 1 + BREEDING.patient_rows // state.limit)

    def _founders(self, rng: np.random.Generator) -> list[Child]:
        """Condensation to whatever size its bar takes; education from the candidates; random rows, as a floor."""
        problem, settings, children = self.reference.problem, self.reference.svm.settings, []
        size = min(self.ceiling, max(16, 4 * problem.n_classes))
        quotas = np.full(problem.n_classes, max(1, size // (2 * problem.n_classes)))
        for bar, harder in self._starts[: self.method.population]:
            sure = self.reference.are_sure(bar)
            rows = draw_from_each([g[sure[np.searchsorted(problem.rows, g)]] for g in problem.groups], quotas, rng)
            reach = min(int(BREEDING.reach * self.ceiling), len(self.full))
            children.append(replace(self._nursery.child(rows, harder, bar, size, ("condense",)), reach=reach))
        # A class that prevails in no cell has no candidates.
        sources = [own if len(own) else group for own, group in zip(self.candidates, problem.groups, strict=True)]
        rows = draw_from_each(sources, quotas, rng)
        children.insert(0, self._nursery.child(rows, harder, bar, size, ("educate",)))
        if self.ceiling < len(self.full):
            # The first child is made even with no time. A C that suits all rows may be far too low for a few.
            plain = starting_settings(problem, settings, replace(self.freedom, gamma=False), rng)
            children.insert(0, Child(problem.draw(self.ceiling, rng), plain if plain.C > settings.C else settings))
        return children

    def _near_the_answer(self, state: State, turn: int, rng: np.random.Generator) -> Child:
        """The parents lie on either side of the size aimed at, and take turns to lead unless one is far off."""
        size = min(self._largest, round(state.limit * rng.uniform(1, 1.15)))
        distances = np.log([len(one) / size for one in state.population])
        favoured = (distances > 0) == bool((turn + turn // len(BREEDING.recipes)) % 2)
        order = np.argsort(np.abs(distances) + np.log(BREEDING.reach) * ~favoured)
        first, *others = *(state.population[at] for at in order), self.full
        second = next((one for one in others if (len(one) > size) != (len(first) > size)), others[0])
        return self._mated(state, first, second, size, BREEDING.recipes[turn % len(BREEDING.recipes)], rng)

    def _open_holes(self, state: State) -> list[Hole]:
        """Those that are still to be bred in."""
        is_filling = self.method.population > 1 and state.generation <= BREEDING.filling_generations
        holes = find_holes(state.frontier, self.full) if is_filling else []
        return [(low, high) for low, high in holes if low.verdict.error > self._aim]

    def _mated(
        self, state: State, first: Individual, second: Individual, size: int, recipe: Recipe, rng: np.random.Generator
    ) -> Child:
        """Mixing two subsets blindly ruins both, so the mate only offers rows, and education takes what helps."""
        sources = [np.concatenate(self.candidates)] + [state.pool] * self.method.pool
        sources += [second.svm.rows] * ("crossover" not in self.method.without and second is not self.full)
        offered = np.concatenate([rng.choice(rows, min(len(rows), size), replace=False) for rows in sources])
        return replace(self._child_of(first, size, recipe), mate=second.subset, offered=np.unique(offered))

    def _child_of(self, parent: Individual, size: int, recipe: Recipe) -> Child:
        svm, nursery = parent.svm, self._nursery
        child = nursery.child(
            svm.rows, svm.settings, parent.subset.bar, size, recipe, nursery.is_cramped(parent, self._aim)
        )
        return replace(child, start=svm)


@dataclass(frozen=True, eq=False)
class Seeded(Guided):
    """An earlier search's subset is one more founder."""

    incumbent: Incumbent

    def breed(self, state: State, rng: np.random.Generator) -> list[Child]:
        recipes = [] if state.generation else [("educate",), ("condense", "educate")]
        return super().breed(state, rng) + [self._successor(recipe, rng) for recipe in recipes]

    def _successor(self, recipe: tuple[str, ...], rng: np.random.Generator) -> Child:
        (bar, settings), rows = self._starts[0], self._rows_in(self.reference.problem, rng)
        return self._nursery.child(rows, self.incumbent.settings or settings, bar, len(rows), recipe)

    def _rows_in(self, problem: Problem, rng: np.random.Generator) -> Array:
        rows = np.intersect1d(self.incumbent.rows, problem.rows)
        is_lost = np.bincount(problem.labels[rows], minlength=problem.n_classes) == 0
        return np.union1d(rows, draw_from_each(problem.groups, is_lost.astype(int), rng))


@dataclass(frozen=True, eq=False)
class Carried(Seeded):
    """The subset has learned from most validation rows, so they cannot judge it again, and its verdict stands.

    It follows the full SVM as it did when the earlier search's own validation rows rejoined.
    """

    def breed(self, state: State, rng: np.random.Generator) -> list[Child]:
        return [self._successor((), rng)]  # without the validation rows, which calibrate it

    def has_converged(self, state: State) -> bool:
        return True

    def leader(self, state: State) -> Individual:
        return state.frontier[0]

    def best(self, state: State) -> Individual:
        if self.incumbent.share >= 1 and len(self.full) <= self.ceiling:
            return self.full
        return replace(state.frontier[0], verdict=self.incumbent.verdict or state.frontier[0].verdict)

    def fill_frontier(self, state: State, deadline: Deadline) -> None:
        """The earlier search's is carried on."""

    def _verdict_on(self, grown: Svm, one: Individual, whole: Reference) -> Verdict:
        """It only gets its own validation rows back, which would pass for a gain at every update."""
        return max(one.verdict, super()._verdict_on(grown, one, whole), key=lambda verdict: verdict.bound)

    def complete(self, chosen: Individual, whole: Reference, deadline: Deadline, rng: np.random.Generator) -> Svm:
        svm = whole.problem.fit(self._rows_in(whole.problem, rng), chosen.svm.settings, EFFORT, chosen.svm)
        twins = len(self.full) / len(self.reference.svm)  # the full SVM's size counts identical rows
        size = max(len(svm), round(self.incumbent.share * twins * len(whole.svm)))
        return self._grown(replace(chosen, subset=Subset(svm, chosen.subset.bar)), whole, size, deadline, rng)
