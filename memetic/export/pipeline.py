"""A model as a fitted Pipeline that is made of scikit-learn's own classes."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import SVC, SVR
from sklearn.utils.extmath import safe_sparse_dot

from memetic.data.arrays import dense
from memetic.data.errors import InputError
from memetic.data.scaler import Scaler
from memetic.data.schema import Schema
from memetic.data.types import Array, Matrix
from memetic.export.check import Check
from memetic.export.table_steps import table_encoder
from memetic.svm.model import Model
from memetic.svm.packed.expansion import Expansion
from memetic.svm.packed.packing import Packer

BATCH_VALUES = 1 << 22


def to_pipeline(model: Model, scaler: Scaler, schema: Schema) -> Pipeline:
    """It takes a table's columns, or else unscaled features, dense or sparse."""
    exact = Expansion.of(model)
    stays_sparse = sparse.issparse(exact.vectors) and not scaler.bends and not scaler.offset.any()
    vectors = _with_short_indices(exact.vectors) if stays_sparse else dense(exact.vectors)
    pipeline = Pipeline([*_scaling_steps(scaler, stays_sparse), ("svm", _svm(model, exact, vectors))])

    packer = Packer(model, scaler)
    check = Check(model, packer)
    rows = sparse.csr_array(check.features) @ _picker(packer.scaler.columns, scaler.width).T
    step = 1 + BATCH_VALUES // len(scaler.columns)
    predicted = np.concatenate([pipeline.predict(rows[at : at + step]) for at in range(0, rows.shape[0], step)])
    if not check.of(np.searchsorted(model.classes, predicted) if exact.n_classes else predicted).is_enough:
        raise InputError("with this release of scikit-learn, the pipeline does not agree with predict")
    return Pipeline([("encode", table_encoder(schema.table)), *pipeline.steps]) if schema.table else pipeline


def _scaling_steps(scaler: Scaler, stays_sparse: bool) -> list[tuple[str, Any]]:
    count = len(scaler.columns)
    product = {"b": _picker(scaler.columns, scaler.width), "dense_output": not stays_sparse}
    pick = FunctionTransformer(safe_sparse_dot, validate=True, accept_sparse=True, kw_args=product)
    steps = [("columns", pick.fit(sparse.csr_array((1, scaler.width))))]
    if scaler.bends:
        parts: list[tuple[str, Any, Any]] = []
        start = 0
        for bend in sorted(scaler.bends, key=lambda bend: bend.feature):
            curve = FunctionTransformer(np.interp, kw_args={"xp": bend.knots, "fp": bend.values})
            parts += [(f"before {bend.feature}", "passthrough", slice(start, bend.feature))]
            parts += [(f"bend {bend.feature}", curve, [bend.feature])]
            start = bend.feature + 1
        steps.append(("bend", ColumnTransformer(parts, remainder="passthrough").fit(np.zeros((1, count)))))
    standard = StandardScaler(with_mean=not stays_sparse).fit(np.zeros((1, count)))
    standard.mean_ = scaler.offset
    standard.scale_ = np.divide(1, scaler.slope, out=np.full(count, np.inf), where=scaler.slope != 0)
    standard.var_ = standard.scale_**2
    steps.append(("scale", standard))
    # SVC refuses the 64-bit indices that `load_svmlight_file` gives, and this detour drops them.
    return steps + [("reindex", FunctionTransformer(sparse.lil_array))] * stays_sparse


def _picker(columns: Array, width: int) -> Matrix:
    """Multiplying by it takes those columns."""
    entries = np.ones(len(columns)), columns, np.arange(len(columns) + 1)
    return _with_short_indices(sparse.csc_array(entries, shape=(width, len(columns))))


def _with_short_indices(matrix: Matrix) -> Matrix:
    """SVC refuses 64-bit indices."""
    return type(matrix)((matrix.data, matrix.indices.astype(np.int32), matrix.indptr.astype(np.int32)), matrix.shape)


def _svm(model: Model, exact: Expansion, vectors: Matrix) -> SVC | SVR:
    """No call of `fit` gives refitted coefficients, so they replace those of a token fit."""
    kernel, n_classes, count = model.kernel, exact.n_classes, len(exact.labels)
    settings = {"kernel": kernel.name, "gamma": kernel.gamma, "degree": kernel.degree, "coef0": kernel.coef0}
    svm = SVC(**settings) if n_classes else SVR(**settings)
    targets = np.arange(2 * max(1, n_classes)) // 2 if n_classes else np.arange(2.0)
    svm.fit(vectors[np.zeros(len(targets), int)], targets)
    signed = np.where(np.arange(exact.alpha.shape[1]) >= exact.labels[:, None], exact.alpha, -exact.alpha).T.copy()
    if sparse.issparse(vectors):  # LIBSVM reads its `data` as if no zero were left out
        places = np.tile(np.arange(count), len(signed)), np.arange(len(signed) + 1) * count
        signed = sparse.csr_array((signed.ravel(), *places), shape=signed.shape)
    svm.support_, svm.support_vectors_, svm.shape_fit_ = np.arange(count, dtype=np.int32), vectors, vectors.shape
    svm._dual_coef_, svm._intercept_ = signed, exact.bias
    svm.dual_coef_, svm.intercept_ = (-signed, -exact.bias) if n_classes == 2 else (signed, exact.bias)
    svm._n_support = np.array(np.bincount(exact.labels, minlength=n_classes) if n_classes else [count] * 2, np.int32)
    if n_classes:
        svm.classes_ = model.classes
    return svm
