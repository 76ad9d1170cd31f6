"""What a user says about a table's columns."""

from collections.abc import Sequence
from dataclasses import dataclass

SPLITS = ("auto", "random")
TASKS = ("auto", "classification", "regression")


@dataclass(frozen=True)
class Roles:
    """Each column is given by its name, or by its number from 1. What is left out is found."""

    label: str | None = None
    drop: Sequence[str] = ()
    categorical: Sequence[str] = ()
    group: str | None = None
    time: str | None = None
    split: str = "auto"  # under "random", no column ties rows together
    task: str = "auto"
    numeric: Sequence[str] = ()
    finds_group: bool = True  # False where the groups come from elsewhere
    counters: Sequence[str] = ()  # that are known to count the rows, which a sample of them would not show

    @property
    def names_columns(self) -> bool:
        return bool(self.drop or self.categorical or {self.label, self.group, self.time} - {None})
