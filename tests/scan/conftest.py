import numpy as np
import pandas as pd
import pytest

from memetic.scan import opening, working_set


@pytest.fixture(scope="module", autouse=True)
def small_sets():
    """So that some thousands of rows are too many to hold."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(working_set, "WORKING_ROWS", 2500)
        patch.setattr(working_set, "PILOT_ROWS", 600)
        patch.setattr(opening, "HELD_ROWS", 5000)
        yield


@pytest.fixture(scope="session")
def rows_of():
    """Return a frame in which `a` and `b` meet at a line, and one row in `rarity` is a `rare` one, far away."""

    def make(n_rows, seed=0, rarity=None):
        rng = np.random.default_rng(seed)
        X = rng.normal(size=(n_rows, 3)).round(4)
        kinds = np.where(X[:, 0] + X[:, 1] + 0.005 * rng.normal(size=n_rows) > 0, "a", "b").astype(object)
        if rarity:
            X[::rarity, 2], kinds[::rarity] = (X[::rarity, 2] + 8).round(4), "rare"
        return pd.DataFrame(X, columns=["u", "v", "w"]).assign(kind=kinds)

    return make


@pytest.fixture(scope="session")
def write_parts():
    """Write a frame as some files of one kind in a new folder."""

    def write(frame, folder, suffix, count=3):
        folder.mkdir()
        for at, rows in enumerate(np.array_split(np.arange(len(frame)), count)):
            part, path = frame.iloc[rows], folder / f"part-{9 + at}.{suffix}"
            if suffix == "parquet":
                part.to_parquet(path, index=False, row_group_size=2000)
            elif suffix == "csv":
                part.to_csv(path, index=False)
            else:
                codes = {"a": "+1", "b": "-1", "rare": "3"}
                cells = ((codes[row[-1]], enumerate(row[:-1], 1)) for row in part.to_numpy().tolist())
                path.write_text("".join(f"{y} {' '.join(f'{i}:{x}' for i, x in xs)}\n" for y, xs in cells))
        return folder

    return write
