"""From a log's column of times to numbers: microseconds for dates, else the column's own."""

import re
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ..errors import InputError
from ..report import time_labels
from ..tables import GAP, TEXT, UNREAD, read_dates

_NANOSECONDS_IN = {"s": 10**9, "ms": 10**6, "us": 10**3, "ns": 1}
_UNIT_NAMES = {"s": "seconds", "ms": "milliseconds", "us": "microseconds", "ns": "nanoseconds"}
_LATEST_SECOND = 10**11
"""The year 5138, or 1973 in the next finer unit."""
_USUAL_SECONDS = 315_532_800, 4_102_444_800  # 1980 and 2100
_SECONDS_OF_1970 = 365 * 86_400
_EXCEL, _EXCEL_1970, _USUAL_SERIALS = "excel", 25_569, (29_221, 73_051)
_PACKED = ("%Y%m%d", "%Y%m%d%H", "%Y%m%d%H%M", "%Y%m%d%H%M%S")
_SHORT_PACKED = ("%Y", "%Y%m", "%y%m%d", "%d%m%y", "%d%m%Y", "%m%d%Y", "%y%m%d%H%M", "%y%m%d%H%M%S")
_SAMPLE_ROWS = 200
_SHOWN_DIGITS = 6  # of a long number in a spreadsheet's cell
_NUMBER = r"[-+]?\d+(?:[.,]\d*)?(?:[eE][-+]?\d+)?"


@dataclass(frozen=True)
class Clock:
    """How a log's times were read, so that tomorrow's are read alike."""

    has_dates: bool
    zone: str | None = None
    """Where the days begin. None for dates without a zone."""
    format: str | None = None
    """A pattern of `strptime`, the unit of Unix times, or "excel"."""
    assumes_utc: bool = False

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
    return text[~text.str.fullmatch(f"(?:{GAP})", case=False)]


def read_times(
    column: pd.Series,
    wants_dates: bool,
    format: str | None,
    zone: Any,
    earlier: Clock | None,
    assume_utc: bool = False,
) -> tuple[np.ndarray, Clock]:
    """Read what `without_gaps` returned. `wants_dates` says that a window is a length of time."""
    usual = earlier.format if earlier else None
    assume_utc = assume_utc or bool(earlier and earlier.assumes_utc)
    if column.dtype.kind != "M" and "%" not in (format or "") and _are_numbers(column):
        numbers = _numbers(column)
        if not wants_dates:
            if format is None and earlier is None:
                _refuse_packed_dates(numbers)
            return numbers, Clock(has_dates=False)
        format = format or _format_of_numbers(column, numbers, usual)
    if not wants_dates:
        is_number = column.astype(str).str.fullmatch(_NUMBER).to_numpy(bool)
        remedy = "for dates, pass a window= (--window) with a unit, such as 1h or 7D"
        _refuse(column, ~is_number | is_number.all(), "is not a plain number", remedy)
    if column.dtype.kind == "M":
        dates, format = pd.DatetimeIndex(pa.array(column).to_pandas()), None
    elif format in (*_NANOSECONDS_IN, _EXCEL) and _are_numbers(column):
        dates = _from_numbers(column, _numbers(column), format)
    else:
        dates, format = _from_text(column, format, usual, assume_utc)
    dates = dates.tz_localize("UTC") if assume_utc and dates.tz is None else dates
    _refuse(column, microseconds(dates) > _LATEST_SECOND * 10**6, "is far in the future", "mend it")
    clock = Clock(True, _zone_name(dates, zone), format, assume_utc)
    if earlier and bool(earlier.zone) != bool(clock.zone):
        raise InputError(
            "of the earlier rows and these, only one has times with a zone; write both alike"
        )
    return microseconds(dates), replace(clock, zone=earlier.zone) if earlier else clock


def _are_numbers(column: pd.Series) -> bool:
    parts = column.iloc[:1], column  # so that dates are ruled out quickly
    return column.dtype.kind in "iuf" or all(part.str.fullmatch(_NUMBER).all() for part in parts)


