"""Where a text file's table starts, what separates its fields, and whether it has a header.

The rules read the first lines. Where they cannot tell, the error names the option that settles it.
"""

import csv
import re
from collections import Counter
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

from ...errors import EmptyInputError, InputError
from .._fields import is_number
from .._options import TableOptions
from .._words import ID_NAMES, fold, may_name_ids
from ._header import Body, Fields, names_columns

WHITESPACE = " "

_SEPARATORS = ("\t", ";", "|", ",", WHITESPACE)
_SAMPLE_LINES = 200
_ROW = re.compile(rb'(?m)^(?:(?<![^\n,;|\t])"(?:[^"]|"")*+"(?![^\n,;|\t])|.)*+$')
"""A line, and any more that a quoted field runs on to."""
_R_NAMES = re.compile(r"[^\W\d][\w.]*(\t[^\W\d][\w.]*)+")
_PRINTED = re.compile(r"\S+ \S+ \{('.*)?\}|\s*[(\[]+[^()\[\],]+,[^()\[\]]+[)\]]+,?")


@dataclass(frozen=True)
class Layout:
    separator: str
    width: int
    places: range
    """Of the columns in a row. Those at either end that have no name and no value are left out."""
    names: list[str]
    """From the header, or else "1", "2", ..."""
    named: bool
    body: Body
    start: int
    """The offset of the first row of data."""
    above: list[str]
    """The titles and comments."""

    def continued(self) -> "Layout":
        """Return the layout of later lines, the first of which is empty, for another process."""
        body = Body(self.body.sample, self.body.width, b"", self.separator)
        return replace(self, body=body, start=1, above=[])


class _Line(NamedTuple):
    text: str
    start: int
    stop: int


def comment_pattern(options: TableOptions) -> bytes:
    """Match a whole comment line, or a rule of dashes. `#tag`, with no space, may be an ID."""
    if options.comment is None:
        dashes = b"---" if options.of_edges else b"-"  # as in a row of units
        return rb"(?:[#%%]+(?: .*)?|```\w*|sep=.|[+|: ]*+%b[-+|:;, \t]*+)" % dashes
    return re.escape(options.comment.encode()) + rb".*" if options.comment else rb"(?!)"


def find_layout(data: bytes, options: TableOptions) -> Layout:
    lines = _sample(data, options)
    separator = options.separator or _find_separator([line.text for line in lines], options)
    rows = [split(line.text, separator) for line in lines]
    headers = (at for at, row in enumerate(rows) if names_columns(row, options))
    known = None if options.header is False else next(headers, None)
    least = 2 if options.of_edges else 1
    usual = 1 if least == 1 and _is_a_list(rows) else _usual_width(rows)[0]
    full = (at for at, row in enumerate(rows) if len(row) == usual and _is_filled(row, least))
    first = 0 if options.skip_lines is not None else next(full, 0) if known is None else known
    if usual == 1:
        first, known = 0 if options.skip_lines is not None else _start_of_list(rows), None
    top = first if first == known else max(first - 1, 0)
    if len(rows[top]) == usual - 1 >= least and _has_row_names(lines[top:], rows[top:], options):
        rows[top].insert(0, "")
        first = top
    line, width = lines[first], len(rows[first])
    if width < least:
        raise _one_field(line.text)
    filled = [at for row in rows[first:] for at, field in enumerate(row[:width]) if field]
    left = min(*filled, width - least)
    places = range(left, max(*filled, left + least - 1) + 1)
    rows = [row[left : places.stop] if len(row) == width else row for row in rows]

    others = [row for row in rows[first:] if [*map(fold, row)] != [*map(fold, rows[first])]]
    body = Body(others, len(places), memoryview(data)[line.stop :], separator)
    starts_with_header = options.header or known == first
    if options.header is None and known is None:
        starts_with_header = body.is_header(rows[first], options)
    if not starts_with_header:
        body = Body(rows[first:], len(places), memoryview(data)[line.start :], separator)
    for title, row in zip(lines[:first], rows, strict=False):
        if any(row) and not body.is_title(row, starts_with_header):
            raise _not_a_title(title.text, row, body.width, data.count(b"\n", 0, line.start))

    if (
        starts_with_header
        and known is None
        and not options.header
        and body.continues_header(rows[first])
    ):
        n_above = data.count(b"\n", 0, line.stop) + 1
        raise InputError(
            f"the header {line.text[:60]!r} seems to go on in the next line; keep one line, or "
            f"pass skip_lines={n_above} (--skip-lines {n_above})"
        )

    above = data[: line.start].decode().split("\n")
    header = rows[first] if starts_with_header else None if known is None else rows[known]
    if header is None and options.header is None:
        header = _commented_header(above[options.skip_lines :], body, separator, options)
    above = [text for text in above if text.strip(" \t,;|")]
    names = header or [str(number + 1) for number in range(len(places))]
    start = line.stop + 1 if starts_with_header else line.start
    return Layout(separator, width, places, names, header is not None, body, start, above)


