"""Runs the selection, its report and the hunt for suspects, and gathers them as a `Selection`."""

from dataclasses import replace
from typing import Any

import numpy as np
from joblib import Parallel, cpu_count, effective_n_jobs, parallel_config

from memetic.data.sampling import set_aside
from memetic.evolution.individual import Child, Individual
from memetic.selection.options import Options
from memetic.selection.pipeline import SMALL_ROWS, Outcome, select, take
from memetic.selection.reporting import cross_validate, report_on
from memetic.selection.result import FrontierPoint, Selection
from memetic.selection.run import Run
from memetic.selection.suspects import find_suspects
from memetic.selection.task import Labelled
from memetic.svm import cores
from memetic.svm.blas import one_blas_thread
from memetic.svm.settings import Settings

REPORT_SHARE, MAX_REPORT_ROWS = 0.1, 5000
MAX_STOCK_STEPS = 1_000_000  # for a stock solver, on settings under which ours did not converge


def assemble(
    data: Labelled,
    test: Labelled | None,
    report: bool,
    options: Options,
    run: Run,
    point: FrontierPoint | None = None,
    built: Selection | None = None,
) -> Selection:
    """With a `point`, nothing is searched, and `report` says whether its search held rows out.

    A selection that was `built` on that point lends its model.
    """
    holds_out = report and len(data.rows) >= SMALL_ROWS and (test is None or point is not None)
    training, unseen, source = data, test, "test rows"
    if holds_out:
        count = min(MAX_REPORT_ROWS, int(REPORT_SHARE * len(data.rows)))
        kept, aside = set_aside(data.rows, data.labels, count, np.random.default_rng([options.random_state, 5 << 32]))
        training = data.only(kept)
        if test is None and len(aside):
            unseen, source = data.only(aside), "held-out rows"
    totals = np.bincount(training.labels[training.rows], training.weights[training.rows])
    class_weight = options.class_weights(data.classes, totals)
    run.identity = options.plain() | {"the data": data.digest, "the rows held out": holds_out}

    with parallel_config(backend="threading"):
        local_jobs = effective_n_jobs(run.n_jobs)
    with one_blas_thread(), cores.allowed(min(local_jobs, cpu_count())):
        if point is None:
            outcome = select(training, options, class_weight, run)
        else:
            taking = replace(options, refit=options.refit and built is None)
            outcome = take(training, taking, class_weight, run, point)
        if built is not None:
            outcome = replace(outcome, model=built.model, support=built.support, adjustment=built.adjustment)
        threads = Parallel(run.n_jobs, require="sharedmem", batch_size=1)
        with run.phase("report"):
            scores = None
            if unseen is not None:
                scores = report_on(unseen, source, training, outcome, options, run)
            elif report and len(data.rows) < SMALL_ROWS:
                scores = cross_validate(data, options, class_weight, run)
        with run.phase("suspects"):
            suspects = find_suspects(data, outcome.scaler, outcome.model, outcome.posed.noise, threads, run.deadline)

    weights = dict(zip(data.classes.tolist(), class_weight.tolist(), strict=True)) if options.class_weight else None
    frontier = _frontier(outcome, options, weights)
    rows = outcome.child.rows
    return Selection(
        indices=rows,
        subset_X=data.X[rows],
        subset_y=data.classes[data.labels[rows]],
        svc_params=_svc_params(outcome.child.settings, outcome.stock.machine.converged, options, weights),
        scaler=outcome.scaler,
        model=outcome.model,
        support=outcome.support,
        adjustment=outcome.adjustment,
        feature_weights=outcome.child.settings.feature_weights,
        report=scores,
        frontier=frontier,
        suspects=suspects,
        label_noise=outcome.posed.noise,
        history=outcome.history,
        stop_reason=outcome.stop_reason,
        class_counts=data.class_counts(),
        subset_counts=data.only(rows).class_counts(),
        options=options.plain(),
        data_digest=data.digest,
        holds_out=holds_out,
        seconds=run.seconds,
    )


def _svc_params(
    settings: Settings, converged: bool, options: Options, class_weight: dict[Any, float] | None
) -> dict[str, Any]:
    kernel = settings.kernel
    params = {
        "kernel": kernel.name,
        "C": settings.C,
        "gamma": kernel.gamma,
        "degree": kernel.degree,
        "coef0": kernel.coef0,
    }
    params |= {"tol": float(options.tol), "class_weight": class_weight}
    return params if converged else params | {"max_iter": MAX_STOCK_STEPS}


def _frontier(outcome: Outcome, options: Options, class_weight: dict[Any, float] | None) -> list[FrontierPoint]:
    """The search's front, with the chosen subset in the place of its source, and less the larger ones that it beats."""
    weights = outcome.problem.weigh(outcome.problem.validation).weights

    def point(individual: Individual, subset: Child | Individual) -> FrontierPoint:
        rows, settings = subset.rows, subset.settings
        params = _svc_params(settings, individual.machine.converged, options, class_weight)
        point = FrontierPoint(rows, params, settings.feature_weights, individual.auc, individual.accuracy)
        if not len(weights):
            return point
        return replace(
            point, auc=individual.unseen_auc, accuracy=float(np.average(individual.unseen_hits, weights=weights))
        )

    def is_kept(other: FrontierPoint) -> bool:
        spare = len(other.indices) - len(chosen.indices)
        return spare < 0 or (spare > 0 and (other.auc > chosen.auc or other.accuracy > chosen.accuracy))

    chosen = replace(
        point(outcome.source, outcome.child), calibration=outcome.stock.calibration, adjustment=outcome.adjustment
    )
    others = (point(other, other) for other in outcome.frontier if other is not outcome.source)
    return sorted([chosen, *filter(is_kept, others)], key=lambda point: len(point.indices))
