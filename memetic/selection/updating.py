"""Starting from an earlier result: which rows it knew, what of it still holds, and what has changed."""

import zlib
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse

from memetic.data.arrays import as_matrix, dense, spans
from memetic.data.errors import InputError
from memetic.data.labels import places_among, plain_labels
from memetic.data.sampling import fingerprints, mix
from memetic.data.scaler import Scaler
from memetic.data.schema import TableLayout
from memetic.data.splitter import Splitter
from memetic.data.types import Array, Matrix
from memetic.evolution.heirs import Heritage
from memetic.problem.judge import Verdict
from memetic.problem.metric import OWN_METRICS
from memetic.selection.finishing import ROWS_PER_VECTOR
from memetic.selection.options import Options
from memetic.selection.posing import Posed
from memetic.selection.result import MOST_KEYS, Selection, Update
from memetic.selection.task import Labelled

MOST_CHANGED = 0.5  # of the rows, since the settings were tuned
MOST_EXCESS, MOST_MOVED = 1.25, 0.05  # of the old error; of the scaled rows' squared lengths
CHECKED_ROWS = 5000
SIZED_BY = ("tolerance", "max_size", "max_bytes")
TUNED_BY = ("method", "scale", "kernel", "C", "gamma", "degree", "coef0", "class_weight", "metric", "epsilon", "split")
NOT_MATCHED = "Rows of a working set cannot be matched with an earlier run's, so only that run's options were kept."


@dataclass(frozen=True, eq=False)
class Start:
    """An earlier result, beside the present data."""

    earlier: Selection
    before: Matrix  # the present rows, encoded as it encodes them
    layout: TableLayout | None  # of the present rows
    positions: Array | None = None  # of the present rows in their file, if it counted rows that way


