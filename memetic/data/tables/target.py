"""The label column of a table."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from memetic.data.errors import InputError, UnknownLabels
from memetic.data.labels import MULTILABEL, find_classes, name_some, narrow_numbers
from memetic.data.quantities import may_be_quantity
from memetic.data.schema import Label, Schema
from memetic.data.tables.dates import are_durations, as_printed, as_ticks
from memetic.data.tables.numbers import Numbers, is_numeric, parse_distinct, read_durations, read_numbers
from memetic.data.tables.table import Table, first_row, is_text
from memetic.data.tables.text import MISSING, NO_NUMBER, Texts, comparable, is_mark, positions_among, tidy
from memetic.data.types import Array

STRAY_SHARE = 0.1  # of words among numbers; with more, the column is text

_INTEGER = re.compile(r"[-+]?(0|[1-9]\d{0,14})")
_KEEP_APART = "--categorical with this column makes a class of every spelling"


@dataclass(frozen=True)
class Target:
    labelled: Array  # which rows have a label
    y: Array  # of those rows
    classes: tuple[Label, ...] = ()  # a regression has none
    spellings: tuple[str, ...] = ()
    notices: tuple[str, ...] = ()


def may_be_target_of_regression(table: Table, name: str) -> bool:
    """Whether the column holds many numbers and hardly any words. Declared text and leading zeros make codes."""
    cells = table.columns[name]
    if not (is_numeric(cells.type) or pa.types.is_duration(cells.type) or (is_text(cells.type) and not table.is_typed)):
        return False
    numbers = _quantities(table, name)
    values = numbers.values[np.isfinite(numbers.values)]
    if numbers.are_codes or numbers.stray.sum() >= STRAY_SHARE * len(values) or not may_be_quantity(values):
        return False
    return (
        table.is_typed
        or bool((values % 1).any())
        or not pc.any(pc.match_substring_regex(cells, r"^\s*0\d+(\.0*)?\s*$")).as_py()
    )


def read_targets(table: Table, name: str) -> tuple[Target, str]:
    """Read a regression's targets. Also return what to say of the first cell that is neither one nor a gap."""
    if not is_numeric(table.columns[name].type) and table.is_typed:
        _texts(table, name)  # refuses what is not even text
    numbers, fault = _quantities(table, name), ""
    if (is_odd := numbers.stray | np.isinf(numbers.values)).any():
        cell = name_some([str(table.columns[name][row := first_row(is_odd)])])
        fault = f"{table.place(name, row)}: a regression needs a number or a gap, not {cell}"
    labelled = np.isfinite(numbers.values)
    return Target(labelled, numbers.values[labelled]), fault


def learn_target(table: Table, name: str, is_categorical: bool = False) -> Target:
    """Where the file declares the column as text, or the user as categorical, every spelling is a class."""
    texts = _texts(table, name)
    is_declared = is_categorical or table.declares_text(name)
    if is_declared:
        gaps = frozenset({""} if table.declares_text(name) else {"", "nan"} if table.is_typed else {"", "?"})
        present = ~texts.among(gaps)
        numbers = np.array([int(text) if _INTEGER.fullmatch(text) else np.nan for text in texts.values])
        are_numbers = not np.isnan(numbers[present]).any() and len(set(numbers[present])) == present.sum()
    else:
        numbers = parse_distinct(table, name, texts)
        present = ~texts.among(MISSING) | _are_classes_named_like_gaps(texts, numbers)
        present &= ~_is_lone_mark(texts, present & np.isnan(numbers), numbers)
        are_numbers = not np.isnan(numbers[present]).any()
    if not present.any():
        raise InputError(f"the label column {name_some([name])} is empty; choose another with --label")

    labelled, written = present[texts.codes], texts.values if is_declared else _with_inner_spaces(table, name, texts)
    values = narrow_numbers(np.where(present, numbers, 0)) if are_numbers else np.array(written, dtype=object)
    y = values[texts.codes[labelled]]
    try:
        classes = find_classes(y if are_numbers else values[present]).tolist()
        if len(classes) > max(20, 0.9 * len(y)):
            raise InputError("nearly every row has a value of its own, so these are no classes")
    except InputError as error:
        raise InputError(f"the label column {name_some([name])}: {error}; choose another with --label") from None
    notices = [] if is_declared else _check_spellings(table, name, texts, present, values if are_numbers else None)
    absent = [texts.values[at] for at in np.flatnonzero(~present)]
    if words := [text for text in absent if text.lower() not in MISSING or (text.isalpha() and not are_numbers)]:
        notices.append(f"Taken as no label: {name_some(words)} ({_KEEP_APART}).")
    spellings = {values[at]: written[at] for at in np.flatnonzero(present)[::-1]}
    y = y if are_numbers else y.astype(str)
    return Target(labelled, y, tuple(classes), tuple(spellings[c] for c in classes), tuple(notices))


