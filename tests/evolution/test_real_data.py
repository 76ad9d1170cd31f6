"""The published method on the data sets in the folder that MEMETIC_DATA names."""

import os
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedShuffleSplit
from sklearn.svm import SVC

from memetic import select_subset
from memetic.data.dataset import read_dataset

DATA = Path(os.environ.get("MEMETIC_DATA", "absent"))
pytestmark = pytest.mark.skipif(not (DATA / "2d").is_dir(), reason="needs the data sets in MEMETIC_DATA")


@pytest.mark.parametrize("name", ["a9a", "ijcnn1", "2d/many_pools"])
def test_pca2ma_beats_the_mean_of_ten_random_subsets_on_test_auc(name):
    training = read_dataset(DATA / f"{name}.train.libsvm.xz")
    test = read_dataset(DATA / f"{name}.test.libsvm.xz", schema=training.schema)
    selection = select_subset(training.X, training.y, method="pca2ma", max_size=300, report=False, random_state=0)
    X, X_test = (selection.scaler.transform(data.X) for data in (training, test))

    def auc(rows):
        return roc_auc_score(
            test.y, SVC(**selection.svc_params).fit(X[rows], training.y[rows]).decision_function(X_test)
        )

    draws = StratifiedShuffleSplit(10, train_size=len(selection.indices), random_state=0).split(X, training.y)
    assert auc(selection.indices) > np.mean([auc(rows) for rows, _ in draws])