def _numbers(column: pd.Series) -> np.ndarray:
    if column.dtype.kind == "f" and column.dtype.itemsize < 8:
        _refuse_lost_digits(column, (column.abs() >= 2**24).to_numpy(bool))
    if column.dtype.kind not in "iuf":
        is_short = column.str.fullmatch(r"\d([.,]\d{1,5})?E\+(09|1\d)")
        _refuse_lost_digits(column, is_short.to_numpy(bool))
        column = pd.to_numeric(column.str.replace(",", ".", regex=False), errors="coerce")
    is_exact = column.dtype.kind in "iu" and not (column >= 2**63).any()
    numbers = column.to_numpy(np.int64 if is_exact else np.float64)
    _refuse(column, ~np.isfinite(numbers), "is not finite", "mend it")
    return numbers


def _refuse_lost_digits(column: pd.Series, is_rounded: np.ndarray) -> None:
    fault = "has lost digits, as a long number does in a spreadsheet or a float32"
    _refuse(column, is_rounded, fault, "export the times again in full")


def _refuse_packed_dates(numbers: np.ndarray) -> None:
    """As plain numbers, 20240131 and 20240201 would be 70 apart."""
    for pattern in _fitting(numbers, (*_PACKED, "%Y%m")):
        raise InputError(
            f"the time {numbers[0]:.0f} may be a date; pass a window= (--window) with a unit and "
            f"{_option(pattern)}, or {_option('number')}"
        )


def _format_of_numbers(column: pd.Series, numbers: np.ndarray, usual: str | None) -> str:
    """Return the earlier rows' format, or else the only one that gives plausible dates."""
    least, most = numbers.min().item(), numbers.max().item()
    if usual in (*_NANOSECONDS_IN, _EXCEL) or (usual and _fitting(numbers, [usual])):
        return str(usual)
    seconds = {u: (least * n / 1e9, most * n / 1e9) for u, n in _NANOSECONDS_IN.items()}
    units = [u for u, (a, b) in seconds.items() if _USUAL_SECONDS[0] <= a <= b < _USUAL_SECONDS[1]]
    packed, short = _fitting(numbers, _PACKED), _fitting(numbers, _SHORT_PACKED)
    # SAS and Stata count from 1960, which as a Unix time is ten years ahead.
    is_ahead = any(seconds[unit][1] > _next_year() for unit in units)
    if len(units + packed) == 1 and not (units and (short or is_ahead)):
        return (units + packed)[0]
    for first, last in seconds.values():
        if _USUAL_SECONDS[0] <= last < _USUAL_SECONDS[1] and 0 <= first < last / 100:
            fault = f"and {most:.15g} seem to be in different units, or one is a stray"
            _refuse(column, numbers == least, fault, "mend them")
    if not ((numbers >= 0) & (numbers < _SECONDS_OF_1970)).any() and not (units or short):
        units = ["s"] * (-_USUAL_SECONDS[1] < least and most < _USUAL_SECONDS[1])
    excel = [_EXCEL] * (_USUAL_SERIALS[0] <= least and most < _USUAL_SERIALS[1])
    options = "".join(f"{_option(each)}, or " for each in (*packed, *short, *excel, *units))
    raise InputError(
        f"the times run from {least:.15g} to {most:.15g}, which does not say what dates they are; "
        f"pass {options}window= (--window) as a plain number in their own unit"
    )


def _next_year() -> float:
    """Return a Unix time that no log has reached."""
    return time.time() + _SECONDS_OF_1970


def _padded(digits: str, pattern: str) -> str:
    """Give a date such as 1112024 back the zero in front, which a number loses."""
    is_short = re.fullmatch(r"%[dm]%[dm]%[yY]", pattern) and len(digits) % 2
    return f"0{digits}" if is_short else digits