def match_target(table: Table, name: str, schema: Schema) -> Target:
    """Read labels as the classes of training. A gap or a placeholder is no label, and any other is refused."""
    if not schema.classes:
        target, fault = read_targets(table, name)
        if fault:
            raise UnknownLabels(fault)
        return target
    if not isinstance(schema.classes[0], str):
        table = replace(table, columns={name: as_ticks(table.columns[name])})
    texts = _texts(table, name)
    tidied = Texts(list(map(tidy, texts.values)), texts.codes)
    codes = positions_among(texts.values, list(map(str, schema.classes)), [str, tidy, _loosely])
    by_value = {label: at for at, label in enumerate(schema.classes)}
    codes = np.where(codes >= 0, codes, [by_value.get(number, -1) for number in parse_distinct(table, name, tidied)])
    # Beside a class `Null`, `null` is still a gap.
    codes[tidied.among(MISSING) & ~np.isin(tidied.values, [tidy(str(label)) for label in schema.classes])] = -1
    unknown = (codes < 0) & ~tidied.among(NO_NUMBER) & ~np.array(list(map(is_mark, tidied.values)))
    if unknown.any():
        place = table.place(name, first_row(unknown[texts.codes]))
        raise UnknownLabels(f"{place}: {schema.describe_unknown([texts.values[at] for at in np.flatnonzero(unknown)])}")
    codes = codes[texts.codes]
    return Target(codes >= 0, np.array(schema.classes)[codes[codes >= 0]], schema.classes, schema.spellings)


def _loosely(text: str) -> str:
    return comparable(as_printed(tidy(text)))


def _quantities(table: Table, name: str) -> Numbers:
    """A mark such as `***` is a gap, as it is in a feature. A word may be a class, so it stays stray."""
    numbers = read_numbers(table, name)
    if not numbers.stray.any():
        return numbers
    texts = Texts.of(table.columns[name])
    numbers = read_durations(table, name) if are_durations(texts.values) else numbers
    return replace(numbers, stray=numbers.stray & ~np.array(list(map(is_mark, texts.values)))[texts.codes])


def _texts(table: Table, name: str) -> Texts:
    try:
        return Texts.of(table.columns[name], verbatim=table.declares_text(name))
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError) as error:
        fault = MULTILABEL if pa.types.is_nested(table.columns[name].type) else "it holds neither numbers nor text"
        raise InputError(f"the label column {name_some([name])}: {fault}") from error


def _with_inner_spaces(table: Table, name: str, texts: Texts) -> list[str]:
    """Tidying makes one space of a line break, but a label is printed as it was written."""
    written = {" ".join(text.split()): text.strip() for text in Texts.of(table.columns[name], True).values[::-1]}
    return [written.get(text, text) for text in texts.values]


def _are_classes_named_like_gaps(texts: Texts, numbers: Array) -> Array:
    """No program writes a gap as `Na` or `Null`; and beside EU and AS, NA is a place."""
    others = ~texts.among(MISSING)
    if not np.isnan(numbers[others]).any():
        return np.zeros(len(others), dtype=bool)
    are_codes = all(re.fullmatch("[A-Z]{2}", texts.values[at]) for at in np.flatnonzero(others))
    return np.array([(text.isalpha() and text.istitle()) or (are_codes and text == "NA") for text in texts.values])


def _is_lone_mark(texts: Texts, are_words: Array, numbers: Array) -> Array:
    """Beside classes that are numbers, one mark is a gap. Several, such as + and -, are classes themselves."""
    is_lone = are_words.sum() == 1 and np.isfinite(numbers).sum() > 1 and is_mark(texts.values[are_words.argmax()])
    return are_words & is_lone


def _check_spellings(table: Table, name: str, texts: Texts, present: Array, numbers: Array | None) -> list[str]:
    """Refuse `yes` beside `Yes`, or `1.1` beside `1.10`: to make two classes is as much a guess as to make one.

    Return a line on the spellings of whole numbers, such as `1` and `1.0`, which are one class.
    """
    seen: dict[object, int] = {}
    merged = []
    for code in np.flatnonzero(present)[np.argsort(-texts.counts[present], kind="stable")]:
        text = texts.values[code]
        usual = texts.values[seen.setdefault(comparable(text.rstrip(".")) if numbers is None else numbers[code], code)]
        if usual == text:
            continue
        if numbers is None or numbers[code] % 1 or any(re.match(r"0\d", each) for each in (text, usual)):
            raise InputError(
                f"{table.place(name, first_row(texts.codes == code))}: the label {name_some([text])} "
                f"is nearly {name_some([usual])}; spell them alike, or {_KEEP_APART}"
            )
        merged.append(f"{text} as {usual}")
    return [f"Labels read as one class: {name_some(merged)}."] if merged else []
