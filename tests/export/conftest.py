"""Small models of every shape, taken from fitted scikit-learn SVMs, which also give the expected values."""

import subprocess
from dataclasses import replace
from functools import cache
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import sparse
from sklearn.svm import SVC, SVR

from memetic.data.arrays import dense
from memetic.data.bends import follow_quantiles
from memetic.data.scaler import Scaler
from memetic.data.schema import Schema
from memetic.svm.calibration import BORDER, Calibration
from memetic.svm.kernel import Kernel
from memetic.svm.machine import Machine
from memetic.svm.model import Model

N_TRAINING, N_ROWS = 200, 1200
STRICT = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror"]
MAIN = """
#include <stdio.h>
#include <stdlib.h>
#include "m.h"
int main(void) {
    float *row = malloc(M_N_FEATURES * sizeof *row);
    while (fread(row, sizeof *row, M_N_FEATURES, stdin) == M_N_FEATURES) {
        printf("%.17g", (double)m_predict(row));
#ifdef M_N_CLASSES
        float chances[M_N_CLASSES];
        m_predict_proba(row, chances);
        for (int c = 0; c < M_N_CLASSES; c++) printf(" %.9g", chances[c]);
#endif
        puts("");
    }
    free(row);
    return 0;
}
"""


def _normal(rng):
    return rng.normal(size=(N_ROWS, 4)) * [1, 300, 0.01, 1] + [0, 5000, 0, 0]


def _skewed(rng):
    """With a constant column, which the scaler ignores."""
    return np.column_stack([rng.lognormal(size=(N_ROWS, 3)), np.full(N_ROWS, 7), rng.normal(size=N_ROWS)])


def _levels(rng):
    return np.column_stack([rng.choice([-3, 0, 0.1, 1, 8], (N_ROWS, 6)), rng.normal(size=N_ROWS)])


def _flags(rng):
    return np.column_stack([rng.normal(size=N_ROWS), np.eye(60)[rng.integers(60, size=N_ROWS)]])


def _words(rng):
    """So wide that the support vectors stay sparse, and with unused columns."""
    columns = np.column_stack([rng.integers(6, size=(N_ROWS, 3)), rng.integers(7000, size=(N_ROWS, 20))]) * 2
    entries = rng.random(columns.size), (np.repeat(np.arange(N_ROWS), 23).astype("i4"), columns.ravel().astype("i4"))
    return sparse.csr_array(entries, shape=(N_ROWS, 14_001))


CASES = {
    "two classes": (_normal, 2, {"C": 10}),
    "many classes with bends": (_skewed, 9, {"C": 10}),
    "few levels": (_levels, 3, {"C": 10}),
    "refitted": (_normal, 4, {}),
    "one-hot": (_flags, 2, {"gamma": 0.01}),
    "wide": (_words, 3, {"C": 10, "gamma": 0.05}),
    "wide and linear": (_words, 2, {"kernel": "linear"}),
    "linear": (_normal, 3, {"kernel": "linear"}),
    "polynomial": (_normal, 3, {"kernel": "poly", "coef0": 1, "degree": 2}),
    "sigmoid": (_normal, 2, {"kernel": "sigmoid", "gamma": 0.1, "coef0": -0.5}),
    "huge coefficients": (_normal, 2, {"C": 1e6, "gamma": 3e-4}),
    "regression with bends": (_skewed, 0, {"C": 10}),
    "linear regression": (_normal, 0, {"kernel": "linear"}),
    "regression far from zero": (_normal, 0, {"C": 10}),
    "regression that stops at zero": (_normal, 0, {"C": 10}),
    "wide regression": (_words, 0, {"gamma": 0.05}),
}


def _scaler(X, is_bent):
    width = X.shape[1]
    if sparse.issparse(X):
        return Scaler(width, np.arange(0, width, 2), np.zeros(7001), np.linspace(2, 1, 7001))
    bends = tuple(follow_quantiles(j, np.sort(X[:, j])) for j in (2, 0) if is_bent)
    bent = Scaler(width, np.arange(width), np.zeros(width), np.ones(width), bends).apply(X)
    slope = np.divide(1, bent.std(axis=0), out=np.zeros(width), where=bent.std(axis=0) > 0)
    return Scaler(width, np.arange(width), bent.mean(axis=0), slope, bends)


