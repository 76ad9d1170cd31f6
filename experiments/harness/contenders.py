"""One timed fit by us or by a peer. Each function runs in a process of its own, with the data read beforehand."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from joblib import effective_n_jobs
from sklearn.kernel_approximation import Nystroem
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC, LinearSVC
from threadpoolctl import threadpool_limits

from harness.sets import Split, load
from harness.trials import select, timed
from memetic.data.scaling import fit_scaler
from memetic.data.types import Array

CENTRES = 500
PREDICTED_ROWS = 20_000  # a stock SVC takes about a millisecond for each
CACHE_MB = 2000
GENERATED_COLUMNS, CHUNK_ROWS = 20, 250_000


class Case(NamedTuple):
    """A set, with settings that are known to suit a full SVM on it."""

    name: str
    C: float
    gamma: float


class Fit(NamedTuple):
    seconds: float
    accuracy: float
    basis: int  # support vectors, or Nyström's centres
    predict_seconds: float  # for each row
    phases: dict[str, float] | None = None


def fit_peer(peer: str, case: Case, quick: bool, jobs: int) -> Fit:
    split = scaled(case.name, quick)
    if peer == "Nyström":
        basis = min(CENTRES, len(split.y))
        model = make_pipeline(Nystroem(gamma=case.gamma, n_components=basis, random_state=0), LinearSVC(C=case.C))
    elif peer == "scikit-learn-intelex":
        from sklearnex.svm import SVC as IntelSVC

        model = IntelSVC(C=case.C, gamma=case.gamma, cache_size=CACHE_MB, n_jobs=effective_n_jobs(jobs))
    else:
        model = SVC(C=case.C, gamma=case.gamma, cache_size=CACHE_MB)
    with threadpool_limits(effective_n_jobs(jobs)):
        _, seconds = timed(lambda: model.fit(split.X, split.y))
        predicted, predicting = timed(lambda: model.predict(split.X_test[:PREDICTED_ROWS]))
        rest = model.predict(split.X_test[PREDICTED_ROWS:]) if len(split.y_test) > PREDICTED_ROWS else []
    accuracy = float((np.append(predicted, rest) == split.y_test).mean())
    return Fit(seconds, accuracy, basis if peer == "Nyström" else len(model.support_), predicting / len(predicted))


def fit_given(case: Case, quick: bool, seed: int, jobs: int) -> Fit:
    """`select_subset` with the peers' scaling, C and gamma."""
    return fit_ours(scaled(case.name, quick), seed, jobs, C=case.C, gamma=case.gamma, scale="none")


def fit_ours(split: Split, seed: int, jobs: int, **options: Any) -> Fit:
    trial = select(split, seed, jobs, **options)
    speed = predict_seconds(trial.selection, split.X_test)
    return Fit(trial.seconds, trial.scores.accuracy, trial.stock.n_support, speed, trial.selection.seconds)


def fit_mapped(path: Path, max_size: int, seed: int, jobs: int) -> Fit:
    """A selection on the file that `write_generated` wrote, used in place."""
    X, y = np.load(path, mmap_mode="r"), np.load(path.with_suffix(".labels.npy"))
    return fit_ours(Split(X, y, *_generate(50_000, np.random.default_rng(1))), seed, jobs, max_size=max_size)


def write_generated(path: Path, n_rows: int) -> None:
    X = np.lib.format.open_memmap(path, "w+", np.float32, (n_rows, GENERATED_COLUMNS))
    y, rng = np.empty(n_rows, np.int8), np.random.default_rng(0)
    for start in range(0, n_rows, CHUNK_ROWS):
        span = slice(start, start + CHUNK_ROWS)
        X[span], y[span] = _generate(len(y[span]), rng)
    X.flush()
    np.save(path.with_suffix(".labels.npy"), y)


def predict_seconds(selection: Any, X: Array) -> float:
    """For each row, by `.model.predict` on rows that are scaled already, as the peers' are. The best of five calls."""
    X = selection.scaler.transform(X[:PREDICTED_ROWS])
    return min(timed(lambda: selection.model.predict(X))[1] for _ in range(5)) / len(X)


def scaled(name: str, quick: bool) -> Split:
    """Standardized, but for 0/1 columns."""
    split = load(name, quick)
    scaler = fit_scaler(split.X, np.arange(len(split.y)), "auto")
    return split._replace(X=scaler.transform(split.X), X_test=scaler.transform(split.X_test))


def _generate(n_rows: int, rng: np.random.Generator) -> tuple[Array, Array]:
    """Normal columns, of which five set a curved and slightly blurred border."""
    X = rng.standard_normal((n_rows, GENERATED_COLUMNS), np.float32)
    return X, (X[:, 0] * X[:, 1] + np.sin(2 * X[:, 2]) + X[:, 3] ** 2 + X[:, 4] > rng.normal(1, 0.2, n_rows)).astype(
        np.int8
    )
