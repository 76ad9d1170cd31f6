"""Rounding a model to whole numbers, as coarsely as a given noise in its decisions allows."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from memetic.data.arrays import dense
from memetic.data.columns import keep_columns
from memetic.data.scaler import Scaler
from memetic.data.types import Array, Matrix
from memetic.svm.model import Model
from memetic.svm.packed.expansion import Expansion
from memetic.svm.packed.golomb import LARGEST, zigzag
from memetic.svm.packed.sensitivity import Sensitivity
from memetic.svm.packed.stream import Stream, chained

LEVEL_BITS = 32
MOST_LEVELS = 256
WIDEST = 1e20  # a noise beyond this, or under its inverse, comes with numbers that a float cannot hold
FINEST = 2.0**-20  # of the largest number, for a step that floats still resolve


class Levels(NamedTuple):
    """Code c of column j stands for `values[zeros[j] + c]`, or for c itself where `zeros[j]` is 0."""

    values: Array
    zeros: Array


@dataclass(frozen=True, eq=False)
class Packing:
    """A rounded model. `scaler` maps the input to the units of `expansion`, whose numbers are those in `stream`."""

    scaler: Scaler
    expansion: Expansion
    stream: Stream
    levels: Levels
    alpha_step: float
    bias_step: float
    is_signed: bool  # whether the coefficients are, and so are written zigzag
    real: Any  # the type of the tables and the arithmetic: float32 or float64

    def scaled(self, features: Matrix) -> Matrix:
        """From unscaled rows that have only the columns `scaler.columns`."""
        return self.scaler.apply(features.astype(np.float32).astype(np.float64))

    def decisions(self, features: Matrix) -> Array:
        return self.expansion.decisions(self.scaled(features))

    def tables(self) -> dict[str, Array]:
        """All but the stream, each in its narrowest type. One that holds a single value needs no room."""
        scaler, bends = self.scaler, sorted(self.scaler.bends, key=lambda bend: bend.feature)
        reals, counts = {"offset": scaler.offset, "slope": scaler.slope}, {}
        if len(scaler.columns) <= scaler.columns[-1]:
            counts["column"] = scaler.columns
        if bends:
            sizes = np.bincount([bend.feature for bend in bends], [len(b.knots) for b in bends], len(scaler.columns))
            counts["first_knot"] = np.append(0, np.cumsum(sizes))
            reals["knot"], reals["height"] = np.concatenate([[bend.knots, bend.values] for bend in bends], axis=1)
        if self.levels.zeros.any():
            reals["level"], counts["zero_level"] = self.levels
        if not self.stream.is_list("entry"):
            counts["order"] = np.asarray(self.stream.parts["entry"]["value"].codes.orders)
        narrow = {name: table.astype(np.min_scalar_type(int(table.max()))) for name, table in counts.items()}
        return narrow | {name: table.astype(self.real) for name, table in reals.items()}


class Packer:
    """Does once what does not depend on the noise. `pack` rounds."""

    def __init__(self, model: Model, scaler: Scaler) -> None:
        exact = Expansion.of(model)
        self._kept = np.flatnonzero(scaler.slope) if scaler.slope.any() else np.arange(1)
        self.scaler, self._n_features = _narrowed(scaler, self._kept), len(scaler.columns)
        exact = replace(exact, vectors=keep_columns(exact.vectors, self._kept), centre=exact.centre[self._kept])
        self.stored, self.exact = exact.vectors, chained(exact.centred().collapsed())
        self.sensitivity = Sensitivity(self.exact, self.stored, model.calibration)
        self._entries = sparse.csr_array(self.exact.vectors)
        self._ranks, self._levels, self._n_levels = _levels(self._entries)

    def pack(self, noise: float) -> Packing:
        """Each number gets an equal part of the variance `noise**2`, which takes the fewest bits in all."""
        exact, entries, sensitivity = self.exact, self._entries, self.sensitivity
        real = np.float32 if sensitivity.to_float32 < noise / 2 and 1 / WIDEST < noise < WIDEST else np.float64
        n_alpha, finest = exact.weights.nnz + 1, FINEST if real is np.float32 else 1 / LARGEST
        part = noise / np.sqrt(n_alpha + entries.nnz)
        step = _step(entries.data, part * np.sqrt(entries.nnz) / sensitivity.to_entries, finest)
        has_levels = self._gains_by_levels(step)
        is_exact = has_levels[entries.indices]
        part = noise / np.sqrt(n_alpha + np.count_nonzero(~is_exact))
        alpha_step = _step(exact.alpha, part * np.sqrt(n_alpha) / sensitivity.to_alpha, finest)

        levels = self._levels_of(has_levels, step, real)
        codes = np.where(is_exact, self._ranks, _whole(entries.data / step))
        values = np.where(is_exact, levels.values[is_exact * (levels.zeros[entries.indices] + codes)], codes)
        alpha = _whole(exact.alpha / alpha_step)
        used = np.flatnonzero(alpha.any(axis=1)) if alpha.any() else np.arange(1)
        rounded = replace(exact, vectors=self._filled(values) * step, alpha=alpha * alpha_step).take(used)

        # Under a wide kernel, most of the error is the same for all rows.
        bias = exact.bias - sensitivity.mean_errors(rounded)
        bias_step = _step(bias, noise / 2, finest)
        bias, is_signed = _whole(bias / bias_step), bool((alpha < 0).any())
        coded = zigzag(alpha[used]) if is_signed else alpha[used]
        stream = Stream.of(bias, rounded.labels, max(1, exact.n_classes), self._filled(codes)[used], coded)
        kernel = replace(exact.kernel, gamma=exact.kernel.gamma * step**2)
        rounded = replace(rounded, kernel=kernel, centre=0 * exact.centre, vectors=rounded.vectors / step)
        rounded = replace(rounded, bias=bias * bias_step)
        return Packing(self.centred_scaler(real, step), rounded, stream, levels, alpha_step, bias_step, is_signed, real)

    def widened(self, scaled: Matrix) -> Matrix:
        """With the features of slope zero again, as the model takes them."""
        return scaled @ sparse.eye_array(self._n_features, format="csr")[self._kept]

    def centred_scaler(self, real: Any, step: float = 1.0) -> Scaler:
        """To `step` as the unit and the expansion's centre as the origin, with its numbers rounded to `real`."""
        scaler = self.scaler
        offset = scaler.offset + self.exact.centre / np.where(scaler.slope, scaler.slope, 1)
        offset[np.abs(offset * scaler.slope) < 1e-9 * step] = 0  # as it was before the sum's rounding

        def rounded(numbers: Array) -> Array:
            return numbers.astype(real).astype(np.float64)

        bends = tuple(replace(bend, knots=rounded(bend.knots), values=rounded(bend.values)) for bend in scaler.bends)
        return replace(scaler, offset=rounded(offset), slope=rounded(scaler.slope / step), bends=bends)

    def _gains_by_levels(self, step: float) -> Array:
        """Whether each column takes fewer bits as a table of its values. That it is then exact counts for a bit."""
        counts = self._n_levels
        ends = np.cumsum(counts)
        n_steps = (self._levels[ends - 1] - self._levels[ends - counts]) / step + 1
        saved = np.bincount(self._entries.indices, minlength=len(counts)) * (np.log2(n_steps / counts) + 1)
        return (saved > LEVEL_BITS * (counts + 1)) & (counts <= MOST_LEVELS)

    def _levels_of(self, has_levels: Array, step: float, real: Any) -> Levels:
        values = np.append(1, self._levels[np.repeat(has_levels, self._n_levels)])
        zeros = np.zeros(len(has_levels), np.int64)
        zeros[has_levels] = np.flatnonzero(values == 0)
        return Levels((values / step).astype(real), zeros)

    def _filled(self, values: Array) -> Matrix:
        """The vectors, with `values` for their entries."""
        entries = self._entries
        vectors = sparse.csr_array((values, entries.indices, entries.indptr), shape=entries.shape, copy=True)
        vectors.eliminate_zeros()
        return vectors if sparse.issparse(self.exact.vectors) else dense(vectors)


