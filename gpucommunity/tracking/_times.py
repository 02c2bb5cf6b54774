"""From a log's column of times to numbers: microseconds for dates, else the column's own."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ..errors import InputError
from ..graph import MISSING_WORDS, TEXT
from ..report import time_labels

_NANOSECONDS_IN = {"s": 10**9, "ms": 10**6, "us": 10**3, "ns": 1}
_UNIT_NAMES = {"s": "seconds", "ms": "milliseconds", "us": "microseconds", "ns": "nanoseconds"}
_LATEST_SECOND = 10**11
"""The year 5138, or 1973 in the next finer unit."""
_PACKED_DATES = {6: "%Y%m", 8: "%Y%m%d", 10: "%Y%m%d%H", 12: "%Y%m%d%H%M", 14: "%Y%m%d%H%M%S"}
_SAMPLE_ROWS = 1000

_ISO = "ISO8601"
_DAYS = [
    *(mark.join([*order, "%Y"]) for order in (["%d", "%m"], ["%m", "%d"]) for mark in "/.-"),
    *("%d %b %Y", "%d-%b-%Y", "%b %d, %Y"),
]
_HOURS = ["", " %H:%M", " %H:%M:%S", " %H:%M:%S.%f", " %I:%M %p", " %I:%M:%S %p"]
_FORMATS = [_ISO, *(day + hour for day in _DAYS for hour in _HOURS)]
_NUMBER = r"[-+]?\d+(?:[.,]\d*)?(?:[eE][-+]?\d+)?"
_ENDS_IN_ZONE = r"[T ]\d[\d:.,]* ?(?:Z|[+-]\d\d(?::?\d\d)?)$"
_NAME_THE_FORMAT = "time_format={0!r} (--time-format {0!r})"


@dataclass(frozen=True)
class Clock:
    """How a log's times were read, so that tomorrow's are read alike."""

    has_dates: bool
    zone: str | None = None
    """Where the days begin. None for dates without a zone."""
    format: str | None = None
    """A pattern of `strptime`, or the unit of Unix times."""

    def shown(self, times: Any) -> pd.Index:
        """Return our numbers as the caller's kind of time."""
        if not self.has_dates:
            return pd.Index(times)
        dates = pd.DatetimeIndex(np.asarray(times, np.int64).view("datetime64[us]"))
        return dates.tz_localize("UTC").tz_convert(self.zone) if self.zone else dates

    def text(self, time: Any) -> str:
        shown = self.shown([time])
        return f"{time_labels(shown)[0]} {shown[0].tzname() if self.zone else ''}".strip()

    def describe(self) -> str:
        if not self.has_dates:
            return "as plain numbers"
        form = f"Unix {_UNIT_NAMES[self.format]}" if self.format in _UNIT_NAMES else self.format
        zone = f"shown in {self.zone}" if self.zone else "without a zone"
        return f"as {form or 'dates'}, {zone}"


def microseconds(dates: Any) -> np.ndarray:
    return pd.DatetimeIndex(dates).as_unit("us").asi8


def without_gaps(column: pd.Series) -> pd.Series:
    """Return the times that are there, as dates, numbers or text, indexed by their rows."""
    if column.dtype.name == "category":
        column = column.astype(object)
    column = column.reset_index(drop=True).dropna().infer_objects()
    if column.dtype.kind in "iufM":
        return column
    text = column.astype(str).astype(TEXT).str.strip()
    return text[~text.str.lower().isin(MISSING_WORDS)]


def read_times(
    column: pd.Series, wants_dates: bool, format: str | None, zone: Any, earlier: Clock | None
) -> tuple[np.ndarray, Clock]:
    """Read what `without_gaps` returned. `wants_dates` says that a window is a length of time."""
    usual = earlier.format if earlier else None
    if column.dtype == TEXT and "%" not in (format or "") and column.str.fullmatch(_NUMBER).all():
        column = pd.to_numeric(column.str.replace(",", ".", regex=False))
    if column.dtype.kind in "iuf" and format is None:
        is_settled = earlier and "%" not in (usual or "")
        format = None if is_settled else _pattern_of_digits(column, usual)
    if column.dtype.kind in "iuf" and "%" not in (format or ""):
        numbers = column.to_numpy(np.float64 if column.dtype.kind == "f" else np.int64)
        _refuse(column, ~np.isfinite(numbers), "is not finite", "mend it")
        if not wants_dates:
            return numbers, Clock(has_dates=False)
        dates, format = _from_unix(numbers, format or (usual if usual in _UNIT_NAMES else None))
    elif not wants_dates:
        _refuse_all_but_numbers(column)
    elif column.dtype.kind == "M":
        dates, format = pd.DatetimeIndex(pa.array(column).to_pandas()), None
    else:
        dates, format = _from_text(column.astype(str).astype(TEXT), format, usual)
    _refuse(column, microseconds(dates) > _LATEST_SECOND * 10**6, "is far in the future", "mend it")
    clock = Clock(True, _zone_name(dates, zone), format)
    if earlier and bool(earlier.zone) != bool(clock.zone):
        raise InputError(
            "of the earlier rows and these, only one has times with a zone; write both alike"
        )
    return microseconds(dates), replace(clock, zone=earlier.zone) if earlier else clock


