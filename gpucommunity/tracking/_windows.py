"""Where a log's windows begin and end."""

import math
import re
from contextlib import suppress
from dataclasses import asdict, dataclass
from datetime import timedelta
from fractions import Fraction
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..errors import InputError
from ._times import Clock, microseconds

MOST_WINDOWS = 100_000

_DAY = 86_400 * 10**6
_LONGEST = 1000 * 365 * _DAY
_SPELLINGS = {
    ("ms", 1000): "ms|milliseconds?",
    ("s", 10**6): "s|secs?|seconds?",
    ("min", 60 * 10**6): "(?-i:m)|mins?|minutes?",
    ("h", 3600 * 10**6): "h|hrs?|hours?",
    ("D", _DAY): "d|days?",
    ("W", 7 * _DAY): "w|weeks?",
    ("mo", 28 * _DAY): "(?-i:MS?|ME)|mo|months?",
    ("Y", 365 * _DAY): "ys?|years?",
}
_MONTHS_IN, _DAYS_IN = {"mo": 1, "Y": 12}, {"D": 1, "W": 7}


class Length(NamedTuple):
    """So many units of time or, without a unit, of whatever the log counts in."""

    amount: float
    unit: str = ""
    least: float = 0
    """The least that it spans, in the numbers that stand for times."""

    @classmethod
    def of(cls, name: str, given: Any) -> "Length":
        length = None
        if isinstance(given, timedelta | np.timedelta64):
            length = cls._parse(f"{pd.Timedelta(given) / pd.Timedelta(1, 'ms'):f}ms", exact=False)
        elif isinstance(given, Real | str) and not isinstance(given, bool):
            length = cls._parse(str(given).strip())
        if length is None or not 0 < length.least < (_LONGEST if length.unit else 2**62):
            raise InputError(
                f"{name}= (--{name}) is {given!r}; pass a length such as 30min, 1h, 7D, 1W or "
                "1mo, or a positive number in the units of the times"
            )
        return length

    @classmethod
    def _parse(cls, text: str, exact: bool = True) -> "Length | None":
        with suppress(ValueError, OverflowError):
            return cls(amount := _whole_if_so(float(text)), "", amount)
        # From the longest unit, so that MS is a month, as in pandas.
        for (unit, size), spelling in reversed(_SPELLINGS.items()):
            if found := re.fullmatch(rf"(?i)(\d+\.?\d*)? ?(?:{spelling})", text):
                amount = _whole_if_so(float(found[1] or 1))
                if exact and isinstance(amount, int):
                    return cls(amount, unit, amount * size)
                return None if unit in _MONTHS_IN else cls._in_largest_unit(round(amount * size))
        return None

    @classmethod
    def _in_largest_unit(cls, span: int) -> "Length | None":
        units = [(u, size) for u, size in _SPELLINGS if size <= _DAY and span % size == 0]
        return cls(span // units[-1][1], units[-1][0], span) if units else None

    @property
    def follows_calendar(self) -> bool:
        """Such a length ends at the same hour on the clock, also if the clocks change."""
        return self.unit in (*_MONTHS_IN, *_DAYS_IN)

    def __str__(self) -> str:
        return f"{self.amount}{self.unit}"


@dataclass(frozen=True)
class Windows:
    """Each holds its start and not its end."""

    clock: Clock
    window: Length
    step: Length
    origin: float

    @classmethod
    def over(
        cls, times: np.ndarray, clock: Clock, window: Length, step: Length, start: Any
    ) -> "Windows":
        """Begin at `start`, or at the last round time before the first of the sorted `times`."""
        first = times[0].item()
        origin = (
            _round_down(first, step, clock)
            if start is None
            else read_time("start= (--start)", start, clock)
        )
        return cls(clock, window, step, origin)

    @classmethod
    def from_summary(cls, summary: dict[str, Any]) -> "Windows":
        window, step = (Length.of(name, summary[name]) for name in ("window", "step"))
        return cls(Clock(**summary["clock"]), window, step, summary["origin"])

    def summary(self) -> dict[str, Any]:
        lengths = {"window": str(self.window), "step": str(self.step)}
        return lengths | {"origin": self.origin, "clock": asdict(self.clock)}

    def bounds(self, times: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the starts and ends of the windows, up to the first that holds the last row."""
        last = times[-1].item() if len(times) else self.origin
        if (count := max(last - self.origin, 0) // self.step.least + 2) > MOST_WINDOWS:
            raise InputError(
                f"the times from {self.clock.text(self.origin)} to {self.clock.text(last)} make "
                f"over {MOST_WINDOWS:,} windows; mend any stray time, or pass a longer step= "
                "(--step) or a later start= (--start)"
            )
        starts, ends = self.first(int(count))
        is_wanted = np.r_[True, ends[:-1] <= last]
        held = np.flatnonzero(is_wanted & (times.searchsorted(ends) > times.searchsorted(starts)))
        if len(held) == 0:
            raise InputError(
                f"no window from {self.clock.text(self.origin)} on holds a row; check start= "
                "(--start), window= (--window) and step= (--step)"
            )
        return starts[: held[-1] + 1], ends[: held[-1] + 1]

    def first(self, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the starts and ends of so many windows."""
        starts = self._later(np.full(count + 1, self.origin), self.step, np.arange(count + 1))
        if self.window == self.step:
            return starts[:-1], starts[1:]
        return starts[:-1], self._later(starts[:-1], self.window, np.ones(count))

    def first_to_hold(self, time: float) -> float:
        """Return the start of the first window that ends after a time."""
        starts, ends = self.first(int(max(time - self.origin, 0) // self.step.least) + 3)
        return starts[ends.searchsorted(time, "right")].item()

    def _later(self, times: np.ndarray, length: Length, multiples: np.ndarray) -> np.ndarray:
        multiples = multiples.astype(np.int64)
        if isinstance(self.origin + length.least, float):
            # In floats, three steps of 0.1 would end just after the time 0.3.
            pairs, size = zip(times.tolist(), multiples.tolist(), strict=True), _exact(length.least)
            return np.array([float(_exact(time) + n * size) for time, n in pairs])
        if not length.follows_calendar:
            return times + multiples * length.least
        dates = self.clock.shown(times).tz_localize(None)
        if length.unit in _DAYS_IN:
            return _in_zone(dates + (multiples * length.least).view("timedelta64[us]"), self.clock)
        months = multiples * length.amount * _MONTHS_IN[length.unit]
        moved = [date + pd.DateOffset(months=n) for date, n in zip(dates, months, strict=True)]
        return _in_zone(_dates(moved), self.clock)


def read_time(name: str, given: Any, clock: Clock) -> float:
    """Return the number that stands for a time in an option."""
    with suppress(ValueError, TypeError, OverflowError):
        if not clock.has_dates and math.isfinite(float(given)):
            return int(given) if isinstance(given, Integral) else _whole_if_so(float(given))
        if clock.has_dates and re.match(r"\d{4}-\d\d", str(given)):
            date = _dates([stamp := pd.Timestamp(given)])
            if stamp.tz is None or clock.zone:
                return (microseconds(date) if stamp.tz else _in_zone(date, clock)).item()
    example = "a time such as 2024-01-31 or 2024-01-31T09:00" if clock.has_dates else "a number"
    raise InputError(f"{name} is {given!r}; pass {example}, as the log's times are")


def _round_down(time: float, step: Length, clock: Clock) -> float:
    if not clock.has_dates:
        start = _exact(time) - _exact(time) % _exact(step.amount)
        return type(time + step.amount)(start)
    day = clock.shown([time]).tz_localize(None).normalize()[0]
    if step.unit == "W":
        day -= pd.Timedelta(days=day.weekday())
    elif step.unit in _MONTHS_IN:
        months = math.gcd(int(step.amount) * _MONTHS_IN[step.unit], 12)
        day = day.replace(month=day.month - (day.month - 1) % months, day=1)
    midnight = _in_zone(_dates([day]), clock).item()
    return midnight if step.follows_calendar else time - (time - midnight) % step.least


def _dates(stamps: list[pd.Timestamp]) -> pd.DatetimeIndex:
    """pandas 2 would count in nanoseconds, which begin in 1677."""
    return pd.DatetimeIndex(np.array([stamp.asm8 for stamp in stamps], "datetime64[us]"))


def _in_zone(dates: pd.DatetimeIndex, clock: Clock) -> np.ndarray:
    """Return when the local clocks first show these dates."""
    first = np.ones(len(dates), bool)
    return microseconds(dates.tz_localize(clock.zone, first, nonexistent="shift_forward"))


def _exact(number: float) -> Fraction:
    return Fraction(str(number))


def _whole_if_so(number: float) -> float:
    return int(number) if number.is_integer() else number
