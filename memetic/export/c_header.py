"""A model as one C99 file."""

import re
from collections.abc import Iterable
from itertools import chain
from typing import Any

import numpy as np

from memetic.data.schema import Schema
from memetic.data.types import Array
from memetic.export.c_code import Code
from memetic.export.c_comment import c_string, comment
from memetic.export.check import Agreement, Check
from memetic.svm.calibration import Calibration
from memetic.svm.packed.footprint import FINE_NOISES, is_uniform, packed_bytes, safe_packing
from memetic.svm.packed.packing import Packer, Packing

COARSE_NOISES = (5.6, 4.0, 2.8, 2.0, 1.4)  # in units of the bearable noise
PER_LINE = 8
C_TYPES = {np.float32: "float", np.float64: "double"}


def smallest_packing(packer: Packer, check: Check) -> tuple[Packing, Agreement]:
    """The coarsest rounding that agrees. Only a check that is as hard as real rows can vouch for a coarse one."""
    safe, bearable = safe_packing(packer), packer.sensitivity.bearable
    for packing in (packer.pack(noise * bearable) for noise in COARSE_NOISES if check.is_realistic):
        if packed_bytes(packing) < packed_bytes(safe) and (agreement := check.of_packing(packing)).is_surely_enough:
            return packing, agreement
    for packing in chain([safe], (packer.pack(noise * bearable) for noise in FINE_NOISES[1:])):
        if (agreement := check.of_packing(packing)).is_enough:
            return packing, agreement
    raise check.refusal(agreement)


def c_name(stem: str) -> str:
    """A file's name as the start of identifiers."""
    name = re.sub(r"[^A-Za-z0-9]+", "_", stem).strip("_")
    return name if name[:1].isalpha() else f"model_{name}".rstrip("_")


def format_header(name: str, packing: Packing, calibration: Calibration, schema: Schema, value_type: Any) -> str:
    tables, n_classes = packing.tables(), packing.expansion.n_classes
    tables["shift"] = calibration.shifts(max(1, n_classes))[:, 0].astype(packing.real)

    def cell(table: str, index: str) -> str:
        return _literals(tables[table][:1])[0] if is_uniform(tables[table]) else f"${table}[{index}]"

    code, value = Code(packing, cell), C_TYPES[value_type]
    definitions = [
        "#include <math.h>\n#include <stdint.h>\n",
        f"typedef {C_TYPES[packing.real]} $real;\n",
        *[f"#define $PAIR(a, b) ((a) * ({2 * n_classes - 3} - (a)) / 2 + (b) - 1)\n"] * bool(n_classes),
        *(_table(key, table) for key, table in tables.items() if not is_uniform(table)),
        _array("uint32_t $stream", [f"0x{word:08x}" for word in packing.stream.words().tolist()]),
        code.functions(calibration, value),
    ]
    facts = [
        f"It has {len(packing.expansion.labels)} vectors, and keeps {code.array_bytes()} bytes of arrays on the stack."
    ]
    macro = name.upper()
    return "\n".join(
        [
            comment(name, schema, facts),
            f"#ifndef {macro}_MODEL_H\n#define {macro}_MODEL_H\n",
            *_declarations(name, schema, value),
            f"\n#ifndef {macro}_DECLARATIONS_ONLY\n",
            "\n".join(definitions).replace("$", f"{name}_"),
            "#endif\n#endif\n",
        ]
    )


def _declarations(name: str, schema: Schema, value: str) -> Iterable[str]:
    macro = name.upper()
    yield f"#define {macro}_N_FEATURES {schema.width}"
    if schema.classes:
        yield f"#define {macro}_N_CLASSES {len(schema.classes)}"
        yield f"/* For `const char *labels[] = {macro}_LABELS;`. They take no room unless they are used. */"
        labels = "".join(f"    {c_string(schema.spell(label))}, \\\n" for label in schema.classes)
        yield f"#define {macro}_LABELS {{ \\\n{labels}}}"
    yield '\n#ifdef __cplusplus\nextern "C" {\n#endif'
    if schema.classes:
        yield f"/* The place of the predicted class among the labels. */\nint {name}_predict(const float *features);"
        yield "/* Writes the probability of each class. */"
        yield f"void {name}_predict_proba(const float *features, float *chances);"
    else:
        caution = " Its variation is too fine for a float." * (value != "float")
        yield f"/* The predicted value.{caution} */\n{value} {name}_predict(const float *features);"
    yield "#ifdef __cplusplus\n}\n#endif"


def _table(key: str, table: Array) -> str:
    return _array(f"{'$real' if table.dtype.kind == 'f' else f'{table.dtype}_t'} ${key}", _literals(table))


def _literals(table: Array) -> list[str]:
    return [f"{number!s}{'f' * (table.dtype == np.float32)}" for number in table]


def _array(head: str, cells: list[str]) -> str:
    lines = "".join(f"    {', '.join(cells[at : at + PER_LINE])},\n" for at in range(0, len(cells), PER_LINE))
    return f"static const {head}[{len(cells)}] = {{\n{lines}}};\n"
