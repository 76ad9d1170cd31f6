import os
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def root():
    return Path(__file__).parents[2]


@pytest.fixture
def python(tmp_path):
    """Runs Python in a scratch folder, without the real data sets, and gives what it printed."""

    def run(*arguments, status=0, **variables):
        env = {name: value for name, value in os.environ.items() if name != "MEMETIC_DATA"}
        env |= {"MPLBACKEND": "agg"} | {name: str(value) for name, value in variables.items()}
        command = [sys.executable, *map(str, arguments)]
        done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, encoding="utf-8", check=False)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stderr if status else done.stdout

    return run
