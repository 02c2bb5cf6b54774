"""IDs and numbers from the text of fields."""

import re
from collections.abc import Iterable
from decimal import Decimal
from numbers import Number
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..backend import PANDAS, Array, Series
from ..errors import InputError
from ._ids import TEXT, frames_of, from_arrow, is_decimal, refuse_lost_digits, rounded_id, to_arrow

GAP_WORDS = ("", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "None", "\\N")
MISSING_WORDS = (*dict.fromkeys(map(str.lower, GAP_WORDS)),)
GAP = "|".join([*map(re.escape, GAP_WORDS), "#[A-Z/0]+[!?]", "[-\u2013\u2014?.]+"])
"""Also a spreadsheet's errors, and dashes. Among numbers, a gap may be in any letter case."""
NUMBER = r"[-+]?[.,]?\d[\d.,]*([eE][-+]?\d+)?"
"""With either decimal mark."""
SAMPLE_ROWS = 1000

_NUMBER_OBJECTS = {"integer", "floating", "mixed-integer-float", "decimal", "boolean"}
_INTEGER = r"0|-?[1-9]\d*"
_WHOLE = rf"({_INTEGER})\.(00?|0000+)"  # 1.000 may be a thousand
_SCIENTIFIC = r"-?\d(([.,]\d+)?[eE]\+0?\d\d|\.\d+E\d\d?)"  # the latter is Java's, and exact
_FLOAT = r"(?i)[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf|infinity)"
_SPREADSHEET_DIGITS = 15


def parse_ids(*columns: pa.ChunkedArray) -> list[pa.ChunkedArray]:
    """Return integers if every ID is one, in full and without padding, and else the text."""
    parsed = [_integers(column) for column in columns]
    unread = [text for text, numbers in zip(columns, parsed, strict=True) if numbers is None]
    if unread and all(_all_match(text, f"{_INTEGER}|{_WHOLE}|{_SCIENTIFIC}") for text in unread):
        parsed = [_integers(_in_full(text)) for text in columns]
    numbers = [column for column in parsed if column is not None]
    if len(numbers) < len(columns):
        return list(columns)
    firsts = (ids[:SAMPLE_ROWS].drop_null().to_numpy().tolist() for ids in numbers)
    refuse_lost_digits(set().union(*firsts), _SPREADSHEET_DIGITS)
    return numbers


def integers_if_so_spelt(ids: Series) -> Series:
    """Return a pandas column of text as `parse_ids` reads it, and any other as it is."""
    if not (isinstance(ids, pd.Series) and pd.api.types.infer_dtype(ids) == "string"):
        return ids
    return from_arrow(*parse_ids(to_arrow(ids).cast(pa.large_string())))


def _in_full(text: pa.ChunkedArray) -> pa.ChunkedArray:
    """Undo what pandas (7.0), NumPy (7.000e+00), R (1e+05) and Spark (1.0E7) make of integers."""
    is_float = pc.fill_null(pc.invert(matches(text, _INTEGER)), False)
    spellings = text.filter(is_float).unique()
    integers = pa.array(map(_exact, spellings.to_pylist()), text.type)
    return pc.coalesce(integers.take(pc.index_in(text, spellings)), text)


def _exact(spelling: str) -> str:
    value = Decimal(spelling.replace(",", "."))
    if value != int(value):
        return spelling
    _, digits, unwritten = value.as_tuple()
    # R uses the form only where it is exact and shorter. With six digits it may be C's rounding.
    as_r_writes = "e" in spelling and len(digits) < 6 and len(spelling) < len(str(int(value)))
    if abs(value) >= 2**53 or (int(unwritten) > 0 and "+" in spelling and not as_r_writes):
        raise rounded_id(spelling)
    return str(int(value))


def refuse_rounded_text(ids: Series) -> None:
    """Refuse an ID such as 4.47911E+11 also among text, where it stands for many."""
    if (is_suspect := ids.str.contains("E+", regex=False)).any():
        for suspect in PANDAS.adopt(ids[is_suspect]):
            if re.fullmatch(_SCIENTIFIC, suspect):
                raise rounded_id(suspect)


def _integers(text: pa.ChunkedArray) -> pa.ChunkedArray | None:
    if not _all_match(text[:SAMPLE_ROWS], r"-?\d*"):
        return None
    for kind in pa.int64(), pa.uint64():
        try:
            numbers = text.cast(kind)
        except pa.ArrowInvalid:
            continue
        # The other spellings that Arrow takes, such as 007, -0 and 0x7, all sort below "1".
        doubtful = text.filter(pc.less(text, "1"))
        reads_back = pc.equal(doubtful.cast(kind).cast(text.type), doubtful)
        return numbers if pc.all(reads_back, min_count=0).as_py() else None
    return None


def is_gap(field: str) -> bool:
    return re.fullmatch(GAP, field, re.IGNORECASE) is not None


def is_number(value: Any) -> bool:
    if isinstance(value, str):
        return re.fullmatch(NUMBER, value) is not None
    return isinstance(value, Number) and not isinstance(value, bool)


def are_numbers(values: Iterable[Any]) -> bool:
    """Whether most of a sample's values, gaps aside, are numbers or their text."""
    given = [is_number(v) for v in values if not is_gap(str(v).strip())]
    return 2 * sum(given) > len(given)


def holds_numbers(column: Series) -> bool:
    if column.dtype.kind in "iuf" or is_decimal(column):
        return bool(column.notna().any())
    sample = column.iloc[:SAMPLE_ROWS].dropna()
    sample = sample if len(sample) else column.dropna().iloc[:SAMPLE_ROWS]
    return column.dtype.kind in "OU" and are_numbers(PANDAS.adopt(sample))


