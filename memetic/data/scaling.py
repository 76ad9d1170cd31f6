"""Fitting the scalings that may suit the data."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from memetic.data.arrays import CHUNK_VALUES, dense, spans
from memetic.data.bends import FLATTENED, Bend, clip_outliers, follow_quantiles
from memetic.data.columns import WIDE, Statistics, columns_worth_keeping, describe, keep_columns
from memetic.data.errors import InputError
from memetic.data.scaler import Scaler
from memetic.data.types import Array, Matrix

SCALINGS = ("auto", "linear", "standard", "minmax", "none")
LEAST, MOST = 1e-15, 1e15  # for the largest scaled value, or sums of squares leave the range of float32
LEAST_SAMPLE, MOST_SAMPLE = 256, 4096  # rows from which quantiles are taken
UNLIKE_RANKS, FAR_FROM_RANKS = 0.95, 0.9  # a column's correlation with its ranks' scores; an even one has 0.98
SOME_COLUMNS, MANY_COLUMNS = 8, 32  # the least that may be of one kind, and that clearly can
LIKE_RANGES, LIKE_DEVIATIONS = 10, 1.5  # factors


def fit_scaler(X: Matrix, rows: Array, scaling: str) -> Scaler:
    """The first of `propose_scalers`."""
    return next(propose_scalers(X, rows, scaling))


def propose_scalers(X: Matrix, rows: Array, scaling: str) -> Iterator[Scaler]:
    """Fit one of `SCALINGS` to the given rows: one to three scalers of the same columns, the likeliest first.

    "auto" standardizes all but 0/1 columns, and clips those that outliers would flatten. Where it would make a
    difference, it also offers ranks for skewed columns, and one scale for columns of one kind. "linear" bends nothing.
    The ranks are fitted only once they are asked for.
    """
    proposals = _proposals(X, rows, scaling)
    while True:
        with np.errstate(over="ignore", invalid="ignore"):  # a sentinel may be the largest float
            scaler = next(proposals, None)
        if scaler is None:
            return
        yield scaler


def _proposals(X: Matrix, rows: Array, scaling: str) -> Iterator[Scaler]:
    columns = columns_worth_keeping(X, rows)
    unscaled = Scaler(X.shape[1], columns, np.zeros(len(columns)), np.ones(len(columns)))
    if scaling == "none":
        _require_in_range(max(abs(X[rows[span]]).max() for span in spans(X, len(rows))))
        yield unscaled
        return
    stats = describe(X, rows, columns)
    keeps_zeros = _keeps_zeros(stats)
    if scaling in ("standard", "minmax"):
        offset, spread = (stats.low, stats.high - stats.low) if scaling == "minmax" else (stats.mean, stats.deviation)
        yield _linear(unscaled, stats, np.where(keeps_zeros, 0, offset), spread)
        return

    graded = np.flatnonzero(~stats.is_flag & ~keeps_zeros & (stats.high > stats.low))
    sample = _sample(X, rows, columns[graded])
    ordered = dict(zip(graded.tolist(), np.sort(sample), strict=True)) if scaling == "auto" else {}
    clips = {j: bend for j, values in ordered.items() if (bend := clip_outliers(j, values, stats.deviation[j]))}
    plain = _standardized(unscaled, stats, keeps_zeros, clips, ordered)
    shared, is_clear = _share_scale(plain, stats, graded, sample)
    if shared and is_clear:
        yield from (shared, plain)
        return
    yield plain
    if len(graded) <= WIDE and (ranks := _ranks(ordered, clips)):
        yield _standardized(unscaled, stats, keeps_zeros, clips | ranks, ordered)
    if shared:
        yield shared


def _keeps_zeros(stats: Statistics) -> Array:
    """The columns of wide sparse data, but for full ones, and for the numbers of a table that is otherwise one-hot."""
    is_wide = len(stats.filled) > WIDE and stats.filled.mean() < 0.1
    return is_wide & (stats.is_flag & (stats.filled < 1) | (stats.filled < (0.25 if stats.is_flag.mean() > 0.9 else 1)))


def _sample(X: Matrix, rows: Array, columns: Array) -> Array:
    """Some of the rows, transposed. They are drawn, as a stride could fall in step with the file's order."""
    if not len(columns):
        return np.empty((0, 1))
    count = min(len(rows), int(np.clip(CHUNK_VALUES // len(columns), LEAST_SAMPLE, MOST_SAMPLE)))
    drawn = np.sort(np.random.default_rng(0).choice(rows, count, replace=False))
    return np.ascontiguousarray(dense(keep_columns(X[drawn], columns)).T, np.float64)


def _ranks(ordered: dict[int, Array], clips: dict[int, Bend]) -> dict[int, Bend]:
    """Bends for the columns that are unlike their ranks; or none, if no column is far from them."""
    bends, least = {}, 1.0
    for j, values in ordered.items():
        if values[0] < values[-1]:
            bend = follow_quantiles(j, values)
            likeness = np.corrcoef(clips[j](values) if j in clips else values, bend(values))[0, 1]
            if likeness < UNLIKE_RANKS:
                bends[j], least = bend, min(least, likeness)
    return bends if least < FAR_FROM_RANKS else {}


def _standardized(
    unscaled: Scaler, stats: Statistics, keeps_zeros: Array, bends: dict[int, Bend], ordered: dict[int, Array]
) -> Scaler:
    """A column that keeps its zeros also keeps its weight, as a term's may be meant: it is only brought within ±1."""
    stats = Statistics(*(field.copy() for field in stats))
    for j, bend in bends.items():
        bent = bend(ordered[j])
        stats.mean[j], stats.deviation[j], stats.low[j], stats.high[j] = bent.mean(), bent.std(), bent[0], bent[-1]
    as_given = stats.is_flag | keeps_zeros
    spread = np.where(as_given, np.maximum(1, np.maximum(stats.high, -stats.low)), stats.deviation)
    scaler = _linear(unscaled, stats, np.where(as_given, 0, stats.mean), spread)
    return replace(scaler, bends=tuple(bends[j] for j in sorted(bends)))


def _linear(unscaled: Scaler, stats: Statistics, offset: Array, spread: Array) -> Scaler:
    if (overflows := np.isinf(stats.deviation)).any():
        raise InputError(f"column {unscaled.columns[overflows][0]} (from 0) holds values too large to scale")
    varies = (stats.high > stats.low) & (spread > 0)
    slope = np.divide(1, spread, out=np.zeros(len(spread)), where=varies)
    _require_in_range(((stats.high - stats.low) * slope).max())
    return replace(unscaled, offset=np.where(varies, offset, 0), slope=slope)


def _require_in_range(largest: float) -> None:
    if largest > MOST or 0 < largest < LEAST:
        size = "large" if largest > MOST else "small"
        raise InputError(f"values of up to {largest:.0e} are too {size} to use as they are: set scale to 'standard'")


def _share_scale(plain: Scaler, stats: Statistics, graded: Array, sample: Array) -> tuple[Scaler | None, bool]:
    """A scaler that keeps the columns' relative sizes, and whether they are clearly of one kind.

    Standardizing such columns would blow up the noise in the quiet ones. There is no such scaler if they look unlike,
    or if `plain` does nearly the same. `sample` has a row for each `graded` column.
    """
    varies = stats.high > stats.low
    if len(graded) < max(SOME_COLUMNS, 0.9 * np.count_nonzero(varies)):
        return None, False
    low, high, mean, deviation = (field.copy() for field in (stats.low, stats.high, stats.mean, stats.deviation))
    bent = {bend.feature: np.ptp(bend.knots) for bend in plain.bends}
    usual = np.median([bent.get(j, high[j] - low[j]) for j in graded.tolist()])
    # In a quiet column, a value that is ordinary in the others is no outlier.
    clips = tuple(bend for bend in plain.bends if high[bend.feature] - low[bend.feature] > FLATTENED * usual)
    units, sample = np.ones(len(low)), sample.copy()  # a clipped column's range has become 1
    for bend in clips:
        j, values = bend.feature, sample[np.searchsorted(graded, bend.feature)]
        is_clipped = (values < bend.knots[0]) | (values > bend.knots[-1])
        units[j], mean[j] = bent[j], bend(values).mean()
        values[is_clipped] = np.median(values[~is_clipped])
        low[j], high[j], deviation[j] = values.min(), values.max(), values.std()
    (narrow, usual, widest), deviations = np.quantile((high - low)[graded], [0.25, 0.5, 1]), deviation[graded]
    are_unlike = not usual / LIKE_RANGES < narrow <= widest < usual * LIKE_RANGES
    if are_unlike or deviations.max() < LIKE_DEVIATIONS * np.quantile(deviations, 0.1):
        return None, False
    offset = mean * varies * ((stats.filled.mean() >= 0.5) | (stats.filled > 0.9))  # mostly-zero rows stay so
    shared = replace(plain, offset=offset, slope=varies * units / np.sqrt(np.mean(deviations**2)), bends=clips)
    return shared, len(graded) >= MANY_COLUMNS and _are_of_one_kind(sample, low[graded], high[graded])


def _are_of_one_kind(sample: Array, low: Array, high: Array) -> bool:
    """Pixels share their bounds, embeddings have rows of one length, and a spectrum's neighbours move together."""
    bottom, top = np.median(low), np.median(high)
    slack = 0.05 * (top - bottom)
    reach_bounds = np.mean((low < bottom + slack) & (high > top - slack)) > 0.5
    share_bounds = reach_bounds and low.min() > bottom - slack and high.max() < top + slack
    centred = sample - sample.mean(axis=1, keepdims=True)
    norms = np.linalg.norm(centred, axis=1)
    have_one_length = np.linalg.norm(sample, axis=0).std() < 0.01 * np.linalg.norm(norms) / np.sqrt(sample.shape[1])
    move_together = np.mean(np.einsum("ij,ij->i", centred[1:], centred[:-1]) > 0.9 * norms[1:] * norms[:-1]) > 0.75
    return bool(share_bounds or have_one_length or move_together)
