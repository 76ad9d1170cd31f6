"""How the default method makes its children: the figures that it goes by, and what a child of a size can afford."""

import math
from dataclasses import dataclass

from memetic.data.types import Array
from memetic.evolution.individual import Child, Individual
from memetic.evolution.operators import OPERATORS
from memetic.svm.settings import Settings

Recipe = tuple[str, ...]  # names of operators, in order


@dataclass(frozen=True)
class Breeding:
    recipes: tuple[Recipe, ...] = (
        ("mutate_settings", "restart", "condense", "educate"),
        ("crossover", "condense", "educate"),
        ("mutate_settings", "restart", "condense"),
        ("mutate_settings", "condense", "educate"),
    )
    trims: tuple[tuple[float, float], ...] = ((-0.7, 1.4), (-0.35, 2), (0, 2.8))  # a bar, or a factor on epsilon
    brood: int = 2  # children near the answer; more siblings gain less than more generations do
    reach: float = 1.5  # times its size, that a child may grow to before it is pruned
    hole: float = 2.5  # the ratio of two neighbours' sizes, past which a child is bred between them
    filling_generations: int = 4
    rounds: int = 6  # of education
    educated_rows: int = 6000  # over all rounds; its cost also grows with the classes
    extra_effort: float = 10  # times that, for one round where the ceiling is what keeps a subset from the full SVM
    educated_classes: int = 50  # past these, not even then
    fragile_rows: int = 12  # so few count as up to half a point worse: they are fragile, and more cost nothing
    real_gain: float = 0.12  # in the logarithm of the size, or of the gap
    patience: int = 3  # generations without a real gain
    patient_rows: int = 4000  # past this size, one is enough


BREEDING = Breeding()


@dataclass(frozen=True)
class Nursery:
    n_classes: int
    ceiling: int
    without: tuple[str, ...]  # operators that are switched off

    def child(
        self, rows: Array, settings: Settings, bar: float, size: int, recipe: Recipe, is_cramped: bool = False
    ) -> Child:
        """Education is dear for large subsets. It is skimped where it would only save rows, not errors."""
        size = min(size, self.ceiling)
        affordable = BREEDING.educated_rows / size / max(1, math.comb(self.n_classes, 2)) ** 0.5
        is_bearable = affordable >= 1 / BREEDING.extra_effort and self.n_classes <= BREEDING.educated_classes
        rounds = min(BREEDING.rounds, max(int(affordable), BREEDING.rounds // 2 * (is_cramped and is_bearable)))
        names = [name for name in recipe if name not in self.without and (rounds or name != "educate")]
        reach = int(BREEDING.reach * size) if "educate" in names else min(int(BREEDING.reach * size), self.ceiling)
        operators = tuple(OPERATORS[name] for name in names)
        return Child(rows, settings, None, bar, operators, size, reach, rounds, prunes=size == self.ceiling)

    def is_cramped(self, one: Individual, aim: float) -> bool:
        """Whether the ceiling is what keeps its gap over `aim`."""
        return BREEDING.reach * len(one) > self.ceiling and one.verdict.gap > aim
