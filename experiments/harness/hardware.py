"""What a timing was made on."""

import os
import platform
import re
from importlib.metadata import version
from pathlib import Path

from joblib import cpu_count
from threadpoolctl import threadpool_info


def describe_hardware() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    versions = ", ".join(f"{name} {version(name)}" for name in ("memetic-svm", "numpy", "numba", "scikit-learn"))
    blas = {f"{p['internal_api']} ({p.get('architecture')})" for p in threadpool_info() if p["user_api"] == "blas"}
    forced = " OPENBLAS_CORETYPE is set: unset it, or BLAS may not use its native kernels."
    return (
        f"{model[1] if model else platform.machine()}, {cpu_count()} cores, {memory:.0f} GiB. "
        f"Python {platform.python_version()}, {versions}. BLAS: {', '.join(sorted(blas))}."
        + forced
        * ("OPENBLAS_CORETYPE" in os.environ)
    )
