"""A text file's columns, as text, parsed by Arrow or cuDF."""

import csv
import io
import re
from collections.abc import Callable, Iterable
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from ...backend import PANDAS, Series
from ...errors import InputError
from ...storage import arrow_reader
from .._ids import is_blank
from ._layout import WHITESPACE, Layout, comment_pattern, find_layout
from ._options import ReadOptions

_BLOCK_BYTES = 2**24  # also the longest row
_CACHED_PAIRS = 2**17


class TextTable:
    """UTF-8 text whose layout has been found, and from which comments have been taken."""

    def __init__(self, data: bytes, options: ReadOptions) -> None:
        if b"\r" in data:
            data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        self.options, self.layout = options, find_layout(data, options)
        self._data, self._start, self.comments = data, self.layout.start, list[str]()
        if self.layout.above or _may_be_padded(data, self.layout):
            self._data, self._start = _evenly_spaced(b"\n" + data[self._start :], self.layout), 1
        if _may_have_comments(self._data, self.layout, options):
            rows = b"\n" + self._data[self._start :]
            (self._data, self.comments), self._start = (
                _without_comments(rows, self.layout, options),
                1,
            )
        self._has_quotes, has_spaces = (self._data.find(b, self._start) >= 0 for b in (b'"', b" "))
        is_padded = has_spaces and self.layout.separator != WHITESPACE
        self._is_bare = not (self._has_quotes or is_padded) and self._data.isascii()

    def columns(self, chosen: Iterable[int]) -> list[pa.ChunkedArray]:
        """Return some of the layout's columns, with nulls for empty fields."""
        data, layout = self._data, self.layout
        names = [str(at) for at in range(layout.width)]
        # No Python object may go to Arrow's threads, not even a handler: see `arrow_reader`.
        try:
            table = pyarrow.csv.read_csv(
                arrow_reader(memoryview(data)[self._start :] or b"\n"),
                pyarrow.csv.ReadOptions(column_names=names, block_size=_BLOCK_BYTES),
                pyarrow.csv.ParseOptions(
                    delimiter=layout.separator, newlines_in_values=self._has_quotes
                ),
                pyarrow.csv.ConvertOptions(
                    check_utf8=False,
                    column_types=dict.fromkeys(names, pa.large_string()),
                    null_values=[""],
                    strings_can_be_null=True,
                    include_columns=[names[layout.places[at]] for at in chosen],
                ),
            )
        except pa.ArrowInvalid as error:
            if self._has_quotes:
                _check_quotes(data[self._start :], layout)
            if not (ragged := re.search(r"Expected \d+ columns, got (\d+): (.*)", str(error))):
                raise
            raise InputError(
                f"the line {ragged[2][:60]!r} has {ragged[1]} fields and the first row has "
                f"{layout.width}; fix it, or pass separator= (--separator), comment= (--comment) "
                "or skip_lines= (--skip-lines)"
            ) from None
        if self._has_quotes and table.num_rows < data.count(b"\n", self._start) + (
            not data.endswith(b"\n")
        ):
            _check_quotes(data[self._start :], layout)
        return table.columns if self._is_bare else [*map(_trimmed, table.columns)]

    def cudf_columns(self, chosen: Iterable[int]) -> list[Series] | None:
        """As `columns`, for a large file without quotes, padding or gaps. For any other, None."""
        data, layout = self._data, self.layout
        row_bytes = 1 + np.mean([len(" ".join(row)) for row in layout.body.sample] or np.inf)
        if (
            not self._is_bare
            or (frames := self.options.frames_for(int(len(data) / row_bytes))) is PANDAS
        ):
            return None
        places = [layout.places[at] for at in chosen]
        table = frames.module.read_csv(
            io.BytesIO(data[self._start :]),
            sep=layout.separator,
            names=[str(at) for at in range(layout.width)],
            usecols=sorted({*places, layout.width - 1}),
            dtype="str",
            na_filter=False,
        )
        # cuDF takes ragged rows. If none is short, and the separators add up, none is long.
        n_separators = data.count(layout.separator.encode(), self._start)
        if n_separators != len(table) * (layout.width - 1) or any(
            is_blank(table[name]).any() for name in table.columns
        ):
            return None
        return [table[str(at)] for at in places]


def _trimmed(column: pa.ChunkedArray) -> pa.ChunkedArray:
    column = pc.utf8_trim_whitespace(column)
    is_empty = pc.equal(column, "")
    return (
        pc.if_else(is_empty, pa.scalar(None, column.type), column)
        if pc.any(is_empty).as_py()
        else column
    )


def _may_be_padded(data: bytes, layout: Layout) -> bool:
    """Tidying is slow, so quick searches rule it out for a clean file."""
    if layout.separator != WHITESPACE:
        return _contains(data, layout.separator.encode() + b' "')
    signs = b"\t", b"  ", b"\n ", b" \n"
    return b" " in (data[:1], data[-1:]) or any(_contains(data, sign) for sign in signs)


def _may_have_comments(data: bytes, layout: Layout, options: ReadOptions) -> bool:
    blanks = {'""'} if layout.separator == WHITESPACE else {'""', " ", "\t", layout.separator}
    signs = (options.comment or "#", "%", "`", "---", *(f"\n{start}" for start in blanks))
    return any(_contains(data, sign.encode()) for sign in signs)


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


def _without_comments(data: bytes, layout: Layout, options: ReadOptions) -> tuple[bytes, list[str]]:
    """Remove comments, and rows of bare separators or spaces. Also return the comments."""
    mark = layout.separator.encode()
    blank = rb'(?:[ \t]|""|%b)++' % re.escape(mark)
    unwanted = rb"\n(?:%b|[ \t]*+(?P<comment>%b))(?=\n|\Z)" % (blank, comment_pattern(options))
    comments: list[str] = []
    if not re.search(unwanted, data):
        return data, comments

    def keep_quoted(match: re.Match[bytes]) -> bytes:
        if match["comment"] is not None:
            comments.append(match["comment"].decode())
        return match[0] if match[0].startswith(b'"') else b""

    either = unwanted + b"|" + _quoted_field(layout.separator) if b'"' in data else unwanted
    return re.sub(either, keep_quoted, data), comments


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
