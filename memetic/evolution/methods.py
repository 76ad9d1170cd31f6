"""The methods, as configurations of one loop."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Method:
    """Pass one in place of a method's name to switch single parts on or off."""

    population: int = 10
    candidates: bool = True  # start and top up from PCA candidates, not from any rows
    pool: bool = True  # education from the support-vector pool, super individuals, and local parent selection
    growth: str = "population"  # by the share of support vectors in the "population" or its "best"; or "none"
    guided: bool = False  # guided education, with evolving settings and no class balance
    ranks_by_auc: bool = False  # a guided population too, in place of the loss

    def __post_init__(self) -> None:
        if self.population < 1 or self.growth not in ("population", "best", "none"):
            raise ValueError(f"not a valid method: {self}")


METHODS = {
    "guided": Method(population=4, guided=True),
    "pca2ma": Method(),
    "masvm": Method(candidates=False, growth="best"),
    "gasvm": Method(population=20, candidates=False, pool=False, growth="none"),
}
