"""A text file's columns, as text, parsed by Arrow or cuDF."""

import csv
import io
import re
from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from ...backend import PANDAS, Series
from ...errors import InputError
from ...storage import arrow_reader
from .._ids import is_blank
from ._layout import WHITESPACE, Layout, find_layout
from ._options import ReadOptions
from ._tidying import tidy

_BLOCK_BYTES = 2**24  # also the longest row


class TextTable:
    """UTF-8 text whose layout has been found, and from which comments have been taken."""

    def __init__(self, data: bytes, options: ReadOptions) -> None:
        if b"\r" in data:
            data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        self.options, self.layout = options, find_layout(data, options)
        self._data, self._start, self.comments = tidy(data, self.layout, options)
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
        n_open = not data.endswith(b"\n")
        if self._has_quotes and table.num_rows < data.count(b"\n", self._start) + n_open:
            _check_quotes(data[self._start :], layout)
        return table.columns if self._is_bare else [*map(_trimmed, table.columns)]

    def cudf_columns(self, chosen: Iterable[int]) -> list[Series] | None:
        """As `columns`, for a large file without quotes, padding or gaps. For any other, None."""
        data, layout = self._data, self.layout
        row_bytes = 1 + np.mean([len(" ".join(row)) for row in layout.body.sample] or np.inf)
        frames = self.options.frames_for(int(len(data) / row_bytes)) if self._is_bare else PANDAS
        if frames is PANDAS:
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
        adds_up = n_separators == len(table) * (layout.width - 1)
        is_whole = adds_up and not any(is_blank(table[name]).any() for name in table.columns)
        return [table[str(at)] for at in places] if is_whole else None


def _trimmed(column: pa.ChunkedArray) -> pa.ChunkedArray:
    column = pc.utf8_trim_whitespace(column)
    is_empty = pc.equal(column, "")
    gap = pa.scalar(None, column.type)
    return pc.if_else(is_empty, gap, column) if pc.any(is_empty).as_py() else column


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
