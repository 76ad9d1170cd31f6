"""Burger (2002): Size of Data Sets for Support Vector Machine Classification

Pairs of HeLa classes, standardized, with LIBSVM's defaults (RBF, C 1, gamma 1 / attributes). Figures are percentages.
The source used 30 pairs, its own 34 most discriminating attributes, and 18 test rows a class. We use all 45 pairs of
another split, rank the 83 attributes by F-score on training rows, and give balanced accuracy on the pair's test rows.
A class offers 55 training rows, or all that it has. Selection sees the labels of them all, which a random draw does
not: it shows how few rows need be kept, not how few need be labelled. It runs on `--repeats` pairs drawn for each cell.
"""

from itertools import combinations, product
from typing import Any

import numpy as np
import pandas as pd
from sklearn.feature_selection import f_classif
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from harness.command import Args, make_parser, run
from harness.markdown import percent, print_table
from harness.sets import Split, load
from harness.trials import select
from memetic.data.types import Array

MOST_ROWS, MOST_ATTRIBUTES = 55, 34
BY_ROWS = {2: 86.78, 5: 88.72, 15: 92.94, 25: 94.12, 35: 95.47, 45: 95.74, 55: 96.45}
BY_ATTRIBUTES = {2: 88.00, 6: 92.28, 10: 91.90, 14: 93.37, 18: 94.17, 22: 94.22, 26: 94.01, 30: 93.77, 34: 94.29}
BY_BALANCE = {  # rows of the smaller class: with fewer negative rows, and with fewer positive ones
    5: (78.15, 77.31),
    15: (88.89, 91.57),
    25: (94.44, 95.83),
    35: (97.04, 96.30),
    45: (97.78, 97.41),
    55: (97.41, 97.41),
}
OURS = ["random, all pairs", "random, drawn pairs", "selected, drawn pairs", "rows selected in all"]


def size(args: Args) -> None:
    """Accuracy by rows a class, averaged over attribute counts, and the other way round.

    Selection may keep as many rows as the random draw has, in any balance.
    """
    rng, runs = np.random.default_rng(0), []
    pairs = _pairs(args.quick)
    for count, attributes in product((2, 15), (6,)) if args.quick else product(BY_ROWS, BY_ATTRIBUTES):
        for place, number in enumerate(rng.permutation(len(pairs))):
            pair = pairs[number]
            pool = _draw(pair._replace(X=pair.X[:, :attributes], X_test=pair.X_test[:, :attributes]), MOST_ROWS, rng)
            cell = {"rows a class": count, "attributes": attributes, "random": _accuracy(_draw(pool, count, rng))}
            runs.append(cell | (_selected(pool, place, max_size=2 * count) if place < args.repeats else {}))
    for factor, published in (("rows a class", BY_ROWS), ("attributes", BY_ATTRIBUTES)):
        groups = pd.DataFrame(runs).groupby(factor)
        print_table([factor, "published", *OURS], ([f"{n}", f"{published[n]:.2f}", *_cells(g)] for n, g in groups))


def balance(args: Args) -> None:
    """Accuracy with 55 rows of one class and fewer of the other, on 34 attributes.

    The source gives each direction apart; ours averages both. Selection chooses among the same unbalanced rows, and
    protects balanced accuracy.
    """
    rng, pairs = np.random.default_rng(0), _pairs(args.quick)

    def row(count: int) -> list[str]:
        runs = []
        for place, number in enumerate(rng.permutation(len(pairs))):
            for counts in ((count, MOST_ROWS), (MOST_ROWS, count)):
                pool = _draw(pairs[number], counts, rng)
                selected = _selected(pool, place, metric="balanced") if place < args.repeats else {}
                runs.append({"random": _accuracy(pool)} | selected)
        return [f"{count}", *(f"{figure:.2f}" for figure in BY_BALANCE[count]), *_cells(pd.DataFrame(runs))]

    header = ["rows of the smaller class", "published, fewer negative", "published, fewer positive", *OURS]
    print_table(header, map(row, (15,) if args.quick else BY_BALANCE))


def _pairs(quick: bool) -> list[Split]:
    """Each pair of classes, with the best attribute first."""
    X, y, X_test, y_test = load("hela", quick)
    best = np.argsort(-f_classif(X, y)[0])[:MOST_ATTRIBUTES]
    scale = StandardScaler().fit(X[:, best]).transform

    def of_pair(X: Array, y: Array, pair: tuple[int, int]) -> tuple[Array, Array]:
        rows = np.isin(y, pair)
        return scale(X[rows][:, best]), np.searchsorted(pair, y[rows])

    return [Split(*of_pair(X, y, pair), *of_pair(X_test, y_test, pair)) for pair in combinations(np.unique(y), 2)]


def _draw(pair: Split, counts: int | tuple[int, int], rng: np.random.Generator) -> Split:
    parts = [rng.permutation(np.flatnonzero(pair.y == c))[:n] for c, n in enumerate(np.broadcast_to(counts, 2))]
    return pair.take(np.concatenate(parts))


def _accuracy(pair: Split) -> float:
    is_right = SVC(gamma="auto").fit(pair.X, pair.y).predict(pair.X_test) == pair.y_test
    return float(np.mean([is_right[pair.y_test == c].mean() for c in (0, 1)]))


def _selected(pool: Split, seed: int, **options: Any) -> dict[str, float]:
    trial = select(pool, seed, 1, kernel="rbf", C=1, gamma=1 / pool.X.shape[1], scale="none", refit=False, **options)
    return {"selected": trial.scores.balanced, "kept": trial.rows}


def _cells(runs: pd.DataFrame) -> list[str]:
    drawn = runs.dropna()
    return [percent(runs.random), percent(drawn.random), percent(drawn.selected), f"{drawn.kept.mean():.1f}"]


if __name__ == "__main__":
    run(make_parser(__doc__, repeats=3), [size, balance])
