"""Telling a row of column names from a row of data."""

import re
from typing import TypeAlias

from ..errors import InputError
from ._columns import USUAL_NAMES, fold
from ._fields import MISSING_WORDS
from ._rows import ReadOptions

Fields: TypeAlias = list[str]

_SURE_NAMES = {name for names in USUAL_NAMES.values() for name in names}
_LIKELY_NAMES = _SURE_NAMES | {
    *("from", "to", "u", "v", "node1", "node2", "id1", "id2"),
    *("sender", "receiver", "recipient", "caller", "callee"),
}
_NUMBER = re.compile(r"[-+]?[.,]?\d[\d.,]*([eE][-+]?\d+)?")


def is_header(row: Fields, below: list[Fields], rest: memoryview, options: ReadOptions) -> bool:
    """Weigh a first row against a sample of the rows below it and the rest of the file."""
    if names_columns(row, options) or _SURE_NAMES.intersection(map(fold, row[2:])):
        return True
    if all(map(is_number, row[:2])):
        return False
    if row[:3] == ["", "0", "1"]:  # how pandas heads its index and columns without names
        return True
    if _given_names(options):
        return True
    numbered_alike = bool(below) and row[0] != _shape(row[0]) == _shape(below[0][0])
    like_names = stands_out(row, below) or (
        all(fold(field) in _LIKELY_NAMES for field in row[:2]) and not numbered_alike
    )
    like_an_edge = (
        numbered_alike
        or any(map(is_number, row))
        or any(_occurs(field, rest) for field in row[:2] if field)
    )
    if like_names == like_an_edge:
        raise InputError(
            f"cannot tell whether the first row, {' '.join(row)[:60]!r}, names the columns or is "
            "an edge; pass header=True (--header) or header=False (--no-header)"
        )
    return like_names


def names_columns(row: Fields, options: ReadOptions) -> bool:
    """Whether two fields are names that the caller gave, now or before, or the usual ones."""
    if len(row) < 2:
        return False
    fields = {fold(unmarked(field)) for field in row}
    earlier = options.like.columns.values() if options.like else ()
    known = _given_names(options) | {fold(name) for name in earlier if not name.isdecimal()}
    return len(fields & (_SURE_NAMES | known)) > 1


def stands_out(row: Fields, below: list[Fields]) -> bool:
    """Whether some field is a word above a column of numbers, or of IDs with digits."""
    for at, field in enumerate(row):
        column = [other[at] for other in below if len(other) == len(row) and other[at]]
        if not column or fold(field) in MISSING_WORDS:
            continue
        if all(map(is_number, column)) and not is_number(field):
            return True
        if all(value != _shape(value) for value in column) and field == _shape(field):
            return True
    return False


def is_number(field: str) -> bool:
    return _NUMBER.fullmatch(field) is not None


def unmarked(name: str) -> str:
    """Return a column's name without the mark of a commented header."""
    return name.lstrip("#% ") or name


def _given_names(options: ReadOptions) -> set[str]:
    given = (options.source, options.destination, options.weight)
    return {fold(name) for name in given if isinstance(name, str) and not name.isdecimal()}


def _occurs(field: str, data: memoryview) -> bool:
    # With the word first, the search runs at the speed of a plain find.
    word = re.escape(field.encode())
    return re.search(rb'%b(?![^\s,;|"])(?<![^\s,;|"]%b)' % (word, word), data) is not None


def _shape(field: str) -> str:
    """Return a field with its numbers masked."""
    return re.sub(r"\d+", "#", field)
