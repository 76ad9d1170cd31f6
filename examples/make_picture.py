"""Draw docs/picture.png: the rows selected from the example data, beside as many random rows.

Only the two columns that place a point in the plane are used, so that the picture shows all that the SVMs see.
"""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from PIL import Image
from sklearn.datasets import load_svmlight_files
from sklearn.model_selection import GridSearchCV, train_test_split
from sklearn.svm import SVC

import memetic

HERE = Path(__file__).parent
SIZE = 24
COLOURS = ListedColormap(["#0072b2", "#d55e00"])


def tuned_svc(X: np.ndarray, y: np.ndarray, rows: np.ndarray) -> SVC:
    """An SVC on `rows`, with the C and gamma that do best on the other rows."""
    grid = {"C": [1, 10, 100, 1000], "gamma": [0.1, 0.3, 1, 3]}
    search = GridSearchCV(SVC(), grid, cv=[(rows, np.delete(np.arange(len(y)), rows))], refit=False).fit(X, y)
    return SVC(**search.best_params_).fit(X[rows], y[rows])


def draw(ax: Axes, X: np.ndarray, y: np.ndarray, rows: np.ndarray, svc: SVC) -> None:
    grid = np.meshgrid(*np.linspace(X.min(axis=0), X.max(axis=0), 200).T)
    decisions = svc.decision_function(np.stack(grid, axis=-1).reshape(-1, 2)).reshape(grid[0].shape)
    ax.scatter(*X.T, c=y, cmap=COLOURS, s=7, alpha=0.3, linewidths=0)
    ax.contour(*grid, decisions, levels=[0], colors="black", linewidths=1.5)
    ax.scatter(*X[rows].T, c=y[rows], cmap=COLOURS, s=60, edgecolors="black", zorder=3, clip_on=False)
    ax.axis("off")


def main(path: Path) -> None:
    X, y, X_test, y_test = load_svmlight_files([HERE / "dataset.libsvm", HERE / "test.libsvm"])
    X, X_test = X[:, :2].toarray(), X_test[:, :2].toarray()
    selection = memetic.select_subset(X, y, max_size=SIZE, report=False, random_state=0)
    X, X_test, chosen = selection.scaler.transform(X), selection.scaler.transform(X_test), selection.indices

    # Random rows vary a lot, so the picture shows the median of nine draws.
    draws = [
        train_test_split(np.arange(len(y)), train_size=len(chosen), stratify=y, random_state=i)[0] for i in range(9)
    ]
    typical = sorted(((rows, tuned_svc(X, y, rows)) for rows in draws), key=lambda pair: pair[1].score(X, y))[4]
    panels = {"selected": (chosen, SVC(**selection.svc_params).fit(X[chosen], y[chosen])), "random": typical}

    figure = Figure((9, 4.601), layout="constrained")  # 4.6 * 100 is just short of 460 pixels
    for ax, (name, (rows, svc)) in zip(
        figure.subplots(1, 2, gridspec_kw={"wspace": 0.06}), panels.items(), strict=True
    ):
        draw(ax, X, y, rows, svc)
        ax.set_title(f"{len(rows)} {name} rows of {len(y):,}: {svc.score(X_test, y_test):.1%} on test rows")
    figure.savefig(path, dpi=100)
    Image.open(path).convert("RGB").quantize(32, Image.Quantize.FASTOCTREE).save(path, optimize=True)


if __name__ == "__main__":
    main(HERE.parent / "docs" / "picture.png")
