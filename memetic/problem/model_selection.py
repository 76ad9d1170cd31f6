"""Finding the full SVM's scaling, feature weights, kernel and settings, by trials on patches."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from memetic.data.columns import WIDE
from memetic.data.scaled_rows import ScaledRows
from memetic.data.types import Array
from memetic.problem.feature_weights import column_variances, learn_feature_weights
from memetic.problem.patches import Patches, survey
from memetic.problem.problem import Problem
from memetic.problem.tuning import Freedom, trial_on, tune
from memetic.svm.settings import Settings

FOLDS = 4
PATCH, PATCHES = (1500, 400), 8  # rows to train on, and to test
LEAST_TESTED = 50  # rows that may choose a scaling or weights
CHALLENGE_ERRORS = 1.645  # standard errors, or a chance of 5%: of up to six challengers, one is often lucky
ROWS_PER_WEIGHT = 50
START_C = 4.0


def starting_settings(problem: Problem, given: Settings, freedom: Freedom, rng: np.random.Generator) -> Settings:
    """What is open is set to suit the scale of the rows and of their weights."""
    rows = problem.draw(PATCH[0], rng)
    variance = float(
        column_variances(problem.data[rows])
        @ (np.ones(problem.data.n_columns) if given.feature_weights is None else given.feature_weights**2)
    )
    gamma, C = 1 / variance if variance > 1e-30 else 1.0, START_C / float((problem.costs * problem.copies)[rows].mean())
    return freedom.move(
        given, C * (gamma if given.kernel.name == "linear" else 1) / given.C, gamma / given.kernel.gamma
    )


def select_model(
    problem: Problem,
    scalings: Sequence[ScaledRows],
    folds: Sequence[tuple[Array, Array]],
    n_judging: int,
    given: Settings,
    freedom: Freedom,
    is_over: Callable[[], bool],
    is_late: Callable[[], bool],
    rng: np.random.Generator,
) -> tuple[ScaledRows, Settings]:
    """The best of `scalings`, of which the problem has the first, and settings for all its rows.

    Each departure from the plainest model must be clearly better on the first `n_judging` folds. Feature weights must
    be so on the very first, which they are not learned from. They are learned only until it `is_late`, since they are
    lost if no time is left to try them.
    """
    start = starting_settings(problem, given, freedom, rng)
    if not folds or is_over() or not (any(vars(freedom).values()) or len(scalings) > 1):
        return problem.data, start
    masks = [(np.isin(problem.rows, train), np.isin(problem.rows, test)) for train, test in folds]
    patches, settings = survey(problem, start, rng), start
    splits, coarse = _splits(patches, masks[:n_judging], None, rng), replace(freedom, C=False)
    trial = trial_on(problem, splits, is_over)

    def challenge(data: ScaledRows, own: Settings) -> None:
        nonlocal problem, trial, settings
        rival, standing = trial_on(replace(problem, data=data), splits, is_over), trial.risks(settings)
        own = tune(rival, own, coarse)
        if trial.prefers(rival.risks(own), standing, CHALLENGE_ERRORS):
            problem, trial, settings = replace(problem, data=data), rival, own

    def try_scalings() -> None:
        for data in [data for data in scalings if data is not problem.data]:
            challenge(data, settings)

    if sum(len(test) for _, test in splits) >= LEAST_TESTED:
        settings = tune(trial, start, coarse)
        try_scalings()
        if freedom.weights and len(folds) > 2:
            patches, plain = replace(patches, problem=problem), settings
            learning = [(is_train & ~masks[0][1], is_test) for is_train, is_test in masks[1:]]
            weights, gamma = learn_feature_weights(patches, learning, start.kernel.gamma, is_late, rng)
            trial = trial_on(problem, splits := _splits(patches, masks[:1], weights, rng), is_over)
            for power in (0.5, 1):  # weights that suit a patch can be too drastic for all rows
                narrowed = plain.scaled(gamma=(gamma / plain.kernel.gamma) ** power)
                challenge(problem.data, replace(narrowed, feature_weights=weights**power))
            if settings is not plain:
                try_scalings()
    patches = replace(patches, problem=problem)
    # Many weights fit the rows that they were learned from, which then flatter a narrow kernel.
    is_tainted = settings.feature_weights is not None and ROWS_PER_WEIGHT * problem.data.n_columns > len(problem.rows)
    splits = _splits(patches, masks[:n_judging] if is_tainted else masks, settings.feature_weights, rng)
    trial = trial_on(problem, splits, is_over)
    settings = tune(trial, settings, freedom)
    # The linear kernel is the plainer, but with few columns a curved border may only show on more rows than a patch's.
    if freedom.kernel and problem.data.n_columns > min(WIDE, len(problem.rows)) and not problem.data.is_centred:
        linear = replace(settings, kernel=replace(settings.kernel, name="linear"))
        linear = tune(trial, starting_settings(problem, linear, freedom, rng), freedom)
        if not is_over() and not trial.prefers(trial.risks(settings), trial.risks(linear)):
            settings = linear
    return problem.data, settings


def tuned_for(
    problem: Problem, rows: Array, start: Settings, freedom: Freedom, is_over: Callable[[], bool]
) -> Settings:
    """Settings for an SVM on just these rows, by the validation rows."""
    if not len(problem.validation):
        return start
    tested = problem.validation[:: 1 + len(problem.validation) // (PATCHES * PATCH[1])]
    trial = trial_on(problem, [(rows, tested)], is_over)
    plain = starting_settings(problem, start, freedom, np.random.default_rng(0))
    return tune(trial, trial.best_of([start, plain]), freedom)


def _splits(
    patches: Patches, masks: Sequence[tuple[Array, Array]], weights: Array | None, rng: np.random.Generator
) -> list[tuple[Array, Array]]:
    """Patches from the folds in turn, each with a row of every class to train on. No row is tested twice."""
    problem = patches.problem
    splits: list[tuple[Array, Array]] = []
    labels, is_fresh = problem.labels[problem.rows], np.ones(len(problem.rows), bool)
    for is_train, is_test in (list(masks) * PATCHES)[:PATCHES]:
        work = sum(len(train) ** 2 for train, _ in splits)
        if len(fresh := np.flatnonzero(is_test & is_fresh)) and work < PATCHES * PATCH[0] ** 2:
            # A patch that has the whole training side serves the whole test side.
            sizes = (len(is_train), len(is_test)) if is_train.sum() < 4 * PATCH[0] else PATCH
            train, test = patches.cut(patches.centre(fresh, rng), is_train, is_test, sizes, weights)
            firsts = np.flatnonzero(is_train)[np.unique(labels[is_train], return_index=True)[1]]
            splits.append((problem.rows[np.union1d(train, firsts)], problem.rows[test[is_fresh[test]]]))
            is_fresh[test] = False
    return [split for split in splits if len(split[1])]
