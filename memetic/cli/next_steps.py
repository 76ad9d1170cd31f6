"""Commands to paste after a selection. They write only inside its folder."""

import shutil
import sys
from argparse import Namespace
from pathlib import Path

from memetic.cli.resuming import CHECKPOINT
from memetic.cli.summary import frontier_sample
from memetic.cli.svm_flags import KERNELS
from memetic.cli.terminal import indented, quote
from memetic.data.libsvm_text import number_text
from memetic.data.rows import Rows
from memetic.report.page import PAGE
from memetic.scan.paths import is_one_file
from memetic.selection import Selection
from memetic.store.numbering import Numbering
from memetic.store.saving import BY_CLASS
from memetic.svm.model_file import KERNEL_SETTINGS

_SHORT_FLAGS = {"C": "-c", "gamma": "-g", "degree": "-d", "coef0": "-r", "tol": "-e", "epsilon": "-p"}
_LIBSVM_TOLERANCE = 1e-3


def next_steps(selection: Selection, args: Namespace, data: Rows, test: Rows | None, folder: Path) -> list[list[str]]:
    """The files and commands, as sections for `terminal.show`."""
    python, numbering = _python(), Numbering.of(selection)
    rows, name = (test, args.test) if test else (data, args.data)
    example = quote(name if _is_file(name) else folder / data.subset_name)
    scaled, model, predictions = (quote(folder / file) for file in ("new.scaled", "model", "predictions.txt"))
    subset = folder / (BY_CLASS if (folder / BY_CLASS).exists() else "subset.scaled")
    scale = f"{python} -m memetic.transform {quote(folder)} {example} -o {scaled}"
    if (
        rows.file
        and rows.file.svm_scale_reads
        and numbering.keeps_labels
        and numbering.keeps_indices
        and not selection.scaler.bends
    ):
        scale = f"svm-scale -r {quote(folder / 'range')} {example} > {scaled}"
    lines = [
        "# predict",
        f"{python} -m memetic.predict {quote(folder)} {example} -o {predictions}",
        "# retrain with LIBSVM",
        f"{_svm_train(selection, numbering)} {quote(subset)} {quote(folder / 'subset.model')}",
        "# predict with LIBSVM" + ("" if numbering.keeps_labels else ", which numbers the classes from 0"),
        scale,
        f"svm-predict {scaled} {model} {predictions if numbering.keeps_labels else quote(folder / 'classes.txt')}",
    ]
    smaller = [len(p.indices) for p in frontier_sample(selection) if len(p.indices) < len(selection.indices)]
    if smaller and (_is_file(args.data) or not is_one_file(args.names)):
        scored = f" --test {example}" if test and _is_file(name) else ""
        take = f"{' '.join(map(quote, args.names))} --from {quote(folder)} --max-size {smaller[-1]}{scored}"
        lines += ["# take another size, without searching again", f"{python} -m memetic.select {take}"]
    if (folder / CHECKPOINT).exists():
        lines.append(f"# to continue the search, repeat the command with -o {quote(folder)} --resume")
    return [[f"Wrote {data.subset_name}, model, {PAGE} and more to {quote(folder)}", *indented(lines)]]


def _svm_train(selection: Selection, numbering: Numbering) -> str:
    svc = selection.params
    names = ["C", *KERNEL_SETTINGS[svc["kernel"]], *["tol"] * (svc["tol"] != _LIBSVM_TOLERANCE)]
    names += ["epsilon"] * ("epsilon" in svc)
    words = ["svm-train" + " -s 3" * ("epsilon" in svc), f"-t {KERNELS.index(svc['kernel'])}"]
    words += [f"{_SHORT_FLAGS[name]} {number_text(svc[name])}" for name in names]
    for label, number in zip(selection.classes.tolist(), numbering.labels, strict=True):
        if (weight := (svc.get("class_weight") or {}).get(label, 1)) != 1:
            words.append(f"-w{number} {number_text(weight)}")
    return " ".join(words)


def _python() -> str:
    """The shortest name that runs this very interpreter, with its packages."""
    here = Path(sys.executable)
    for name in ("python", "python3"):
        if (found := shutil.which(name)) and Path(found).parent == here.parent and here.samefile(found):
            return name
    return quote(here)


def _is_file(name: str) -> bool:
    """Whether the name gives the same rows again, as that of a pipe does not."""
    return name != "-" and not name.startswith(("/dev/fd/", "/dev/stdin")) and Path(name).is_file()
