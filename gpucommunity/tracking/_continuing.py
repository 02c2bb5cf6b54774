"""Which of the rows that continue a history are new, which it has had, and which come too late."""

from typing import NamedTuple

import numpy as np

from ..errors import InputError
from ..report import counted
from ._history import History
from ._rows import Late, TimedRows

_NEARLY_ALL = 0.9
"""Rows that repeat this share of a moment's are a corrected copy of them, and not the rest."""


class Joined(NamedTuple):
    rows: TimedRows
    """All from the start of the history's last window on."""
    n_repeated: int
    n_late: int


def join(history: History, rows: TimedRows, late: Late) -> Joined:
    """Only the last window is still open, so any other must have had all its rows already."""
    kept, rows = rows.with_earlier(history._open)
    windows = history._windows
    starts, ends = windows.bounds(kept.times)
    is_old = rows.times < starts[-1]
    is_repeated = _repeats(rows, kept, history)
    if is_repeated.any() and _fills_as_before(rows, starts[:-1], ends[:-1], history):
        is_repeated |= is_old
    is_late = ~is_repeated & (is_old | (rows.times < ends[:-1].max(initial=starts[0])))
    if is_late.any() and late == "error":
        raise InputError(
            f"{counted(is_late.sum(), 'row falls', 'rows fall')} in windows that the history has "
            f"closed, the first at {windows.clock.text(rows.times[is_late][0])}, and they are not "
            "the rows that it had; leave them out with late='drop' (--late drop), or track the "
            "whole log afresh"
        )
    new = rows.where(~is_repeated & ~is_late)
    return Joined(kept + new, int(is_repeated.sum()), int(is_late.sum()))


def _repeats(rows: TimedRows, kept: TimedRows, history: History) -> np.ndarray:
    """Return the rows that are given again: where the two overlap in time, one holds the other."""
    is_repeated = np.zeros(len(rows), bool)
    if len(rows) == 0:
        return is_repeated
    in_span = (rows.times >= kept.times[0]) & (rows.times <= kept.times[-1])
    kept = kept.where((kept.times >= rows.times[0]) & (kept.times <= rows.times[-1]))
    is_repeated[in_span] = rows.where(in_span).among(kept)
    if is_repeated.sum() in (0, len(kept), in_span.sum()):
        return is_repeated
    # One moment may be cut in two, and a pair may well meet twice in it.
    is_revision = is_repeated.sum() >= _NEARLY_ALL * max(len(kept), in_span.sum())
    if rows.times[0] == history._open.times[-1] and not is_revision:
        return np.zeros(len(rows), bool)
    raise InputError(
        "these rows repeat some of the history's last ones and lack others; pass all of them, or "
        f"only those after {history._windows.clock.text(history._open.times[-1])}, or track the "
        "whole log afresh"
    )


def _fills_as_before(
    rows: TimedRows, starts: np.ndarray, ends: np.ndarray, history: History
) -> bool:
    """Whether the closed windows get the counts that they had, or fewer where the rows begin."""
    now, before = rows.counts(starts, ends), history._row_counts[:-1]
    fits = np.where(starts < rows.times[0], now <= before, now == before)
    return bool(fits.all()) and rows.times[0] >= history._windows.origin
