"""The library's calls: `select_subset`, and `take_point` for another point of its frontier."""

import math
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from numbers import Integral
from os import PathLike
from pathlib import Path
from threading import Event
from typing import Any

import numpy as np

from memetic.assess.influence import measure_influence
from memetic.assess.scoring import assess, examine, with_stretches
from memetic.assess.splits import TEST_ROWS, folds, hold_out, single_split
from memetic.assess.suspects import find_suspects
from memetic.assess.warnings import warnings_on
from memetic.data.arrays import is_dask, is_frame
from memetic.data.errors import InputError
from memetic.data.features import as_names, as_rows, as_test_rows
from memetic.data.rows import Rows
from memetic.evolution.methods import Method
from memetic.fit.outcome import as_result, search_result
from memetic.fit.preparation import Scalings, admit, with_ties
from memetic.fit.run import Run, describe_generation
from memetic.fit.search import verified
from memetic.fit.training import finish_point, fold_fitter, train, with_latest_rows, with_stored_full
from memetic.fit.warm_start import NOT_MATCHED, Start, keys_of, warm_start
from memetic.options import Options, require_jobs, require_positive, resolve_seed
from memetic.problem.deadline import Deadline
from memetic.problem.metric import MetricLike, metric_name
from memetic.problem.task import Task
from memetic.result import FrontierPoint, Result
from memetic.scan.working_set import NO_VERIFYING, scan
from memetic.selection import Selection, load
from memetic.store.journal import Journal
from memetic.store.numbering import with_rows_mapped

Given = dict[str, Any]  # arguments of `as_rows`


