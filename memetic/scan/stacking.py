"""Arrow tables as one, where their columns' types differ but one holds the other."""

from collections.abc import Sequence
from contextlib import suppress
from functools import reduce

import pyarrow as pa

from memetic.data.errors import InputError
from memetic.data.labels import name_some


def stacked(tables: Sequence[pa.Table]) -> pa.Table:
    """Columns are matched by name."""
    schema = common_schema([table.schema for table in tables])
    columns = [_joined([table[field.name] for table in tables], field) for field in schema]
    return pa.table(columns, names=schema.names, metadata=schema.metadata)


def common_schema(schemas: Sequence[pa.Schema]) -> pa.Schema:
    fields = []
    for name in schemas[0].names:
        kinds = list(dict.fromkeys(schema.field(name).type for schema in schemas))
        try:
            fields.append((name, reduce(_common_type, kinds, kinds[0])))
        except pa.ArrowException:
            raise InputError(
                f"column {name_some([name])}: its type does not fit that in the files before it "
                f"({kinds[-1]} after {kinds[0]})"
            ) from None
    return pa.schema(fields, schemas[0].metadata)


def _common_type(one: pa.DataType, other: pa.DataType) -> pa.DataType:
    """Categories stay categories, with room for those of every part."""
    if any(map(pa.types.is_dictionary, (one, other))):
        values = (getattr(kind, "value_type", kind) for kind in (one, other))
        return pa.dictionary(pa.int32(), _common_type(*values), all(getattr(k, "ordered", False) for k in (one, other)))
    if one == other:
        return one
    one = _towards(one, other)
    pair = [pa.schema([("cells", kind)]) for kind in (one, _towards(other, one))]
    return pa.unify_schemas(pair, promote_options="permissive").types[0]


def _towards(kind: pa.DataType, other: pa.DataType) -> pa.DataType:
    """The steps that Arrow's own promotion lacks."""
    if pa.types.is_string_view(kind):
        return pa.large_string()
    if pa.types.is_integer(kind) and pa.types.is_decimal(other):
        return pa.decimal128(20)
    if pa.types.is_timestamp(other) and (pa.types.is_date(kind) or (getattr(kind, "tz", None) and other.tz)):
        return pa.timestamp(getattr(kind, "unit", "ms"), other.tz)
    return kind


def _joined(parts: list[pa.ChunkedArray], field: pa.Field) -> pa.ChunkedArray:
    """Nanoseconds end in 2262, so microseconds may hold timestamps that they do not."""
    kinds = [field.type, *([pa.timestamp("us", field.type.tz)] if pa.types.is_timestamp(field.type) else [])]
    for kind in kinds:
        with suppress(pa.ArrowException):
            return pa.chunked_array([chunk for part in parts for chunk in _cast(part, kind).chunks], kind)
    written = " and ".join(dict.fromkeys(str(part.type) for part in parts))
    raise InputError(
        f"column {name_some([field.name])} is {written} in different files, and no type holds all its values"
    )


def _cast(cells: pa.ChunkedArray, kind: pa.DataType) -> pa.ChunkedArray:
    if pa.types.is_dictionary(kind) and not pa.types.is_dictionary(cells.type):
        cells = cells.cast(kind.value_type).dictionary_encode()
    return cells.cast(kind)