def as_numbers(
    column: Series | Array, decimal: str | None, among_semicolons: bool = False
) -> tuple[Array, Array | None]:
    """Return float64, with NaN for a gap, and where there is text that is no number, if any is."""
    if column.dtype.kind in "mMc":
        raise InputError(
            f"the weights are of type {column.dtype}, not real numbers; convert them, or choose "
            "another weight= (--weight)"
        )
    if not hasattr(column, "iloc"):
        return column.astype(np.float64, copy=False), None
    frames = frames_of(column)
    if column.dtype.kind in "biuf" or is_decimal(column):
        return frames.array(column.astype(np.float64)), None
    if frames is not PANDAS:  # only the distinct fields leave: cuDF does not round as Arrow does
        positions, distinct = column.factorize()
        spellings = pd.Series([*to_arrow(distinct).to_pylist(), None], dtype=object)
        numbers, is_faulty = as_numbers(spellings, decimal, among_semicolons)
        is_faulty = None if is_faulty is None else frames.beside(is_faulty)[positions]
        return frames.beside(numbers)[positions], is_faulty
    if column.dtype != TEXT:
        column = column.astype(object)
        if pd.api.types.infer_dtype(column) in _NUMBER_OBJECTS:
            return column.where(column.notna(), np.nan).to_numpy(np.float64), None
        column = column.astype(TEXT)
    parsed = parse_numbers(to_arrow(column).cast(pa.large_string()), decimal, among_semicolons)
    if pa.types.is_floating(parsed.type):
        return parsed.to_numpy(), None
    return np.full(len(parsed), np.nan), ~matches(parsed, _FLOAT).fill_null(True).to_numpy()


def parse_numbers(
    text: pa.ChunkedArray, decimal: str | None, among_semicolons: bool
) -> pa.ChunkedArray:
    """Return floats or, if some field is no number, text in which the others are plainly spelt."""
    if decimal is None and not among_semicolons and (numbers := _floats(text)) is not None:
        return numbers
    distinct = text.unique()
    places, text = pc.index_in(text, distinct), pa.chunked_array([distinct])
    text = pc.utf8_trim_whitespace(text)
    text = pc.if_else(matches(text, f"(?i){GAP}"), pa.scalar(None, text.type), text)
    decimal = decimal or _decimal_mark(text, among_semicolons)
    thousands = "[,' \xa0\u202f]" if decimal == "." else "[.' \xa0\u202f]"
    is_grouped = matches(text, _grouped(thousands) + rf"({re.escape(decimal)}\d*)?")
    text = pc.if_else(is_grouped, pc.replace_substring_regex(text, thousands, ""), text)
    if decimal == ",":
        if (stray := _first(text, pc.match_substring(text, "."))) is not None:
            raise _unclear_mark(stray)
        text = pc.replace_substring(text, ",", ".")
    numbers = _floats(text)
    return (text if numbers is None else numbers).take(places)


def plain_numbers(text: pa.ChunkedArray) -> pa.ChunkedArray | None:
    """Return a column as a program writes it, without the patterns that any other needs."""
    is_gap = pc.is_in(text, pa.array(GAP_WORDS, text.type))
    text = pc.if_else(is_gap, pa.scalar(None, text.type), text)
    if (numbers := _floats(text)) is None or not pc.all(pc.is_finite(numbers)).as_py():
        return None
    if pc.any(pc.match_substring(text, ".")).as_py():
        return numbers
    return _integers(text) if pc.max(pc.abs(numbers)).as_py() < 2**53 else None


def _decimal_mark(text: pa.ChunkedArray, among_semicolons: bool) -> str:
    """Return the mark that some number proves to be decimal, as 2,5 does and 2,500 does not."""
    unclear = matches(text, r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
    clear = text.filter(pc.invert(unclear))
    for mark, other in ",.", ".,":
        fraction = rf"[^{mark}]*[{mark}]\d+([eE][-+]?\d+)?"
        if pc.any(matches(clear, f"{fraction}|{_grouped(f'[{other}]')}")).as_py():
            return mark
    # Files with semicolons come from places where 1.200 is over a thousand.
    doubtful = pc.and_(unclear, pc.match_substring(text, "" if among_semicolons else ","))
    if (number := _first(text, doubtful)) is not None:
        raise _unclear_mark(number)
    return "."


def _floats(text: pa.ChunkedArray) -> pa.ChunkedArray | None:
    try:
        return text.cast(pa.float64())
    except pa.ArrowInvalid:
        return None


def _grouped(mark: str) -> str:
    return rf"[-+]?[1-9]\d{{0,2}}({mark}\d{{3}})+"


def matches(text: pa.ChunkedArray, pattern: str) -> pa.ChunkedArray:
    return pc.match_substring_regex(text, f"^(?:{pattern})$")


def _all_match(text: pa.ChunkedArray, pattern: str) -> bool:
    parts = text[:SAMPLE_ROWS], text  # so that most failures are quick
    return all(pc.all(matches(part, pattern), min_count=0).as_py() for part in parts)


def _first(text: pa.ChunkedArray, chosen: pa.ChunkedArray) -> str | None:
    found = text.filter(chosen)
    return found[0].as_py() if len(found) else None


def _unclear_mark(number: str) -> InputError:
    return InputError(
        f"the number {number[:40]!r} leaves the decimal mark in doubt; write all numbers one way "
        "and pass decimal=',' or decimal='.' (--decimal)"
    )