def select_subset(
    X: Any,
    y: Any,
    *,
    max_size: int | None = None,
    max_bytes: int | None = None,
    tolerance: float | None = None,
    method: str | Method = "guided",
    task: str = "auto",
    epsilon: float | None = None,
    scale: str = "auto",
    kernel: str | None = None,
    C: float | None = None,
    gamma: float | None = None,
    degree: int = 3,
    coef0: float = 0.0,
    tol: float = 1e-3,
    class_weight: dict[Any, float] | str | None = None,
    sample_weight: Any = None,
    stands_for: Any = None,
    groups: Any = None,
    times: Any = None,
    numeric: Sequence[str] = (),
    categorical: Sequence[str] = (),
    split: str = "auto",
    metric: MetricLike = "auc",
    refit: bool = True,
    start: Selection | Start | str | PathLike[str] | None = None,
    test: tuple[Any, ...] | None = None,
    report: bool = True,
    verify: bool = False,
    time_limit: float | None = None,
    random_state: Any = None,
    n_jobs: int | None = -1,
    verbose: bool = False,
    callback: Callable[[dict[str, Any]], None] | None = None,
    on_phase: Callable[[str], None] | None = None,
    interrupt: Event | None = None,
    checkpoint: str | PathLike[str] | None = None,
) -> Selection:
    """Choose a few rows, and settings, on which a stock SVM is about as good as one trained on all rows.

    Parameters
    ----------
    X : array or sparse matrix of shape (rows, columns), or a pandas or polars frame, which is encoded as the same
        table in a file would be. It is never changed. A Dask frame or array is scanned for a working set, and `y`
        and all else that has a value for each row must then be in the same partitions.
    y : a label for each row, of two or more classes; or a number for each row, to be predicted.
    max_size : a ceiling on the rows chosen. Without a `tolerance`, the result is then the best that fits.
    max_bytes : likewise, a ceiling on the size of the model as compiled C, code and tables together.
    tolerance : the points of accuracy and of AUC, or of R², that the subset may be behind the full SVM, even if
        unlucky. The result is the smallest that is. Left out: 0.5, or a quarter of the full SVM's error if less.
    task : "classification", "regression", or "auto", under which fractions are a regression's target unless a few
        repeat, and many whole numbers if the features predict them better as a quantity than as classes.
    epsilon : as in `SVR`, in the target's units. Left out, it is found.
    method : "guided", "pca2ma", "masvm" or "gasvm", or a `Method`.
    scale : "auto", "linear", "standard", "minmax" or "none". "auto" may clip a column or follow its quantiles, and
        "linear" is "auto" without that. Only these two may add learned feature weights.
    kernel : "rbf", "linear", "poly" or "sigmoid". Left out: "rbf", or "linear" for wide data where that is as good.
    C, gamma : as in `SVC`, for the scaled features. One that is given is kept; one left out is found.
    degree, coef0, tol : as in `SVC`. In a regression, `tol` is a share of the target's standard deviation.
    class_weight : as in `SVC`; "balanced" is resolved on all rows. It also weighs the fitness.
    sample_weight : as in `SVC.fit`. It also weighs the fitness, and a row of weight zero is absent.
    stands_for : if `X` is a sample, how many rows each stands for. It weighs the fitness and the scores, but no SVM.
    groups, times : each row's group (rows of one customer, say) and time, or the names of a frame's columns for them.
        Left out, they are looked for in a frame: an id that repeats, and a date that the rows follow.
    numeric, categorical : names of a frame's columns that are numbers, or categories, whatever they look like.
    split : "auto" holds out whole groups or the latest rows; "random" is for future rows that mix with the present.
    metric : what to protect: "auc" (the ranking and the threshold), "accuracy", "balanced" accuracy, a
        scikit-learn scorer or its name, or a function of true and predicted labels or values, such as `f1_score`.
        The tolerance is then in points of that, and classes are weighted to suit it unless `C` is given.
    refit : whether the model's coefficients may be fitted on all rows. The subset is the same either way.
    start : an earlier `Selection`, or its folder, to bring up to date. `X` and `y` are all the rows as they are now.
        Options that are left at their defaults take its values.
    test : `(X_test, y_test)`, and perhaps their groups, used for the report's scores and nothing else.
    report : whether to score on unseen rows. Without `test`, that sets a tenth of the rows aside, at most 5,000;
        below 2,000 rows, or with few groups or few rows of a class, it cross-validates the whole selection instead.
    verify : fit the full SVM for the report, also where the search made do with a stand-in. Refused for a sample.
    time_limit : seconds for the whole call, less a scan. A run that it cuts short may not repeat exactly.
    random_state : a seed. One seed gives one result, whatever `n_jobs` is.
    n_jobs : workers, as in joblib; threads unless `joblib.parallel_config` names another backend.
    verbose : print a line for each generation to standard error.
    callback : called with each generation's entry of the history.
    on_phase : called with the name of each phase as it begins.
    interrupt : setting this event ends the search with the best subset so far.
    checkpoint : a file to save the search in every few seconds, and to resume from if it exists. The caller removes it.

    Raises
    ------
    InputError
        A `ValueError` that names the cause, for data or options that cannot be used.

    Examples
    --------
    >>> from sklearn.datasets import make_moons
    >>> X, y = make_moons(5000, noise=0.2, random_state=0)
    >>> selection = select_subset(X, y, max_size=30, random_state=0)
    >>> len(selection.indices) <= 30 and selection.report.subset.accuracy > 0.95
    True
    """
    options = Options(
        max_size, method, scale, kernel, C, gamma, degree, coef0, tol, class_weight, metric, refit,
        resolve_seed(random_state), split, tolerance, task, epsilon, max_bytes,
    )  # fmt: skip
    given = {"X": X, "y": y, "sample_weight": sample_weight, "stands_for": stands_for, "groups": groups, "times": times}
    given |= {"numeric": as_names(numeric), "categorical": as_names(categorical)}
    _require_runnable(time_limit, n_jobs, verify, stands_for)
    start = _opened(start)
    if isinstance(start, Selection):
        options, given = _as_before(start, options, given, has_seed=random_state is not None)
    given |= {"split": options.split, "task": options.task}
    if is_dask(X):
        given = _working_set(given, options.random_state, n_jobs, verify)

    deadline = Deadline(time.time() + (time_limit or math.inf), interrupt)
    rows, kind, options = admit(as_rows(**given), options)
    rows, start = _beside(start, given["X"], rows)
    unseen = None if test is None else as_test_rows(test, rows)
    journal = None if checkpoint is None else Journal(Path(checkpoint), "search")
    run = Run(deadline, n_jobs, _telling(rows, callback) if verbose else callback, on_phase, journal)
    with run.on_cores():
        result = _select(rows, kind, options, run, start, unseen, report, verify)
    return Selection(**vars(with_rows_mapped(result, rows.positions.take) if is_dask(X) else result))


