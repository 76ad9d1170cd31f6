"""A model as a fitted Pipeline that is made of scikit-learn's own classes."""

from functools import partial
from operator import methodcaller
from typing import Any

import numpy as np
from scipy import sparse
from sklearn import config_context
from sklearn.compose import ColumnTransformer, TransformedTargetRegressor
from sklearn.feature_extraction import DictVectorizer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import SVC, SVR
from sklearn.utils.extmath import safe_sparse_dot

from memetic.data.arrays import dense
from memetic.data.columns import keep_columns
from memetic.data.errors import InputError
from memetic.data.labels import places_among
from memetic.data.limits import MAX_DENSE_WIDTH
from memetic.data.scaler import Scaler
from memetic.data.schema import Schema
from memetic.data.tables.frames import encode_frame
from memetic.data.types import Matrix
from memetic.export.check import Check, near_vectors
from memetic.export.probe_frame import probe_frame
from memetic.export.table_steps import call, table_encoder
from memetic.svm.model import Model
from memetic.svm.packed.expansion import Expansion
from memetic.svm.packed.packing import Packer

BATCH_VALUES = 1 << 22


def to_pipeline(model: Model, scaler: Scaler, schema: Schema) -> Pipeline:
    """It takes a table's columns, or else unscaled features, dense or sparse."""
    exact = Expansion.of(model)
    stays_sparse = sparse.issparse(exact.vectors) and not scaler.bends and not scaler.offset.any()
    vectors = _with_short_indices(exact.vectors) if stays_sparse else dense(exact.vectors)
    with config_context(transform_output="default"):
        steps = [("encode", table_encoder(schema.table))] if schema.table else []
        svm = _svm(model, exact, vectors)
        last = _stopping_at_zero(svm, vectors) if model.calibration.stops_at_zero else svm
        pipeline = Pipeline([*steps, *_scaling_steps(scaler, stays_sparse), ("svm", last)])
    pipeline.set_output(transform="default")  # whatever scikit-learn is set to where it runs
    _require_agreement(pipeline, model, scaler, schema)
    return pipeline


def _require_agreement(pipeline: Pipeline, model: Model, scaler: Scaler, schema: Schema) -> None:
    """Run all of it, from the cells of a table if it takes those."""
    packer = Packer(model, scaler)
    features, is_encoded_alike = near_vectors(model, packer), True
    near = sparse.csr_array(features)
    rows = sparse.csr_array(
        (near.data, packer.scaler.columns[near.indices], near.indptr), (near.shape[0], scaler.width)
    )
    if schema.table:
        rows = probe_frame(rows, schema.table)
        encoded = encode_frame(rows, schema.table)
        features = keep_columns(encoded, packer.scaler.columns)
        error = abs(sparse.csr_array(pipeline[0].transform(rows)) - sparse.csr_array(encoded))
        is_encoded_alike = error.max() < 1e-3
    check, step = Check(model, packer, features), 1 + BATCH_VALUES // len(scaler.columns)
    predicted = np.concatenate([pipeline.predict(rows[at : at + step]) for at in range(0, rows.shape[0], step)])
    agreement = check.of(places_among(model.classes, predicted) if len(model.classes) else predicted)
    if not (is_encoded_alike and agreement.is_enough):
        raise InputError("with these releases of scikit-learn and pandas, the pipeline does not agree with predict")


def _scaling_steps(scaler: Scaler, stays_sparse: bool) -> list[tuple[str, Any]]:
    count, steps = len(scaler.columns), [("columns", _picker(scaler, stays_sparse))]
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


def _picker(scaler: Scaler, stays_sparse: bool) -> Any:
    """Takes the scaler's columns. SciPy's products and indexing allocate for the full width; a dictionary does not."""
    columns = scaler.columns
    if scaler.width > MAX_DENSE_WIDTH:
        by_index = DictVectorizer(sparse=stays_sparse).fit([{(0, column): 1 for column in columns.tolist()}])
        rows = [call(sparse.csr_matrix), call(partial(map, methodcaller("todok")))]
        return make_pipeline(*rows, by_index)
    entries = np.ones(len(columns)), columns, np.arange(len(columns) + 1)
    ones = _with_short_indices(sparse.csc_array(entries, shape=(scaler.width, len(columns))))
    product = {"b": ones, "dense_output": not stays_sparse}
    pick = FunctionTransformer(safe_sparse_dot, validate=True, accept_sparse=True, kw_args=product)
    return pick.fit(sparse.csr_array((1, scaler.width)))


def _with_short_indices(matrix: Matrix) -> Matrix:
    """SVC refuses 64-bit indices."""
    return type(matrix)((matrix.data, matrix.indices.astype(np.int32), matrix.indptr.astype(np.int32)), matrix.shape)


def _stopping_at_zero(svr: SVR, vectors: Matrix) -> TransformedTargetRegressor:
    """A pipeline has no step after its last estimator, but this one passes the predictions through a function."""
    floor = FunctionTransformer(inverse_func=partial(np.maximum, 0), check_inverse=False).set_output(
        transform="default"
    )
    wrapped = TransformedTargetRegressor(svr, transformer=floor, check_inverse=False)
    wrapped.fit(vectors[np.zeros(2, int)], np.arange(2.0)).regressor_ = svr
    return wrapped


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
