"""Dask frames and arrays as parts. Their tasks run on whatever scheduler Dask has been given."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any
from uuid import uuid4

import dask
import dask.array as da
import numpy as np
import pandas as pd
from dask.core import flatten
from dask.delayed import Delayed
from dask.highlevelgraph import HighLevelGraph
from scipy import sparse

from memetic.data.arrays import as_matrix, is_frame, shuffles_in, stack
from memetic.data.blocks import BLOCK_VALUES, FEWEST_ROWS, Block
from memetic.data.errors import InputError
from memetic.data.features import as_rows, later_features
from memetic.data.labels import as_vector
from memetic.data.quantities import as_targets
from memetic.data.rows import Rows
from memetic.data.schema import Schema
from memetic.data.tables.frames import as_table
from memetic.data.types import Array
from memetic.scan.parts import LOOK_ROWS, Excerpt, RawBlock, Strata, Work, WorkingSet, excerpt_of
from memetic.scan.table_parts import row_numbers

Columns = dict[str, Any]  # "X", "y", and whichever other arguments hold a value for each row

_SHUFFLED_APART = (
    "X and {} each repeat a Dask shuffle, whose order of rows is a matter of chance; "
    "pass them as they are taken from one frame, or persist() that whole frame first"
)


@dataclass(frozen=True, eq=False)
class Partition:
    number: int
    columns: Columns

    def blocks(self) -> Iterator[RawBlock]:
        n_rows, width = self.columns["X"].shape
        for name, values in self.columns.items():
            if values.shape[0] != n_rows:
                raise InputError(f"partition {self.number}: X has {n_rows} rows, but {name} has {values.shape[0]}")
            if _are_in_another_order(self.columns["X"], values):
                raise InputError(_SHUFFLED_APART.format(name))
        y, step = as_vector(self.columns["y"]), max(FEWEST_ROWS, BLOCK_VALUES // width)
        if len(gaps := np.flatnonzero(pd.isna(y))):
            raise InputError(f"partition {self.number}: y has missing labels, first at row {gaps[0]}; drop those rows")
        for start in range(0, n_rows, step):
            rows = np.arange(start, min(start + step, n_rows))
            yield RawBlock(rows[:, None], partial(_strata, y[rows]), partial(self._encode, rows, y[rows]))

    def extract(self, addresses: Array) -> tuple[Columns, list[str]]:
        """Also the columns that count the rows."""
        X = self.columns["X"]
        is_named = is_frame(X) and len(X) and (table := as_table(X.iloc[:LOOK_ROWS])).has_header
        taken = {name: _take(values, addresses[:, 0]) for name, values in self.columns.items()}
        return taken, row_numbers(table) if is_named else []

    def _encode(self, rows: Array, y: Array, schema: Schema) -> Block:
        with _placing(f"partition {self.number}, counting from its row {rows[0]}"):
            X = as_matrix(later_features(_take(self.columns["X"], rows), schema.table))
            return Block(X, y if schema.classes else as_targets(y), np.ones(len(y), bool))


class Partitions:
    def __init__(self, arguments: dict[str, Any]) -> None:
        """`arguments` are those of `as_rows`. Each has a value for every row, or is a name or None."""
        if arguments["stands_for"] is not None:
            raise InputError("stands_for is for a sample that is in memory, and X is a Dask collection")
        X = _by_rows(arguments["X"])
        self._names = {name: value for name, value in arguments.items() if value is None or isinstance(value, str)}
        self._names |= {name: arguments[name] for name in ("numeric", "categorical")}
        pieces = {name: _pieces(name, value, X) for name, value in arguments.items() if name not in self._names}
        if "y" not in pieces:
            raise InputError("y must be a Dask series or array with a label for each row")
        shuffles = {name: shuffles_in(each[0].dask) for name, each in pieces.items()}
        for name, own in shuffles.items():
            if own and own.isdisjoint(shuffles["X"]):
                raise InputError(_SHUFFLED_APART.format(name))
        self._parts = [dict(zip(pieces, each, strict=True)) for each in zip(*pieces.values(), strict=True)]
        is_known = isinstance(X, da.Array) and not np.isnan(X.shape[0])
        self.sizes = [max(1, size) for size in X.chunks[0]] if is_known else [1] * len(self._parts)

    def run(self, step: str, works: Sequence[Work]) -> list[Excerpt]:
        tasks = (
            dask.delayed(partial(_excerpt, work, at), name=f"memetic-{step}", pure=False)(self._parts[at])
            for at, work in enumerate(works)
        )
        return list(dask.compute(*tasks))

    def learn(self, excerpts: Sequence[Excerpt]) -> Rows:
        given = self._joined(excerpts, is_sample=True)
        del given["sample_weight"]  # the pilot takes none
        with _placing("in a sample of the rows"):
            return as_rows(**given)

    def arguments(self, working: WorkingSet) -> dict[str, Any]:
        """Those of `as_rows` for the working set."""
        drawn = {"positions": working.positions, "stands_for": working.stands_for}
        task = working.task or self._names["task"]
        return self._joined(working.excerpts, is_sample=working.task is not None) | drawn | {"task": task}

    def _joined(self, excerpts: Sequence[Excerpt], is_sample: bool) -> dict[str, Any]:
        """The arguments for these rows alone. In a sample, row numbers would no longer look like that."""
        filled = [each.cells for each in excerpts if each.n_rows] or [excerpts[0].cells]
        columns = {name: _join([cells[name] for cells, _ in filled]) for name in filled[0][0]}
        columns["counters"] = filled[0][1] if is_sample else []
        return columns | self._names


def over_partitions(method: Callable[[Any], Array], X: Any, example: Array) -> Any:
    """A lazy array of what `method` makes of each partition. `example` has no rows, but the result's type."""
    X = _by_rows(X)
    apply = dask.delayed(_apply)
    shared = dask.delayed(method, pure=False, traverse=False)  # the model is sent once, not with each partition
    sizes = X.chunks[0] if isinstance(X, da.Array) else [np.nan] * X.npartitions
    parts = [
        da.from_delayed(apply(shared, example, piece), (size, *example.shape[1:]), example.dtype)
        for size, piece in zip(sizes, _pieces("X", X, X), strict=True)
    ]
    return da.concatenate(parts, allow_unknown_chunksizes=True)


