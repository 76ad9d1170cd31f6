"""Liu, Hall and Bowyer (2004): Comments on "A Parallel Mixture of SVMs for Very Large Scale Problems"

Forest Cover, class 2 against the rest, with 100,000 training and 50,000 test rows: the published sizes, but another
random draw. Accuracy is in percent. Published times are for one processor: for the trees, a 1 GHz Pentium III.
"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from sklearn.ensemble import BaggingClassifier, RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier

from harness.command import Args, make_parser, run
from harness.markdown import print_table, spread
from harness.sets import load
from harness.trials import select, timed

HEADER = ["method", "test accuracy", "seconds", "model size"]


def trees(args: Args) -> None:
    """50 randomized trees, each on all rows.

    The source's C4.5 takes one of the 20 best tests at a node. Ours are unpruned CART trees on entropy, which take the
    best test among 20 random features.
    """

    def make(seed: int) -> RandomForestClassifier:
        options = {"criterion": "entropy", "max_features": 20, "bootstrap": False}
        return RandomForestClassifier(50, **options, n_jobs=args.jobs, random_state=seed)

    print_table(HEADER, [["published", "94.75", 108 * 60, "50 trees"], _ensemble(args, make)])


def halves(args: Args) -> None:
    """100 plain trees, each on a random half of the rows. Unpruned CART on entropy stands in for C4.5."""

    def make(seed: int) -> BaggingClassifier:
        tree, jobs = DecisionTreeClassifier(criterion="entropy"), 1 if args.quick else args.jobs
        return BaggingClassifier(tree, 100, max_samples=0.5, bootstrap=False, n_jobs=jobs, random_state=seed)

    print_table(HEADER, [["published", "92.76", 100 * 60, "100 trees"], _ensemble(args, make)])


def svm(args: Args) -> None:
    """One SVM on selected rows. Its time includes scaling and tuning. The mixture's figures are quoted, not rerun."""
    split = load("covtype", args.quick)

    def rows() -> Iterator[list[Any]]:
        yield ["published mixture of SVMs", "90.72", 237 * 60, "50 SVMs on 2,000 rows each"]
        for size in [20] if args.quick else map(int, args.sizes.split(",")):
            trials = [select(split, seed, args.jobs, max_size=size) for seed in range(args.repeats)]
            kept, seconds = spread([t.rows for t in trials], 0), spread([t.seconds for t in trials], 1)
            for name, figures in (
                ("a stock SVC", [(100 * t.scores.accuracy, t.stock.n_support) for t in trials]),
                ("our model", [(100 * t.model_accuracy, t.selection.model.n_support) for t in trials]),
            ):
                accuracy, support = np.transpose(figures)
                yield [f"{name} on {kept} rows", spread(accuracy, 2), seconds, f"{spread(support, 0)} support vectors"]

    print_table(HEADER, rows())


def _ensemble(args: Args, make: Callable[[int], Any]) -> list[str]:
    split = load("covtype", args.quick)

    def measure(seed: int) -> tuple[float, float, int]:
        model, seconds = timed(lambda: make(seed).fit(split.X, split.y))
        return 100 * model.score(*split.test), seconds, sum(tree.tree_.node_count for tree in model.estimators_)

    accuracy, seconds, nodes = np.transpose([measure(seed) for seed in range(args.repeats)])
    return ["rerun", spread(accuracy, 2), spread(seconds, 1), f"{spread(nodes, 0)} nodes"]


if __name__ == "__main__":
    parser = make_parser(__doc__, repeats=1)
    parser.add_argument("--sizes", default="3000,15000", help="ceilings on the rows selected (default: %(default)s)")
    run(parser, [trees, halves, svm])
