"""Data larger than memory

All data is generated, as Parquet files of float64 columns. Two classes meet at a wavy, slightly blurred border in two
columns. A rare third lies six standard deviations away in two others, and any further columns are noise.
"""

import os
import pickle
import resource
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
from distributed import Client

import memetic
from harness.command import Args, make_parser, output_file, run
from harness.hardware import describe_hardware
from harness.markdown import print_table
from harness.processes import peak_mb, run_python
from memetic.data.roles import Roles
from memetic.scan.files import Files
from memetic.scan.opening import open_parts
from memetic.scan.paths import find_files
from memetic.scan.working_set import WORKING_ROWS, scan

FILE_ROWS, TEST_ROWS, QUICK_ROWS = 1_000_000, 2_000_000, 3000
WORKER_MEMORY = "900MB"

Make = Callable[[int, int], pd.DataFrame]  # from a count of rows and a seed


def waves(n_rows: int, seed: int, columns: int = 4, rarity: int = 5000) -> pd.DataFrame:
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(columns, n_rows))
    y = (X[1] + 0.1 * rng.normal(size=n_rows) > np.sin(3 * X[0])).astype(int)
    rare = np.flatnonzero(rng.random(n_rows) < 1 / rarity)
    X[2:4, rare], y[rare] = X[2:4, rare] + 6 / 2**0.5, 2
    return pd.DataFrame({f"x{at}": values for at, values in enumerate(X)} | {"label": y})


def pockets(n_rows: int, seed: int) -> pd.DataFrame:
    rng = np.random.default_rng(seed)
    X, centres = rng.normal(size=(n_rows, 10)), np.random.default_rng(0).normal(size=(20, 10))
    y = rng.random(n_rows) < 1 / 10_000
    kinds = centres[rng.integers(len(centres), size=y.sum())]
    X[y] = 0.5 * X[y] + 6 * kinds / np.linalg.norm(kinds, axis=1, keepdims=True)
    return pd.DataFrame(X).add_prefix("x").assign(label=y.astype(int))


def checkers(n_rows: int, seed: int) -> pd.DataFrame:
    X = np.random.default_rng(seed).uniform(0, 8, size=(n_rows, 2))
    return pd.DataFrame(X).add_prefix("x").assign(label=X.astype(int).sum(axis=1) % 2)


