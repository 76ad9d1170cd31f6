"""The content of an exported file, whose kind its suffix tells."""

from pathlib import Path
from typing import NamedTuple

from memetic.data.errors import InputError
from memetic.data.scaler import Scaler
from memetic.data.schema import Schema
from memetic.export.c_header import c_name, format_header, smallest_packing
from memetic.export.check import Check
from memetic.svm.model import Model
from memetic.svm.packed.footprint import packed_bytes
from memetic.svm.packed.packing import Packer


class Exported(NamedTuple):
    """`n_bytes` is the size of an ONNX file, or at least that of compiled C. The rest is the check's `Agreement`."""

    n_bytes: int
    n_agreeing: int
    n_rows: int


def render(path: Path, model: Model, scaler: Scaler, schema: Schema) -> tuple[bytes, Exported]:
    suffix = path.suffix.lower()
    if suffix not in (".h", ".onnx"):
        raise InputError(f"{path} must end in .h, for C, or in .onnx")
    packer = Packer(model, scaler)
    check = Check(model, packer)
    if suffix == ".h":
        packing, agreement = smallest_packing(packer, check)
        text = format_header(c_name(path.stem), packing, model.calibration, schema, check.value_type)
        return text.encode(), Exported(packed_bytes(packing), *agreement)
    try:
        from memetic.export.onnx_graph import checked_onnx
    except ModuleNotFoundError as error:
        raise InputError(f"ONNX needs the module {error.name}: pip install onnx onnxruntime") from error
    content, agreement = checked_onnx(model, packer, check)
    return content, Exported(len(content), *agreement)
