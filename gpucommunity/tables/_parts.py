"""The pieces that a table is made of: a file each, or one table in memory."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import pandas as pd
import pyarrow as pa

from ..backend import PANDAS, Frame, Frames, Series
from ..errors import InputError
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


class FramePart(Part):
    """A pandas or cuDF frame. Unless it holds edges, its index is its first column."""

    def __init__(self, frame: Frame, options: TableOptions) -> None:
        self._frame = frame = with_keys_as_columns(frame, [*frame.index.names], options)
        self.names, self.n_rows, self.callers = [*map(str, frame)], len(frame), frames_of(frame)
        self._has_index = not options.of_edges and frame.index.nlevels == 1
        if self._has_index:
            name = frame.index.name
            self.names.insert(0, "" if name is None or str(name) in self.names else str(name))

    def _column(self, at: int) -> Series:
        at -= self._has_index
        return id_series(self._frame.index if at < 0 else self._frame.iloc[:, at])

    def holds_numbers(self, at: int) -> bool:
        return holds_numbers(self._column(at))

    def load(self, positions: Sequence[int], frames: Frames) -> list[Stored]:
        return [*map(self._column, positions)]


class DaskPart(Part):
    def __init__(self, frame: Any, options: TableOptions) -> None:
        self.frame = with_keys_as_columns(frame, [*frame._meta.index.names], options)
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


class ArrowPart(Part):
    def __init__(self, table: pa.Table) -> None:
        self._table, self.names, self.n_rows = table, table.column_names, len(table)

    def holds_numbers(self, at: int) -> bool:
        return are_numbers(self._table.column(at).drop_null()[:SAMPLE_ROWS].to_pylist())

    def load(self, positions: Sequence[int], frames: Frames) -> list[Stored]:
        return [*map(self._table.column, positions)]


class ListsPart(Part):
    """Columns in any Python collections, whose values keep their types."""

    def __init__(self, columns: Mapping[Any, Any], named: bool = True) -> None:
        self._columns = lists = [*columns.values()]
        are_lists = all(hasattr(c, "__len__") and not isinstance(c, str | Mapping) for c in lists)
        if not are_lists or len({*map(len, lists)}) > 1:
            raise InputError(
                "the dictionary is not a table; map column names to lists of one length"
            )
        self.names, self.named = [*map(str, columns)], named
        self.n_rows = len(lists[0]) if lists else 0

    @classmethod
    def of_rows(cls, rows: Sequence[Any]) -> "ListsPart":
        """Take a dictionary for each row, or lists of one length."""
        if rows and all(isinstance(row, Mapping) for row in rows):
            names = dict.fromkeys(name for row in rows for name in row)
            return cls({name: [row.get(name) for row in rows] for name in names})
        are_lists = all(map(pd.api.types.is_list_like, rows))
        if not are_lists or len({*map(len, rows)}) > 1:
            raise InputError(
                "the list is not a table; give each row as many values, as in pairs or triples"
            )
        return cls(dict(enumerate(zip(*rows, strict=True) if rows else [(), ()])), named=False)

    def holds_numbers(self, at: int) -> bool:
        return holds_numbers(id_series(self._columns[at]))

    def load(self, positions: Sequence[int], frames: Frames) -> list[Stored]:
        return [id_series(self._columns[at]) for at in positions]


def with_keys_as_columns(frame: Frame, levels: list[Any], options: TableOptions) -> Frame:
    """Take an index for columns if it has a name that is wanted, or a group-by's keys."""
    holds_keys = len(levels) > 1 or levels[0] in options.names or fold(levels[0]) in SURE_NAMES
    is_free = None not in levels and not {*levels} & {*frame.columns}
    return frame.reset_index() if holds_keys and is_free else frame
