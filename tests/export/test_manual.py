import re
import shlex
import subprocess
from pathlib import Path

import numpy as np

from memetic.cli.main import main

PAGE = (Path(__file__).parents[2] / "docs" / "export.md").read_text(encoding="utf-8")


def test_the_page_leads_from_a_csv_file_to_a_running_program(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    readings = np.random.default_rng(0).normal([3, 60], [1, 10], (300, 2))
    lines = [
        f"{pressure:.2f},{heat:.1f},{('auto', 'manual')[row % 2]},{'worn' if pressure * heat > 180 else 'fine'}\n"
        for row, (pressure, heat) in enumerate(readings)
    ]
    Path("pumps.csv").write_text("pressure,temperature,mode,state\n" + "".join(lines))
    Path("main.c").write_text(re.search(r"```c\n(.*?)```", PAGE, re.DOTALL)[1])
    commands, build = re.findall(r"```sh\n(.*?)```", PAGE, re.DOTALL)
    for line in commands.splitlines():
        assert main(shlex.split(line.removeprefix("python -m memetic."))) == 0
    label, chance = subprocess.check_output(build, shell=True, text=True).split()
    assert label == "worn" and float(chance) > 0.9
