"""One call that reads any supported file."""

import os
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import numpy as np

from memetic.data.counters import find_counters, without_counters
from memetic.data.errors import InputError, UnknownLabels
from memetic.data.formats import detect_format
from memetic.data.labels import find_classes, name_some, narrow_numbers
from memetic.data.libsvm import LibsvmFile, copy_rows, read_libsvm
from memetic.data.quantities import is_regression
from memetic.data.roles import Roles
from memetic.data.schema import Schema, unseen_columns
from memetic.data.source import Source, naming
from memetic.data.types import Array, Matrix


@dataclass(frozen=True)
class Dataset:
    """The rows of a file, as numbers."""

    X: Matrix  # float64; sparse for a LIBSVM file, where column j is index j + schema.index_base
    y: Array | None  # one label for each labelled row: int64, float64 or str
    labelled: Array  # which rows of X have a label in y; all of them, unless asked otherwise
    positions: Array  # each row's zero-based position among the file's data rows
    schema: Schema
    notices: list[str]  # lines for the summary
    subset_name: str
    svm_scale_reads: bool  # whether svm-scale reads this very file rightly
    _source: Source = field(repr=False)
    _copy_rows: Callable[[Array, Path], None] = field(repr=False)
    weights: Array | None = None  # of the rows, where an ARFF file gives any
    groups: Array | None = None  # integer codes, from the schema's group column
    times: Array | None = None  # from its time column
    stands_for: Array | None = None  # of each row, if they were drawn from more: for how many

    def write_subset(self, rows: Array | Sequence[int], path: str | os.PathLike[str]) -> None:
        """Write these rows of X as a file of the input's kind, in input order, with their text unchanged."""
        with naming(self._source.path):
            self._copy_rows(np.unique(self.positions[np.asarray(rows, dtype=np.intp)]), Path(path))


def read_dataset(
    path: str | os.PathLike[str],
    *,
    label: str | None = None,
    drop: Sequence[str] = (),
    categorical: Sequence[str] = (),
    group: str | None = None,
    time: str | None = None,
    split: str = "auto",
    task: str = "auto",
    schema: Schema | None = None,
    keep_unlabelled: bool = False,
    ignore_labels: bool = False,
    origin: Callable[[int], str] | None = None,
    keys: Sequence[str] = (),
) -> Dataset:
    """Read a LIBSVM, CSV, TSV, ARFF or Parquet file, compressed or not; `-` is standard input.

    Without `schema` the file is training data, and a schema is learned from it. `label` to `task` then do what
    the flags of those names do. With `schema` the file is read as the training file was, and labels that training did
    not have are refused.

    Rows without a label are skipped, unless no row has one. To predict every row, pass `keep_unlabelled` (then `y`
    belongs to `X[labelled]`) or `ignore_labels` (then `y` is None). Both need a schema.

    For a table of rows that were copied from other files, `origin` says where one stands, and messages name that.
    `keys` are its last columns, if those were the names of the files' folders.
    """
    roles = Roles(label, drop, categorical, group, time, split, task)
    with nullcontext() if origin else naming(path):
        source = Source(path)
        kind = detect_format(source, expects_table=bool(schema and schema.table))
        if kind == "libsvm":
            if roles.names_columns:
                raise InputError("this is a LIBSVM file, and only a table has columns for --label, --drop or the like")
            return _from_libsvm(source, task, schema, keep_unlabelled, ignore_labels)

        from memetic.data.tables import reading  # imports pandas and pyarrow, which are slow to load

        file = reading.read_table(source, kind, schema)
        table = replace(next(file.blocks(None)), origin=origin).with_keys(keys, schema.table if schema else None)
        if schema is None:
            encoded = reading.encode_training(table, roles)
        else:
            encoded = reading.encode_later(table, schema, keep_unlabelled, ignore_labels)
        X, y, labelled, positions, schema, notices, *by_row = encoded
        notices, name = file.notices() + notices, f"subset{file.suffix}"
        return Dataset(X, y, labelled, positions, schema, notices, name, False, source, file.copy_rows, *by_row)


def libsvm_rows(file: LibsvmFile, schema: Schema, ignore_labels: bool) -> tuple[Matrix, Array, Array, Array]:
    """Return the features, the labels, which rows have one, and the file's indices that `schema` has no column for."""
    if schema.table and not schema.table.is_plain:
        raise InputError("this is a LIBSVM file, but training was on a table; give a table with the same columns")
    labelled = ~np.isnan(file.labels) & (not ignore_labels)
    y = narrow_numbers(file.labels[labelled])
    if schema.classes and (unknown := sorted(set(np.unique(y).tolist()) - set(schema.classes))):
        raise UnknownLabels(schema.describe_unknown(unknown))
    X, dropped = file.take_matrix(schema.index_base, schema.width)
    return without_counters(X, schema), y, labelled, dropped


def _from_libsvm(
    source: Source, task: str, known: Schema | None, keep_unlabelled: bool, ignore_labels: bool
) -> Dataset:
    file = read_libsvm(source)
    needs_labels = known is None or not (keep_unlabelled or ignore_labels or np.isnan(file.labels).all())
    if file.first_unlabelled and needs_labels:
        raise InputError(file.first_unlabelled)
    schema = known or _libsvm_schema(file)
    svm_scale_reads = file.svm_scale_reads and file.index_base == schema.index_base == 1
    X, y, labelled, dropped = libsvm_rows(file, schema, ignore_labels)
    notices = unseen_columns(len(dropped))
    if known is None and (counters := find_counters(X)):
        schema = replace(schema, counters=counters)
        X = without_counters(X, schema)
        notices.append(f"Left out as row numbers: index {name_some([at + schema.index_base for at in counters])}.")
    if known is None and not is_regression(X, y, task):
        classes = tuple(find_classes(y))
        schema = replace(schema, classes=classes, spellings=tuple(file.spellings[label] for label in classes))
    labels, positions, copy = y if len(y) else None, np.arange(X.shape[0]), partial(copy_rows, source)
    svm_scale_reads &= not schema.counters
    return Dataset(X, labels, labelled, positions, schema, notices, "subset.libsvm", svm_scale_reads, source, copy)


def _libsvm_schema(file: LibsvmFile) -> Schema:
    """As yet without classes."""
    if not file.entries.nnz:
        raise InputError("no row has a feature; a LIBSVM line is `label index:value index:value ...`")
    return Schema(file.entries.shape[1] - file.index_base, (), file.index_base)
