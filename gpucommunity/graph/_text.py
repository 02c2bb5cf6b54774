"""Rows from a CSV, TSV or whitespace edge list, parsed by Arrow."""

import csv
import io
import re
from collections.abc import Callable
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from ..errors import InputError
from ._columns import choose_columns
from ._fields import parse_ids, parse_weights
from ._layout import WHITESPACE, Layout, comment_pattern, find_layout
from ._rows import ReadOptions, Rows, check_size
from ._tables import from_arrow

_BLOCK_BYTES = 2**24  # also the longest row
_CACHED_PAIRS = 2**17
_LEAST_TIMESTAMP = 19_000_101  # as YYYYMMDD; Unix times are larger
_COMMENT_MARKS = (b"#", b"%")


def text_rows(data: bytes, options: ReadOptions) -> Rows:
    """Read UTF-8 text."""
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    layout = find_layout(data, options)
    columns = choose_columns(layout.names, options, named=layout.named)
    # Rows start on the second line. Leaving the header on the first spares most files a copy, but
    # a stray quote in it could pair with a later one.
    if layout.header:
        data = data[layout.start - (0 if b'"' in layout.header else len(layout.header)) :]
    else:
        data = b"\n" + data[layout.start :]
    data, n_comments = _without_comments(_evenly_spaced(data, layout), layout, options)
    source, destination, *weights = _parse(data, layout, list(columns.positions.values()))
    check_size(rows=len(source))

    if options.comment is None and any(mark in data for mark in _COMMENT_MARKS):
        _refuse_commented_rows(source, destination)
    weight = parse_weights(weights[0], layout.separator, options.decimal) if weights else None
    if weight is not None and not layout.named and options.weight is None:
        _refuse_timestamps(weight)
    source, destination = map(from_arrow, parse_ids(source, destination))
    return Rows(
        source,
        destination,
        None if weight is None else from_arrow(weight),
        first_row=1,
        facts=columns.facts | {"skipped_lines": layout.skipped_lines + n_comments},
    )


