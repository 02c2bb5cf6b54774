"""The pieces that a table is made of: a file each, or one table in memory."""

import io
import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa

from ..backend import PANDAS, Frame, Frames, Series
from ..errors import EmptyInputError, InputError
from ..storage import arrow_reader
from ._fields import SAMPLE_ROWS, are_numbers, holds_numbers
from ._ids import frames_of, id_series, is_decimal
from ._options import TableOptions
from ._words import SURE_NAMES, fold

Stored: TypeAlias = pa.ChunkedArray | Series
"""A column as its part gives it."""


class Part(ABC):
    names: list[str]
    named = True
    """False if the names only count the columns."""
    n_rows = 0
    """An estimate for a text file, and 0 where it would take work."""
    callers: Frames = PANDAS
    skipped_lines = 0

    @abstractmethod
    def holds_numbers(self, at: int) -> bool: ...

    @abstractmethod
    def load(self, positions: Sequence[int], frames: Frames) -> list[Stored]:
        """Return some columns. A file is parsed by `frames` if that gives what Arrow would."""


class MemoryPart(Part):
    def __init__(self, names: Iterable[Any], column: Callable[[int], Stored]) -> None:
        self.names, self._column = [*map(str, names)], column

    def holds_numbers(self, at: int) -> bool:
        if isinstance(column := self._column(at), pa.ChunkedArray):
            return are_numbers(column.drop_null()[:SAMPLE_ROWS].to_pylist())
        return holds_numbers(column)

    def load(self, positions: Sequence[int], frames: Frames) -> list[Stored]:
        return [*map(self._column, positions)]


def frame_part(frame: Frame, options: TableOptions) -> Part:
    """Unless a pandas or cuDF frame holds edges, its index is its first column."""
    frame = _with_keys_as_columns(frame, [*frame.index.names], options)
    index = "" if frame.index.name in (None, *frame.columns) else frame.index.name
    first = int(not options.of_edges and frame.index.nlevels == 1)
    part = MemoryPart(
        [index] * first + [*frame.columns],
        lambda at: id_series(frame.index if at < first else frame.iloc[:, at - first]),
    )
    part.n_rows, part.callers = len(frame), frames_of(frame)
    return part


def lists_part(columns: Mapping[Any, Any]) -> Part:
    """Take columns in any Python collections, whose values keep their types."""
    lists = [*columns.values()]
    are_lists = all(hasattr(c, "__len__") and not isinstance(c, str | Mapping) for c in lists)
    if not are_lists or len({*map(len, lists)}) > 1:
        raise InputError("the dictionary is not a table; map column names to lists of one length")
    return MemoryPart(columns, lambda at: id_series(lists[at]))


def rows_part(rows: Any) -> Part:
    """Take a dictionary for each row, lists of one length, or an array."""
    if len(rows) and all(isinstance(row, Mapping) for row in rows):
        names = dict.fromkeys(name for row in rows for name in row)
        return lists_part({name: [row.get(name) for row in rows] for name in names})
    if not isinstance(rows, np.ndarray):
        rows = np.array(rows or np.empty((0, 2)), dtype=object)
    if rows.ndim != 2:
        raise InputError("the list is no table; pass rows of one length, such as pairs or triples")
    part = lists_part(dict(enumerate(np.asarray(rows).T)))
    part.named, part.n_rows = False, len(rows)
    return part


def json_part(data: bytes) -> Part:
    """Take one object a line, which Arrow reads, or any other lines or list of rows."""
    from pyarrow.json import ParseOptions, read_json

    if not data or data.isspace():
        raise EmptyInputError("the file has no rows; check how it was written")
    lines = filter(bytes.strip, io.BytesIO(data))
    try:
        rows = [*map(json.loads, islice(lines, SAMPLE_ROWS))]
    except ValueError:
        if not isinstance(rows := json.loads(data), list):
            raise InputError("the JSON is no list of rows; write one object a line") from None
        return rows_part(rows)
    if all(isinstance(row, dict) for row in rows):
        # Left alone, Arrow makes dates of some text, and floats of the largest integers.
        pairs = [pair for row in rows for pair in row.items()]
        fixed = {key: pa.uint64() for key, v in pairs if isinstance(v, int) and v >= 2**63}
        fixed |= {key: pa.string() for key, v in pairs if isinstance(v, str)}
        with suppress(pa.ArrowInvalid):  # such as a key with values of several types
            table = read_json(arrow_reader(data), None, ParseOptions(pa.schema(fixed)))
            in_order = [*dict(pairs) | dict.fromkeys(table.column_names)]
            return MemoryPart(in_order, table.select(in_order).column)
    first, *others = *rows, *map(json.loads, lines)
    is_one_list = isinstance(first, list) and all(isinstance(row, dict | list) for row in first)
    return rows_part(first if is_one_list and not others else [first, *others])


class DaskPart(Part):
    def __init__(self, frame: Any, options: TableOptions) -> None:
        self.frame = _with_keys_as_columns(frame, [*frame._meta.index.names], options)
        self.names, self.callers = [*map(str, self.frame.columns)], frames_of(frame._meta)

    def holds_numbers(self, at: int) -> bool:
        column = self.frame._meta.iloc[:, at]
        if column.dtype.kind in "iuf" or is_decimal(column):
            return True
        first = self.frame[column.name].partitions[0]  # as text, if it was read so to keep 007
        return holds_numbers(first.map_partitions(_head, meta=column).compute())

    def load(self, positions: Sequence[int], frames: Frames) -> list[Stored]:
        labels = [self.frame.columns[at] for at in positions]
        table = self.frame[labels].compute()
        return [id_series(table[label]) for label in labels]


def _head(column: Series) -> Series:
    return column.dropna().iloc[:SAMPLE_ROWS]


def _with_keys_as_columns(frame: Frame, levels: list[Any], options: TableOptions) -> Frame:
    """Take an index for columns if it has a name that is wanted, or a group-by's keys."""
    is_wanted = not options.of_edges or levels[0] in options.names or fold(levels[0]) in SURE_NAMES
    is_free = None not in levels and not {*levels} & {*frame.columns}
    return frame.reset_index() if is_free and (is_wanted or len(levels) > 1) else frame