def _fitting(numbers: np.ndarray, patterns: Iterable[str]) -> list[str]:
    """Return the patterns by which some of the numbers, from all over, spell plausible dates."""
    sample = {*numbers[:: len(numbers) // _SAMPLE_ROWS + 1], numbers.min(), numbers.max()}

    def fits(number: float, pattern: str) -> bool:
        with suppress(ValueError):
            date = datetime.strptime(text := _padded(f"{number:.0f}", pattern), pattern)
            is_recent = (1000 if pattern == "%Y" else 1900) <= date.year < 2100
            return number % 1 == 0 and is_recent and date.strftime(pattern) == text
        return False

    return [pattern for pattern in patterns if all(fits(number, pattern) for number in sample)]


def _from_numbers(column: pd.Series, numbers: np.ndarray, unit: str) -> pd.DatetimeIndex:
    nanoseconds = _NANOSECONDS_IN.get(unit, 86_400 * 10**9)
    is_far = np.abs(numbers * (nanoseconds / 1e9)) >= _LATEST_SECOND
    _refuse(column, is_far, f"is no time in {unit!r}", "mend it, or time_format= (--time-format)")
    if unit == _EXCEL:
        seconds = np.round((numbers - _EXCEL_1970) * 86_400).astype(np.int64)
        return pd.DatetimeIndex(seconds.view("datetime64[s]"))
    step = 10 ** max(len(f"{numbers.max():.0f}") - _SHOWN_DIGITS, 0)
    are_round = step >= 10**4 and not (numbers[:_SAMPLE_ROWS] % step).any()
    if are_round and len(distinct := np.unique(numbers)) > 1 and not (distinct % step).any():
        is_odd = numbers * (nanoseconds / 1e9) % 900 != 0  # whole days may be round by chance
        _refuse_lost_digits(column, is_odd)
    times = numbers // 1000 if unit == "ns" else numbers * (nanoseconds // 1000)
    return pd.DatetimeIndex(times.round().astype(np.int64).view("datetime64[us]"), tz="UTC")


def _from_text(
    column: pd.Series, given: str | None, usual: str | None, assume_utc: bool
) -> tuple[pd.DatetimeIndex, str]:
    """Take the one reading that fits every row. The earlier rows' pattern settles the order."""
    if given and "%" not in given and given != "ISO8601":
        remedy = "pass a pattern such as %Y-%m-%d or, for numbers, their unit"
        raise InputError(f"time_format= (--time-format) is {given!r}; {remedy}")
    text = column.astype(str).astype(TEXT)
    pattern = next((each for each in (given, usual) if "%" in (each or "")), None)
    if _are_numbers(text):
        text = text.str.removesuffix(".0")
        if pattern and not pattern.startswith("%Y"):
            text = text.map({each: _padded(each, pattern) for each in text.unique()}).astype(TEXT)
    best, *rivals = sorted(
        read_dates(text, pattern), key=lambda r: (r.microseconds == UNREAD).sum()
    )
    remedy = "write all times alike, in ISO 8601 or as time_format= (--time-format) says"
    _refuse(column, best.microseconds == UNREAD, "cannot be read", remedy)
    if "%" in (given or "") and best.pattern != given:
        _refuse(column, np.ones(len(column), bool), "cannot be read", remedy)
    rivals = [rival for rival in rivals if (rival.microseconds != UNREAD).all()]
    for rival in rivals:
        remedy = "pass " + " or ".join(_option(each.pattern) for each in (best, *rivals))
        _refuse(column, rival.microseconds != best.microseconds, "can be read in two ways", remedy)
    if "%y" in best.pattern and not pattern:
        remedy = f"write the years in full or, for 1969 to 2068, pass {_option(best.pattern)}"
        is_ahead = best.microseconds > _next_year() * 10**6
        _refuse(column, is_ahead, "leaves its century in doubt", remedy)
    if best.has_zone.any() and not assume_utc:
        remedy = "give one to all, or pass assume_utc=True (--assume-utc)"
        _refuse(column, ~best.has_zone, "has no zone, but others have", remedy)
    dates = pd.DatetimeIndex(best.microseconds.view("datetime64[us]"))
    # A first batch such as 01/01/2024 says nothing of the order.
    is_settled = pattern or all(rival.pattern == best.pattern for rival in rivals)
    return dates.tz_localize("UTC" if best.has_zone.any() else None), best.pattern * bool(
        is_settled
    )


def _option(format: str) -> str:
    return f"time_format={format!r} (--time-format {format!r})"


def _zone_name(dates: pd.DatetimeIndex, zone: Any) -> str | None:
    if dates.tz is None and zone is not None:
        raise InputError(
            "the times have no zone to convert from; pass assume_utc=True (--assume-utc) if they "
            "are UTC, or else omit time_zone= (--time-zone)"
        )
    try:
        return pa.array(dates[:0] if zone is None else dates[:0].tz_convert(zone)).type.tz
    except (KeyError, TypeError, ValueError, OSError):
        raise InputError(
            f"time_zone= (--time-zone) is {zone!r}; pass a name such as Europe/Paris"
        ) from None


def _refuse(column: pd.Series, is_faulty: np.ndarray, fault: str, remedy: str) -> None:
    if is_faulty.any():
        at = is_faulty.argmax()
        raise InputError(
            f"the time {str(column.iloc[at])[:60]!r} in row {column.index[at] + 1:,} of the data "
            f"{fault}; {remedy}"
        )