def _contains(data: bytes, text: bytes) -> bool:
    """As `in`, which is slow for a short text: so first rule out its bytes, then its first two."""
    if not all(byte in data for byte in set(text)):
        return False
    if len(text) == 1:
        return True
    wanted = int.from_bytes(text[:2], "little")
    for start in 0, 1:
        pairs = np.frombuffer(data, "<u2", (len(data) - start) // 2, start)
        if any(wanted in pairs[at:][:_CACHED_PAIRS] for at in range(0, len(pairs), _CACHED_PAIRS)):
            return text in data
    return False


def _quoted_field(separator: str) -> bytes:
    in_a_field = rb"[^\s%b]" % re.escape(separator.encode())
    return rb'"(?<!%b")(?:[^"]++|"")*+"(?!%b)' % (in_a_field, in_a_field)


def _outside_quotes(change: Callable[[bytes], bytes], data: bytes, separator: str) -> bytes:
    parts = re.split(b"(%b)" % _quoted_field(separator), data)
    parts[::2] = map(change, parts[::2])
    return b"".join(parts)


def _evenly_spaced(data: bytes, layout: Layout) -> bytes:
    """Remove the spaces that Arrow would take for empty fields, or that hide an opening quote."""
    if layout.separator != WHITESPACE:
        mark = layout.separator.encode()
        if not _contains(data, mark + b' "'):
            return data
        padding = re.compile(re.escape(mark) + b" +")
        return _outside_quotes(partial(padding.sub, lambda _: mark), data, layout.separator)
    data = data.replace(b"\t", b" ")
    if any(_contains(data, padding) for padding in (b"  ", b"\n ", b" \n")):
        data = _outside_quotes(_single_spaced, data, WHITESPACE)
    return data.removesuffix(b" ")


def _single_spaced(text: bytes) -> bytes:
    while b"  " in text:
        text = text.replace(b"  ", b" ")
    return text.replace(b"\n ", b"\n").replace(b" \n", b"\n")


def _without_comments(data: bytes, layout: Layout, options: ReadOptions) -> tuple[bytes, int]:
    """Remove comments, rows of bare separators, and the repeated headers of joined files."""
    mark = layout.separator.encode()
    lines = [comment_pattern(options)]
    signs = [(options.comment or "#").encode(), b"%", b"`", b"---", b'\n""', b"\n" + mark]
    # The full search is slow, so quick ones rule it out for a clean file.
    is_suspect = any(_contains(data, sign) for sign in signs)
    # A header such as `a,b` may well be an edge too.
    if layout.header and min(map(len, layout.names[-2:])) > 1:
        lines.append(re.escape(layout.header))
        is_suspect |= data.find(layout.header, 1) > 0
    blank = rb'(?:[ \t]|""|%b)++' % re.escape(mark)
    unwanted = rb"\n(?:%b|[ \t]*+(?P<comment>%b))(?=\n|\Z)" % (blank, b"|".join(lines))
    if not (is_suspect and re.search(unwanted, data)):
        return data, 0
    n_comments = 0

    def keep_quoted(match: re.Match[bytes]) -> bytes:
        nonlocal n_comments
        n_comments += match["comment"] is not None
        return match[0] if match[0].startswith(b'"') else b""

    either = unwanted + b"|" + _quoted_field(layout.separator) if b'"' in data else unwanted
    return re.sub(either, keep_quoted, data), n_comments


def _parse(data: bytes, layout: Layout, positions: list[int]) -> list[pa.ChunkedArray]:
    """Return the chosen columns as text, with nulls for empty fields."""
    names = [str(at) for at in range(layout.width)]
    ragged = []

    def on_ragged(row: pyarrow.csv.InvalidRow) -> str:
        if row.text.strip():
            ragged.append(row)
        return "error" if row.text.strip() else "skip"

    start = len(io.BytesIO(data).readline().rstrip(b"\n"))
    has_quotes, has_spaces = (data.find(byte, start) >= 0 for byte in (b'"', b" "))
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(memoryview(data)[start:] or b"\n"),
            pyarrow.csv.ReadOptions(column_names=names, block_size=_BLOCK_BYTES),
            pyarrow.csv.ParseOptions(
                delimiter=layout.separator,
                newlines_in_values=has_quotes,
                invalid_row_handler=on_ragged,
            ),
            pyarrow.csv.ConvertOptions(
                check_utf8=False,
                column_types=dict.fromkeys(names, pa.large_string()),
                null_values=[""],
                strings_can_be_null=True,
                include_columns=[names[at] for at in positions],
            ),
        )
    except pa.ArrowInvalid:
        if has_quotes:
            _check_quotes(data[start:], layout)
        if not ragged:
            raise
        raise InputError(
            f"the line {ragged[0].text[:60]!r} has {ragged[0].actual_columns} fields and the first "
            f"row has {layout.width}; fix it, or pass separator= (--separator), comment= "
            "(--comment) or skip_lines= (--skip-lines)"
        ) from None
    if has_quotes and table.num_rows < data.count(b"\n") - data.endswith(b"\n"):
        _check_quotes(data[start:], layout)
    if has_quotes or (layout.separator != WHITESPACE and has_spaces) or not data.isascii():
        return [pc.utf8_trim_whitespace(column) for column in table.columns]
    return table.columns


def _check_quotes(data: bytes, layout: Layout) -> None:
    """Arrow lets a quote that is never closed swallow the rows after it."""
    lines = io.TextIOWrapper(io.BytesIO(data), "utf-8")
    reader = csv.reader(lines, delimiter=layout.separator, strict=True)
    lines_read = 0
    try:
        for _ in reader:
            lines_read = reader.line_num
    except csv.Error:
        line = data.split(b"\n", lines_read + 1)[lines_read].decode()
        raise InputError(
            f"a quote in the line {line[:60]!r} does not close its field; close or remove it"
        ) from None


def _refuse_timestamps(weight: pa.ChunkedArray) -> None:
    if pa.types.is_floating(weight.type) and (pc.min(weight).as_py() or 0) >= _LEAST_TIMESTAMP:
        raise InputError(
            "column 3 may hold weights or times; pass weight=3 (--weight 3) to use it, or "
            "weight=False (--unweighted) to count each row once"
        )


def _refuse_commented_rows(source: pa.ChunkedArray, destination: pa.ChunkedArray) -> None:
    """Among integer IDs, `#1,2` is more likely a row put aside than an ID."""
    marked = pc.match_substring_regex(source, "^[#%]")
    if not pc.any(marked).as_py() or pc.all(marked).as_py():
        return
    others = parse_ids(*(end.filter(pc.invert(marked)) for end in (source, destination)))
    if pa.types.is_integer(others[0].type):
        first = source.filter(marked)[0].as_py()
        raise InputError(
            f"{first[:40]!r} may be an ID or start a comment; pass comment={first[0]!r} "
            f"(--comment {first[0]!r}) to skip such lines, or comment='' to read them"
        )
