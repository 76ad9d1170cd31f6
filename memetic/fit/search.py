"""From rows to a choice among them: the settings, the full SVM, the search, and following the validation rows."""

from dataclasses import replace

import numpy as np
from joblib import Parallel

from memetic.data.rows import Rows
from memetic.data.scaled_rows import ScaledRows
from memetic.evolution.individual import Individual, Subset
from memetic.evolution.loop import evolve
from memetic.evolution.state import State
from memetic.evolution.strategy import Goal, Incumbent
from memetic.evolution.workers import Workers
from memetic.fit.budget import rows_within
from memetic.fit.checkpoint import Checkpoint
from memetic.fit.class_costs import with_class_costs, yardstick_of
from memetic.fit.fitted import Choice, Evolved, Fit
from memetic.fit.preparation import Scalings, formulate
from memetic.fit.run import Run
from memetic.fit.warm_start import WarmStart
from memetic.options import Options
from memetic.problem.deadline import Deadline
from memetic.problem.judge import Judge
from memetic.problem.model_selection import FOLDS, select_model
from memetic.problem.problem import Problem
from memetic.problem.ranker import fit_ranker
from memetic.problem.reference import Reference, fit_reference, grow_reference, restore_reference
from memetic.problem.task import Task
from memetic.svm.settings import Settings

SMALL_ROWS = 2000


def fit(
    rows: Rows,
    task: Task,
    options: Options,
    run: Run,
    scalings: Scalings,
    start: WarmStart | None = None,
    needs_frontier: bool = True,
) -> Evolved:
    """Unless it `needs_frontier`, a search that cannot vouch for any subset is left out."""
    saved, incumbent, settings = run.resume(), None, None
    with run.phase("prepare"):
        candidates = scalings.take(rows, start.scaler if start and start.keeps_settings else None)
        problem = with_class_costs(formulate(rows, task, options, candidates[0]), rows, options, run.deadline)
        if start:
            problem, incumbent, settings = start.applied_to(problem)
    with run.phase("tune", 0.5) as deadline:
        if saved:
            problem, settings = replace(problem, data=candidates[saved.scaling]), saved.reference.settings
        elif settings is None:
            problem, settings = _tuned(problem, rows, options, candidates, run, deadline)
        place = candidates.index(problem.data)
        del candidates  # the others may be large
    with run.phase("reference", 0.8) as deadline:
        problem, rng = problem.tabulated(settings.feature_weights, deadline), _generator(options, "reference")
        if saved:
            reference = restore_reference(problem, saved.reference, rng)
        else:
            reference = grow_reference(problem, settings, deadline, rng)
    saved = saved or Checkpoint(place, reference.svm, State())
    run.save(saved)
    with run.phase("reference", 0.2) as deadline:
        judge, full = _judge(reference, rows, options, deadline), problem.with_twins(reference.svm)
        unsearched = Fit(rows, options, problem, Choice(full, reference.svm), full, _has_all(reference, rows))
        goal = _goal(unsearched, incumbent)
    return _search(unsearched, judge, goal, saved, run, needs_frontier)


def follow(fit: Evolved, run: Run) -> Evolved:
    """Let the full SVM learn from the validation rows too, and the choice follow it. Without time, neither does."""
    before = fit.reference
    with run.phase("rejoin", 0.5) as deadline:
        if (whole := fit_reference(before.problem.rejoined(), before.svm.settings, before.svm, deadline)) is None:
            return fit
        whole, full = (
            replace(whole, label_noise=before.label_noise, ranker=before.ranker),
            fit.problem.with_twins(whole.svm),
        )
        grown = fit.strategy.follow(fit.source, fit.state, whole, full, deadline, _generator(fit.options, "rejoin"))
    fit = replace(fit, reference=whole, full=full, is_full_exact=_has_all(whole, fit.rows))
    if grown is None:
        return replace(fit, source=Individual(Subset(full), fit.full_verdict), choice=Choice(full, before.svm))
    return replace(fit, source=grown.source, choice=Choice(grown.svm, grown.source.svm))


def verified(fit: Evolved, run: Run) -> Evolved:
    """With the SVM on all rows in the place of a stand-in, unless time runs out."""
    if fit.is_full_exact:
        return fit
    with run.phase("verify") as deadline:
        problem = replace(fit.problem, rows=np.unique(fit.problem.twins[fit.rows.active]), table=None)
        whole = fit_reference(problem, fit.full.settings, fit.full, deadline)
    return fit if whole is None else replace(fit, full=problem.with_twins(whole.svm), is_full_exact=True)