@contextmanager
def written(args: Args, make: Make, n_rows: int) -> Iterator[Path]:
    """A folder of files, beside which results may go."""
    with TemporaryDirectory(dir=output_file(args, "")) as scratch:
        (folder := Path(scratch, "data")).mkdir()
        for at, count in enumerate([QUICK_ROWS // 2] * 2 if args.quick else [FILE_ROWS] * (n_rows // FILE_ROWS)):
            table = pa.Table.from_pandas(make(count, 1 + at))
            pq.write_table(table, folder / f"part-{at}.parquet", use_dictionary=False)
        yield folder


def select(args: Args, data: Path, name: str, *flags: Any) -> tuple[memetic.Selection, float, float, int]:
    """The whole command: its result, its seconds on the clock and of the CPU, and its peak memory in MB."""
    before, output = _cpu_seconds(), data.parent / name
    seconds, peak = run_python("-m", "memetic.select", data, "-o", output, "--quiet", "--jobs", args.jobs, *flags)
    return memetic.load(output), seconds, _cpu_seconds() - before, peak


def scores(args: Args, selection: memetic.Selection, make: Make) -> list[Any]:
    """On fresh rows: the accuracy, and the last class's recall and precision."""
    test = make(QUICK_ROWS if args.quick else TEST_ROWS, 0)
    truth, predicted = test.pop("label").to_numpy(), selection.predict(test)
    hits = int(np.sum((truth == predicted) & (truth == truth.max())))
    recall, precision = (hits / max(1, int(np.sum(each == truth.max()))) for each in (truth, predicted))
    return [float(np.mean(truth == predicted)), f"{recall:.3f}", f"{precision:.3f}"]


def growth(args: Args) -> None:
    """The whole command. The rare class is 1 row in 5,000. The last three figures are on 2 million fresh rows."""

    def row(n_rows: int, columns: int) -> list[Any]:
        with written(args, make := partial(waves, columns=columns), n_rows) as data:
            selection, seconds, cpu, peak = select(args, data, "result")
        times = (f"{each:.0f}" for each in (seconds, cpu, sum(selection.seconds.values())))
        own = [len(selection.indices), selection.report.model.accuracy, *scores(args, selection, make)]
        return [int(selection.class_counts.sum()), columns, *times, peak, *own]

    print(describe_hardware(), end="\n\n")
    header = ["rows", "columns", "seconds", "CPU seconds", "seconds after the scan", "peak MB", "chosen"]
    shapes = [(10**6, 4), (10**7, 4), (10**8, 4), (16 * 10**6, 20)][: 1 if args.quick else None]
    print_table([*header, "reported accuracy", "accuracy", "rare recall", "precision"], (row(*s) for s in shapes))


def rare(args: Args) -> None:
    """10 million rows of 10 columns. A class of 1 in 10,000 lies in 20 pockets. Scores are on fresh rows."""
    _against_a_sample(args, waves if args.quick else pockets)


def border(args: Args) -> None:
    """10 million rows on a chessboard of 8 by 8 squares. Scores are on fresh rows."""
    _against_a_sample(args, checkers, *["--max-size", 20] * args.quick)


def _against_a_sample(args: Args, make: Make, *flags: Any) -> None:
    with written(args, make, 10**7) as data:
        make(QUICK_ROWS if args.quick else WORKING_ROWS, 1000).to_parquet(sample := data.parent / "sample.parquet")
        inputs = {"the scan": data, f"a plain sample of {WORKING_ROWS:,} rows": sample}
        results = ((name, select(args, path, name, *flags)) for name, path in inputs.items())
        rows = ([name, f"{r[2]:.0f}", len(r[0].indices), *scores(args, r[0], make)] for name, r in results)
        print_table(["input", "CPU seconds", "chosen", "accuracy", "last class's recall", "precision"], rows)


def cluster(args: Args) -> None:
    """16 million rows of 20 columns, with `dask scheduler` and two `dask worker` processes of 900 MB each on loopback.

    In the last run one worker is killed once it has a task.
    """
    with written(args, partial(waves, columns=20), 16 * 10**6) as data, dask_processes(data.parent, 2) as client:
        size = sum(file.stat().st_size for file in data.iterdir())
        print(f"The files hold {size / 1e6:,.0f} MB.\n")
        alone, address = select(args, data, "alone")[0], client.scheduler.address

        def row(name: str) -> list[Any]:
            selection, seconds, cpu, _ = select(args, data, name, "--scheduler", address)
            is_same = np.array_equal(selection.indices, alone.indices)
            peaks = list(map(peak_mb, client.run(os.getpid).values()))
            return [name, f"{seconds:.0f}", f"{cpu:.0f}", len(peaks), max(peaks), "yes" if is_same else "no"]

        rows = [row("two workers")]
        client.run(_die_at_work, workers=list(client.nthreads())[:1])
        rows.append(row("one is killed"))
    print_table(["run", "seconds", "the client's CPU seconds", "workers left", "a worker's peak MB", "same rows"], rows)


def workers(args: Args) -> None:
    """Each of the two scans of 16 million rows of 20 columns, on `dask worker` processes of one thread.

    Bytes are those of the pickled tasks and results.
    """
    rows = []
    with written(args, partial(waves, columns=20), 16 * 10**6) as data:
        parts, steps = scanned(args, data)
        for count in (1, 2):
            with dask_processes(data.parent, count) as client:
                for step, (works, _) in steps.items():
                    Files(parts[:count], client=client).run(step, works[:count])  # each worker loads its code
                    started, cpu = time.perf_counter(), sum(client.run(time.process_time).values())
                    excerpts = Files(parts, client=client).run(step, works)
                    seconds, cpu = time.perf_counter() - started, sum(client.run(time.process_time).values()) - cpu
                    sent, received = _pickled(list(zip(parts, works, strict=True))), _pickled(excerpts)
                    rows.append([count, step, f"{seconds:.1f}", f"{cpu:.1f}", sent, received])
    print_table(["workers", "scan", "seconds", "workers' CPU seconds", "bytes to workers", "bytes back"], rows)


def formats(args: Args) -> None:
    """CPU seconds for each scan of one file with half a million rows of 20 columns, of six decimals each."""
    frame, rows = waves(QUICK_ROWS if args.quick else FILE_ROWS // 2, 1, columns=20).round(6), []
    writers = {
        "parquet": partial(frame.to_parquet, use_dictionary=False),
        "csv": partial(pyarrow.csv.write_csv, pa.Table.from_pandas(frame)),
        "libsvm": lambda path: np.savetxt(
            path, np.roll(frame.to_numpy(), 1, axis=1), " ".join(["%d", *(f"{at}:%.6f" for at in range(1, 21))])
        ),
    }
    with TemporaryDirectory(dir=output_file(args, "")) as scratch:
        for name, write in writers.items():
            write(path := Path(scratch, f"rows.{name}"))
            times = [f"{seconds:.1f}" for _, seconds in scanned(args, path)[1].values()]
            rows.append([name, path.stat().st_size // 10**6, *times])
    print_table(["format", "MB", "survey", "draw"], rows)


def scanned(args: Args, data: Path) -> tuple[list[Any], dict[str, tuple[Any, float]]]:
    """The parts, and for each step of a scan here its tasks and CPU seconds."""
    steps = {}

    class Recorded(Files):
        def run(self, step: str, works: Any) -> Any:
            started, excerpts = time.process_time(), super().run(step, works)
            steps[step] = works, time.process_time() - started
            return excerpts

    parts = open_parts(find_files([str(data)]), Roles())
    scan(Recorded(parts), 0, args.jobs, verify=False)
    return parts, steps


@contextmanager
def dask_processes(folder: Path, n_workers: int) -> Iterator[Client]:
    with TemporaryDirectory(dir=folder) as scratch, ExitStack() as stack:
        shared = ["--scheduler-file", f"{scratch}/scheduler.json", "--host", "127.0.0.1", "--no-dashboard"]
        shared += ["--dashboard-address", "127.0.0.1:0"]
        worker = ["worker", "--nthreads", "1", "--memory-limit", WORKER_MEMORY, "--no-nanny"]
        for command in [["scheduler", "--port", "0"], *[worker] * n_workers]:
            process = subprocess.Popen([sys.executable, "-m", "dask", *command, *shared], stderr=subprocess.DEVNULL)
            stack.callback(process.wait)
            stack.callback(process.kill)
        with Client(scheduler_file=shared[1]) as client:
            client.wait_for_workers(n_workers, timeout=120)
            yield client


def _die_at_work(dask_worker: Any) -> None:
    def look() -> None:
        if dask_worker.state.executing_count:
            os.kill(os.getpid(), signal.SIGKILL)
        dask_worker.loop.call_later(0.001, look)

    look()


def _pickled(items: list[Any]) -> int:
    return sum(len(pickle.dumps(item)) for item in items)


def _cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


if __name__ == "__main__":
    run(make_parser(__doc__, repeats=1), [growth, formats, rare, border, cluster, workers])
