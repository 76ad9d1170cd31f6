"""Starting from an earlier result: which rows it knew, what of it still holds, and what has changed."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from memetic.data.arrays import as_matrix, dense, spans
from memetic.data.errors import InputError
from memetic.data.labels import plain_labels
from memetic.data.rows import Rows
from memetic.data.sampling import fingerprints, mix
from memetic.data.scaler import Scaler
from memetic.data.schema import TableLayout
from memetic.data.types import Array, Matrix
from memetic.evolution.strategy import Incumbent
from memetic.fit.finish import ROWS_PER_VECTOR
from memetic.options import Options
from memetic.problem.judge import Verdict
from memetic.problem.metric import OWN_METRICS
from memetic.problem.problem import Problem
from memetic.problem.task import Task
from memetic.result import MOST_KEYS, Result, Update
from memetic.svm.settings import Settings

MOST_CHANGED = 0.5  # of the rows, since the settings were tuned
MOST_EXCESS, MOST_MOVED = 1.25, 0.05  # of the old error; of the scaled rows' squared lengths
CHECKED_ROWS = 5000
SIZED_BY = ("tolerance", "max_size", "max_bytes")
TUNED_BY = ("method", "scale", "kernel", "C", "gamma", "degree", "coef0", "class_weight", "metric", "epsilon", "split")
NOT_MATCHED = "Rows of a working set cannot be matched with an earlier run's, so only that run's options were kept."


@dataclass(frozen=True, eq=False)
class Start:
    """An earlier result, beside the present data."""

    earlier: Result
    before: Matrix  # the present rows, encoded as it encodes them
    layout: TableLayout | None  # of the present rows
    positions: Array | None = None  # of the present rows in their file, if it counted rows that way


@dataclass(frozen=True, eq=False)
class WarmStart:
    """What a run takes over. Rows are those of the present data."""

    start: Start
    places: Array  # of each earlier row, or -1 if it is gone
    new: Array
    update: Update
    is_carried: bool = False  # whether the chosen rows only follow the data, without a search

    @property
    def keeps_settings(self) -> bool:
        """And the scaling."""
        return self.update.retuned is None

    def hold_out(self, rows: Rows, count: int, rng: np.random.Generator) -> Array:
        """Only rows that the earlier run did not learn from are unseen: those that it held out, and new ones."""
        splitter, spared = rows.splitter, np.intersect1d(self._rows(self.start.earlier.held_out), rows.active)
        seen = np.setdiff1d(rows.active, np.union1d(spared, self.new))
        if splitter.kind == "time":
            parts = [(np.union1d(spared, self.new), min(count, len(spared) + len(self.new) // 2))]
        else:
            unseen = rows.active[~np.isin(splitter.units[rows.active], splitter.units[seen])]
            is_spared = np.isin(splitter.units[unseen], splitter.units[spared])
            spared, new = unseen[is_spared], unseen[~is_spared]
            # Each kind has its share, or the score would mostly be of new rows, and few of them be learned from.
            quota = count * len(new) // len(rows) if len(spared) else min(count, len(new) // 2)
            parts = [(spared, count - quota), (new, quota)]
        held = np.sort(
            np.concatenate([own if n >= len(own) else splitter.hold_out(own, n, rng)[1] for own, n in parts])
        )
        return held[np.isin(rows.labels[held], rows.labels[rows.without(held).active])]

    def scaler(self, fresh: Scaler) -> Scaler:
        """The earlier scaling without its weights, and `fresh` for the features that are new."""
        earlier, sources = self.start.earlier, self._sources(fresh)
        old = earlier.plain_scaler
        offset, slope = (
            np.where(sources < 0, getattr(fresh, n), getattr(old, n)[sources]) for n in ("offset", "slope")
        )
        bends = [replace(bend, feature=int(j)) for bend in old.bends for j in np.flatnonzero(sources == bend.feature)]
        bends += [bend for bend in fresh.bends if sources[bend.feature] < 0]
        return replace(fresh, offset=offset, slope=slope, bends=tuple(sorted(bends, key=lambda bend: bend.feature)))

    def applied_to(self, problem: Problem) -> tuple[Problem, Incumbent, Settings | None]:
        """The problem, the earlier subset within it, and the full SVM's settings if they still hold."""
        earlier = self.start.earlier
        chosen = problem.twins[self._rows(earlier.indices)]
        if ROWS_PER_VECTOR * len(chosen) < len(problem.validation):  # each counts, and the judge will not miss so few
            moved = np.intersect1d(problem.validation, chosen)
            rows, validation = np.union1d(problem.rows, moved), np.setdiff1d(problem.validation, moved)
            problem = replace(problem, rows=rows, validation=validation)
        point, full = earlier.chosen_point, earlier.frontier[-1]
        incumbent = Incumbent(chosen, 1.0 if point.full else len(earlier.indices) / len(full.indices))
        if not self.keeps_settings:
            return problem, incumbent, None
        weights = self._weights(problem.data.scaler)
        own, fulls = (problem.task.settings_of(params, weights) for params in (earlier.params, full.params))
        if self.is_carried and point.bound is not None:
            verdict = Verdict(point.bound / 100, point.bound / 100, point.accuracy, point.auc)
            incumbent = replace(incumbent, verdict=verdict)
        return problem, replace(incumbent, settings=own), fulls

    def with_frontier(self, result: Result) -> Result:
        """Where there was no search, add the earlier one's frontier as far as it is left."""
        if not self.is_carried:
            return result
        earlier, chosen, full = self.start.earlier, result.chosen_point, result.frontier[-1]
        points = [
            replace(point, indices=np.sort(rows), feature_weights=result.feature_weights)
            for point in earlier.frontier[:-1]
            if len(rows := self._rows(point.indices)) == len(point.indices) < len(full.indices)
            and point is not earlier.chosen_point
        ]
        # All are then scored on the same validation rows.
        points.append(replace(full, auc=earlier.frontier[-1].auc, accuracy=earlier.frontier[-1].accuracy))
        by_size = {len(one.indices): one for one in points + [chosen] * (chosen is not full)}
        return replace(result, frontier=[by_size[size] for size in sorted(by_size)])

    def scored_on(self, unseen: Array, predicted: Array, rows: Rows, task: Task) -> "WarmStart":
        """With both models' scores on some new rows, for which the new one has `predicted` that."""
        if not len(unseen):
            return self
        errors = (
            _errors(self.start, rows.only(unseen), task),
            task.errors(predicted, rows.truth[unseen], np.ones(len(unseen))),
        )
        old, new = (1 - float(each.mean()) for each in errors)
        return replace(self, update=replace(self.update, scored_rows=len(unseen), scored_old=old, scored_new=new))

    def with_changes(self, result: Result) -> Result:
        """With that frontier, and with what has changed."""
        before = self.start.earlier.indices
        kept = len(np.intersect1d(self._rows(before), result.indices))
        update = replace(self.update, kept=kept, dropped=len(before) - kept, added=len(result.indices) - kept)
        return replace(self.with_frontier(result), update=update)

    def has_same_features(self, X: Matrix, fresh: Scaler) -> bool:
        """Whether known rows lie where they lay. A new category leaves them there, and a new column does not."""
        rows, scaler = _some(self.places[self.places >= 0]), self.scaler(fresh)
        then = self.start.earlier.scaler.apply(self.start.before[rows])
        now = scaler.weighted(self._weights(scaler)).apply(X[rows])
        old, new = ((each * each).sum(axis=1) for each in (then, now))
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

    def _weights(self, scaler: Scaler) -> Array | None:
        weights, sources = self.start.earlier.feature_weights, self._sources(scaler)
        return None if weights is None else np.where(sources < 0, np.median(weights), weights[sources])


