"""Telling a header, a title or a comment from a row. A line that could be a row is no other."""

import re
from collections.abc import Collection, Iterable
from functools import cached_property
from itertools import dropwhile
from operator import not_
from typing import TypeAlias

from ...errors import InputError
from .._fields import is_gap, is_number
from .._options import TableOptions
from .._words import (
    AMOUNTS,
    END_WORDS,
    ID_NAMES,
    SURE_NAMES,
    fold,
    is_column_name,
    may_name_ids,
    name_the_ends,
    share_a_stem,
)

Fields: TypeAlias = list[str]

_DETAIL = re.compile(r"\d+[-/.]\d+[-/.]\d+.*|.*:")  # a date, or a label such as "Author:"


def names_columns(row: Fields, options: TableOptions) -> bool:
    """Whether a row has two names that the caller gave or such tables have, or the IDs' name."""
    fields, given = [*map(fold, row)], _words_among(options.names)
    if len({*fields} & (given | _words_among(options.usual_names))) > 1:
        return True
    return not options.of_edges and any(name in (*given, *ID_NAMES) for name in fields[:1])


def _words_among(names: Iterable[object]) -> set[str]:
    """Leave out the columns that are known by their number."""
    return {fold(name) for name in names if isinstance(name, str) and not name.isdecimal()} - {""}