def split(line: str, separator: str) -> Fields:
    if separator == WHITESPACE:
        line = line.replace("\t", " ").strip()
    fields = csv.reader(
        [line[: csv.field_size_limit()]], delimiter=separator, skipinitialspace=True
    )
    return [field.strip() for field in next(fields, [])]


def _is_a_list(rows: list[Fields]) -> bool:
    """Whether most rows have no second field to separate."""
    return 2 * sum(len(row) > 1 for row in rows) <= len(rows)


def _start_of_list(rows: list[Fields]) -> int:
    """Pass over titles, which have spaces where a header and the IDs below it have none."""
    fields = ["".join(row) for row in rows]
    start = next((at for at, field in enumerate(fields) if " " not in field), 0)
    head, *ids = fields[start:]
    tops_numbers = ids and all(map(is_number, ids)) and not is_number(head)
    is_head = (tops_numbers or may_name_ids(head)) and " " not in "".join(ids)
    return start if is_head or fold(head) in ID_NAMES else 0


def _is_filled(row: Fields, least: int) -> bool:
    """A title fills only its first cell, and the header of a series only its second."""
    return sum(map(bool, row)) > 1 or (least == 1 and len(row) == 2 and bool(row[1]))


def _has_row_names(lines: list[_Line], rows: list[Fields], options: TableOptions) -> bool:
    """R writes no name above the labels of a matrix, or above the names of its rows."""
    labels, firsts = rows[0], {row[0] for row in rows[1:]}
    are_counted = len(firsts) == len(rows) - 1
    are_counted &= all(map(str.isdecimal, firsts)) or not options.of_edges
    is_header = all(line.text.startswith('"') for line in lines)
    is_header |= not options.of_edges and _R_NAMES.fullmatch(lines[0].text) is not None
    return (are_counted and is_header) or (len(labels) > 2 and firsts <= {*labels})


def _sample(data: bytes, options: TableOptions) -> list[_Line]:
    """Return the first lines that are neither blank nor comments."""
    ignored = re.compile(rb'[\s,;|"]*|[ \t]*' + comment_pattern(options))
    starts = (line.start() for line in re.finditer(rb"(?m)^", data))
    matches = _ROW.finditer(data, next(islice(starts, options.skip_lines, None), len(data)))
    kept = islice((match for match in matches if not ignored.fullmatch(match[0])), _SAMPLE_LINES)
    lines = [_Line(match[0].decode().replace("\n", " "), *match.span()) for match in kept]
    if not lines:
        raise EmptyInputError("the file has no rows; check how it was written")
    if any("\0" in line.text for line in lines):
        raise InputError("the file holds NUL bytes; if it is UTF-16, pass encoding= (--encoding)")
    if options.of_edges and _PRINTED.fullmatch(last := lines[-1].text):
        raise InputError(
            f"the line {last[:60]!r} is a Python tuple or list, or ends in a dictionary; save the "
            "graph as CSV, or with networkx's write_weighted_edgelist or write_graphml"
        )
    return lines


