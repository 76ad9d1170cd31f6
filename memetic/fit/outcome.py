"""A finished fit in the caller's terms."""

from dataclasses import replace
from typing import Any

from memetic.evolution.individual import Individual, Subset
from memetic.fit.class_costs import measured
from memetic.fit.fitted import Evolved, Finished, Fit
from memetic.problem.problem import Svm
from memetic.result import FrontierPoint, Result

MAX_STOCK_STEPS = 1_000_000  # for a stock solver, on settings under which ours did not converge


def search_result(finished: Finished[Evolved], stop_reason: str) -> Result:
    fit, tolerance = finished.fit, finished.fit.strategy.held_to(finished.fit.source)
    return as_result(finished, _frontier(finished), list(fit.state.logbook), stop_reason, tolerance and 100 * tolerance)


def as_result(
    finished: Finished[Fit],
    frontier: list[FrontierPoint],
    history: list[dict[str, Any]],
    stop_reason: str,
    tolerance: float | None = None,
) -> Result:
    """It knows only the rows that it was fitted on, and has not been assessed."""
    fit, rows, chosen = finished.fit, finished.fit.rows, finished.fit.rows.only(finished.svm.rows)
    return Result(
        indices=chosen.active,
        subset_X=rows.X[chosen.active],
        subset_y=chosen.y,
        params=_params(fit, finished.svm),
        scaler=finished.scaler,
        model=finished.model,
        support=finished.support,
        adjustment=finished.adjustment,
        feature_weights=finished.svm.settings.feature_weights,
        frontier=frontier,
        history=history,
        stop_reason=stop_reason,
        class_counts=rows.class_counts(),
        subset_counts=chosen.class_counts(),
        options=fit.options.plain(),
        tolerance=tolerance,
        layout=rows.schema.table,
    )


def _params(fit: Fit, svm: Svm) -> dict[str, Any]:
    cap = {} if svm.machine.converged else {"max_iter": MAX_STOCK_STEPS}
    return fit.options.params_of(svm.settings, fit.problem.task) | cap


def _frontier(finished: Finished[Evolved]) -> list[FrontierPoint]:
    """The search's front and the full SVM, with the chosen subset in the place of its source."""
    fit, problem = finished.fit, finished.fit.problem
    lacks_metric = problem.task.metric and not fit.strategy.judge.yardstick

    def point(one: Individual, svm: Svm) -> FrontierPoint:
        is_unmeasured = lacks_metric and one.verdict is not fit.full_verdict
        score = measured(one.svm, fit.rows, problem, problem.rows) if is_unmeasured else one.verdict.accuracy
        weights, bound = svm.settings.feature_weights, fit.strategy.gap_bound(one)
        return FrontierPoint(svm.rows, _params(fit, svm), weights, one.verdict.auc, score, bound=bound)

    chosen = point(fit.source, finished.svm)
    chosen = replace(chosen, calibration=finished.calibration, adjustment=finished.adjustment)
    full = chosen if fit.chose_full else point(Individual(Subset(fit.full), fit.full_verdict), fit.full)
    full = replace(full, full="exact" if fit.is_full_exact else "stand-in")
    least, most = sorted([len(fit.source), len(finished.svm)])
    smaller = [point(one, one.svm) for one in fit.state.frontier if len(one) < least]
    if fit.chose_full:
        return [*smaller, full]
    larger = [point(one, one.svm) for one in fit.state.frontier if most < len(one) < len(full.indices)]
    return [*smaller, chosen, *larger, *[full] * (len(full.indices) > len(chosen.indices))]
