"""The order of a comparison's runs, and which of them are still to be made."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any

from memetic.comparison.entry import Unaffordable
from memetic.comparison.methods import OURS, UNSIZED
from memetic.comparison.repeat import Repeat
from memetic.comparison.result import Example
from memetic.comparison.rivals.stock import Selector
from memetic.comparison.runs import Outcome, Skip
from memetic.comparison.wording import label
from memetic.evolution.methods import Method
from memetic.selection import Selection
from memetic.store.journal import Journal

FULL_FACTOR, FULL_SECONDS = 4, 5.0  # unless named, a rival on all rows gets this many selections' time, or this long
BASELINE = "as in the report"  # what a journal says of its random rival


@dataclass
class Contest:
    """Makes the runs that the journal lacks."""

    names: dict[str, Method | Selector | None]
    sizes: list[int | None]
    max_size: int | None
    repeats: int
    named: list[str]  # these run however long they take
    journal: Journal
    tell: Callable[[str], None]
    example: Example | None = None
    is_warm: bool = False
    outcomes: dict[tuple[str, int | None, int], Outcome] = field(default_factory=dict)
    skips: dict[tuple[str, int | None], Skip] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._remember(*self.journal.read(_decode) or ())
        for name in self.named:
            self.skips.pop((name, None), None)

    def run(self, repeat: Repeat) -> None:
        for name, size in self._runs():
            if (name, size) in self.skips or (name, size, repeat.number) in self.outcomes:
                continue
            self.tell(f"{label(name, size)}, repeat {repeat.number + 1} of {self.repeats}")
            if not self.is_warm:
                repeat.warm_up()
                self.is_warm = True
            if name in OURS:
                selection, *outcomes = repeat.run_guided(size, self.max_size)
                self._add(*outcomes)
                self._keep_example(selection, repeat, size)
            else:
                self._add(self._rival(repeat, name, size))

    def records(self) -> tuple[list[Outcome], list[Skip]]:
        """A method that was skipped in any repeat is left out of all, so that every run is paired."""
        outcomes, skips = self.outcomes, self.skips
        made = [(*run, number) for number in range(self.repeats) for run in self._runs() if run not in skips]
        return [outcomes[key] for key in made], [skips[run] for run in self._runs() if run in skips]

    def _add(self, *records: Outcome | Skip) -> None:
        self._remember(*records)
        outcomes, skips = list(map(vars, self.outcomes.values())), list(map(vars, self.skips.values()))
        self.journal.write({"random": BASELINE, "outcomes": outcomes, "skips": skips})

    def _remember(self, *records: Outcome | Skip) -> None:
        for record in records:
            if isinstance(record, Skip):
                self.skips[record.method, record.size] = record
            else:
                self.outcomes[record.method, record.size, record.repeat] = record

    def _runs(self) -> list[tuple[str, int | None]]:
        sized = [(name, size) for size, name in product(self.sizes, self.names) if name not in UNSIZED]
        return sized + [(name, None) for name in self.names if name in UNSIZED]

    def _rival(self, repeat: Repeat, name: str, size: int | None) -> Outcome | Skip:
        is_fixed = name == "full" and repeat.given_test is not None
        if is_fixed and repeat.number:
            return replace(self.outcomes["full", None, 0], repeat=repeat.number)
        guided = self.outcomes["guided", size or self.sizes[-1], repeat.number]
        patience = max(FULL_SECONDS, FULL_FACTOR * guided.seconds) * (self.repeats if is_fixed else 1)
        patience = math.inf if name in self.named or repeat.number else patience
        try:
            return repeat.run_rival(name, size, guided, self.names[name], patience)
        except Unaffordable as reason:
            return Skip(name, size, str(reason))

    def _keep_example(self, selection: Selection, repeat: Repeat, size: int | None) -> None:
        if self.example is None and size == self.sizes[-1]:
            self.example = Example(repeat.number, selection, repeat.whole.rows.without(repeat.held_out).active)


def _decode(stored: dict[str, Any]) -> list[Outcome | Skip]:
    """The runs of another baseline than today's are made again, or the tests would pool the two."""
    outcomes = [each for each in stored["outcomes"] if each["method"] != "random" or stored.get("random") == BASELINE]
    return [*(Outcome(**each) for each in outcomes), *(Skip(**each) for each in stored["skips"])]