def _model(svm):
    kernel, alpha = Kernel(svm.kernel, svm._gamma, svm.degree, svm.coef0), dense(svm.dual_coef_).T
    vectors = sparse.csr_array(svm.support_vectors_) if sparse.issparse(svm.support_vectors_) else svm.support_vectors_
    if isinstance(svm, SVR):
        return Model(kernel, vectors, Machine(np.zeros(len(alpha), int), alpha, svm.intercept_[None]), np.array([]))
    count = len(svm.classes_)
    bias = np.zeros((count, count))
    bias[np.triu_indices(count, 1)] = svm.intercept_ * (-1 if count == 2 else 1)
    machine = Machine(np.repeat(np.arange(count), svm.n_support_), np.abs(alpha), bias - bias.T)
    return Model(kernel, vectors, machine, svm.classes_, Calibration(2.5, tuple(np.linspace(-0.3, 0.4, count))))


@cache
def _case(name):
    make, n_classes, settings = CASES[name]
    rng = np.random.default_rng(0)
    X = make(rng)
    scaler = _scaler(X[:N_TRAINING], "bends" in name)
    scaled = scaler.apply(X)
    first = dense(scaled[:, :3])
    y = first[:, 0] + np.sin(first[:, 1]) + first[:, 2] / 2 + rng.normal(0, 0.2, N_ROWS)
    y = 10 * np.searchsorted(np.quantile(y, np.arange(1, n_classes) / n_classes), y) - 10 if n_classes else y + 100
    svm = (SVC if n_classes else SVR)(**settings).fit(scaled[:N_TRAINING], y[:N_TRAINING])
    model, new = _model(svm), slice(N_TRAINING, None)
    expected = svm.predict(scaled[new])
    if name == "refitted":  # which has coefficients of both signs
        model.machine.alpha[:] += rng.normal(0, 0.3, model.machine.alpha.shape)
        expected = model.predict(scaled[new])
    if "far from zero" in name:  # whose values differ by less than a float does at 50,000
        machine = replace(model.machine, alpha=model.machine.alpha / 500, bias=model.machine.bias / 500 + 50_000)
        model, expected, y = replace(model, machine=machine), expected / 500 + 50_000, y / 500
    if "stops at zero" in name:  # half of whose values would be negative
        machine, floor = replace(model.machine, bias=model.machine.bias - 100), Calibration(stops_at_zero=True)
        model, expected = replace(model, machine=machine, calibration=floor), np.maximum(expected - 100, 0)
    if "classes" in name:  # the others are as in a folder that does not tell this
        near = np.mean(np.abs(next(model.pair_decisions(scaled[new]))).min(axis=1) < BORDER)
        model = replace(model, calibration=replace(model.calibration, near_border=near))

    def share_differing(predicted):
        return np.mean(np.abs(predicted - expected) > (0 if n_classes else 0.01 * y.std()))

    chances = model.predict_proba(scaled[new]) if n_classes else None
    schema = Schema(X.shape[1], tuple(model.classes))
    return SimpleNamespace(
        model=model, scaler=scaler, schema=schema, X=X[new], chances=chances, share_differing=share_differing
    )


@pytest.fixture(params=CASES)
def case(request):
    """A model, its scaler, and new rows `X`."""
    return _case(request.param)


@pytest.fixture(scope="session")
def case_named():
    return _case


@pytest.fixture
def compile_c(tmp_path):
    def run(*arguments):
        done = subprocess.run(["gcc", *STRICT, *arguments], cwd=tmp_path, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr

    return run


@pytest.fixture
def run_c(tmp_path, compile_c):
    """What m.h predicts under the sanitizers: the places or values, and the probabilities."""

    def run(X, *flags):
        (tmp_path / "main.c").write_text(MAIN)
        compile_c("-O1", "-fsanitize=address,undefined", "-fno-sanitize-recover=all", *flags, "main.c", "-lm")
        rows = dense(X.astype(np.float32)).tobytes()
        done = subprocess.run([tmp_path / "a.out"], input=rows, capture_output=True, check=False)
        assert (done.returncode, done.stderr) == (0, b"")
        table = np.loadtxt(done.stdout.splitlines(), ndmin=2)
        return table[:, 0], table[:, 1:]

    return run
