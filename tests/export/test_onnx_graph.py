import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnxruntime import InferenceSession

from memetic.data.arrays import dense
from memetic.data.errors import InputError
from memetic.export import onnx_graph
from memetic.export.files import render


def run(case, model):
    content, exported = render(Path("m.onnx"), model, case.scaler, case.schema)
    onnx.checker.check_model(content, full_check=True)
    assert exported.n_bytes == len(content)
    return InferenceSession(content).run(None, {"features": dense(case.X.astype(np.float32))})


def test_onnxruntime_agrees_on_new_rows(case):
    predicted, *chances = run(case, case.model)
    assert case.share_differing(predicted) <= 0.003
    if len(case.model.classes):
        np.testing.assert_allclose(chances[0], case.chances, atol=0.01)


def test_a_matrix_too_large_to_expand_is_multiplied_by_its_entries(case_named, monkeypatch):
    case = case_named("many classes with bends")
    monkeypatch.setattr(onnx_graph, "MOST_DENSE", 0)
    np.testing.assert_allclose(run(case, case.model)[1], case.chances, atol=1e-3)


@pytest.mark.parametrize(
    ("classes", "kind"), [(["no", "sí"], "O"), ([-1.0, 1.0], "i"), ([0.5, 1.5], "f"), ([False, True], "b")]
)
def test_the_first_output_is_the_label_itself(case_named, classes, kind):
    case = case_named("two classes")
    model = replace(case.model, classes=np.array(classes))
    labels = run(case, model)[0]
    assert labels.dtype.kind == kind and labels.tolist() == model.predict(case.scaler.apply(case.X)).tolist()


def test_a_missing_extra_is_named(case_named, monkeypatch):
    case = case_named("linear")
    monkeypatch.delitem(sys.modules, "memetic.export.onnx_graph")
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(InputError, match="pip install onnx onnxruntime"):
        render(Path("m.onnx"), case.model, case.scaler, case.schema)
