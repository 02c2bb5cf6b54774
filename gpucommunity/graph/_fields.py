"""IDs and weights from the text of a file's fields."""

import re

import pyarrow as pa
import pyarrow.compute as pc

from ..errors import InputError

MISSING_WORDS = ("", "na", "n/a", "#n/a", "nan", "null", "none", "\\n")

_PROBE_ROWS = 1000
_ROUNDED = r"-?\d([.,]\d+)?[eE]\+\d+"


def parse_ids(*columns: pa.ChunkedArray) -> list[pa.ChunkedArray]:
    """Return integers if every ID reads back the same as one, and else the text unchanged."""
    parsed = [_integers(column) for column in columns]
    if all(column is not None for column in parsed):
        return parsed
    others = [text for text, numbers in zip(columns, parsed, strict=True) if numbers is None]
    # Beside a gap, pandas writes 7 as 7.0: at one end, or at both if each has a gap.
    by_pandas = len(others) < len(columns) or all(text.null_count for text in others)
    if by_pandas and all(_all_match(text, r"-?\d+\.0") for text in others):
        return [
            text.cast(pa.float64()) if n is None else n
            for text, n in zip(columns, parsed, strict=True)
        ]
    if all(_all_match(text, rf"-?\d+|{_ROUNDED}") for text in others):
        _refuse_rounded_ids(pa.chunked_array([part for text in columns for part in text.chunks]))
    return list(columns)


def _refuse_rounded_ids(ids: pa.ChunkedArray) -> None:
    if (rounded := _first(ids, _matches(ids, _ROUNDED))) and not _all_match(ids, _ROUNDED):
        raise InputError(
            f"the ID {rounded!r} is an integer as a spreadsheet rounds it; export the IDs in full"
        )


def _integers(text: pa.ChunkedArray) -> pa.ChunkedArray | None:
    if not _all_match(text[:_PROBE_ROWS], r"-?\d*"):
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


def parse_weights(text: pa.ChunkedArray, separator: str, decimal: str | None) -> pa.ChunkedArray:
    """Return floats or, if some field is no number, text for a later check to find it in."""
    if decimal is None and separator != ";" and (numbers := _floats(text)) is not None:
        return numbers
    spellings = pa.chunked_array([text.unique()])
    return _parse_spellings(spellings, separator, decimal).take(pc.index_in(text, spellings))


def _parse_spellings(text: pa.ChunkedArray, separator: str, decimal: str | None) -> pa.ChunkedArray:
    is_missing = pc.is_in(pc.utf8_lower(text), pa.array(MISSING_WORDS, text.type))
    text = pc.if_else(is_missing, pa.scalar(None, text.type), text)
    decimal = decimal or _decimal_mark(text, separator)
    thousands = "[,' \xa0\u202f]" if decimal == "." else "[.' \xa0\u202f]"
    is_grouped = _matches(text, _grouped(thousands) + rf"({re.escape(decimal)}\d*)?")
    text = pc.if_else(is_grouped, pc.replace_substring_regex(text, thousands, ""), text)
    if decimal == ",":
        if (stray := _first(text, pc.match_substring(text, "."))) is not None:
            raise _unclear_mark(stray)
        text = pc.replace_substring(text, ",", ".")
    numbers = _floats(text)
    return text if numbers is None else numbers


def _decimal_mark(text: pa.ChunkedArray, separator: str) -> str:
    """Return the mark that some weight proves to be decimal, as 2,5 does and 2,500 does not."""
    unclear = _matches(text, r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
    clear = text.filter(pc.invert(unclear))
    for mark, other in ",.", ".,":
        fraction = rf"[^{mark}]*[{mark}]\d+([eE][-+]?\d+)?"
        if pc.any(_matches(clear, f"{fraction}|{_grouped(f'[{other}]')}")).as_py():
            return mark
    # Files with semicolons come from places where 1.200 is over a thousand.
    doubtful = pc.and_(unclear, pc.match_substring(text, "" if separator == ";" else ","))
    if (weight := _first(text, doubtful)) is not None:
        raise _unclear_mark(weight)
    return "."


def _floats(text: pa.ChunkedArray) -> pa.ChunkedArray | None:
    try:
        return text.cast(pa.float64())
    except pa.ArrowInvalid:
        return None


def _grouped(mark: str) -> str:
    return rf"[-+]?[1-9]\d{{0,2}}({mark}\d{{3}})+"


def _matches(text: pa.ChunkedArray, pattern: str) -> pa.ChunkedArray:
    return pc.match_substring_regex(text, f"^(?:{pattern})$")


def _all_match(text: pa.ChunkedArray, pattern: str) -> bool:
    parts = text[:_PROBE_ROWS], text  # so that most failures are quick
    return all(pc.all(_matches(part, pattern), min_count=0).as_py() for part in parts)


def _first(text: pa.ChunkedArray, chosen: pa.ChunkedArray) -> str | None:
    found = text.filter(chosen)
    return found[0].as_py() if len(found) else None


def _unclear_mark(weight: str) -> InputError:
    return InputError(
        f"the weight {weight[:40]!r} leaves the decimal mark in doubt; write all weights one way "
        "and pass decimal=',' or decimal='.' (--decimal)"
    )