def _tuned(
    problem: Problem, rows: Rows, options: Options, scalings: list[ScaledRows], run: Run, deadline: Deadline
) -> tuple[Problem, Settings]:
    """The problem under the best of `scalings`, of which it has the first, and the full SVM's settings."""
    rng, validation, late = _generator(options, "tune"), problem.validation, deadline.after_share(0.6)
    # The validation rows are the first fold, so that no weights are learned from them.
    folds = [(problem.rows, validation)] * bool(len(validation))
    splitter, n_more = rows.splitter, FOLDS - len(folds)
    usable = validation[:0] if splitter.kind == "time" else validation  # no fold learns from its future
    folds += [(np.union1d(train, usable), test) for train, test in splitter.turns(problem.rows, n_more, rng)]
    n_judging = len(folds) if len(validation) and splitter.are_few(validation, rows.active) else 1
    given, freedom = options.given(problem.task), options.freedom(problem.task)
    data, settings = select_model(problem.rejoined(), scalings, folds, n_judging, given, freedom, deadline, late, rng)
    run.is_cut_short |= late()
    return replace(problem, data=data), settings


def _judge(reference: Reference, rows: Rows, options: Options, deadline: Deadline) -> Judge:
    seeks_best = options.has_ceiling and options.tolerance is None
    judge = Judge(reference, options.metric == "auc", options.configuration.ranks_by_auc, seeks_best)
    noise, yardstick = judge.label_noise, yardstick_of(judge, rows)
    ranker, freedom = None, options.freedom(reference.problem.task)
    if options.metric == "auc" and options.configuration.guided:  # the published methods breed for AUC alone
        ranker = fit_ranker(judge, freedom, rows.splitter, deadline, _generator(options, "rank"))
    if noise or yardstick or ranker:  # a new judge scores the full SVM anew
        return replace(judge, reference=replace(reference, label_noise=noise, ranker=ranker), yardstick=yardstick)
    return judge


def _goal(fit: Fit, incumbent: Incumbent | None) -> Goal:
    options, ceiling = fit.options, fit.options.max_size
    if options.max_bytes:
        ceiling = min(ceiling or len(fit.rows), rows_within(fit, fit.choice.judged, options.max_bytes))
    tolerance = None if options.tolerance is None else options.tolerance / 100
    return Goal(options.configuration, options.freedom(fit.problem.task), len(fit.rows), ceiling, tolerance, incumbent)


def _search(fit: Fit, judge: Judge, goal: Goal, saved: Checkpoint, run: Run, needs_frontier: bool) -> Evolved:
    """The choice of `fit` is the full SVM, until a subset takes its place."""

    def observe(state: State) -> None:
        run.is_cut_short |= deadline()
        run.log(state, strategy.leader(state))
        run.save(saved)
        run.tell(state)

    with run.phase("search", 0.7) as deadline:
        source = full = Individual(Subset(fit.choice.svm), judge(fit.choice.judged))
        strategy = fit.options.strategy.begin(judge, full, goal, deadline, _generator(fit.options, "search"))
        if needs_frontier or goal.ceiling or not strategy.is_futile():
            n_jobs = run.n_jobs if len(fit.rows) > SMALL_ROWS else 1
            with Parallel(n_jobs, prefer="threads", batch_size=1, pre_dispatch="all") as parallel:
                workers = Workers(strategy.judge, goal.freedom, parallel)
                evolve(saved.state, strategy, workers, deadline, fit.options.random_state, observe)
            strategy.fill_frontier(saved.state, deadline)
            source = strategy.best(saved.state)
    found = vars(fit if source is full else replace(fit, choice=Choice(source.svm, source.svm)))
    reference, state = judge.reference, saved.state
    return Evolved(
        **found, full_verdict=full.verdict, reference=reference, strategy=strategy, state=state, source=source
    )


def _has_all(reference: Reference, rows: Rows) -> bool:
    """Whether it has learned from every row that there is."""
    problem = reference.problem
    is_part = rows.stands_for is not None or len(problem.validation)
    return not is_part and bool(np.isin(problem.twins[rows.active], problem.rows).all())


def _generator(options: Options, purpose: str) -> np.random.Generator:
    """A resumed run skips some phases, so each has its own."""
    return np.random.default_rng([options.random_state, *purpose.encode()])
