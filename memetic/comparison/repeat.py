"""One repeat: the same training rows for every method, and test rows that only score."""

import time
import zlib
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from memetic.api import select_subset
from memetic.assess.baseline import random_baseline
from memetic.comparison.entry import Entry, count_parameters, stock_entry, svc_params
from memetic.comparison.rivals.geometric import kmeans_rows, nearest_enemy_rows
from memetic.comparison.rivals.learners import boosting, forest, linear
from memetic.comparison.rivals.nystroem import nystroem
from memetic.comparison.rivals.stock import Selector, best_random_rows, full_svm, selected_rows
from memetic.comparison.runs import Outcome
from memetic.comparison.tuning import tune
from memetic.data.errors import InputError
from memetic.data.rows import Rows
from memetic.data.scaler import Scaler
from memetic.data.splits import find_split
from memetic.data.types import Array, Matrix
from memetic.evolution.methods import METHODS, Method
from memetic.fit.preparation import Scalings, formulate, scaled_rows
from memetic.fit.run import Run
from memetic.options import Options
from memetic.problem.deadline import Deadline
from memetic.problem.task import Answers, Task
from memetic.selection import Selection
from memetic.svm.kernel import Kernel
from memetic.svm.settings import Settings

TEST_FOLDS = 4  # one of which is the test rows
SIZED_RIVALS = {"kmeans": kmeans_rows, "nearest-enemy": nearest_enemy_rows, "nystroem": nystroem}
UNSIZED_RIVALS = {"full": full_svm, "linear": linear, "boosting": boosting, "forest": forest}
WARM_UP_ROWS = 600


class Tied(NamedTuple):
    """Rows that are all active, with ties that depend on no seed; and the scaling that the rivals share."""

    rows: Rows
    scaler: Scaler

    @classmethod
    def of(cls, rows: Rows, options: Options) -> "Tied":
        rows = rows if len(rows) == len(rows.truth) else rows.copied()
        scalings, ties = Scalings(rows, options), (rows.groups, rows.times, options.split == "random")
        splitter = find_split(scalings.likeliest, rows.labels, rows.active, *ties, np.random.default_rng(0))
        return cls(replace(rows, splitter=splitter), scalings.scaler)


class Scaled:
    """A matrix whose rows are scaled as they are taken: most rivals take few, and scaling may fill in its zeros."""

    def __init__(self, X: Matrix, scaler: Scaler) -> None:
        self._X, self._scaler, self.shape = X, scaler, (X.shape[0], len(scaler.columns))

    def __getitem__(self, rows: Array) -> Matrix:
        return self._scaler.apply(self._X[rows])


