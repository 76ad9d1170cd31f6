"""One call that reads any supported file."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from memetic.data.counters import column_of, find_counters, without_counters
from memetic.data.errors import InputError, UnknownLabels
from memetic.data.formats import detect_format
from memetic.data.guesses import Guesses
from memetic.data.labels import find_classes, name_some, narrow_numbers
from memetic.data.libsvm import LibsvmFile, copy_rows, read_libsvm
from memetic.data.quantities import is_regression
from memetic.data.roles import Roles
from memetic.data.rows import InputFile, Rows
from memetic.data.schema import Schema, unseen_columns
from memetic.data.source import Source, naming
from memetic.data.types import Array, Matrix


def read_dataset(
    path: str | os.PathLike[str],
    *,
    label: str | None = None,
    drop: Sequence[str] = (),
    categorical: Sequence[str] = (),
    numeric: Sequence[str] = (),
    group: str | None = None,
    time: str | None = None,
    split: str = "auto",
    task: str = "auto",
    schema: Schema | None = None,
    keep_unlabelled: bool = False,
    ignore_labels: bool = False,
) -> Rows:
    """Read a LIBSVM, CSV, TSV, ARFF or Parquet file, compressed or not; `-` is standard input.

    Without `schema` the file is training data, and a schema is learned from it. `label` to `task` then do what
    the flags of those names do. With `schema` the file is read as the training file was, and labels that training did
    not have are refused.

    Rows without a label are skipped, unless no row has one. To predict every row, pass `keep_unlabelled` (then `y`
    belongs to `X[labelled]`) or `ignore_labels` (then `y` is None). Both need a schema.
    """
    roles = Roles(label, drop, categorical, group, time, split, task, numeric)
    with naming(path):
        return read_rows(Source(path), roles, schema, keep_unlabelled, ignore_labels)


def read_rows(
    source: Source,
    roles: Roles,
    schema: Schema | None,
    keep_unlabelled: bool,
    ignore_labels: bool,
    origin: Callable[[int], str] | None = None,
    keys: Sequence[str] = (),
) -> Rows:
    """As `read_dataset`.

    For a table of rows that were copied from other files, `origin` says where one stands, and messages name that.
    `keys` are its last columns, if those were the names of the files' folders.
    """
    kind = detect_format(source, expects_table=bool(schema and schema.table))
    if kind == "libsvm":
        if roles.names_columns:
            raise InputError("this is a LIBSVM file, and only a table has columns for --label, --drop or the like")
        return _from_libsvm(source, roles, schema, keep_unlabelled, ignore_labels)

    from memetic.data.tables import reading  # imports pandas and pyarrow, which are slow to load

    file = reading.read_table(source, kind, schema)
    table = replace(next(file.blocks(None)), origin=origin).with_keys(keys, schema.table if schema else None)
    if schema is None:
        rows = reading.encode_training(table, roles)
    else:
        rows = reading.encode_later(table, schema, keep_unlabelled, ignore_labels)
    own = InputFile(source.path, f"subset{file.suffix}", file.copy_rows)
    return replace(rows, notices=file.notices() + rows.notices, file=own)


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
    source: Source, roles: Roles, known: Schema | None, keep_unlabelled: bool, ignore_labels: bool
) -> Rows:
    file = read_libsvm(source)
    needs_labels = known is None or not (keep_unlabelled or ignore_labels or np.isnan(file.labels).all())
    if file.first_unlabelled and needs_labels:
        raise InputError(file.first_unlabelled)
    schema = known or _libsvm_schema(file)
    svm_scale_reads = file.svm_scale_reads and file.index_base == schema.index_base == 1
    X, y, labelled, dropped = libsvm_rows(file, schema, ignore_labels)
    notices = unseen_columns(len(dropped))
    warnings: list[str] = []
    if known is None:
        X, schema, warnings = _learned(X, y, replace(schema, counters=_counters(X, roles, schema)), file, roles.task)
        indices = [at + schema.index_base for at in schema.counters]
        notices += [f"Left out as row numbers: index {name_some(indices)}."] * bool(indices)
    own = InputFile(source.path, "subset.libsvm", partial(copy_rows, source), svm_scale_reads and not schema.counters)
    return Rows.read(X, y, labelled, schema, notices=notices, warnings=warnings, file=own)


def _counters(X: Matrix, roles: Roles, schema: Schema) -> tuple[int, ...]:
    """The roles name a LIBSVM file's columns by their indices."""
    if odd := [
        name for name in roles.numeric if not (name.isdecimal() and 0 <= int(name) - schema.index_base < schema.width)
    ]:
        raise InputError(f"--numeric takes the indices of a LIBSVM file's features, and {name_some(odd[:1])} is none")
    known, numeric = ({int(name) - schema.index_base for name in names} for names in (roles.counters, roles.numeric))
    return tuple(sorted((known or set(find_counters(X))) - numeric))


def _learned(whole: Matrix, y: Array, schema: Schema, file: LibsvmFile, task: str) -> tuple[Matrix, Schema, list[str]]:
    """The features without their counters, the schema with its classes, and warnings on the counters."""
    X = without_counters(whole, schema)
    if not is_regression(X, y, task):
        classes = tuple(find_classes(y))
        schema = replace(schema, classes=classes, spellings=tuple(file.spellings[label] for label in classes))
    guesses, names = (
        Guesses(X, y, not schema.classes),
        {at: f"Index {at + schema.index_base}" for at in schema.counters},
    )
    return X, schema, [line for at in names for line in guesses.doubt_counter(names[at], column_of(whole, at))]


def _libsvm_schema(file: LibsvmFile) -> Schema:
    """As yet without classes."""
    if not file.entries.nnz:
        raise InputError("no row has a feature; a LIBSVM line is `label index:value index:value ...`")
    return Schema(file.entries.shape[1] - file.index_base, (), file.index_base)
