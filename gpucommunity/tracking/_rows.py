"""A log's rows in order of time, and joining tomorrow's to those that a history kept."""

from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd

from ..backend import PANDAS, Array, device_of, to_host
from ..errors import InputError
from ..graph import EdgeLog, Graph, ReadReport, VertexIndex, listing, unite

Late: TypeAlias = Literal["error", "drop"]


@dataclass(frozen=True, eq=False)
class TimedRows:
    log: EdgeLog
    """With no gaps."""
    times: np.ndarray
    """Sorted, and on the host."""

    @classmethod
    def in_order(cls, log: EdgeLog, positions: np.ndarray, times: np.ndarray) -> "TimedRows":
        """Return the rows at some positions, given their times."""
        order = np.argsort(times, kind="stable")
        rows = device_of(log.source).asarray(positions[order])
        return cls(replace(log._of(rows), time=None), times[order])

    def __len__(self) -> int:
        return len(self.times)

    def between(self, start: float, end: float | None = None) -> "TimedRows":
        stop = None if end is None else int(self.times.searchsorted(end))
        return self.where(slice(int(self.times.searchsorted(start)), stop))

    def where(self, rows: slice | np.ndarray) -> "TimedRows":
        there = rows if isinstance(rows, slice) else device_of(self.log.source).asarray(rows)
        return TimedRows(self.log._of(there), self.times[rows])

    def counts(self, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """Return how many of the input's rows lie in each span."""
        before = [self.times.searchsorted(bounds) for bounds in (starts, ends)]
        if self.log.repeats is not None:
            before = [*np.r_[0, to_host(self.log.repeats).cumsum()][before]]
        return before[1] - before[0]

    def graph(self) -> Graph:
        return self.log._compacted().graph()

    def to_save(self) -> dict[str, pd.DataFrame]:
        """Return the rows, whose ends are row numbers of a table of their vertices."""
        log = self.log._compacted()
        is_listed = np.zeros(len(log.index), bool)
        for codes in log.listed:
            is_listed[to_host(codes)] = True
        vertices = PANDAS.adopt(log.index.table({"listed": is_listed}))
        return {"open_vertices": vertices, "open_rows": TimedRows(log, self.times)._table()}

    @classmethod
    def from_saved(
        cls, tables: dict[str, pd.DataFrame], report: ReadReport, directed: bool
    ) -> "TimedRows":
        vertices = tables["open_vertices"]
        index, listed = VertexIndex.from_table(vertices), np.flatnonzero(vertices["listed"])
        nothing = np.empty(0, np.int32)
        log = EdgeLog(index, nothing, nothing, None, None, None, [listed], directed, report)
        return cls._from_table(tables["open_rows"], log)

    def with_earlier(self, kept: "TimedRows") -> tuple["TimedRows", "TimedRows"]:
        """Return the kept rows and these, numbered as if they had been read together."""
        theirs, ours = kept.log.index.sides, self.log.index.sides
        if theirs != ours:
            raise InputError(
                f"the earlier rows had the sides ({listing(theirs)}) and these have "
                f"({listing(ours)}); read both with the same columns and bipartite= (--bipartite)"
            )
        codes, index = unite(kept.log.index, self.log.index)
        home = device_of(self.log.source)
        old, new = map(home.asarray, codes)
        listed = [old[home.asarray(part)] for part in kept.log.listed]
        log = replace(self.log, index=index, listed=listed + [new[p] for p in self.log.listed])

        def renumbered(rows: TimedRows, codes: Array) -> TimedRows:
            table, codes = rows._table(), to_host(codes)
            ends = {end: codes[table[end]] for end in ("source", "destination")}
            return TimedRows._from_table(table.assign(**ends), log)

        return renumbered(kept, old), renumbered(self, new)

    def __add__(self, other: "TimedRows") -> "TimedRows":
        table = pd.concat([rows._table() for rows in (self, other) if len(rows)], ignore_index=True)
        return self._from_table(table.sort_values("time", kind="stable"), self.log)

    def among(self, others: "TimedRows") -> np.ndarray:
        """Return which rows are also among the others, each of which stands for one at most."""
        ours, theirs = (
            table.assign(copy=table.groupby([*table]).cumcount())
            for table in (self._table(), others._table())
        )
        return pd.MultiIndex.from_frame(ours).isin(pd.MultiIndex.from_frame(theirs))

    def _table(self) -> pd.DataFrame:
        log = self.log
        repeats = np.ones(len(self), np.int64) if log.repeats is None else log.repeats
        weight = repeats.astype(np.float64) if log.weight is None else log.weight
        ends = {"source": log.source, "destination": log.destination}
        return PANDAS.table({"time": self.times, **ends, "weight": weight, "repeats": repeats})

    @classmethod
    def _from_table(cls, table: pd.DataFrame, like: EdgeLog) -> "TimedRows":
        home, names = device_of(like.source), ("source", "destination", "weight", "repeats")
        columns = {name: home.asarray(table[name].to_numpy(copy=True)) for name in names}
        return cls(replace(like, **columns), table["time"].to_numpy(copy=True))
