"""The label column of a table."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from memetic.data.errors import InputError, UnknownLabels
from memetic.data.labels import MULTILABEL, find_classes, name_some, narrow_numbers
from memetic.data.schema import Label, Schema
from memetic.data.tables.numbers import parse_distinct
from memetic.data.tables.table import Table, first_row
from memetic.data.tables.text import MISSING, Texts, comparable
from memetic.data.types import Array


@dataclass(frozen=True)
class Target:
    labelled: Array  # which rows have a label
    y: Array  # of those rows
    classes: tuple[Label, ...]
    spellings: tuple[str, ...]


def learn_target(table: Table, name: str) -> Target:
    texts = _texts(table, name)
    present = ~texts.among(MISSING)
    written = [text for text, is_present in zip(texts.values, present, strict=True) if is_present]
    if written and all(re.fullmatch("[A-Z]{2}", text) for text in written):  # beside EU and AS, NA is a place
        present |= np.array(texts.values) == "NA"
    if not present.any():
        raise InputError(f"the label column {name_some([name])} is empty; choose another with --label")

    labelled = present[texts.codes]
    numbers = parse_distinct(table, name, texts)
    are_numbers = not np.isnan(numbers[present]).any()
    values = narrow_numbers(np.where(present, numbers, 0)) if are_numbers else np.array(texts.values, dtype=object)
    y = values[texts.codes[labelled]]
    try:
        classes = find_classes(y if are_numbers else values[present]).tolist()
        if len(classes) > max(20, 0.9 * len(y)):
            raise InputError("nearly every row has a value of its own, so these are no classes")
    except InputError as error:
        raise InputError(f"the label column {name_some([name])}: {error}; choose another with --label") from None
    if not are_numbers:
        _require_one_spelling(table, name, texts, present)
    spellings = {values[at]: texts.values[at] for at in np.flatnonzero(present)[::-1]}
    return Target(labelled, y if are_numbers else y.astype(str), tuple(classes), tuple(spellings[c] for c in classes))


def match_target(table: Table, name: str, schema: Schema) -> Target:
    """Read labels as the classes of training, and refuse any other."""
    texts = _texts(table, name)
    by_text = {comparable(str(label)): at for at, label in enumerate(schema.classes)}
    by_value = {label: at for at, label in enumerate(schema.classes)}
    readings = zip(texts.values, parse_distinct(table, name, texts), strict=True)
    codes = np.array([by_text.get(comparable(text), by_value.get(number, -1)) for text, number in readings])
    unknown = (codes < 0) & ~texts.among(MISSING)
    if unknown.any():
        place = table.place(name, first_row(unknown[texts.codes]))
        raise UnknownLabels(f"{place}: {schema.describe_unknown([texts.values[at] for at in np.flatnonzero(unknown)])}")
    codes = codes[texts.codes]
    return Target(codes >= 0, np.array(schema.classes)[codes[codes >= 0]], schema.classes, schema.spellings)


def _texts(table: Table, name: str) -> Texts:
    try:
        return Texts.of(table.columns[name])
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError) as error:
        fault = MULTILABEL if pa.types.is_nested(table.columns[name].type) else "it holds neither numbers nor text"
        raise InputError(f"the label column {name_some([name])}: {fault}") from error


def _require_one_spelling(table: Table, name: str, texts: Texts, present: Array) -> None:
    """Refuse `yes` beside `Yes` or `yes.`: to make two classes of them is probably wrong, and one is a guess."""
    seen: dict[str, int] = {}
    for code in np.flatnonzero(present)[np.argsort(-texts.counts[present], kind="stable")]:
        usual = seen.setdefault(comparable(texts.values[code].rstrip(".")), code)
        if usual != code:
            raise InputError(
                f"{table.place(name, first_row(texts.codes == code))}: the label {name_some([texts.values[code]])} "
                f"is nearly {name_some([texts.values[usual]])}; spell them alike, or clearly apart"
            )
