"""What a C export says of itself. Users' text appears only in quotes that nothing in it can close."""

from collections.abc import Iterator

from memetic.data.schema import Column, Schema

_MEANINGS = {
    "number": "a number",
    "flag": "1 for true, 0 for false",
    "date": "seconds since 1970-01-01 00:00 UTC",
    "duration": "its length in seconds",
    "hour sine": "sin(2 pi h / 24), where h is the hours since midnight UTC, with their fraction",
    "hour cosine": "cos(2 pi h / 24), where h is the hours since midnight UTC, with their fraction",
}
_CLOCK = "seconds since midnight"


def c_string(text: str) -> str:
    """A literal of UTF-8 bytes. It is safe in a comment too: it has no star, and no question mark for a trigraph."""
    plain = set(range(32, 127)) - set(b'"\\*?')
    data = text.encode(errors="replace")
    return '"' + "".join(chr(byte) if byte in plain else f"\\{byte:03o}" for byte in data) + '"'


def comment(name: str, schema: Schema, facts: list[str]) -> str:
    lines = [
        "A support vector machine, exported by memetic-svm. It needs C99 and libm (-lm), and allocates nothing.",
        *facts,
        "",
        f"Include this file in one source file. In any others, define {name.upper()}_DECLARATIONS_ONLY first.",
        "",
        f"`features` holds {schema.width} finite numbers, unscaled:",
        *(f"  {line}" for line in _features(schema)),
    ]
    return "/*\n" + "".join(f" * {line}".rstrip() + "\n" for line in lines) + " */\n"


def _features(schema: Schema) -> Iterator[str]:
    if schema.table is None:
        yield f"[j] is column j of the training array, or index j + {schema.index_base} of a LIBSVM file."
        return
    meanings = (meaning for column in schema.table.columns for meaning in _meanings(column))
    yield from (f"[{place}] {meaning}" for place, meaning in enumerate(meanings))


def _meanings(column: Column) -> list[str]:
    name = _readable(column.name)
    if not column.categories:
        fill = 0 if column.kind.startswith("hour") else column.fill
        cap = "" if column.latest is None else f", but at most {column.latest:.10g}"
        return [f"{name}: {_meaning(column)}{cap}; if missing, {fill:.10g}"]
    test = "falls on {} in UTC" if column.kind == "weekday" else "is {}"
    return [
        f"{name}: 1 if it {test.format(_readable(text) if text else 'missing')}, else 0" for text in column.categories
    ]


def _meaning(column: Column) -> str:
    if column.kind != "date":
        return _MEANINGS[column.kind]
    from memetic.data.tables.dates import DAY, ISO, TIMES  # imports pandas and pyarrow, which are slow to load

    # Formats 1 and 2 have stored typed durations and times of day as dates, which then lie near 1970.
    if column.date_format == ISO and abs(column.fill) < 10 * 365 * DAY:
        return f"for a date, {_MEANINGS['date']}; for a time of day, {_CLOCK}; for a duration, {_MEANINGS['duration']}"
    return _CLOCK if column.date_format in TIMES else _MEANINGS["date"]


def _readable(text: str) -> str:
    """As `c_string`, but the letters of other alphabets stay."""
    return '"' + "".join(c if c.isalpha() else c_string(c)[1:-1] for c in text) + '"'
