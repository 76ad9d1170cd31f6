"""A model as an ONNX graph of standard operators, with its scaling inside."""

from typing import Any

import numpy as np
import onnxruntime
from onnx import helper, numpy_helper
from scipy import sparse

from memetic.data.arrays import dense
from memetic.data.errors import InputError
from memetic.data.labels import places_among
from memetic.data.limits import MAX_DENSE_WIDTH
from memetic.data.scaler import Scaler
from memetic.data.types import Array, Matrix
from memetic.export.check import Agreement, Check
from memetic.svm.calibration import Calibration
from memetic.svm.model import Model
from memetic.svm.packed.expansion import Expansion, pair_places, squares
from memetic.svm.packed.packing import Packer

OPSET, IR_VERSION = 16, 8  # the first in which ScatterElements can add
MOST_DENSE = 1 << 24  # entries of a mostly zero matrix that the runtime may expand
BATCH_VALUES = 1 << 22
INPUT = "features"


def checked_onnx(model: Model, packer: Packer, check: Check) -> tuple[bytes, Agreement]:
    """The file in float32, or else in float64, and how it agrees when onnxruntime runs it."""
    if (width := packer.scaler.width) > MAX_DENSE_WIDTH:
        raise InputError(
            f"ONNX takes dense rows, of at most {MAX_DENSE_WIDTH:,} features, and these have {width:,}; "
            "number the features in use from 1 and select again, or call to_sklearn(), which takes sparse rows"
        )
    for real in (np.float32, np.float64):
        content = _build(model, packer, real, check.value_type)
        outputs = _run(content, packer, check.features)
        if len(model.classes):
            agreement = check.of(places_among(model.classes, outputs[0].astype(model.classes.dtype)), outputs[1])
        else:
            agreement = check.of(outputs[0])
        if agreement.is_enough:
            return content, agreement
    raise check.refusal(agreement)


class _Graph:
    def __init__(self, real: Any) -> None:
        self.real = real
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def __call__(self, operator: str, *inputs: Any, name: str = "", **attributes: Any) -> str:
        """Add a node, and name its output. An input is such a name, or a constant."""
        names = [given if isinstance(given, str) else self._constant(given) for given in inputs]
        name = name or f"{operator}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [name], **attributes))
        return name

    def cast(self, value: Any, dtype: Any, name: str = "") -> str:
        return self("Cast", value, to=helper.np_dtype_to_tensor_dtype(np.dtype(dtype)), name=name)

    def zeros(self, shape: Any) -> str:
        return self("ConstantOfShape", shape, value=numpy_helper.from_array(np.zeros(1, self.real)))

    def places(self, places: Array) -> str:
        """Indices, stored narrowly."""
        return self.cast(places.astype(np.min_scalar_type(int(places.max(initial=0)))), np.int64)

    def product(self, rows: str, matrix: Matrix) -> str:
        """`rows @ matrix`. A mostly zero matrix is stored by its entries, and expanded on loading unless it is huge."""
        entries, size = sparse.coo_array(matrix), matrix.shape[0] * matrix.shape[1]
        if 2 * entries.nnz >= size:
            return self("MatMul", rows, dense(matrix))
        if size <= MOST_DENSE:
            places = self.places(entries.row * matrix.shape[1] + entries.col)
            flat = self("ScatterElements", self.zeros([size]), places, entries.data)
            return self("MatMul", rows, self("Reshape", flat, matrix.shape))
        terms = self("Mul", self("Gather", rows, self.places(entries.row), axis=1), entries.data)
        sums = self.zeros(self("Concat", self("Shape", rows, end=1), [matrix.shape[1]], axis=0))
        places = self("Expand", self.places(entries.col), self("Shape", terms))
        return self("ScatterElements", sums, places, terms, axis=1, reduction="add")

    def _constant(self, value: Any) -> str:
        array, name = np.asarray(value), f"constant_{len(self.constants)}"
        self.constants.append(
            numpy_helper.from_array(array.astype(self.real) if array.dtype.kind == "f" else array, name)
        )
        return name


def _build(model: Model, packer: Packer, real: Any, value_type: Any) -> bytes:
    graph, scaler, exact = _Graph(real), packer.centred_scaler(real), packer.exact
    decisions = graph("Add", graph.product(_kernel(graph, _scaled(graph, scaler), exact), exact.weights), exact.bias)
    if exact.n_classes:
        labels = _labels(graph, decisions, model.classes)
        graph.cast(_probabilities(graph, decisions, model.calibration, exact.n_classes), np.float32, "probabilities")
        outputs = [_port("label", labels), _port("probabilities", np.float32, exact.n_classes)]
    else:
        values = graph("Max", decisions, 0.0) if model.calibration.stops_at_zero else decisions
        graph.cast(graph("Squeeze", values, [1]), value_type, "value")
        outputs = [_port("value", value_type)]
    body = helper.make_graph(graph.nodes, "svm", [_port(INPUT, np.float32, scaler.width)], outputs, graph.constants)
    opsets = [helper.make_opsetid("", OPSET)]
    file = helper.make_model(body, producer_name="memetic-svm", opset_imports=opsets, ir_version=IR_VERSION)
    return bytes(file.SerializeToString())


