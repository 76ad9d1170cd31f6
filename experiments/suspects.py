"""Finding wrong labels

ijcnn1 with 15% of its training labels flipped at random. The list of flipped rows is used only to score.
"""

from collections.abc import Iterator
from importlib.util import find_spec
from typing import Any

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.model_selection import cross_val_predict

from harness.command import Args, make_parser, run
from harness.markdown import print_table
from harness.sets import data_file, load
from harness.trials import select, timed
from memetic.data.dataset import read_dataset
from memetic.data.types import Array

SHARE = 0.15


def flipped(args: Args) -> None:
    """Ours is the default selection's list of suspects.

    cleanlab, if it is installed, runs `find_label_issues` on 5-fold probabilities from gradient boosting.
    """
    split = load("ijcnn1", args.quick)
    if args.quick:
        wrong = np.flatnonzero(np.random.default_rng(0).random(len(split.y)) < SHARE)
        noisy = split._replace(y=np.where(np.isin(np.arange(len(split.y)), wrong), 1 - split.y, split.y))
    else:
        wrong = np.loadtxt(data_file("ijcnn1-noisy.flipped.txt"), dtype=int)
        data = read_dataset(data_file("ijcnn1-noisy.train.libsvm.xz"))
        noisy = split._replace(X=data.X.toarray(), y=np.unique(data.y, return_inverse=True)[1])

    def row(name: str, listed: Array, seconds: float) -> list[Any]:
        found = float(np.isin(listed, wrong).sum())
        return [name, len(listed), found / max(1, len(listed)), found / len(wrong), f"{seconds:.1f}"]

    def rows() -> Iterator[list[Any]]:
        for seed in range(args.repeats):
            trial = select(noisy, seed, args.jobs)
            suspects = trial.selection.suspects
            yield row(f"ours, seed {seed}", suspects.indices, trial.seconds)
        if find_spec("cleanlab"):
            yield row("cleanlab", *timed(lambda: _cleanlab(noisy.X, noisy.y)))

    print_table(["method", "listed", "precision", "recall", "seconds"], rows())


def _cleanlab(X: Array, y: Array) -> Array:
    from cleanlab.filter import find_label_issues

    chances = cross_val_predict(HistGradientBoostingClassifier(random_state=0), X, y, cv=5, method="predict_proba")
    return np.flatnonzero(find_label_issues(y, chances, n_jobs=1))


if __name__ == "__main__":
    run(make_parser(__doc__, repeats=1), [flipped])
