"""What a user holds: a result that predicts, and that can be saved, opened and exported."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from memetic.data.arrays import is_dask
from memetic.data.counters import without_counters
from memetic.data.errors import InputError
from memetic.data.features import later_features
from memetic.data.labels import plain_labels
from memetic.data.scaler import Scaler
from memetic.data.schema import Schema
from memetic.data.types import Array, Matrix
from memetic.result import Result
from memetic.store.loading import read_folder
from memetic.store.numbering import with_plain_labels
from memetic.store.output import replacing
from memetic.store.record import recorded_files
from memetic.store.saving import save, staged

if TYPE_CHECKING:
    from sklearn.pipeline import Pipeline

    from memetic.export.files import Exported


@dataclass(frozen=True, eq=False, kw_only=True)
class Selection(Result):
    """The chosen rows, the settings that they were chosen under, and a model built on them.

    `SVC(**svc_params).fit(transform(X[indices]), y[indices])` is the SVM that the search judged; with sample
    weights, pass it `sample_weight[indices]` too.

    Attributes
    ----------
    indices : ascending positions of the chosen rows.
    subset_X, subset_y : those rows, encoded but unscaled, and their labels.
    params, also as svc_params or svr_params : keyword arguments for `sklearn.svm.SVC` or `SVR`, all numbers resolved.
    scaler : the scaling, with any feature weights in it.
    model : a fast predictor over scaled rows, whose support vectors are chosen rows.
    support : the positions of those support vectors, in the model's order.
    adjustment : how `model` differs from that SVC: "refit", "threshold", or None.
    feature_weights : the learned factor of each scaled feature, or None.
    report : scores on unseen rows, or None if there were none.
    frontier : the size-against-quality trade-off, smallest first. It includes the chosen subset.
    suspects : the rows most likely mislabelled.
    label_noise : the estimated share of randomly wrong labels that the search allowed for.
    history : for each generation, its "generation", "seconds", "limit" (the size allowed), "mode", and the best
        individual's "size", "support", "auc", "accuracy", "loss",
        "error" (what the method minimizes), "C" and "gamma" on training rows.
    stop_reason : "converged", "time limit", "interrupted" or "taken from the frontier".
    class_counts, subset_counts : rows of each of `classes` in the input and in the subset.
    options : the plain-valued options of the call, with "random_state" resolved to the seed used.
    data_digest : a hash of the rows, labels and weights.
    held_out : the rows that were kept from the search for the report.
    tolerance : the points that the search was held to, or None if it sought the best that fits.
    seconds : time by phase.
    layout : how the columns of a table or frame became features, or None for an array.
    notices : lines on the columns left out, the cells filled in, and how rows were held out.
    influence : each scaled feature's share in what `model` tells rows apart by, or None for an older folder.
    update : what has changed since `start`, if there was one.
    row_keys : a hash of each input row, by which an update knows it again; or None.
    working_rows : how many rows the search was given, if they were drawn from more; else None.
    """

    def encode(self, X: Any) -> Any:
        """The unscaled features of rows like the training rows. A frame's columns are matched by name."""
        return later_features(X, self.layout)

    def transform(self, X: Any) -> Matrix:
        """The features, encoded and scaled, that `model` and an `SVC` with `svc_params` take."""
        return self.scaler.transform(self.encode(X))

    def predict(self, X: Any) -> Array:
        """The label or value of each row of `X`, which is unscaled like the training data."""
        return self._answer(self.model.predict, X)

    def decision_function(self, X: Any) -> Array:
        """`Model.decision_function` for unscaled rows."""
        return self._answer(self.model.decision_function, X)

    def predict_proba(self, X: Any) -> Array:
        """`Model.predict_proba` for unscaled rows."""
        return self._answer(self.model.predict_proba, X)

    def predict_interval(self, X: Any, coverage: float = 0.9) -> Array:
        """For a regression, a low and a high bound for each row, which hold this share of the targets."""
        return self._answer(lambda rows: self.model.interval(self.model.predict(rows), coverage), X)

    def _answer(self, method: Callable[[Matrix], Array], X: Any) -> Array:
        """For a Dask frame or array, a lazy Dask array."""
        if not is_dask(X):
            return method(self.transform(X))
        from memetic.scan.partitions import over_partitions  # imports dask, which is optional

        return over_partitions(lambda rows: method(self.transform(rows)), X, method(self.model.support_vectors[:1])[:0])

    def export(self, path: str | PathLike[str]) -> "Exported":
        """Write the model and its scaling as NAME.h, for C99, or as NAME.onnx, once that agrees with `predict`."""
        from memetic.export.files import render  # predicting needs none of it

        plain = with_plain_labels(self)
        content, exported = render(Path(path), plain.model, *plain._input())
        with replacing(Path(path)) as unfinished:
            unfinished.write_bytes(content)
        return exported

    def to_sklearn(self) -> "Pipeline":
        """The encoding, scaling and model as a fitted pipeline, which unpickles where memetic is not installed."""
        from memetic.export.pipeline import to_pipeline  # imports scikit-learn, which is slow to load

        return to_pipeline(self.model, *self._input())

    def save(self, path: str | PathLike[str], *, overwrite: bool = False) -> None:
        """Write the folder that `python -m memetic.select` writes, less report.html. `memetic.load` opens it.

        A folder that is not empty is refused, unless `overwrite` lets an earlier result in it be replaced.
        """
        save(self, path, overwrite)

    def _input(self) -> tuple[Scaler, Schema]:
        """What an export does to rows before the model."""
        return self.scaler, Schema(self.scaler.width, tuple(plain_labels(self.classes)), table=self.layout)


@dataclass(frozen=True, eq=False, kw_only=True)
class StoredSelection(Selection):
    """A `Selection` from a folder. Its rows are positions among the input's data rows, as in indices.txt.

    If the input was a table, the predicting methods take a pandas or polars frame, or rows of cells, and encode them
    as that table was. `subset_X` and `subset_y` are empty: the rows stay in the folder.
    """

    schema: Schema
    folder: Path

    def encode(self, X: Any) -> Any:
        return without_counters(super().encode(X), self.schema)

    def save(self, path: str | PathLike[str], *, overwrite: bool = False) -> None:
        """Copy the folder's files."""
        if (now := load(self.folder)).data_digest != self.data_digest or not np.array_equal(now.indices, self.indices):
            raise InputError(f"{self.folder} holds another selection by now")
        names = recorded_files(self.folder)
        with staged(path, overwrite) as stage:
            for file in self.folder.iterdir():
                if file.name in names:
                    shutil.copyfile(file, stage / file.name)

    def _input(self) -> tuple[Scaler, Schema]:
        """The scaler is blind to the columns that only counted the training rows, as `predict` is."""
        return self.scaler.weighted(np.isin(self.scaler.columns, self.schema.counters, invert=True)), self.schema


def load(path: str | PathLike[str]) -> StoredSelection:
    """Open a folder that `python -m memetic.select` or `Selection.save` wrote.

    It needs selection.json, model, and range or scaling.json. A damaged folder, or one of a newer format, raises
    `InputError`.
    """
    result, schema = read_folder(Path(path))
    return StoredSelection(**vars(result), schema=schema, folder=Path(path).absolute())
