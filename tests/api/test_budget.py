import numpy as np
import pytest
from sklearn.datasets import make_blobs, make_friedman1

from memetic import InputError, select_subset
from memetic.cli.flags import byte_count
from memetic.fit import search
from memetic.svm.packed.footprint import compiled_bytes

X, y = make_blobs(2500, n_features=6, centers=30, cluster_std=2.0, random_state=0)
y %= 3
OPTIONS = {"gamma": 0.5, "scale": "standard", "random_state": 0, "report": False}


def test_the_export_fits_the_budget_and_a_larger_one_buys_more_rows(tmp_path):
    small, large = (select_subset(X, y, max_bytes=budget, **OPTIONS) for budget in (2000, 4500))
    assert small.export(tmp_path / "small.h").n_bytes <= 2000 < large.export(tmp_path / "large.h").n_bytes <= 4500
    assert len(small.indices) < len(large.indices)
    assert (large.predict(X) == y).mean() > (small.predict(X) == y).mean() > 0.95


def test_a_regression_fits_its_budget(tmp_path):
    selection = select_subset(
        *make_friedman1(1000, noise=1, random_state=0), max_bytes=3000, **OPTIONS | {"gamma": 0.05}
    )
    assert 2000 < selection.export(tmp_path / "values.h").n_bytes <= 3000


@pytest.mark.parametrize("rows", [np.arange(400), np.arange(400) % 40], ids=["distinct", "copies"])
def test_an_ample_budget_leaves_room_for_the_full_svm(rows):
    ample, free = (select_subset(X[rows], y[rows], tolerance=0, max_bytes=n, **OPTIONS) for n in (10**7, None))
    assert ample.chosen_point.full == "exact"
    assert ample.indices.tolist() == free.indices.tolist()


def test_a_full_svm_that_is_pruned_to_fit_is_not_passed_off_as_whole(monkeypatch):
    monkeypatch.setattr(search, "rows_within", lambda *_: 400)  # an estimate that is too high
    selection = select_subset(X[:400], y[:400], tolerance=0, max_bytes=3000, **OPTIONS)
    assert compiled_bytes(selection.model, selection.scaler) <= 3000
    assert selection.chosen_point.full is None and selection.frontier[-1].full == "exact"


def test_a_budget_that_no_model_fits_is_refused():
    with pytest.raises(InputError, match="no model of this data fits 100 bytes"):
        select_subset(X, y, max_bytes=100, **OPTIONS)


@pytest.mark.parametrize(
    ("text", "count"), [("63000", 63_000), ("32k", 32_000), ("32 kB", 32_000), ("1.5M", 1_500_000)]
)
def test_a_size_may_have_a_unit(text, count):
    assert byte_count(text) == count
