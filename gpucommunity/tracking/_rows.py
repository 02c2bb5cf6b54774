"""A log's rows in order of time, and joining tomorrow's to those that a history kept."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ..backend import PANDAS, Array, device_of, to_host
from ..graph import EdgeLog, Graph, ReadReport, RecordLog, VertexIndex, unite

OPEN_TABLES = ("open_vertices", "open_rows")
_COLUMNS = ("source", "destination", "weight", "repeats")
_VALUE = "via "


@dataclass(frozen=True, eq=False)
class TimedRows:
    log: EdgeLog
    """With no gaps."""
    times: np.ndarray
    """Sorted, and on the host."""

    def __len__(self) -> int:
        return len(self.times)

    @property
    def values(self) -> dict[str, pd.Series]:
        """The columns that link records, as text. Edges have none."""
        return self.log.values if isinstance(self.log, RecordLog) else {}

    def between(self, start: float, end: float | None = None) -> "TimedRows":
        stop = None if end is None else int(self.times.searchsorted(end))
        return self.where(slice(int(self.times.searchsorted(start)), stop))

    def where(self, rows: slice | np.ndarray) -> "TimedRows":
        there = rows if isinstance(rows, slice) else device_of(self.log.source).asarray(rows)
        return TimedRows(self.log._of(there), self.times[rows])

    def count(self) -> int:
        """Return how many of the input's rows these stand for."""
        return self.log._count()

    def graph(self) -> Graph:
        return self.log._compacted().graph()

    def to_save(self) -> dict[str, pd.DataFrame]:
        """Return the rows, whose ends are row numbers of a table of their vertices."""
        log = self.log._compacted()
        is_listed = np.zeros(len(log.index), bool)
        for codes in log.listed:
            is_listed[to_host(codes)] = True
        vertices = PANDAS.adopt(log.index.table({"listed": is_listed}))
        return dict(zip(OPEN_TABLES, (vertices, TimedRows(log, self.times)._table()), strict=True))

    @classmethod
    def from_saved(
        cls, tables: dict[str, pd.DataFrame], report: ReadReport, directed: bool
    ) -> "TimedRows":
        vertices, rows = (tables[name] for name in OPEN_TABLES)
        index, listed = VertexIndex.from_table(vertices), np.flatnonzero(vertices["listed"])
        nothing = np.empty(0, np.int32)
        kind = partial(RecordLog, values={}) if report.records else EdgeLog
        log = kind(index, nothing, nothing, None, None, None, [listed], directed, report)
        return cls._from_table(rows, log)

    def after(self, kept: "TimedRows") -> "TimedRows":
        """Return the kept rows and these, numbered as if they had been read together."""
        codes, index = unite(kept.log.index, self.log.index)
        home = device_of(self.log.source)
        old, new = map(home.asarray, codes)
        listed = [old[home.asarray(part)] for part in kept.log.listed]
        log = replace(self.log, index=index, listed=listed + [new[p] for p in self.log.listed])
        parts = [rows._table(codes) for rows, codes in ((kept, old), (self, new)) if len(rows)]
        table = pd.concat(parts, ignore_index=True).sort_values("time", kind="stable")
        return self._from_table(table, log)

    def _table(self, codes: Array | None = None) -> pd.DataFrame:
        log = self.log
        repeats = np.ones(len(self), np.int64) if log.repeats is None else log.repeats
        weight = repeats.astype(np.float64) if log.weight is None else log.weight
        ends = [to_host(end) for end in (log.source, log.destination)]
        ends = ends if codes is None else [to_host(codes)[end] for end in ends]
        columns: dict[str, Any] = dict(zip(_COLUMNS, [*ends, weight, repeats], strict=True))
        columns |= {_VALUE + name: column for name, column in self.values.items()}
        return PANDAS.table({"time": self.times, **columns})

    @classmethod
    def _from_table(cls, table: pd.DataFrame, like: EdgeLog) -> "TimedRows":
        home = device_of(like.source)
        columns = {name: home.asarray(table[name].to_numpy(copy=True)) for name in _COLUMNS}
        if like.report.records:
            columns["values"] = {name: table[_VALUE + name] for name in like.report.records["via"]}
        return cls(replace(like, **columns), table["time"].to_numpy(copy=True))