class Body:
    """The rows below a line in doubt: a sample of them as fields, and all of them as text."""

    def __init__(
        self, sample: list[Fields], width: int, text: memoryview | bytes, separator: str
    ) -> None:
        self.width, self._text, self._separator = width, text, separator
        self.sample = [row for row in sample if len(row) == width]

    @cached_property
    def columns(self) -> list[Fields]:
        """Each column's sampled values, without gaps and repeated headers."""
        rows = [row for row in self.sample if not {*map(fold, row[:2])} <= END_WORDS]
        columns = ([row[at] for row in rows] for at in range(self.width))
        return [[v for v in column if not is_gap(v)] for column in columns]

    @cached_property
    def ids(self) -> set[str]:
        return {id_ for column in self.columns[:2] for id_ in column}

    def is_header(self, row: Fields, options: TableOptions) -> bool:
        if {*map(fold, row)} & _words_among(options.names):
            return True
        return self._heads_edges(row) if options.of_edges else self._heads_others(row)

    def _heads_others(self, row: Fields) -> bool:
        """A table has a header unless its first row is like the others, and a list has none."""
        first, ids = row[0], self.columns[0]
        is_word = _shape(first) == first and len(first) > 1
        is_named = {*map(fold, row)} & {*ID_NAMES} or (is_word and may_name_ids(first))
        if is_named or not first or self.clashes(row):
            return True
        is_alike = (_is_one_of(f, c) or f in c for f, c in zip(row, self.columns, strict=True) if c)
        if self.width > 1 and not (any(is_alike) or is_number(first)):
            return True
        if is_word and _are_codes(ids):
            raise InputError(
                f"cannot tell whether the first line, {' '.join(row)[:60]!r}, is a header or an "
                "ID; head the IDs with the word vertex, or pass header= (--header, --no-header)"
            )
        return False

    def _heads_edges(self, row: Fields) -> bool:
        """Take a first row for names or an edge only if nothing speaks for the other."""
        ids, firsts = self.ids, {*self.columns[0]}
        tops_labels = not row[0] or (
            len(row) > 3 and bool(firsts) and firsts <= {*row[1:]} and not is_number(row[0])
        )
        is_named = {*map(fold, row[2:])} & SURE_NAMES
        if is_named or (len(row) > 2 and tops_labels):  # as above an index, or in a matrix
            return True
        has_words = not all(map(is_number, row[:2]))  # numbers need no search of the whole file
        recurs = not ids.isdisjoint(row[:2]) or (has_words and self._recurs(row))
        like_an_edge = recurs or any(map(_is_one_of, row, self.columns))
        like_names = self.clashes(row) or _read_as_names(row[0], row[1], ids, recurs)
        if ids and row == [*map(str, range(len(row)))] and ids.isdisjoint("0123"):
            like_names = like_an_edge = True  # as pandas heads columns that have no names
        may_be_title = any(map(_DETAIL.fullmatch, row)) and not all(map(is_number, ids))
        if like_names == like_an_edge or (like_names and may_be_title):
            raise InputError(
                f"cannot tell whether the first row, {' '.join(row)[:60]!r}, names the columns or "
                "is an edge; pass header=True (--header) or header=False (--no-header) or, if it "
                "is a title, skip_lines= (--skip-lines)"
            )
        return like_names

    def continues_header(self, row: Fields) -> bool:
        """Whether the first row has the names that a header lacks, as under merged cells."""
        if not (self.sample[1:] and "" in [*dropwhile(not_, row)] and all(self.sample[0])):
            return False
        first, rest = self.sample[0], Body(self.sample[1:], self.width, b"", self._separator)
        is_named = _shape(first[0]) == first[0] and may_name_ids(first[0])
        return is_named or rest.clashes(first)

    def is_title(self, row: Fields, above_header: bool) -> bool:
        filled = [field for field in row if field]
        words = re.split(r"[\s,;|]+", " ".join(filled))  # as a row with another separator has them
        for fields in [filled, words] if len(words) <= self.width else [filled]:
            has_an_id = any(field in self.ids and not is_number(field) for field in fields[:2])
            if has_an_id or all(map(is_number, fields)) or self._recurs(fields[:1]):
                return False
        is_prose = " " in "".join(filled[:2]) and " " not in "".join(self.ids)
        stands_out = is_prose or self.clashes([field or "empty" for field in row])
        if self.width == 1:
            return stands_out
        if not above_header:  # nothing marks where the table starts
            return len(filled) == 1 and (len(row) == 1 or stands_out)
        return len(filled) == 1 or len(row) != self.width or stands_out

    def is_commented_header(self, row: Fields, is_prose: bool, options: TableOptions) -> bool:
        """`is_prose` says that the fields are apart as the words of a sentence would be."""
        if len(row) != self.width or not all(row) or any(map(is_number, row)):
            return False
        if (is_named := names_columns(row, options)) or self.width == 1:
            return is_named
        if len(row) == 3 and fold(row[2]) in AMOUNTS:
            return False  # it says only what the convention does
        stands_out = self.clashes(row) or share_a_stem(*row[:2])
        return sum(map(is_column_name, row)) > 1 or (stands_out and not is_prose)

    def clashes(self, row: Fields) -> bool:
        """Whether some field cannot be of its column: a word above numbers, or a date above IDs."""
        return any(
            (not is_number(field) and all(map(is_number, column)))
            or (_DETAIL.fullmatch(field) and not any(map(_DETAIL.fullmatch, column)))
            for field, column in zip(row, self.columns, strict=False)
            if column and not is_gap(field)
        )

    def _recurs(self, row: Fields) -> bool:
        """Whether either of a row's ends is a field below, other than in a copy of the row."""
        words = [re.escape(field.encode()) for field in row]
        inside = rb'[^\s"%b]' % re.escape(self._separator.encode())
        spaces = [b""] if self._separator == " " else [b"", b" "]  # which may be within a field
        # With the word first, the search runs at the speed of a plain find.
        fields = [
            word + b"".join(rb"(?!%b%b)(?<!%b%b%b)" % (s, inside, inside, s, word) for s in spaces)
            for word in words[:2]
            if word
        ]
        if not any(re.search(field, self._text) for field in fields):
            return False
        others = re.sub(rb"\W+".join(words), b"", self._text) if len(row) > 1 else self._text
        return any(re.search(field, others) for field in fields)


def _read_as_names(first: str, second: str, ids: set[str], recurs: bool) -> bool:
    if _shape(first + second) != first + second:
        is_counted = len(first) > 2 and first.endswith("1") and second == f"{first[:-1]}2"
        return is_counted and is_column_name(first) and not recurs
    are_words = (is_column_name(first) and is_column_name(second)) or share_a_stem(first, second)
    return name_the_ends(first, second) or (_are_codes(ids) and are_words)


def _are_codes(ids: Collection[str]) -> bool:
    return bool(ids) and all(_shape(id_) != id_ for id_ in ids)


def _is_one_of(field: str, column: Fields) -> bool:
    """Whether a field is a number among numbers, or a code such as u7 among its like."""
    if is_number(field):
        return not column or any(map(is_number, column))
    return field != _shape(field) and _shape(field) in map(_shape, column)


def _shape(field: str) -> str:
    return re.sub(r"\d+", "#", field)