@dataclass(frozen=True, eq=False)
class Inheritance:
    """What a run takes over. Rows are those of the present data."""

    start: Start
    places: Array  # of each earlier row, or -1 if it is gone
    new: Array
    update: Update
    is_carried: bool = False  # whether the chosen rows only follow the data, without a search

    def hold_out(self, data: Labelled, splitter: Splitter, count: int, rng: np.random.Generator) -> Array:
        """Only rows that the earlier run did not learn from are unseen: those that it held out, and new ones."""
        spared = np.intersect1d(self._rows(self.start.earlier.held_out), data.rows)
        seen = np.setdiff1d(data.rows, np.union1d(spared, self.new))
        if splitter.kind == "time":
            parts = [(np.union1d(spared, self.new), min(count, len(spared) + len(self.new) // 2))]
        else:
            unseen = data.rows[~np.isin(splitter.units[data.rows], splitter.units[seen])]
            is_spared = np.isin(splitter.units[unseen], splitter.units[spared])
            spared, new = unseen[is_spared], unseen[~is_spared]
            # Each kind has its share, or the score would mostly be of new rows, and few of them be learned from.
            quota = count * len(new) // len(data.rows) if len(spared) else min(count, len(new) // 2)
            parts = [(spared, count - quota), (new, quota)]
        held = [rows if n >= len(rows) else splitter.hold_out(rows, n, rng)[1] for rows, n in parts]
        rows = np.sort(np.concatenate(held))
        return rows[np.isin(data.labels[rows], data.labels[np.setdiff1d(data.rows, rows)])]

    def scalers(self, proposed: list[Scaler]) -> list[Scaler]:
        return proposed if self.update.retuned else [self._scaler(proposed[0])]

    def settle(self, posed: Posed) -> Posed:
        """Give the problem the earlier subsets and, if they still hold, the earlier settings."""
        earlier, problem = self.start.earlier, posed.problem
        chosen = posed.twins[self._rows(earlier.indices)]
        if ROWS_PER_VECTOR * len(chosen) < len(problem.validation):  # each counts, and the judge will not miss so few
            moved = np.intersect1d(problem.validation, chosen)
            rows, validation = np.union1d(problem.rows, moved), np.setdiff1d(problem.validation, moved)
            posed = replace(posed, problem=replace(problem, rows=rows, validation=validation))
        point, full = earlier.chosen_point, earlier.frontier[-1]
        heritage = Heritage(chosen, 1.0 if point.full else len(earlier.indices) / len(full.indices))
        if not self.update.retuned:
            weights = self._weights(problem.data.scaler)
            own, fulls = (posed.settings_of(params, weights) for params in (earlier.params, full.params))
            heritage = replace(heritage, settings=own, full_settings=fulls)
        if self.is_carried and point.bound is not None:
            verdict = Verdict(point.bound / 100, point.bound / 100, point.accuracy, point.auc)
            heritage = replace(heritage, verdict=verdict)
        return replace(posed, heritage=heritage)

    def told(self, selection: Selection) -> Selection:
        """Add what has changed and, where there was no search, the earlier one's frontier as far as it is left."""
        earlier, size, frontier = self.start.earlier, len(selection.indices), selection.frontier
        kept = len(np.intersect1d(self._rows(earlier.indices), selection.indices))
        if self.is_carried:
            full, old_full = frontier[-1], earlier.frontier[-1]
            points = [
                replace(point, indices=np.sort(rows), feature_weights=selection.feature_weights)
                for point in earlier.frontier[:-1]
                if len(rows := self._rows(point.indices)) == len(point.indices) < len(full.indices)
                and point is not earlier.chosen_point
            ]
            full = replace(full, auc=old_full.auc, accuracy=old_full.accuracy)  # all on the same validation rows
            chosen = selection.chosen_point
            by_size = {len(one.indices): one for one in (*points, full, *[chosen] * (chosen is not frontier[-1]))}
            frontier = [by_size[key] for key in sorted(by_size)]
        update = replace(self.update, kept=kept, dropped=len(earlier.indices) - kept, added=size - kept)
        return replace(selection, update=update, frontier=frontier)

    def has_same_features(self, data: Labelled, fresh: Scaler) -> bool:
        """Whether known rows lie where they lay. A new category leaves them there, and a new column does not."""
        rows, scaler = _some(self.places[self.places >= 0]), self._scaler(fresh)
        then = self.start.earlier.scaler.apply(self.start.before[rows])
        now = scaler.weighted(self._weights(scaler)).apply(data.X[rows])
        old, new = ((X * X).sum(axis=1) for X in (then, now))
        return bool(np.abs(new - old).sum() <= MOST_MOVED * old.sum())

    def _rows(self, earlier: Array) -> Array:
        rows = self.places[earlier[earlier < len(self.places)]]
        return rows[rows >= 0]

    def _sources(self, scaler: Scaler) -> Array:
        """The earlier feature that each of these was, or -1: by name where both have names, and else by place."""
        earlier, old, now = self.start.earlier, self.start.earlier.scaler.columns, scaler.columns
        if self.start.layout and earlier.layout:
            old, now = np.array(earlier.layout.feature_names)[old], np.array(self.start.layout.feature_names)[now]
        features = {name: j for j, name in enumerate(old.tolist())}
        return np.array([features.get(name, -1) for name in now.tolist()])

    def _scaler(self, fresh: Scaler) -> Scaler:
        """The earlier scaling without its weights, and `fresh` for the features that are new."""
        earlier, sources = self.start.earlier, self._sources(fresh)
        old = earlier.scaler.weighted(None if earlier.feature_weights is None else 1 / earlier.feature_weights)
        offset, slope = (
            np.where(sources < 0, getattr(fresh, n), getattr(old, n)[sources]) for n in ("offset", "slope")
        )
        bends = [replace(bend, feature=int(j)) for bend in old.bends for j in np.flatnonzero(sources == bend.feature)]
        bends += [bend for bend in fresh.bends if sources[bend.feature] < 0]
        return replace(fresh, offset=offset, slope=slope, bends=tuple(sorted(bends, key=lambda bend: bend.feature)))

    def _weights(self, scaler: Scaler) -> Array | None:
        weights, sources = self.start.earlier.feature_weights, self._sources(scaler)
        return None if weights is None else np.where(sources < 0, np.median(weights), weights[sources])


def inherit(start: Start, data: Labelled, options: Options, fresh: Scaler) -> Inheritance:
    """Compare the data with what the earlier run saw. `fresh` is a scaling that was fitted to the data."""
    earlier = start.earlier
    if bool(len(earlier.classes)) != bool(len(data.classes)):
        raise InputError(f"the earlier result is no {data.task}, so it cannot be the start of one")
    start = replace(start, before=_fitted(as_matrix(start.before), earlier.scaler.width))
    places = _places(start, data)
    new, n_gone = np.setdiff1d(data.rows, places), int(earlier.class_counts.sum() - np.sum(places >= 0))
    errors = _errors(start, data, new)
    changed = len(new) + n_gone + (earlier.update.untuned_rows if earlier.update else 0)
    score = 1 - float(errors.mean()) if len(new) else None
    update = Update(len(new), n_gone, score, is_matched=bool((places >= 0).any()), untuned_rows=changed)
    inheritance = Inheritance(start, places, new, update)

    plain, stored = options.plain(), Options.from_plain(earlier.options).plain()
    causes = {
        "the earlier result holds no full SVM": lambda: not earlier.frontier[-1].full,
        "the earlier run was cut short": lambda: earlier.stop_reason in ("time limit", "interrupted"),
        "the options have changed": lambda: any(plain[name] != stored[name] for name in TUNED_BY),
        "the classes have changed": lambda: set(plain_labels(earlier.classes)) != set(plain_labels(data.classes)),
        "so many rows have changed": lambda: changed > MOST_CHANGED * earlier.class_counts.sum(),
        "the columns have changed": lambda: not inheritance.has_same_features(data, fresh),
        "the old model does clearly worse on the new rows": lambda: _has_drifted(start, data, places, errors),
    }
    cause = next((cause for cause, holds in causes.items() if holds()), None)
    if cause:
        return replace(inheritance, update=replace(update, retuned=cause, untuned_rows=0))
    is_carried = options.configuration.guided and all(plain[name] == stored[name] for name in SIZED_BY)
    return replace(inheritance, is_carried=is_carried and len(earlier.indices) <= (options.max_size or np.inf))


def with_stored(options: Options, defaults: dict[str, Any], earlier: Selection) -> Options:
    """The earlier run's value for each option that was left at its default."""
    stored = vars(Options.from_plain(earlier.options))
    return replace(options, **{name: stored[name] for name, own in vars(options).items() if own == defaults[name]})


def keys_of(X: Matrix, data: Labelled) -> Array | None:
    """A hash of each row's features and label, by which a later run knows it again; 0 for a row that is absent."""
    if X.shape[0] > MOST_KEYS:
        return None
    if data.targets is None:
        texts = (
            label if isinstance(label, str) else repr(float(label)) for label in plain_labels(data.classes).tolist()
        )
        labels = np.array([zlib.crc32(text.encode()) for text in texts], np.uint64)[data.labels[data.rows]]
    else:
        labels = data.targets[data.rows].astype(np.float64).view(np.uint64)
    keys = np.zeros(X.shape[0], np.uint32)
    keys[data.rows] = np.maximum(1, mix(fingerprints(X, data.rows) + mix(labels)) >> 32)
    return keys


def _places(start: Start, data: Labelled) -> Array:
    """By their keys. Without keys, rows are taken to be where they were, if the support vectors are."""
    earlier = start.earlier
    if earlier.row_keys is not None and (keys := keys_of(start.before, data)) is not None:
        old, now = _numbered(earlier.row_keys), _numbered(keys)
        _, then, here = np.intersect1d(old, now, assume_unique=True, return_indices=True)
        places = np.full(len(old), -1)
        places[then] = np.where(keys[here] > 0, here, -1)
        return places
    rows = data.rows[: earlier.class_counts.sum()]
    positions = rows if start.positions is None else start.positions[rows]
    places = np.full(max(positions[-1], earlier.support.max()) + 1, -1)
    places[positions] = rows
    found = places[earlier.support]
    moved = abs(earlier.scaler.apply(start.before[found]) - earlier.model.support_vectors).sum(axis=1)
    return places if np.mean((dense(moved) < 1e-3) & (found >= 0)) > 0.5 else places[:0]


def _numbered(keys: Array) -> Array:
    """Copies of a row are told apart by their order."""
    order = np.argsort(keys, kind="stable")
    turns = np.empty(len(keys), np.uint64)
    turns[order] = np.arange(len(keys)) - np.searchsorted(keys[order], keys[order])
    return keys.astype(np.uint64) << 32 | turns


def _fitted(X: Matrix, width: int) -> Matrix:
    """Columns past the earlier ones are new. A sparse matrix may also end before them."""
    if X.shape[1] >= width:
        return X[:, :width] if X.shape[1] > width else X
    if not sparse.issparse(X):
        raise InputError(f"X has {X.shape[1]} columns, but the earlier result's data had {width}")
    return sparse.csr_array((X.data, X.indices, X.indptr), shape=(X.shape[0], width))


def _errors(start: Start, data: Labelled, rows: Array) -> Array:
    """Of the earlier model: 1 for a wrong label, or the squared miss over these rows' variance."""
    if not len(rows):
        return np.empty(0)
    model, scaler, y = start.earlier.model, start.earlier.scaler, data.y(rows)
    parts = [model.predict(scaler.apply(start.before[rows[span]])) for span in spans(start.before, len(rows))]
    if data.targets is None:
        predicted = plain_labels(model.classes).astype(object)[places_among(model.classes, np.concatenate(parts))]
        return (predicted != plain_labels(data.classes).astype(object)[data.labels[rows]]).astype(np.float64)
    return (np.concatenate(parts) - y) ** 2 / (y.var() or data.targets[data.rows].var())


def _has_drifted(start: Start, data: Labelled, places: Array, errors: Array) -> bool:
    """The rows that the model learned from flatter it, so the search's own score is heard too."""
    usual = float(_errors(start, data, _some(places[places >= 0])).mean())
    if start.earlier.options["metric"] in OWN_METRICS:
        usual = max(usual, 1 - start.earlier.chosen_point.accuracy)
    return bool(len(errors)) and errors.mean() - 2 * errors.std() / len(errors) ** 0.5 > MOST_EXCESS * usual


def _some(rows: Array) -> Array:
    return rows[:: 1 + len(rows) // CHECKED_ROWS]