def _select(
    rows: Rows,
    task: Task,
    options: Options,
    run: Run,
    start: Start | None,
    test: Rows | None,
    report: bool,
    verify: bool,
) -> Result:
    """From rows to result."""
    seed = options.random_state
    with run.phase("prepare"):
        scalings = Scalings(rows, options)
        rows = with_ties(rows, task, options, scalings)
        warm = warm_start(start, rows, task, options, scalings.scaler) if start else None
        held_out = hold_out(rows, seed, warm) if report and test is None else rows.active[:0]
        takes_turns, held_out = held_out is None, rows.active[:0] if held_out is None else held_out
        training = rows.without(held_out)
        splits = folds(rows, seed) if takes_turns else single_split(training, held_out, test)
        identity = {"the data": rows.digest, "the rows held out": len(held_out)}
        run.claim_journal(options.plain() | identity | {"the start": start and start.earlier.data_digest})

    finished = train(training, task, options, run, scalings, warm)
    result = replace(search_result(finished, run.stop_reason), held_out=held_out)

    fitter = fold_fitter(finished.fit, task, scalings, run.deadline)
    if verify:
        finished = replace(finished, fit=verified(finished.fit, run))
    with run.phase("report") as deadline:
        examination = examine(splits, finished, fitter, deadline)
        scores = with_stretches(assess(examination, finished), finished.fit, deadline)

    result = with_latest_rows(replace(result, report=scores), rows, task, options, run, scalings)
    if warm:
        warm = warm.scored_on(*examination.model_on(warm.new), rows, task) if examination else warm
        result = warm.with_changes(result)
    return _described(replace(result, data_digest=rows.digest), rows, task, run)


def take_point(
    selection: Selection,
    X: Any,
    y: Any,
    *,
    max_size: int,
    sample_weight: Any = None,
    stands_for: Any = None,
    groups: Any = None,
    times: Any = None,
    split: str | None = None,
    metric: MetricLike | None = None,
    test: tuple[Any, ...] | None = None,
    n_jobs: int | None = -1,
) -> Selection:
    """The selection for the largest point of `selection.frontier` with at most `max_size` rows, without searching.

    `X`, `y`, `sample_weight`, and any `groups`, `times` or `split`, must be those of the search, and so must a
    `metric` that is a function. The report is on `test`, or on the rows that the search held out, if there are any.
    """
    require_positive("max_size", max_size, Integral)
    require_jobs(n_jobs)
    if is_dask(X):
        raise InputError("take_point needs the rows in memory; for a Dask collection, call select_subset with max_size")
    point, options = _point_within(selection, max_size), _options_of_search(selection, split, metric)
    if selection.layout is None and is_frame(X):  # the search took its columns as they are
        X = np.asarray(X)
    reading: Given = {"split": options.split, "task": options.task, "layout": selection.layout}
    rows, task, options = admit(as_rows(X, y, sample_weight, stands_for, groups, times, **reading), options)
    if rows.digest != selection.data_digest:
        raise InputError("these are not the data, weights, groups and times that the frontier was found on")
    unseen, run = None if test is None else as_test_rows(test, rows), Run(Deadline(), n_jobs)
    with run.on_cores():
        return Selection(**vars(_take(selection, point, rows, task, options, run, unseen)))


def _take(
    origin: Result, point: FrontierPoint, rows: Rows, task: Task, options: Options, run: Run, test: Rows | None
) -> Result:
    """From rows and a stored point to result."""
    with run.phase("prepare"):
        rows = with_ties(rows, task, options, Scalings(rows, options))
    finished = finish_point(origin, point, rows, task, options, run)
    result = as_result(finished, origin.frontier, origin.history, "taken from the frontier")
    with run.phase("report") as deadline:
        if splits := single_split(finished.fit.rows, origin.held_out, test):
            finished = replace(finished, fit=with_stored_full(finished.fit, origin))
        scores = assess(examine(splits, finished, None, deadline), finished)
    result = replace(result, report=scores, held_out=origin.held_out, data_digest=origin.data_digest)
    return _described(result, rows, task, run)