@dataclass(frozen=True, eq=False)
class Repeat:
    whole: Tied  # out of which the test rows come unless they are given
    task: Task
    given_test: Rows | None
    options: Options  # of every selection, with the comparison's seed
    number: int
    n_jobs: int | None = 1
    _guided: list[Selection] = field(default_factory=list)  # the latest that was made

    @cached_property
    def held_out(self) -> Array:
        rng, splitter, active = self._rng("split"), self.whole.rows.splitter, self.whole.rows.active
        if self.given_test is not None:
            return active[:0]
        if splitter.moments is None:  # folds also test the rare classes
            tests = [test for _, test in splitter.folds(active, TEST_FOLDS, rng)]
        else:
            tests = [splitter.hold_out(active, len(active) // TEST_FOLDS, rng)[1]]
        if not any(map(len, tests)):
            raise InputError("there are too few distinct rows to set any aside; give test rows")
        return tests[rng.integers(len(tests))]

    @property
    def training(self) -> Rows:
        return self._training.rows

    def warm_up(self) -> None:
        """Compile or load the kernels, so that the first timed run does not pay for that."""
        rows = self.training.only(np.flatnonzero(self.training.labels < 3))
        few = rows.only(rows.draw(WARM_UP_ROWS, self._rng("warm-up"))).copied()
        select_subset(few.X, few.truth, max_size=10, task=self.task.name, report=False, random_state=0, n_jobs=1)

    def run_guided(self, size: int | None, max_size: int | None) -> tuple[Selection, Outcome, Outcome]:
        """The default method's selection, and the outcomes of its rows and of its model."""
        rows, started = self.training, time.perf_counter()
        self._guided[:] = [selection := self._select("guided", size or max_size)]
        seconds, by_label = time.perf_counter() - started, selection.params.get("class_weight")
        weights = by_label and list(by_label.values())
        stock = stock_entry(rows.only(selection.indices), self._task(weights), selection.params, selection.scaler)
        of_rows = replace(self._score("guided", size, stock, time.perf_counter() - started), class_weights=weights)
        own = selection.model
        model = replace(
            stock, voter=own, support_vectors=own.n_support, fit_seconds=None, parameters=count_parameters(own)
        )
        return selection, of_rows, self._score("guided-model", size, model, seconds)

    def run_rival(
        self, name: str, size: int | None, guided: Outcome, method: Method | Selector | None, patience: float
    ) -> Outcome:
        """The rival gets `size` rows, or else as many as `guided` chose. One on all rows gets `patience` seconds."""
        if name == "random" and not self._guided:  # a resumed comparison has only its outcome
            self._guided.append(self._select("guided", size or guided.rows))
        task, rng, started = self._task(guided.class_weights), self._rng(name), time.perf_counter()
        count = min(size or guided.rows, len(self.training))
        configuration = method if isinstance(method, Method) else METHODS.get(name)
        selection = self._select(configuration, count) if configuration else None  # it claims the cores itself
        with Run(Deadline(), self.n_jobs).on_cores():
            if selection:
                entry = self._evolved(selection, task, rng)
            elif name == "random":
                entry = self._random(task, count, rng)
            elif name in UNSIZED_RIVALS:
                entry = UNSIZED_RIVALS[name](self._scaled(), task, rng, patience)
            elif callable(method):
                entry = selected_rows(name, method, self._scaled(), task, count, rng)
            elif name == "best-random":
                entry = best_random_rows(self._scaled(), task, count, rng, guided.seconds)
            else:
                entry = SIZED_RIVALS[name](self._scaled(), task, count, rng)
        return self._score(name, size, entry, time.perf_counter() - started)

    @cached_property
    def _training(self) -> Tied:
        return Tied.of(self.whole.rows.without(self.held_out), self.options) if len(self.held_out) else self.whole

    @cached_property
    def _seed(self) -> int:
        """Of every selection."""
        return int(self._rng("selection").integers(2**31))

    def _scaled(self, own: Scaler | None = None) -> Rows:
        rows, shared = self._training
        return replace(rows, X=Scaled(rows.X, own or shared))

    def _task(self, class_weights: list[float] | None) -> Task:
        """All methods get the same weights, or only ours would have a threshold that suits the metric."""
        task = self.task.in_units_of(self.training)
        return replace(task, class_weight=np.array(class_weights)) if class_weights else task

    def _select(self, method: str | Method, max_size: int | None) -> Selection:
        rows, options = self.training, self.options
        return select_subset(
            rows.X, rows.y, method=method, max_size=max_size, report=False, random_state=self._seed, n_jobs=self.n_jobs,
            groups=rows.groups, times=rows.times, split=options.split, task=options.task, metric=options.metric,
        )  # fmt: skip

    def _random(self, task: Task, count: int, rng: np.random.Generator) -> Entry:
        """The baseline of a selection's own report, which has all that the selection found but its rows."""
        rows, options, found = self.training, replace(self.options, random_state=self._seed), self._guided[0]
        problem = formulate(rows, task, options, scaled_rows(rows, found.plain_scaler, options))
        full = task.settings_of(found.frontier[-1].params, found.feature_weights)
        svm = random_baseline(rows, problem, full, count, options, Deadline())
        return self._retuned(svm.rows, task, options.params_of(svm.settings, task), found.scaler, rng)

    def _evolved(self, selection: Selection, task: Task, rng: np.random.Generator) -> Entry:
        if Options.from_plain(selection.options).strategy.tunes_settings:
            return stock_entry(self.training.only(selection.indices), task, selection.params, selection.scaler)
        return self._retuned(selection.indices, task, selection.params, selection.scaler, rng)

    def _retuned(
        self, chosen: Array, task: Task, params: dict[str, Any], scaler: Scaler, rng: np.random.Generator
    ) -> Entry:
        """Rows that come with settings also get the search that every rival has."""
        start = Settings(Kernel(params["kernel"], params["gamma"]), params["C"], None, params.get("epsilon", 0.0))
        settings = tune(self._scaled(scaler), task, chosen, rng, also=start)
        return stock_entry(self.training.only(chosen), task, svc_params(settings), scaler)

    def _score(self, name: str, size: int | None, entry: Entry, seconds: float) -> Outcome:
        test = self.whole.rows.only(self.held_out).copied() if self.given_test is None else self.given_test
        answers = Answers(*entry.voter.examine((entry.scaler or self._training.scaler).apply(test.X), test.labels))
        truth, weights, measured = test.truth, np.ones(len(test)), None
        if metric := self.task.metric:
            sign = float(np.sign(metric.scale(truth, weights)[1]))
            measured = sign * metric(truth, metric.outputs(truth, *answers), weights)
        scores = vars(self.task.scores(answers, truth, weights))
        accuracy, auc, balanced, r2, rmse, mae = map(scores.get, ("accuracy", "auc", "balanced", "r2", "rmse", "mae"))
        kernel, C, gamma, epsilon = map(entry.params.get, ("kernel", "C", "gamma", "epsilon"))
        return Outcome(
            name, self.number, size, entry.rows, entry.support_vectors, accuracy, auc, balanced,
            seconds, entry.fit_seconds, kernel, C, None if kernel == "linear" else gamma, epsilon, r2, rmse, mae,
            entry.parameters, measured,
        )  # fmt: skip

    def _rng(self, purpose: str) -> np.random.Generator:
        """A method's draws do not depend on which others run."""
        return np.random.default_rng([self.options.random_state, self.number, zlib.crc32(purpose.encode())])