def _narrowed(scaler: Scaler, kept: Array) -> Scaler:
    places = dict(zip(kept.tolist(), range(len(kept)), strict=True))
    bends = tuple(replace(bend, feature=places[bend.feature]) for bend in scaler.bends if bend.feature in places)
    return Scaler(scaler.width, scaler.columns[kept], scaler.offset[kept], scaler.slope[kept], bends)


def _levels(entries: Matrix) -> tuple[Array, Array, Array]:
    """Each entry's rank in its column, from zero's; the ascending values of one column after another; their counts."""
    width = entries.shape[1]
    values, places = np.unique(np.append(entries.data, np.zeros(width)), return_inverse=True)
    keys, places = np.unique(np.append(entries.indices, np.arange(width)) * len(values) + places, return_inverse=True)
    ranks = places[:-width] - places[-width:][entries.indices]
    return ranks, values[keys % len(values)], np.bincount(keys // len(values))


def _step(numbers: Array, wanted: float, finest: float) -> float:
    """At most `wanted`, and exact for the largest number: many coefficients share the bound C, and so its error."""
    largest = float(np.abs(numbers).max(initial=0)) or 1.0
    return float(largest / np.ceil(largest / max(wanted, finest * largest)))


def _whole(numbers: Array) -> Array:
    return np.rint(numbers).astype(np.int64)
