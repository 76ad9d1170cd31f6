"""What `MemeticSVC` and `MemeticSVR` share."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, is_regressor
from sklearn.utils import Tags, column_or_1d
from sklearn.utils.validation import check_is_fitted, validate_data

from memetic.data.arrays import refuse_lazy
from memetic.data.features import is_frame
from memetic.data.types import Array, Matrix
from memetic.selection.subset import select_subset


class SubsetEstimator(BaseEstimator):
    """Its parameters, which a subclass declares, are keywords of `select_subset`."""

    def fit(self, X: Any, y: Any, sample_weight: Any = None, *, groups: Any = None, times: Any = None) -> Self:
        """Select from `X`, which may be a frame with text, dates and gaps. The rest is as in `select_subset`."""
        refuse_lazy(X)
        X = validate_data(self, X, accept_sparse="csr", skip_check_array=is_frame(X))
        if getattr(y, "ndim", 1) == 2 and y.shape[1] == 1:
            y = column_or_1d(np.asarray(y), warn=True)
        by_row = {"sample_weight": sample_weight, "groups": groups, "times": times}
        task = "regression" if is_regressor(self) else "classification"
        self.selection_ = select_subset(X, y, task=task, report=False, **by_row, **self.get_params(deep=False))
        self.sample_indices_ = self.selection_.indices
        self.support_ = self.selection_.support
        return self

    def predict(self, X: Any) -> Array:
        """The value of each row, or its label by the vote of the class pairs."""
        scaled = self._scaled(X)
        return self.selection_.model.predict(scaled)

    def _scaled(self, X: Any) -> Matrix:
        """The rows as the model takes them."""
        check_is_fitted(self, "selection_")
        refuse_lazy(X)
        if (layout := self.selection_.layout) is None:
            X = validate_data(self, X, accept_sparse="csr", reset=False)
        elif layout.is_ambiguous and isinstance(X, np.ndarray) and X.shape[1:] == (self.n_features_in_,):
            import pandas as pd  # slow to load

            X = pd.DataFrame(X)  # as in scikit-learn, these are the training frame's own columns
        return self.selection_.transform(X)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags
