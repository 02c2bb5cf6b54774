"""From a caller's log to its complete rows in order of time."""

import inspect
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from ..backend import PANDAS, count_true, to_host
from ..errors import EmptyInputError, InputError
from ..graph import EdgeLog, Graph, read_graph, read_log
from ..report import counted
from ._history import History
from ._rows import TimedRows
from ._times import Clock, read_times, without_gaps
from ._windows import Length


def read_rows(log: Any, time: Any, reading: dict[str, Any], earlier: History | None) -> EdgeLog:
    """Return the rows, read as the earlier ones were unless `reading` says otherwise."""
    if unknown := reading.keys() - {*inspect.signature(read_graph).parameters} - {"data"}:
        raise TypeError(f"track() got an unexpected keyword argument {min(unknown)!r}")
    if isinstance(log, Graph):
        raise InputError("a Graph has lost its rows' times; pass track the table or file itself")
    if earlier is not None:
        like = earlier.input
        reading = {"like": like, "missing": like.missing} | reading
        reading["directed"] = reading.get("directed") or earlier.summary["directed"]
        if getattr(log, "shape", None) == (0, 0):
            raise EmptyInputError
    return read_log(log, time, **reading)


def in_time_order(
    log: EdgeLog, window: Length, format: str | None, zone: Any, earlier: History | None
) -> tuple[TimedRows, Clock, dict[str, int]]:
    """Return the rows that are complete, how their times were read, and a count of the others."""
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
    held = earlier._windows.clock if earlier else None
    times, clock = read_times(column, bool(window.unit), format, zone, held)
    rows = TimedRows.in_order(log, column.index.to_numpy(), times)
    return rows, clock, {"incomplete_rows": log._count() - rows.log._count()}


def input_facts(log: EdgeLog) -> dict[str, Any]:
    """Return the `ReadReport` of the whole log, as plain values."""
    sides = {name: count_true(log.index.side_of == at) for at, name in enumerate(log.index.sides)}
    return asdict(replace(log.report, rows=log._count(), sides=sides))
