"""From a caller's log to its complete rows in order of time."""

import inspect
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..backend import PANDAS, count_true, device_of, to_host
from ..errors import EmptyInputError, InputError
from ..graph import (
    RECORD_OPTIONS,
    EdgeLog,
    Graph,
    ReadReport,
    RecordLog,
    listing,
    read_graph,
    read_log,
)
from ..graph.records import spelled
from ..report import counted
from ._digests import digests_of
from ._rows import TimedRows
from ._state import State
from ._times import Clock, read_times, without_gaps
from ._windows import Length

_READING = {*inspect.signature(read_graph).parameters, *RECORD_OPTIONS} - {"data"}


class Batch(NamedTuple):
    """An input's complete rows, in order of time."""

    rows: TimedRows
    digests: pd.DataFrame
    places: np.ndarray
    """In the input."""

    def since(self, time: float) -> "Batch":
        later = slice(self.rows.times.searchsorted(time), None)
        return Batch(self.rows.where(later), self.digests.iloc[later], self.places[later])


def read_rows(
    log: Any, time: Any, key: list[Any], reading: dict[str, Any], earlier: State | None
) -> EdgeLog:
    """Return the rows, read as the earlier ones were unless `reading` says otherwise."""
    if unknown := reading.keys() - _READING:
        raise TypeError(f"track() got an unexpected keyword argument {min(unknown)!r}")
    if isinstance(log, Graph):
        raise InputError("a Graph has lost its rows' times; pass track the table or file itself")
    if earlier is not None:
        like = earlier.report
        reading = {"like": like, "missing": like.missing} | reading
        reading["directed"] = reading.get("directed") or earlier.facts["directed"]
        if getattr(log, "shape", ())[1:] == (0,):  # a table made of no rows has no columns
            raise EmptyInputError
    edges = read_log(log, time, extra=key, **reading)
    if earlier and (sides := (*earlier.report.sides,)) != edges.index.sides:
        raise InputError(
            f"the earlier rows had the sides ({listing(sides)}) and these have "
            f"({listing(edges.index.sides)}); read both with the same columns and bipartite= "
            "(--bipartite)"
        )
    if earlier and _linking(earlier.report) != _linking(edges.report):
        raise InputError(
            "the earlier rows were linked by other columns; omit entity= (--entity) and via= "
            "(--via), or track the log afresh"
        )
    return edges


def _linking(report: ReadReport) -> list[str]:
    return report.records["via"] if report.records else []


def in_time_order(
    log: EdgeLog,
    window: Length,
    earlier: State | None,
    format: str | None = None,
    zone: Any = None,
    assume_utc: bool = False,
    key: Sequence[Any] = (),
    time: Any = None,
) -> tuple[Batch, Clock]:
    """Return the rows that are complete, and how their times were read.

    `key` names the log's extra columns. If `time` is one, it counts as it is read.
    """
    column = without_gaps(PANDAS.adopt(log.time))
    if len(column) < len(log) and log.report.missing == "error":
        first = np.setdiff1d(np.arange(len(column) + 1), column.index)[0]
        raise InputError(
            f"{counted(len(log) - len(column), 'row has', 'rows have')} no time, first row "
            f"{first + 1:,} of the data; fill the gaps, or drop those rows with missing='drop' "
            "(--missing drop)"
        )
    is_whole = (log.source >= 0) & (log.destination >= 0)
    if log.weight is not None:
        is_whole &= log.weight == log.weight
    if len(column := column[to_host(is_whole)[column.index]]) == 0:
        raise EmptyInputError("the log has no complete row; check it")
    held = earlier.windows.clock if earlier else None
    times, clock = read_times(column, bool(window.unit), format, zone, held, assume_utc)
    order = np.argsort(times, kind="stable")
    times, places = times[order], column.index.to_numpy()[order]
    keys = [
        _key_text(pd.Series(times) if name == str(time) else column.iloc[places], name, places)
        for name, column in zip(map(str, key), map(PANDAS.adopt, log.extra), strict=True)
    ]
    log = replace(log._of(device_of(log.source).asarray(places)), time=None, extra=())
    if isinstance(log, RecordLog):
        log = replace(
            log, values={name: spelled(each, name, "via") for name, each in log.values.items()}
        )
    rows = TimedRows(log, times)
    return Batch(rows, digests_of(rows, keys), places), clock


def _key_text(column: pd.Series, name: str, places: np.ndarray) -> pd.Series:
    text = spelled(column, name, "key")
    if (is_gap := (text == "").to_numpy(bool)).any():
        raise InputError(
            f"{counted(is_gap.sum(), 'row has', 'rows have')} no key= (--key), first row "
            f"{places[is_gap].min() + 1:,} of the data; fill the gaps"
        )
    return text


def input_facts(log: EdgeLog) -> dict[str, Any]:
    """Return the `ReadReport` of the whole log, as plain values."""
    sides = {name: count_true(log.index.side_of == at) for at, name in enumerate(log.index.sides)}
    return asdict(replace(log.report, rows=log._count(), sides=sides))
