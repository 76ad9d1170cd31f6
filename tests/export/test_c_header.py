import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from memetic.data.columns import keep_columns
from memetic.data.errors import InputError
from memetic.data.roles import Roles
from memetic.data.schema import Column, Schema, TableLayout
from memetic.data.tables.frames import frame_features
from memetic.export import c_header
from memetic.export.c_comment import comment
from memetic.export.c_header import c_name, format_header, smallest_packing
from memetic.export.check import Check
from memetic.export.files import render
from memetic.svm.packed import footprint
from memetic.svm.packed.footprint import compiled_bytes, packed_bytes
from memetic.svm.packed.packing import Packer


def test_the_c_is_what_was_checked_agrees_on_new_rows_and_fits_the_estimates(case, tmp_path, run_c, compile_c):
    model, packer = case.model, Packer(case.model, case.scaler)
    packing, agreement = smallest_packing(packer, check := Check(model, packer))
    (tmp_path / "m.h").write_text(format_header("m", packing, model.calibration, case.schema, check.value_type))
    predicted, chances = run_c(case.X)
    checked = packing.decisions(keep_columns(case.X, packer.scaler.columns))
    if len(model.classes):
        np.testing.assert_allclose(chances, model.calibration.probabilities(checked, len(model.classes)), atol=2e-3)
        assert np.mean(np.abs(chances - case.chances).max(axis=1) > 0.05) <= 0.005
        predicted = model.classes[predicted.astype(int)]
    else:
        np.testing.assert_allclose(predicted, model.calibration.floored(checked[:, 0]), atol=1e-3)
    assert agreement.is_enough and case.share_differing(predicted) <= 0.005

    compile_c("-Os", "-fPIC", "-c", "-x", "c", "m.h", "-o", "m.o")
    size = int(subprocess.check_output(["size", tmp_path / "m.o"]).split()[9])
    assert size <= packed_bytes(packing) <= compiled_bytes(model, case.scaler) <= 1.3 * size + 800


def test_columns_of_few_values_are_stored_exactly(case_named):
    case = case_named("few levels")
    packer = Packer(case.model, case.scaler)
    assert (packer.pack(packer.sensitivity.bearable).levels.zeros > 0).tolist() == [True] * 6 + [False]


def test_coefficients_that_cancel_get_doubles(case_named):
    packers = [Packer(case.model, case.scaler) for case in map(case_named, ["two classes", "huge coefficients"])]
    assert [packer.pack(packer.sensitivity.bearable).real for packer in packers] == [np.float32, np.float64]


def test_a_precision_that_disagrees_is_raised(case_named, monkeypatch):
    case = case_named("two classes")
    packer = Packer(case.model, case.scaler)
    check, coarse = Check(case.model, packer), packer.pack(100 * packer.sensitivity.bearable)
    monkeypatch.setattr(c_header, "safe_packing", lambda packer: coarse)
    packing, agreement = smallest_packing(packer, check)
    assert agreement.is_enough and not check.of_packing(coarse).is_enough
    assert packed_bytes(packing) > packed_bytes(coarse)


@pytest.mark.parametrize("name", ["m.h", "m.onnx"])
def test_a_column_that_floats_cannot_resolve_is_named(case_named, name):
    case = case_named("two classes")
    scaler = replace(case.scaler, offset=case.scaler.offset + np.array([0, 0, 1e6, 0]))
    with pytest.raises(InputError, match=r"32-bit floats.* feature 2 "):
        render(Path(name), case.model, scaler, case.schema)


def test_the_reader_for_other_compilers_and_odd_numbers_are_safe(case_named, tmp_path, run_c):
    case = case_named("many classes with bends")
    text = render(Path("m.h"), case.model, case.scaler, case.schema)[0].decode()
    (tmp_path / "m.h").write_text(text.replace("__GNUC__", "ANOTHER_COMPILER"))
    places, _ = run_c(np.vstack([np.outer([np.nan, np.inf, -1e38], np.ones(5)), case.X]))
    assert case.share_differing(case.model.classes[places.astype(int)][3:]) <= 0.005


