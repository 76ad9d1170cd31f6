"""The grammar of LIBSVM lines: `label [qid:N] index:value ... [# comment]`."""

import math
import re
from dataclasses import dataclass

import numpy as np

from memetic.data.compiled import compiled
from memetic.data.decimals import NINE, ZERO, parse_decimal
from memetic.data.errors import InputError
from memetic.data.labels import MULTILABEL, name_some
from memetic.data.limits import MAX_INDEX
from memetic.data.types import Array

NEWLINE, SPACE, TAB, HASH, COLON, COMMA, QUERY, Q, I, D = b"\n \t#:,?qid"  # noqa: E741

_TOKEN = re.compile(rb"[^ \t\n#]*")


@dataclass(frozen=True)
class Block:
    """The data rows of some whole lines. Row r has the entries from `ends[r - 1]` to `ends[r]`, sorted by index."""

    labels: Array  # NaN where a line starts with a feature or a placeholder
    starts: Array  # where each row begins in the text
    ends: Array
    indices: Array
    values: Array
    plain: bool  # sorted as written, with no comment, qid or blank line


def parse_block(text: bytes, first_line: int) -> Block:
    """Parse lines that each end with a newline, or refuse the first that is malformed."""
    codes = np.frombuffer(text, dtype=np.uint8)
    lines, colons = np.count_nonzero(codes == NEWLINE), np.count_nonzero(codes == COLON)
    labels, starts, ends = np.empty(lines), np.empty(lines, np.int64), np.empty(lines, np.int64)
    indices, values = np.empty(colons, np.int64), np.empty(colons)
    rows, entries, ordered, fault = _scan(codes, labels, starts, ends, indices, values)
    if fault >= 0:
        raise InputError(f"line {line_at(text, fault, first_line)}: {_explain(text, fault)}")

    labels, starts, ends, indices, values = (
        labels[:rows],
        starts[:rows],
        ends[:rows],
        indices[:entries],
        values[:entries],
    )
    if not ordered:
        owners = np.repeat(np.arange(rows), np.diff(ends, prepend=0))
        order = np.lexsort((indices, owners))
        indices, values = indices[order], values[order]
        for entry in np.flatnonzero((np.diff(indices) == 0) & (np.diff(owners) == 0))[:1]:
            line = line_at(text, starts[owners[entry]], first_line)
            raise InputError(f"line {line}: index {indices[entry]} appears twice")
    plain = ordered and rows == lines and entries == colons and b"#" not in text
    return Block(labels, starts, ends, indices, values, plain)


def line_at(text: bytes, offset: int, first_line: int) -> int:
    return first_line + text.count(b"\n", 0, offset)


def describe_unlabelled(text: bytes, offset: int, first_line: int) -> str:
    fault = "the row has no label" if ":" in token_at(text, offset) else _explain(text, offset)
    return f"line {line_at(text, offset, first_line)}: {fault}"


def token_at(text: bytes, offset: int) -> str:
    token = _TOKEN.match(text, offset)
    assert token is not None
    return token.group().decode(errors="replace")


@compiled
def _scan(
    text: Array, labels: Array, starts: Array, ends: Array, indices: Array, values: Array
) -> tuple[int, int, bool, int]:
    """Fill the arrays. Return the rows, the entries, whether indices ascend, and the offset of a bad token or -1."""
    rows, entries, at = 0, 0, 0
    ordered, in_row = True, False
    previous = -1
    while at < len(text):
        byte = text[at]
        if byte in (SPACE, TAB):
            at += 1
            continue
        if byte in (HASH, NEWLINE):
            while text[at] != NEWLINE:
                at += 1
            at += 1
            if in_row:
                ends[rows] = entries
                rows += 1
            in_row, previous = False, -1
            continue

        token = at
        if not in_row and (byte == QUERY or 97 <= byte | 32 <= 122):  # a word or `?` holds the label's place
            while text[at] > SPACE and text[at] not in (HASH, COLON, COMMA):
                at += 1
            if text[at] not in (SPACE, NEWLINE, TAB, HASH):
                return rows, entries, ordered, token
            labels[rows], starts[rows], in_row = math.nan, token, True
            continue
        is_qid = in_row and byte == Q and text[at + 1] == I and text[at + 2] == D
        index = 0
        if is_qid:
            at += 3
        else:
            while ZERO <= text[at] <= NINE and index <= MAX_INDEX // 10:
                index = index * 10 + (text[at] - ZERO)
                at += 1
        is_pair = text[at] == COLON and at > token
        value, at = parse_decimal(text, at + 1 if is_pair else token)
        is_whole = text[at] in (SPACE, NEWLINE, TAB, HASH)
        if not (is_whole and math.isfinite(value)) or (in_row and not is_pair):
            return rows, entries, ordered, token

        if not in_row:
            labels[rows], starts[rows] = math.nan if is_pair else value, token
            in_row = True
        if is_pair and not is_qid:
            indices[entries], values[entries] = index, value
            entries += 1
            ordered &= index > previous
            previous = index
    return rows, entries, ordered, -1


def _explain(text: bytes, offset: int) -> str:
    token = token_at(text, offset)
    shown = name_some([token])
    index, colon, value = token.partition(":")
    if not token.isprintable():
        return f"{shown} is not plain text; save the file as UTF-8, with spaces between its fields"
    if not colon and not text[text.rfind(b"\n", 0, offset) + 1 : offset].strip():
        if re.fullmatch(r"[-+\d.]+(,[-+\d.]*)+", token):
            return f"{shown}: {MULTILABEL}"
        return f"the label {shown} is not a finite number"
    if not colon:
        return f"expected index:value, found {shown}"
    if index != "qid" and not (index.isascii() and index.isdigit()):
        return f"the index in {shown} is not a whole number of 0 or more"
    if len(index.lstrip("0")) > len(str(MAX_INDEX)):
        return f"the index in {shown} is above the limit of {MAX_INDEX:,}"
    if not value:
        return f"{shown} has no value; is the line cut off?"
    return f"the value in {shown} is not a finite number" + ("; write decimals with a point" if "," in value else "")
