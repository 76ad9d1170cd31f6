"""Exported models: size and speed

Bytes are text, data and bss after `cc -Os -fPIC -c`, or the ONNX file's. Times are for one row a call, on one thread.
The full SVM has the selection's scaling and gamma, and a C of 10. m2cgen and skl2onnx get scaled rows, and are left out
unless they are installed. m2cgen unrolls every coefficient into code and does not vote, so it gets two classes only.
"""

import ctypes
import subprocess
import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from sklearn.svm import SVC

from harness.command import Args, make_parser, output_file, run
from harness.markdown import print_table
from harness.sets import load
from harness.trials import select, timed
from memetic.comparison.entry import as_model
from memetic.data.types import Array

BUDGETS = {"phoneme": 5000, "letter": 63_000}  # bytes
Predictor = tuple[int, Callable[[Array], int]]  # its bytes, and the class of one row


def exports(args: Args) -> None:
    """Each export is run on the test rows."""
    header = ["set", "model", "export", "vectors", "bytes", "µs a row", "accuracy"]
    print_table(header, (row for name in BUDGETS for row in _rows(name, args)))


def _rows(name: str, args: Args) -> Iterator[list[Any]]:
    split = load(name, args.quick)
    chosen = select(split, 0, args.jobs, max_size=20 if args.quick else None, max_bytes=BUDGETS[name]).selection
    X, scaled = chosen.transform(split.X), chosen.transform(split.X_test)
    svc = SVC(C=10, gamma=chosen.svc_params["gamma"]).fit(X, split.y)
    full = replace(chosen, model=as_model(svc, X))

    def row(kind: str, tool: str, predictor: Predictor, rows: Array) -> list[Any]:
        size, predict = predictor
        labels, seconds = timed(lambda: [predict(features) for features in rows])
        vectors = (full if kind == "full" else chosen).model.n_support
        return [name, kind, tool, vectors, size, f"{1e6 * seconds / len(rows):.0f}", np.mean(labels == split.y_test)]

    for kind, selection in (("selected", chosen), ("full", full)):
        for tool, suffix, opened in (("C", "h", _from_header), ("ONNX", "onnx", _from_onnx)):
            selection.export(path := output_file(args, f"{name}_{kind}.{suffix}"))
            yield row(kind, tool, opened(path), split.X_test.astype(np.float32))
    if find_spec("m2cgen") and len(svc.classes_) == 2:
        yield row("full", "m2cgen", _m2cgen(svc, output_file(args, f"{name}_m2cgen.c")), scaled)
    if find_spec("skl2onnx"):
        from skl2onnx import to_onnx

        path, scaled = output_file(args, f"{name}_skl2onnx.onnx"), scaled.astype(np.float32)
        path.write_bytes(to_onnx(svc, scaled[:1]).SerializeToString())
        yield row("full", "skl2onnx", _from_onnx(path), scaled)


def _compiled(source: Path, name: str) -> tuple[int, Any]:
    code, library = source.with_suffix(".o"), source.with_suffix(".so").absolute()
    subprocess.run(["cc", "-Os", "-fPIC", "-c", "-x", "c", source, "-o", code], check=True)
    subprocess.run(["cc", "-shared", code, "-o", library, "-lm"], check=True)
    function = ctypes.CDLL(library)[name]
    function.argtypes = [ctypes.c_void_p]
    return int(subprocess.check_output(["size", code]).split()[9]), function


def _from_header(path: Path) -> Predictor:
    size, predict = _compiled(path, f"{path.stem}_predict")
    return size, lambda row: predict(row.ctypes.data)


def _m2cgen(svc: SVC, path: Path) -> Predictor:
    from m2cgen import export_to_c

    sys.setrecursionlimit(100_000)
    path.write_text(export_to_c(svc))
    size, score = _compiled(path, "score")
    score.restype = ctypes.c_double
    return size, lambda row: int(score(row.ctypes.data) > 0)


def _from_onnx(path: Path) -> Predictor:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(path, options)
    name = session.get_inputs()[0].name
    return path.stat().st_size, lambda row: session.run(None, {name: row[None]})[0][0]


if __name__ == "__main__":
    run(make_parser(__doc__, repeats=1), [exports])
