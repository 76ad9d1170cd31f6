"""The methods, as configurations of one loop."""

from dataclasses import dataclass

from memetic.evolution.operators import OPERATORS


@dataclass(frozen=True)
class Method:
    """Pass one in place of a method's name to switch single parts on or off."""

    population: int = 10
    candidates: bool = True  # start and top up from PCA candidates, not from any rows
    pool: bool = True  # education from the support-vector pool, super individuals, and local parent selection
    growth: str = "population"  # by the share of support vectors in the "population" or its "best"; or "none"
    guided: bool = False  # by the full SVM, over all sizes; otherwise as published
    ranks_by_auc: bool = False  # a guided population too
    without: tuple[str, ...] = ()  # names of operators that a guided search leaves out

    def __post_init__(self) -> None:
        object.__setattr__(self, "without", tuple(self.without))
        if self.population < 1 or self.growth not in ("population", "best", "none"):
            raise ValueError(f"not a valid method: {self}")
        if unknown := sorted(set(self.without) - set(OPERATORS)):
            raise ValueError(f"no operator is named {unknown[0]!r}; there are {', '.join(OPERATORS)}")


METHODS = {
    "guided": Method(population=24, guided=True),
    "pca2ma": Method(),
    "masvm": Method(candidates=False, growth="best"),
    "gasvm": Method(population=20, candidates=False, pool=False, growth="none"),
}