def _port(name: str, dtype: Any, *shape: int) -> Any:
    return helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(np.dtype(dtype)), ["rows", *shape])


def _scaled(graph: _Graph, scaler: Scaler) -> str:
    count, bends = len(scaler.columns), scaler.bends
    x = INPUT if count == scaler.width else graph("Gather", INPUT, graph.places(scaler.columns), axis=1)
    x = graph.cast(x, graph.real)
    if bends:
        # A bend is a sum of ramps, one from each knot to the next.
        most, bent = max(2, *(len(bend.knots) for bend in bends)), np.array([bend.feature for bend in bends])
        knots, heights = np.stack(
            [np.pad([b.knots, b.values], ((0, 0), (0, most - len(b.knots))), "edge") for b in bends], 1
        )
        spans = np.diff(knots)
        slopes = np.divide(np.diff(heights), spans, out=np.zeros_like(spans), where=spans > 0)
        beyond = graph("Sub", graph("Gather", x, bent[:, None], axis=1), knots[:, :-1])
        ramps = graph("Mul", graph("Min", graph("Max", beyond, 0.0), spans), slopes)
        values = graph("Add", graph("ReduceSum", ramps, [2], keepdims=0), heights[:, 0])
        places = np.arange(count)
        places[bent] = count + np.arange(len(bent))
        x = graph("Gather", graph("Concat", x, values, axis=1), graph.places(places), axis=1)
    return graph("Mul", graph("Sub", x, scaler.offset) if scaler.offset.any() else x, scaler.slope)


def _kernel(graph: _Graph, x: str, exact: Expansion) -> str:
    kernel, vectors = exact.kernel, exact.vectors
    if kernel.name == "rbf":
        dots = graph("Sub", graph.product(x, 2 * kernel.gamma * vectors.T), kernel.gamma * squares(vectors))
        return graph(
            "Exp", graph("Sub", dots, graph("Mul", graph("ReduceSumSquare", x, axes=[1]), float(kernel.gamma)))
        )
    dots = graph("Add", graph.product(x, kernel.gamma * vectors.T), float(kernel.coef0))
    return graph("Pow", dots, float(kernel.degree)) if kernel.name == "poly" else graph("Tanh", dots)


def _labels(graph: _Graph, decisions: str, classes: Array) -> Any:
    """Add the output "label", and give its type. Whole numbers are int64, as ONNX classifiers have them."""
    n_classes = len(classes)
    wins = graph("Gather", graph("Greater", decisions, 0.0), graph.places(pair_places(n_classes)), axis=1)
    is_first = np.triu(np.ones((n_classes, n_classes), bool), 1)
    wins = graph("And", graph("Equal", wins, is_first), ~np.eye(n_classes, dtype=bool))
    winners = graph("ArgMax", graph("ReduceSum", graph.cast(wins, np.float32), [2], keepdims=0), axis=1, keepdims=0)
    labels = np.array(classes.tolist())
    if labels.dtype.kind == "f" and (labels == labels.round()).all() and np.abs(labels).max() < 2**63:
        labels = labels.astype(np.int64)
    labels = labels.astype(object) if labels.dtype.kind == "U" else labels
    graph("Gather", graph("Constant", value=numpy_helper.from_array(labels)), winners, name="label")
    return labels.dtype


def _probabilities(graph: _Graph, decisions: str, calibration: Calibration, n_classes: int) -> str:
    """`Calibration.probabilities`. A class meets itself at even odds, which supplies the 1."""
    signs = np.sign(np.arange(n_classes) - np.arange(n_classes)[:, None]).astype(np.int8)
    table = graph("Gather", decisions, graph.places(pair_places(n_classes)), axis=1)
    factors = graph("Mul", graph.cast(signs, graph.real), -float(calibration.sharpness))
    log_against = graph("Sub", graph("Mul", table, factors), calibration.shifts(n_classes))
    chances = graph("Reciprocal", graph("ReduceSum", graph("Exp", graph("Min", log_against, 70.0)), [2], keepdims=0))
    return graph("Div", chances, graph("ReduceSum", chances, [1]))


def _run(content: bytes, packer: Packer, features: Matrix) -> list[Array]:
    session = onnxruntime.InferenceSession(content, providers=["CPUExecutionProvider"])
    scaler, exact, batches = packer.scaler, packer.exact, []
    n_terms = exact.vectors.nnz if sparse.issparse(exact.vectors) else 0
    step = 1 + BATCH_VALUES // (scaler.width + n_terms + exact.weights.nnz + exact.n_classes**2)
    rows = np.zeros((step, scaler.width), np.float32)
    for start in range(0, features.shape[0], step):
        part = dense(features[start : start + step])
        rows[: len(part), scaler.columns] = part
        batches.append(session.run(None, {INPUT: rows[: len(part)]}))
    return [np.concatenate(parts) for parts in zip(*batches, strict=True)]