def warm_start(
    start: Start, rows: Rows, task: Task, options: Options, fresh: Scaler, places: Array | None = None
) -> WarmStart:
    """Compare the rows with those that the earlier run saw, which are looked for unless their `places` are known.

    `fresh` is a scaling that was fitted to the rows.
    """
    earlier = start.earlier
    if earlier.task.name != task.name:
        raise InputError(f"the earlier result is no {task.name}, so it cannot be the start of one")
    start = replace(start, before=_fitted(as_matrix(start.before), earlier.scaler.width))
    places = _places(start, rows, task) if places is None else places
    new, n_gone = np.setdiff1d(rows.active, places), int(earlier.class_counts.sum() - np.sum(places >= 0))
    errors = _errors(start, rows.only(new), task)
    changed = len(new) + n_gone + (earlier.update.untuned_rows if earlier.update else 0)
    score = 1 - float(errors.mean()) if len(new) else None
    update = Update(len(new), n_gone, score, is_matched=bool((places >= 0).any()), untuned_rows=changed)
    warm = WarmStart(start, places, new, update)

    known = rows.only(_some(places[places >= 0]))
    plain, stored = options.plain(), Options.from_plain(earlier.options).plain()
    causes = {
        "the earlier result holds no full SVM": lambda: not earlier.frontier[-1].full,
        "the earlier run was cut short": lambda: earlier.stop_reason in ("time limit", "interrupted"),
        "the options have changed": lambda: any(plain[name] != stored[name] for name in TUNED_BY),
        "the classes have changed": lambda: set(plain_labels(earlier.classes)) != set(plain_labels(rows.classes)),
        "so many rows have changed": lambda: changed > MOST_CHANGED * earlier.class_counts.sum(),
        "the columns have changed": lambda: not warm.has_same_features(rows.X, fresh),
        "the old model does clearly worse on the new rows": lambda: _has_drifted(start, known, task, errors),
    }
    cause = next((cause for cause, holds in causes.items() if holds()), None)
    if cause:
        return replace(warm, update=replace(update, retuned=cause, untuned_rows=0))
    is_carried = options.strategy.follows_new_rows and all(plain[name] == stored[name] for name in SIZED_BY)
    return replace(warm, is_carried=is_carried and len(earlier.indices) <= (options.max_size or np.inf))