def _commented_header(
    above: list[str], body: Body, separator: str, options: TableOptions
) -> Fields | None:
    marks = "#", "%", options.comment or "#"
    for line in [line for line in reversed(above) if line.startswith(marks)]:
        text = re.sub(r"^[#%\s]*+(?!of )(\w+:\s+)?", "", line)  # but "# of calls" is a name
        for mark in dict.fromkeys([separator, WHITESPACE]):
            is_prose = "\t" not in text if mark == WHITESPACE else f"{mark} " in text
            if body.is_commented_header(row := split(text, mark), is_prose, options):
                return row
    return None


def _find_separator(lines: list[str], options: TableOptions) -> str:
    tables = {mark: [split(line, mark) for line in lines] for mark in _SEPARATORS}
    if not options.of_edges:
        if not _is_spaced_table(tables[WHITESPACE], options):
            tables[WHITESPACE] = [[line] for line in lines]
        if all(map(_is_a_list, tables.values())):
            return ","
    shapes = {mark: _usual_width(rows) for mark, rows in tables.items()}
    most = max(n_fitting for _, n_fitting in shapes.values())
    if most == 0:
        raise _one_field(lines[0])

    def reading(mark: str) -> tuple[int, ...]:
        """What speaks for it: a known header, many lines, clean ends that recur, and integers."""
        width, n_fitting = shapes[mark]
        rows = [row for row in tables[mark] if len(row) == width]
        ends = [row[:2] for row in rows[len(rows) // 2 :]]  # which leaves out any header
        unsplit = re.compile(r"[;|\t]|^[\d.]+ [\d.]" + (r"|\S +\S+ +\d+$" if mark == "," else "|,"))
        headers = rows if mark == WHITESPACE else tables[mark]  # any title has spaces
        return (
            any(names_columns(row, options) for row in headers),
            2 * n_fitting >= most,
            2 * sum(any(map(unsplit.search, pair)) for pair in ends) <= len(ends),
            bool({row[0] for row in rows} & {row[1] for row in rows} - {""}),
            sum(row[0].isdecimal() and row[1].isdecimal() for row in rows),
        )

    readings = {mark: reading(mark) for mark in _SEPARATORS if shapes[mark][0]}
    best, *rivals = [mark for mark in readings if readings[mark] == max(readings.values())]
    # A tab is rarely part of an ID and a space often is, unless a weight follows it.
    last = tables[WHITESPACE][-1]
    is_weighted = shapes[best][0] == 2 and len(last) == 3 and is_number(last[2])
    for rival in rivals:
        if is_weighted if rival == WHITESPACE else best != "\t":
            raise InputError(
                f"both {best!r} and {rival!r} could separate the fields of {lines[-1][:60]!r}; "
                "choose with separator= (--separator)"
            )
    return best


def _is_spaced_table(rows: list[Fields], options: TableOptions) -> bool:
    """Tell `7 sales` and `ann 3` from a list of names such as `Ann Lee` or `Room 3`."""
    width = _usual_width(rows)[0]
    whole = [row for row in rows if len(row) == width]
    has_numbers = any(all(map(is_number, column)) for column in zip(*whole[1:], strict=True))
    are_distinct = 2 * len({row[0] for row in whole}) > len(whole)
    return (has_numbers and are_distinct) or any(names_columns(row, options) for row in whole)


def _usual_width(rows: list[Fields]) -> tuple[int, int]:
    """Return the commonest number of fields above one, and how many rows have it."""
    widths = Counter(len(row) for row in reversed(rows) if len(row) > 1)
    return widths.most_common(1)[0] if widths else (0, 0)


def _one_field(line: str) -> InputError:
    return InputError(
        f"the line {line[:60]!r} has one field and an edge needs two; pass separator= "
        "(--separator) or, if the table starts further down, skip_lines= (--skip-lines)"
    )


def _not_a_title(line: str, row: Fields, width: int, n_above: int) -> InputError:
    skip = f"skip_lines={n_above} (--skip-lines {n_above})"
    if len(row) != width:
        return InputError(
            f"the line {line[:60]!r} has {len(row)} fields and the table has {width} fields; fix "
            f"it or, if it is a title, pass {skip}"
        )
    return InputError(
        f"the line {line[:60]!r} above the table could be a row; pass skip_lines=0 "
        f"(--skip-lines 0) to read such lines as rows, or {skip} if they are titles"
    )