def _described(result: Result, rows: Rows, task: Task, run: Run) -> Result:
    """With what is told of all the rows, the held-out ones too."""
    with run.phase("suspects") as deadline:
        suspects, label_noise = find_suspects(rows, task, result.scaler, result.model, deadline)
        rng = np.random.default_rng([result.options["random_state"], 8 << 32])
        influence = measure_influence(rows, task, result.scaler, result.model, rng)
    result = replace(
        result,
        suspects=suspects,
        label_noise=label_noise,
        influence=influence,
        class_counts=rows.total_counts(),
        notices=(*rows.notices, _how_held_out(rows, result), *rows.splitter.notes, *result.notices),
        seconds=run.seconds,
        row_keys=keys_of(rows.X, rows, task),
        working_rows=None if rows.stands_for is None else len(rows.stands_for),
    )
    return replace(result, warnings=[*warnings_on(result), *rows.warnings])


def _how_held_out(rows: Rows, result: Result) -> str:
    are_scored = result.report and result.report.source != TEST_ROWS
    return f"{'For the scores and the search' if are_scored else 'For the search'}, {rows.splitter.how}."


def _require_runnable(time_limit: float | None, n_jobs: int | None, verify: bool, stands_for: Any) -> None:
    require_positive("time_limit", time_limit)
    require_jobs(n_jobs)
    if verify and stands_for is not None:
        raise InputError(NO_VERIFYING)


def _opened(start: Any) -> Selection | Start | None:
    if isinstance(start, str | PathLike):
        return load(start)
    if not isinstance(start, Selection | Start | None):
        raise InputError(f"start must be a Selection or its folder, not {type(start).__name__}")
    return start


def _as_before(earlier: Selection, options: Options, given: Given, has_seed: bool) -> tuple[Options, Given]:
    """What the caller has left out is as in the `earlier` run: options, the seed, and the columns' roles."""
    stored, layout, X = Options.from_plain(earlier.options), earlier.layout, given["X"]
    options = replace(options.filled_from(stored), random_state=(options if has_seed else stored).random_state)
    if layout and (is_frame(X) or (is_dask(X) and hasattr(X, "columns"))):
        ties = {"groups": layout.group, "times": layout.time and layout.time.name}
        given = given | {name: column for name, column in ties.items() if given[name] is None}
        named = {*given["numeric"], *given["categorical"], *[given["groups"]] * isinstance(given["groups"], str)}
        kinds = {"numeric": layout.names_of("number", "date"), "categorical": layout.names_of("category")}
        given |= {role: given[role] + [name for name in kinds[role] if name not in named] for role in kinds}
    return options, given


def _working_set(given: Given, seed: int, n_jobs: int | None, verify: bool) -> Given:
    from memetic.scan.partitions import Partitions  # imports dask, which is optional

    parts = Partitions(given)
    return parts.arguments(scan(parts, seed, n_jobs, verify))


def _beside(start: Selection | Start | None, X: Any, rows: Rows) -> tuple[Rows, Start | None]:
    """An earlier result with the present rows as it encodes them; or a notice, if the two cannot be matched."""
    if not isinstance(start, Selection):
        return rows, start
    if rows.stands_for is not None or start.working_rows:
        return rows.noting(NOT_MATCHED), None
    return rows, Start(start, start.encode(X if start.layout else rows.X), rows.schema.table)


def _telling(rows: Rows, callback: Callable[[dict[str, Any]], None] | None) -> Callable[[dict[str, Any]], None]:
    """Print the notices, and give a callback that also prints each generation."""
    sys.stderr.writelines(f"{notice}\n" for notice in (*rows.warnings, *rows.notices))

    def tell(entry: dict[str, Any]) -> None:
        print(f"{describe_generation(entry)}, {entry['seconds']:.1f} s", file=sys.stderr)
        if callback is not None:
            callback(entry)

    return tell


def _point_within(selection: Selection, max_size: int) -> FrontierPoint:
    if (smallest := len(selection.frontier[0].indices)) > max_size:
        raise InputError(f"the frontier's smallest point has {smallest} rows, over {max_size}")
    return [point for point in selection.frontier if len(point.indices) <= max_size][-1]


def _options_of_search(selection: Selection, split: str | None, metric: MetricLike | None) -> Options:
    """A function cannot be stored, so the caller passes it again."""
    options = Options.from_plain(selection.options)
    if split not in (None, options.split):
        raise InputError(f"the frontier was found under split={options.split!r}, not {split!r}")
    if metric is not None and metric_name(metric) != options.metric:
        raise InputError(f"the frontier was found under the metric {options.metric}, not {metric_name(metric)}")
    return options if metric is None else replace(options, metric=metric)