def _apply(method: Callable[[Any], Array], example: Array, rows: Any) -> Array:
    return method(rows) if rows.shape[0] else example


def _excerpt(work: Work, number: int, columns: Columns) -> Excerpt:
    return excerpt_of(Partition(number, columns), work)


def _by_rows(values: Any) -> Any:
    return values.rechunk({1: -1}) if isinstance(values, da.Array) and values.ndim == 2 else values


def _pieces(name: str, values: Any, X: Any) -> list[Any]:
    if name == "X" and X.ndim != 2:
        raise InputError(f"X must have rows and columns, but its shape is {X.shape}")
    if isinstance(X, da.Array) and not np.isnan(X.shape[0]) and not hasattr(values, "divisions"):
        if (values := da.asarray(values)).shape[:1] == X.shape[:1]:
            values = values.rechunk({0: X.chunks[0]})
        elif not np.isnan(values.shape[:1]).any():
            raise InputError(f"X has {X.shape[0]} rows, but {name} has shape {values.shape}")
    if not dask.is_dask_collection(values) or (values := _by_rows(values)).npartitions != X.npartitions:
        raise InputError(f"{name} must be a Dask series or array in the same {X.npartitions} partitions as X")
    # `to_delayed` would optimize each argument into partitions and shuffles of its own, and part rows from labels.
    graph = HighLevelGraph.from_collections(layer := f"memetic-{name}-{uuid4().hex}", dict(values.__dask_graph__()))
    return [Delayed(key, graph, layer=layer) for key in flatten(values.__dask_keys__())]


def _are_in_another_order(X: Any, values: Any) -> bool:
    if not (hasattr(X, "iloc") and hasattr(values, "iloc")) or X.index.equals(values.index):
        return False
    return bool(X.index.isin(values.index).all())


def _strata(y: Array) -> Strata:
    codes, values = pd.factorize(y)
    return values, codes


def _take(values: Any, rows: Array) -> Any:
    if hasattr(values, "iloc"):
        return values.iloc[rows]
    return (sparse.csr_array(values) if sparse.issparse(values) else values)[rows]


def _join(pieces: list[Any]) -> Any:
    if not hasattr(pieces[0], "iloc"):
        return stack(pieces)
    from dask.dataframe.dispatch import concat  # which joins categories that differ between partitions

    return concat(pieces)


@contextmanager
def _placing(place: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