def keys_of(X: Matrix, rows: Rows, task: Task) -> Array | None:
    """A hash of each row's features and label, by which a later run knows it again; 0 for a row that is absent."""
    if X.shape[0] > MOST_KEYS:
        return None
    keys, labels = np.zeros(X.shape[0], np.uint32), task.hashes(rows.truth[rows.active])
    keys[rows.active] = np.maximum(1, mix(fingerprints(X, rows.active) + mix(labels)) >> 32)
    return keys


def _places(start: Start, rows: Rows, task: Task) -> Array:
    """By their keys. Without keys, rows are taken to be where they were, if the support vectors are."""
    earlier = start.earlier
    if earlier.row_keys is not None and (keys := keys_of(start.before, rows, task)) is not None:
        old, now = _numbered(earlier.row_keys), _numbered(keys)
        _, then, here = np.intersect1d(old, now, assume_unique=True, return_indices=True)
        places = np.full(len(old), -1)
        places[then] = np.where(keys[here] > 0, here, -1)
        return places
    first = rows.active[: earlier.class_counts.sum()]
    positions = first if start.positions is None else start.positions[first]
    places = np.full(max(positions[-1], earlier.support.max()) + 1, -1)
    places[positions] = first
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


def _errors(start: Start, rows: Rows, task: Task) -> Array:
    """Of the earlier model."""
    if not len(rows):
        return np.empty(0)
    model, scaler, at = start.earlier.model, start.earlier.scaler, rows.active
    parts = [model.predict(scaler.apply(start.before[at[span]])) for span in spans(start.before, len(at))]
    return task.errors(task.truth_of(model, np.concatenate(parts)), rows.truth[at], np.ones(len(at)))


def _has_drifted(start: Start, known: Rows, task: Task, errors: Array) -> bool:
    """The rows that the model learned from flatter it, so the search's own score is heard too."""
    usual = float(_errors(start, known, task).mean())
    if start.earlier.options["metric"] in OWN_METRICS:
        usual = max(usual, 1 - start.earlier.chosen_point.accuracy)
    return bool(len(errors)) and errors.mean() - 2 * errors.std() / len(errors) ** 0.5 > MOST_EXCESS * usual


def _some(rows: Array) -> Array:
    return rows[:: 1 + len(rows) // CHECKED_ROWS]
