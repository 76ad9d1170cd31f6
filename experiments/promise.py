"""How often the promise is kept

Each run is a default selection. It misses if, on the test rows, the stock SVM on its subset is more than the run's
tolerance behind the full SVM, in accuracy or R², or in AUC. At most one run in ten may miss.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from harness.command import Args, make_parser, run
from harness.markdown import print_table
from harness.problems import PROBLEMS, drawn
from harness.sets import QUICK_ROWS, Split, load
from harness.trials import select

SIZES, TEST_ROWS = (3000, 10_000), 50_000
SETS = (
    *("2d/mixed", "a9a", "banana", "bank_marketing", "cod-rna", "credit_default", "dry_bean", "eeg_eye_state", "htru2"),
    *("ijcnn1", "letter", "madelon", "mammography", "mushroom", "online_shoppers", "phoneme", "satimage", "svmguide1"),
    *("telco_churn", "usps", "bike_hourly", "diamonds", "elevators", "house_16H", "kin8nm", "pol"),
)


class Outcome(NamedTuple):
    share: float  # the rows chosen, over the full SVM's support vectors
    gap: float
    auc_gap: float
    tolerance: float

    @property
    def misses(self) -> tuple[bool, bool, bool]:
        return self.gap > self.tolerance, self.auc_gap > self.tolerance, max(self.gap, self.auc_gap) > self.tolerance


def generated(args: Args) -> None:
    """Nine kinds of problem at two sizes, with new rows for each run. 50,000 test rows leave little to luck."""
    sizes, n_test = ((QUICK_ROWS,), QUICK_ROWS) if args.quick else (SIZES, TEST_ROWS)
    problems = PROBLEMS[:: 4 if args.quick else 1]
    _tabulate({f"{one.__name__}, {n:,}": partial(drawn, one, n, n_test) for one in problems for n in sizes}, args)


def public(args: Args) -> None:
    """Public sets with their own test files, many of which are so small that luck alone can make a miss."""
    names = SETS[:2] if args.quick else SETS
    _tabulate({name: partial(_same_rows, name, args.quick) for name in names}, args)


def _same_rows(name: str, quick: bool, _seed: int) -> Split:
    return load(name, quick)


def _tabulate(splits: dict[str, Callable[[int], Split]], args: Args) -> None:
    def rows() -> Iterator[list[Any]]:
        everything = []
        for name, split_for in splits.items():
            everything += (outcomes := [_outcome(split_for(seed), seed, args.jobs) for seed in range(args.repeats)])
            yield _row(name, outcomes)
        yield _row("all", everything)

    header = [
        "data",
        "runs",
        "misses in accuracy or R²",
        "in AUC",
        "in either",
        "mean gap",
        "widest gap",
        "rows over vectors",
    ]
    print_table(header, rows())


def _outcome(split: Split, seed: int, jobs: int) -> Outcome:
    selection = select(split, seed, jobs, test=split.test, report=True).selection
    report = selection.report
    share = len(selection.indices) / report.full.support_vectors
    return Outcome(share, report.gap.points, report.auc_gap.points if report.auc_gap else 0.0, selection.tolerance)


def _row(name: str, outcomes: list[Outcome]) -> list[Any]:
    shares, gaps, auc_gaps, _ = np.transpose(outcomes)
    misses, widest = np.sum([one.misses for one in outcomes], axis=0).tolist(), max(*gaps, *auc_gaps)
    return [
        name,
        len(outcomes),
        *misses,
        f"{gaps.mean():+.2f}",
        f"{widest:+.2f}",
        f"{np.exp(np.log(shares).mean()):.1%}",
    ]


if __name__ == "__main__":
    run(make_parser(__doc__, repeats=4), [generated, public])
