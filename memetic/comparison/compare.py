"""The library's call: `compare_methods`."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any

from joblib import effective_n_jobs
from threadpoolctl import threadpool_limits

from memetic.comparison.contest import Contest
from memetic.comparison.methods import DESCRIPTIONS, UNSIZED, line_up
from memetic.comparison.repeat import Repeat, Tied
from memetic.comparison.result import Comparison
from memetic.comparison.rivals.stock import Selector
from memetic.data.blas import one_blas_thread
from memetic.data.errors import InputError
from memetic.data.features import as_rows, as_test_rows
from memetic.data.rows import Rows
from memetic.evolution.methods import Method, name_of
from memetic.fit.preparation import admit
from memetic.options import Options, require_jobs, require_positive, require_room, resolve_seed
from memetic.problem.metric import MetricLike, metric_name
from memetic.store.journal import Journal

SUBJECT = "comparison"  # of its journal


def compare_methods(
    X: Any,
    y: Any,
    *,
    test: tuple[Any, ...] | None = None,
    groups: Any = None,
    times: Any = None,
    split: str = "auto",
    task: str = "auto",
    methods: Iterable[str | tuple[str, Method | Selector]] = (),
    sizes: Iterable[int] = (),
    max_size: int | None = None,
    metric: MetricLike = "auc",
    repeats: int = 10,
    random_state: Any = None,
    n_jobs: int | None = -1,
    callback: Callable[[str], None] | None = None,
    checkpoint: str | PathLike[str] | None = None,
    resume: bool = True,
) -> Comparison:
    """Run the default selection and its rivals on the same splits, and test the differences.

    Parameters
    ----------
    X, y, groups, times, split, task : as for `select_subset`.
    test : `(X_test, y_test)`, used only to score. Left out, each repeat sets aside another quarter of the rows.
    methods : names from `memetic.comparison.methods.DESCRIPTIONS`, "all", or pairs of your own name and a `Method` or
        a function `(X, y, size, rng)` that returns the positions of the rows it chooses. They add to "guided",
        "random", "full", "linear" and "boosting"; but if "guided" is among them, they are the whole list. Those
        last three are skipped where they would take long, unless they are named.
    sizes : rows for each point of the learning curves. Left out, the rivals get as many rows as "guided" chose.
    max_size : without `sizes`, a ceiling on the rows that "guided" chooses.
    metric : as for `select_subset`. It steers the selections, and the verdict is on it.
    repeats : the number of paired runs.
    random_state : a seed. One seed gives the same scores, but for "best-random", which runs against the clock.
    n_jobs : threads for each method in turn, as in joblib.
    callback : called with a line of text as each run starts.
    checkpoint : a file that keeps each finished run. If it exists, only the runs that it lacks are made.
    resume : if False, the checkpoint's runs are ignored, and replaced once the first new run ends.

    Examples
    --------
    >>> from sklearn.datasets import make_moons
    >>> X, y = make_moons(600, noise=0.2, random_state=0)
    >>> comparison = compare_methods(X, y, max_size=10, repeats=2, random_state=0)
    >>> comparison.methods
    ['guided', 'random', 'full', 'linear', 'boosting']
    """
    methods = [methods] if isinstance(methods, str) else list(methods)
    options = Options(split=split, task=task, metric=metric)
    rows, kind, options = admit(as_rows(X, y, groups=groups, times=times, split=split, task=task), options)
    names, points = line_up(methods, kind.name), _checked_sizes(list(sizes), max_size, rows)
    require_positive("repeats", repeats, Integral, optional=False)
    require_jobs(n_jobs)
    unseen = None if test is None else as_test_rows(test, rows)

    journal = Journal(None if checkpoint is None else Path(checkpoint), SUBJECT, resume)
    seed = resolve_seed(journal.identity.get("the seed") if random_state is None else random_state)
    identity = {"the data": rows.digest, "the test rows": unseen and unseen.digest, "the seed": seed}
    identity |= {"the maximum size": max_size and int(max_size), "the split": split} | _configurations(names)
    journal.claim(identity | {"the metric": metric_name(metric)})

    named, threads = [name for name in UNSIZED if name in methods], effective_n_jobs(n_jobs)
    contest = Contest(names, points, max_size, repeats, named, journal, callback or (lambda _: None))
    with one_blas_thread(), threadpool_limits(threads, "openmp"):
        tied = Tied.of(rows, options)
        for number in range(repeats):
            contest.run(Repeat(tied, kind, unseen, replace(options, random_state=seed), number, threads))
    splitter = tied.rows.splitter
    how = "test" if unseen else "time" if splitter.moments is not None else splitter.kind
    example = contest.example and replace(contest.example, rows=rows.active[contest.example.rows])
    span = abs(kind.metric.scale(tied.rows.truth, tied.rows.costs)[1]) if kind.metric else 1.0
    return Comparison(
        *contest.records(), points, repeats, len(rows), None if unseen is None else len(unseen), seed, how,
        (*rows.warnings, *rows.notices), kind.name, metric_name(metric), span, example,
    )  # fmt: skip


def _checked_sizes(sizes: list[int], max_size: int | None, rows: Rows) -> list[int | None]:
    if sizes and max_size is not None:
        raise InputError("give sizes or a maximum size, not both")
    for size in sizes if max_size is None else [max_size]:
        require_positive("a size", size, Integral, optional=False)
        require_room("a size", size, rows.classes)
    if sizes and max(sizes) > len(rows):
        raise InputError(f"a size of {max(sizes):,} is more than the {len(rows):,} rows")
    return [*sorted({int(size) for size in sizes})] or [None]


def _configurations(names: dict[str, Any]) -> dict[str, Any]:
    given = {name: method for name, method in names.items() if name not in DESCRIPTIONS}
    if odd := [name for name, method in given.items() if not (isinstance(method, Method) or callable(method))]:
        raise InputError(f"{odd[0]!r} must be paired with a Method or a function, not {given[odd[0]]!r}")
    return {f"the method {name}": name_of(one) if callable(one) else one.plain() for name, one in given.items()}
