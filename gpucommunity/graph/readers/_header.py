"""Telling a header, a title or a comment from a row of data. What could be an edge never is one."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import TypeAlias

from ...errors import InputError
from .._fields import MISSING_WORDS
from .._words import AMOUNTS, USUAL_NAMES, fold, is_column_name, name_the_ends, share_a_stem
from ._columns import is_number
from ._options import ReadOptions

Fields: TypeAlias = list[str]

SURE_NAMES = {name for names in USUAL_NAMES.values() for name in names}
_DETAIL = re.compile(r"\d+[-/.]\d+[-/.]\d+.*|.*:")  # a date, or a label such as "Author:"


def names_columns(row: Fields, options: ReadOptions) -> bool:
    """Whether two fields are names that the caller gave, now or before, or the usual ones."""
    earlier = options.like.columns.values() if options.like else ()
    return len({*map(fold, row)} & (SURE_NAMES | _given_names(options, *earlier))) > 1


def _given_names(options: ReadOptions, *others: str) -> set[str]:
    given = (options.source, options.destination, options.weight, options.time, *others)
    return {fold(name) for name in given if isinstance(name, str) and not name.isdecimal()}


@dataclass(frozen=True)
class Body:
    """The rows below a line in doubt: the first of them as fields, and all of them as text."""

    sample: list[Fields]
    text: memoryview
    separator: str

    @cached_property
    def columns(self) -> list[Fields]:
        """Each column's values, gaps aside, in the whole rows that do not look like names."""
        width = max(map(len, self.sample), key=[*map(len, self.sample)].count, default=0)
        rows = [row for row in self.sample if len(row) == width and not _could_be_names(row)]
        return [
            [v for v in column if fold(v) not in MISSING_WORDS]
            for column in zip(*rows, strict=True)
        ]

    def is_header(self, row: Fields, options: ReadOptions) -> bool:
        if {*map(fold, row)} & _given_names(options) or {*map(fold, row[2:])} & SURE_NAMES:
            return True
        counts = [str(number) for number in range(len(row))]
        if row == ["", *counts[:-1]]:  # how pandas heads its index, and columns without names
            return True
        pairs = [*zip(row, self.columns, strict=False)]
        recurs = any(self.recurs(field, but=row) for field in row[:2])
        like_an_edge = recurs or any(_is_one_of(field, column) for field, column in pairs)
        if row == counts and self.sample:  # or without an index
            like_names = (
                not any(self.recurs(str(number), but=row) for number in range(4))
                if len(row) > 2 or all(map(is_number, self.sample[0][:2]))
                else True
            )
        else:
            like_names = self.clashes(row) or self._reads_as_names(row, recurs)
        if like_names != like_an_edge and not (like_names and row == counts):
            return like_names
        if not self.sample and all(map(is_number, row[:2])):
            return False
        raise InputError(
            f"cannot tell whether the first row, {' '.join(row)[:60]!r}, names the columns or is "
            "an edge; pass header=True (--header) or header=False (--no-header) or, if it is a "
            "title, skip_lines= (--skip-lines)"
        )

    def _reads_as_names(self, row: Fields, recurs: bool) -> bool:
        first, second, *_ = row
        if re.fullmatch(r"(\D+)1 \1[2]", f"{first} {second}"):
            return is_column_name(first) and not recurs
        if _has_digits(first + second):
            return False
        above_codes = bool(self.columns) and all(map(_has_digits, chain(*self.columns[:2])))
        are_words = is_column_name(first) and is_column_name(second)
        return name_the_ends(first, second) or (
            above_codes and (are_words or share_a_stem(first, second))
        )

    def is_title(self, row: Fields, under_header: bool) -> bool:
        filled = [field for field in row if field]
        if all(map(is_number, filled)) or self.recurs(filled[0]):
            return False
        if len(filled) == 1:
            return len(row) == 1 or under_header or self.clashes(row)
        lacks_a_number = any(
            not f and _are_all_numbers(c) for f, c in zip(row, self.columns, strict=False)
        )
        return under_header and (
            len(row) != len(self.columns) or lacks_a_number or self.clashes(row)
        )

    def is_commented_header(self, row: Fields, is_prose: bool, options: ReadOptions) -> bool:
        """`is_prose` says that the fields were found as the words of a sentence would be."""
        if len(row) != len(self.columns) or any(map(is_number, row)):
            return False
        if names_columns(row, options):
            return True
        if len(row) == 3 and fold(row[2]) in AMOUNTS:
            return False  # it says what the convention does
        n_known = sum(map(is_column_name, row))
        return n_known > 1 or (not is_prose and (self.clashes(row) or share_a_stem(*row[:2])))

    def clashes(self, row: Fields) -> bool:
        """Whether some field cannot be of its column: a word above numbers, or a date above IDs."""
        return any(
            (_are_all_numbers(column) and not is_number(field))
            or (_DETAIL.fullmatch(field) and not any(map(_DETAIL.fullmatch, column)))
            for field, column in zip(row, self.columns, strict=False)
            if fold(field) not in MISSING_WORDS
        )

    def recurs(self, field: str, but: Fields | None = None) -> bool:
        """Whether a field occurs below, other than in lines that repeat the row `but`."""
        word = re.escape(field.encode())
        bound = (
            rb'[^\s"]'
            if self.separator == " "
            else rb'[^\n"%b]' % re.escape(self.separator.encode())
        )
        # With the word first, the search runs at the speed of a plain find.
        pattern = rb"%b(?! *+%b)(?<![^\s\"%b]%b)" % (
            word,
            bound,
            re.escape(self.separator.encode()),
            word,
        )
        repeated = re.compile(rb"\W*".join(re.escape(one.encode()) for one in but or ["\0"]))
        reach = 2 * sum(map(len, but or [])) + 16
        for match in re.finditer(pattern, self.text) if field else ():
            around = repeated.finditer(
                self.text, max(match.start() - reach, 0), match.end() + reach
            )
            if not any(line.start() <= match.start() < line.end() for line in around):
                return True
        return False


def _could_be_names(row: Fields) -> bool:
    return len(row) > 1 and (len({*map(fold, row)} & SURE_NAMES) > 1 or name_the_ends(*row[:2]))


def _is_one_of(field: str, column: Fields) -> bool:
    """Whether a field is a number among numbers, or a code such as u7 among its like."""
    if is_number(field):
        return not column or any(map(is_number, column))
    return _has_digits(field) and _shape(field) in map(_shape, column)


def _are_all_numbers(column: Fields) -> bool:
    return bool(column) and all(map(is_number, column))


def _has_digits(field: str) -> bool:
    return any(map(str.isdigit, field))


def _shape(field: str) -> str:
    return re.sub(r"\d+", "#", field)