def _pattern_of_digits(numbers: pd.Series, usual: str | None) -> str | None:
    """Refuse numbers such as 20240131, unless the earlier rows had such dates."""
    sample = numbers.iloc[:: len(numbers) // _SAMPLE_ROWS + 1].astype(str)
    pattern = _PACKED_DATES.get(len(sample.iloc[0]))
    if pattern is None or not sample.str.fullmatch(r"(?:19|20)\d+").all():
        return None
    if pattern != usual and _parsed(sample, pattern).notna().all():
        raise InputError(
            f"the time {sample.iloc[0]} may be a date or a number of seconds; pass "
            f"{_NAME_THE_FORMAT.format(pattern)} or {_NAME_THE_FORMAT.format('s')}"
        )
    return pattern if pattern == usual else None


def _from_unix(numbers: np.ndarray, unit: str | None) -> tuple[pd.DatetimeIndex, str]:
    sizes = np.abs(numbers.astype(np.float64))
    least, largest = sizes.min(), sizes.max()
    fitting = [u for u, size in _NANOSECONDS_IN.items() if largest * size < _LATEST_SECOND * 10**9]
    if unit is None and fitting[:1] != ["s"] and least < largest / 100:
        raise InputError(
            f"the times {least:.0f} and {largest:.0f} seem to be in different units; mend them, or "
            "name the one unit with time_format= (--time-format)"
        )
    if (unit := unit or next(iter(fitting), "ns")) not in fitting:
        raise InputError(
            f"the time {largest:.0f} is no Unix time in {unit!r}; pass time_format= "
            "(--time-format) as s, ms, us, ns or a pattern such as %Y%m%d"
        )
    times = numbers // 1000 if unit == "ns" else numbers * (_NANOSECONDS_IN[unit] // 1000)
    return pd.DatetimeIndex(times.round().astype(np.int64).view("datetime64[us]"), tz="UTC"), unit


def _from_text(
    text: pd.Series, given: str | None, usual: str | None
) -> tuple[pd.DatetimeIndex, str]:
    """Take the one format that fits every row. The earlier rows' format settles a doubt."""
    if given is None:
        text = text.str.replace(r" (?:UTC|GMT)$", "Z", regex=True)
    known = [usual] if usual and usual not in (*_UNIT_NAMES, *_FORMATS) else []
    formats = [given] if given else [*known, *_FORMATS]
    formats = [each for each in formats if _parsed(text.head(1), each).notna().all()] or formats[:1]
    readings = {format: _parsed(text, format) for format in formats}
    format, *rivals = sorted(formats, key=lambda f: (readings[f].isna().sum(), f != usual))
    remedy = "write all times alike, in ISO 8601 or as time_format= (--time-format) says"
    _refuse(text, readings[format].isna(), "cannot be read", remedy)
    for rival in (each for each in rivals if format != usual and readings[each].notna().all()):
        remedy = f"pass {_NAME_THE_FORMAT.format(format)} or {_NAME_THE_FORMAT.format(rival)}"
        _refuse(text, readings[rival] != readings[format], "can be read in two ways", remedy)

    has_zone = "%z" in format.lower()
    if format == _ISO:
        zoned = text.str.contains(_ENDS_IN_ZONE).to_numpy(bool)
        if has_zone := zoned.any():
            _refuse(text, ~zoned, "has no zone, but others have", "give one to all or to none")
    return readings[format] if has_zone else readings[format].tz_localize(None), format


def _parsed(text: pd.Series, format: str) -> pd.DatetimeIndex:
    try:
        # pandas would take the words "now" and "today" for dates.
        text = text.where(text.str.contains(r"\d"))
        return pd.DatetimeIndex(pd.to_datetime(text, format=format, errors="coerce", utc=True))
    except ValueError as error:
        raise InputError(f"time_format= (--time-format) is {format!r}; {error}") from None


def _zone_name(dates: pd.DatetimeIndex, zone: Any) -> str | None:
    if dates.tz is None and zone is not None:
        raise InputError("the times have no zone to convert from; omit time_zone= (--time-zone)")
    try:
        return pa.array(dates[:0] if zone is None else dates[:0].tz_convert(zone)).type.tz
    except (KeyError, TypeError, ValueError, OSError):
        raise InputError(
            f"time_zone= (--time-zone) is {zone!r}; pass a name such as Europe/Paris"
        ) from None


def _refuse_all_but_numbers(column: pd.Series) -> None:
    is_number = column.astype(str).str.fullmatch(_NUMBER).to_numpy(bool)
    remedy = "for dates, pass a window= (--window) with a unit, such as 1h or 7D"
    _refuse(column, ~is_number | is_number.all(), "is not a plain number", remedy)


def _refuse(column: pd.Series, is_faulty: np.ndarray, fault: str, remedy: str) -> None:
    if is_faulty.any():
        at = is_faulty.argmax()
        raise InputError(
            f"the time {str(column.iloc[at])[:60]!r} in row {column.index[at] + 1:,} of the data "
            f"{fault}; {remedy}"
        )
