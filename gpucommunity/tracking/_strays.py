"""Refusing a time that would close many windows by mistake, and make every later row late."""

from time import time_ns
from typing import Any

import numpy as np

from ..errors import InputError
from ..report import counted
from ._times import Clock
from ._windows import Windows, read_time

_HOUR = 3600 * 10**6
_CLOCK_ERROR, _FURTHEST_EAST = _HOUR, 14 * _HOUR
_LONG_IN_STEPS, _NEVER_LONG = 30, 7 * 24 * _HOUR
_REMEDY = "mend the time or, if it is right, pass until= (--until) at or after the last row"


def refuse_strays(times: np.ndarray, last: float | None, windows: Windows, remember: int) -> None:
    """`last` is the latest time that came before these."""
    clock = windows.clock
    now = time_ns() // 1000 + _CLOCK_ERROR + (0 if clock.zone else _FURTHEST_EAST)
    if clock.has_dates and times[-1] > now:
        raise InputError(f"a row at {clock.text(times[-1])} lies in the future; {_REMEDY}")
    if last is not None:
        times = np.append(last, times[times > last])
    longest = max(remember, _LONG_IN_STEPS) * windows.step.least + windows.window.least
    if (is_long := np.diff(times) > max(longest, _NEVER_LONG * clock.has_dates)).any():
        before, after = map(clock.text, times[is_long.argmax() :][:2])
        raise InputError(f"the row at {after} comes after a long gap, from {before}; {_REMEDY}")


def refuse_after(until: Any, times: np.ndarray, clock: Clock) -> None:
    limit = read_time("until= (--until)", until, clock)
    if n_rows := (times > limit).sum():
        raise InputError(
            f"{counted(n_rows, 'row lies', 'rows lie')} past until= (--until), which is "
            f"{clock.text(limit)}, the last at {clock.text(times[-1])}; mend either"
        )
