"""What a scikit-learn scorer takes for a fitted SVM: an estimator whose rows are that SVM's outputs already."""

from dataclasses import dataclass

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if

from memetic.data.types import Array


@dataclass(eq=False)
class Precomputed(BaseEstimator):
    labels: Array  # of the classes from 0; empty in a regression

    @property
    def classes_(self) -> Array:
        return np.sort(self.labels)

    def predict(self, outputs: Array) -> Array:
        if not len(self.labels):
            return outputs
        return self.labels[(outputs > 0).astype(int) if len(self.labels) == 2 else outputs]

    @available_if(lambda self: len(self.labels) == 2)
    def decision_function(self, outputs: Array) -> Array:
        return outputs if self.labels[0] < self.labels[1] else -outputs

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.estimator_type = "classifier" if len(self.labels) else "regressor"
        return tags
