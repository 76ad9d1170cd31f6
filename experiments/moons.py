"""Learning curves on moons

After the post "Using support vector machines with scikit learn and python": 1,000 points, RBF, C 1, gamma 1.
The post shares its 1,000 points between training and validation, and reads its sizes off a plot. We train on up to
all 1,000, validate on 10,000 fresh ones, and say that a size suffices if its error is within 0.005 of that of all rows.
Selection sees all 1,000 labels, and a size is its ceiling. Training error is on the rows trained on: selection keeps
hard rows, so there it may lie above the validation error.
"""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from sklearn.datasets import make_moons
from sklearn.model_selection import train_test_split
from sklearn.svm import SVC

from harness.command import Args, make_parser, output_file, run
from harness.markdown import print_picture, print_table
from harness.sets import Split
from harness.trials import select
from memetic.comparison.entry import as_model

PUBLISHED = {0.1: "about 100", 0.3: "about 450", 0.7: "none given; overfits below 200"}
SIZES = (6, 10, 20, 50, 100, 200, 450, 800)
SETTINGS = {"kernel": "rbf", "C": 1.0, "gamma": 1.0}
RANDOM_DRAWS, TOLERANCE = 10, 0.005


def curves(args: Args) -> None:
    """Training and validation error by size, for random rows and for selected ones."""
    noises, sizes = ([0.3], SIZES[1:3]) if args.quick else (list(PUBLISHED), SIZES)
    figure, verdicts = Figure((4.5 * len(noises), 4), layout="constrained"), []
    for noise, ax in zip(noises, figure.subplots(1, len(noises), squeeze=False).flat, strict=True):
        splits = [_moons(noise, seed) for seed in range(args.repeats)]
        whole = float(np.mean([_errors(split)[1] for split in splits]))
        runs = [_point(split, size, seed) for size in sizes for seed, split in enumerate(splits)]
        means = pd.DataFrame(runs).groupby("size").mean()
        print(f"Noise {noise}. Validation error with all rows: {whole:.4f}.\n")
        header = ["size", *means.columns]
        print_table(header, ([size, *errors, f"{kept:.0f}"] for size, *errors, kept in means.itertuples()))
        enough = [_enough(means[f"{kind}, validation"], whole) for kind in ("random", "selected")]
        verdicts.append([f"{noise}", PUBLISHED[noise], *enough])
        means.iloc[:, :4].plot(ax=ax, logx=True, style=[":", "o-"] * 2, color=["C1", "C1", "C0", "C0"], ylabel="error")
        ax.axhline(whole, color="grey", linewidth=1, label="all rows, validation")
        ax.set(title=f"noise {noise}", xlabel="rows allowed")
        ax.set_xticks(sizes, map(str, sizes))
        ax.minorticks_off()
        ax.legend(fontsize="small")
    print_table(["noise", "rows that suffice: published", "random", "selected"], verdicts)
    print_picture(figure, output_file(args, "moons.png"))


def _moons(noise: float, seed: int) -> Split:
    return Split(
        *make_moons(1000, noise=noise, random_state=2 * seed),
        *make_moons(10_000, noise=noise, random_state=2 * seed + 1),
    )


def _point(split: Split, size: int, seed: int) -> dict[str, float]:
    rows, states = np.arange(len(split.y)), range(RANDOM_DRAWS)
    draws = [train_test_split(rows, train_size=size, stratify=split.y, random_state=state)[0] for state in states]
    chosen = select(split, seed, 1, max_size=size, scale="none", refit=False, **SETTINGS).selection.indices
    errors = [*np.mean([_errors(split.take(draw)) for draw in draws], axis=0), *_errors(split.take(chosen))]
    names = [f"{kind}, {part}" for kind in ("random", "selected") for part in ("training", "validation")]
    return {"size": size} | dict(zip(names, errors, strict=True)) | {"rows selected": len(chosen)}


def _errors(split: Split) -> list[float]:
    model = as_model(SVC(**SETTINGS).fit(split.X, split.y), split.X)
    return [float((model.predict(X) != y).mean()) for X, y in ((split.X, split.y), split.test)]


def _enough(errors: pd.Series, whole: float) -> str:
    return next((f"{size}" for size, error in errors.items() if error <= whole + TOLERANCE), "none of these sizes")


if __name__ == "__main__":
    run(make_parser(__doc__, repeats=2), [curves])