def test_names_and_labels_stay_text_and_a_second_file_can_use_the_model(case_named, tmp_path, compile_c):
    case = case_named("linear")
    awkward = ('"}; $x \\', "*/ #error ??/\n/*", "é\u202e7%s")
    columns = (Column(awkward[1], "category", categories=(*awkward[::2], "")), Column("größe", "number", 2.5))
    schema = Schema(4, awkward, table=TableLayout((awkward[1], "größe"), None, columns))
    text = render(Path("2 b-model.h"), case.model, case.scaler, schema)[0].decode()
    assert '[3] "größe": a number; if missing, 2.5' in text and "1 if it is missing" in text
    (tmp_path / "m.h").write_text(text, encoding="utf-8")
    (tmp_path / "model.c").write_text('#include "m.h"\n#include "m.h"\n')
    (tmp_path / "main.c").write_text(
        '#define MODEL_2_B_MODEL_DECLARATIONS_ONLY\n#include "m.h"\n#include <stdio.h>\n'
        "int main(void) { const char *labels[] = MODEL_2_B_MODEL_LABELS; float x[4] = {0};\n"
        "for (int c = 0; c < 3; c++) fputs(labels[c], stdout);\nreturn model_2_b_model_predict(x) > 2; }\n"
    )
    compile_c("main.c", "model.c", "-lm")
    assert subprocess.check_output([tmp_path / "a.out"]).decode() == "".join(awkward)


@pytest.mark.parametrize(("stem", "name"), [("iris", "iris"), ("My-Model.v2", "My_Model_v2"), ("模型", "model")])
def test_a_files_name_becomes_an_identifier(stem, name):
    assert c_name(stem) == name


def test_the_time_of_a_prediction_is_the_faster_batch_by_its_rows(case_named, monkeypatch):
    monkeypatch.setattr(footprint, "perf_counter", iter([0, 900, 1000, 1512]).__next__)
    assert footprint.prediction_seconds(case_named("wide").model) == 512 / footprint.TIMED_ROWS


@pytest.mark.parametrize("share", [0.02, 0.3])
def test_the_checked_rows_crowd_the_border_as_unseen_rows_did(case_named, share):
    case = case_named("two classes")
    model = replace(case.model, calibration=replace(case.model.calibration, near_border=share))
    decisions = model.decision_function(case.scaler.apply(Check(model, Packer(model, case.scaler)).features))
    assert len(decisions) >= 2000 and np.mean(np.abs(decisions) < 0.25) == pytest.approx(share, abs=0.002)


@pytest.mark.parametrize(("name", "kind"), [("linear regression", "float"), ("regression far from zero", "double")])
def test_a_value_is_a_float_unless_that_is_too_coarse(case_named, name, kind):
    case = case_named(name)
    assert f"\n{kind} m_predict(" in render(Path("m.h"), case.model, case.scaler, case.schema)[0].decode()


def test_the_comment_says_how_each_kind_of_cell_becomes_a_number():
    moments = pd.Series(pd.date_range("2024-01-01", periods=99, freq="7h", tz="Asia/Tokyo"))
    turns = np.arange(99) % 9
    others = {"wait": pd.to_timedelta(turns, "m"), "opens": moments.dt.time, "shuts": [f"1{at}:30" for at in turns]}
    frame = pd.DataFrame({"when": moments, **others, "born": moments[turns].to_numpy(), "ok": turns > 4})
    layout = frame_features(frame, np.arange(len(frame)) % 2, Roles(), None)[1]
    lines = [
        line.split("] ")[1]
        for line in comment("m", Schema(layout.width, (), table=layout), []).splitlines()
        if "] " in line
    ]
    assert all("UTC" in line for line in lines[:9]) and lines[2] == '"when": 1 if it falls on "Monday" in UTC, else 0'
    assert [line.partition(";")[0] for line in lines[9:]] == [
        '"wait": its length in seconds',
        '"opens": seconds since midnight',
        '"shuts": seconds since midnight',
        '"born": seconds since 1970-01-01 00:00 UTC',
        '"ok": 1 for true, 0 for false',
    ]


@pytest.mark.parametrize("unit", [1e40, 1e-50])
def test_a_target_beyond_the_range_of_floats_gets_doubles(case_named, tmp_path, run_c, unit):
    case = case_named("regression with bends")
    machine = replace(case.model.machine, alpha=case.model.machine.alpha * unit, bias=case.model.machine.bias * unit)
    (tmp_path / "m.h").write_bytes(
        render(Path("m.h"), replace(case.model, machine=machine), case.scaler, case.schema)[0]
    )
    assert case.share_differing(run_c(case.X)[0] / unit) <= 0.005
