"""A text file's columns, as text, parsed by Arrow or cuDF."""

import csv
import io
import re
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from ...backend import PANDAS, Frames, Series
from ...errors import InputError
from ...storage import arrow_reader
from .._fields import SAMPLE_ROWS, are_numbers
from .._ids import is_blank
from .._options import TableOptions
from .._parts import Part, Stored
from . import _strays
from ._layout import WHITESPACE, Layout, find_layout

_BLOCK_BYTES = 2**24  # also the longest row


class TextFile(Part):
    """UTF-8 text whose layout has been found, and from which comments have been taken."""

    def __init__(self, data: bytes, options: TableOptions, layout: Layout | None = None) -> None:
        if b"\r" in data:
            data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        self.layout = layout = layout or find_layout(data, options)
        self.names, self.named, self._options = layout.names, layout.named, options
        self._data, self._start, comments = _strays.tidy(data, layout, options)
        self.skipped_lines = len(layout.above) + len(comments)
        if options.comment is None:
            may_be_rows = not layout.named and options.skip_lines is None
            _strays.refuse_rows_among(layout.above * may_be_rows + comments, layout)
        self._has_quotes, has_spaces = (self._data.find(b, self._start) >= 0 for b in (b'"', b" "))
        self.starts_quoted = self._data.startswith(b'"', self._start)
        is_padded = has_spaces and layout.separator != WHITESPACE
        self._is_bare = not (self._has_quotes or is_padded) and self._data.isascii()
        row_bytes = 1 + np.mean([len(" ".join(row)) for row in layout.body.sample] or np.inf)
        self.n_rows = int(len(data) / row_bytes)

    def holds_numbers(self, at: int) -> bool:
        sample = [row[at] for row in self.layout.body.sample if row[at]]
        return are_numbers(sample or self._by_arrow([at])[0].drop_null()[:SAMPLE_ROWS].to_pylist())

    def load(self, positions: Sequence[int], frames: Frames) -> list[Stored]:
        if frames is not PANDAS and self._is_bare and (found := self._by_cudf(positions, frames)):
            return found
        columns = self._by_arrow(positions)
        if self._options.comment == "":
            return columns
        names = [self.names[at] for at in positions]
        headers = _strays.find_headers(columns, names, self.layout, self._options.of_edges)
        if len(headers) == 0:
            return columns
        self.skipped_lines += len(headers)
        is_row = ~np.isin(np.arange(len(columns[0])), headers)
        return [column.filter(is_row) for column in columns]

    def _by_arrow(self, positions: Sequence[int]) -> list[pa.ChunkedArray]:
        try:
            table = self._parse(positions)
        except pa.ArrowInvalid as error:
            if self._has_quotes and (line := self._line_of_open_quote()):
                return self._unquoted(positions, line)
            if not (ragged := re.search(r"Expected \d+ columns, got (\d+): (.*)", str(error))):
                raise
            raise InputError(
                f"the line {ragged[2][:60]!r} has {ragged[1]} fields and the first row has "
                f"{self.layout.width}; fix it, or pass separator= (--separator), comment= "
                "(--comment) or skip_lines= (--skip-lines)"
            ) from None
        n_open = not self._data.endswith(b"\n")
        joins_lines = (
            self._has_quotes and len(table) < self._data.count(b"\n", self._start) + n_open
        )
        if joins_lines and (found := self._unquoted(positions, self._line_of_open_quote())):
            return found
        return table.columns if self._is_bare else [*map(_trimmed, table.columns)]

    def _parse(self, positions: Sequence[int], quoted: bool = True) -> pa.Table:
        names = [str(at) for at in range(self.layout.width)]
        # No Python object may go to Arrow's threads, not even a handler: see `arrow_reader`.
        return pyarrow.csv.read_csv(
            arrow_reader(memoryview(self._data)[self._start :] or b"\n"),
            pyarrow.csv.ReadOptions(column_names=names, block_size=_BLOCK_BYTES),
            pyarrow.csv.ParseOptions(
                delimiter=self.layout.separator,
                quote_char=quoted and '"',
                newlines_in_values=quoted and self._has_quotes,
            ),
            pyarrow.csv.ConvertOptions(
                check_utf8=False,
                column_types=dict.fromkeys(names, pa.large_string()),
                null_values=[""],
                strings_can_be_null=True,
                include_columns=[names[self.layout.places[at]] for at in positions],
            ),
        )

    def _unquoted(self, positions: Sequence[int], open_line: str | None) -> list[pa.ChunkedArray]:
        """Most writers of TSV quote nothing. If each line is a whole row, no quote joins lines."""
        if self.layout.separator in "\t|":
            with suppress(pa.ArrowInvalid):
                fields = map(_trimmed, self._parse(positions, quoted=False).columns)
                columns = (pc.replace_substring_regex(c, '^"(.*)"$', r"\1") for c in fields)
                return [_trimmed(pc.replace_substring(c, '""', '"')) for c in columns]
        if open_line:
            raise InputError(
                f"a quote in the line {open_line[:60]!r} does not close its field; close or "
                "remove it"
            )
        return []

    def _line_of_open_quote(self) -> str | None:
        """Arrow lets a quote that is never closed swallow the rows after it."""
        data = self._data[self._start :]
        lines = io.TextIOWrapper(io.BytesIO(data), "utf-8")
        reader, lines_read = csv.reader(lines, delimiter=self.layout.separator, strict=True), 0
        try:
            for _ in reader:
                lines_read = reader.line_num
        except csv.Error:
            return data.split(b"\n", lines_read + 1)[lines_read].decode()
        return None

    def _by_cudf(self, positions: Sequence[int], frames: Frames) -> list[Series] | None:
        """Return None unless each row is whole, and none may be a header."""
        data, layout = self._data[self._start :], self.layout
        mark, places = layout.separator.encode(), [layout.places[at] for at in positions]
        # cuDF takes the width from the first row, and can write out of bounds if that is wrong.
        if io.BytesIO(data).readline().count(mark) != layout.width - 1:
            return None
        table = frames.module.read_csv(
            io.BytesIO(data),
            sep=layout.separator,
            names=[str(at) for at in range(layout.width)],
            usecols=sorted({*places, layout.width - 1}),
            dtype="str",
            na_filter=False,
        )
        columns = [table[str(at)] for at in places]
        # It takes ragged rows. If none is short, and the separators add up, none is long.
        adds_up = data.count(mark) == len(table) * (layout.width - 1)
        is_whole = adds_up and not any(is_blank(table[name]).any() for name in table.columns)
        is_clean = is_whole and not columns[0].str.lower().isin(_strays.header_words(layout)).any()
        return columns if is_clean else None


def _trimmed(column: pa.ChunkedArray) -> pa.ChunkedArray:
    column = pc.utf8_trim_whitespace(column)
    is_empty = pc.equal(column, "")
    gap = pa.scalar(None, column.type)
    return pc.if_else(is_empty, gap, column) if pc.any(is_empty).as_py() else column
