"""Dates from text. A row's shape gives its pattern, with which pandas reads all rows like it."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..errors import InputError
from ._ids import from_arrow, to_arrow

UNREAD = np.iinfo(np.int64).min

_ORDERS = ("dmy", "mdy", "ymd")
_MOST_PATTERNS = 16
_RESPELLINGS = {
    r"(?i)\b(mon|tue|wed|thu|fri|sat|sun)[a-z]*\b\.?,? *| \([^()]*\)$": "",
    r"(?i)(\d)(?:st|nd|rd|th)\b|(sep)t\b": r"\1\2",
    r"(?:GMT|UTC)([+-])(\d)\b": r"\10\2",
    r"(?:GMT|UTC)([+-]\d)|([+-]\d{4}) [A-Z]{3,5}$": r"\1\2",
    r"([ -]\d\d)\.(\d\d)\.(\d\d\.\d{6})": r"\1:\2:\3",  # Oracle and Db2
    r"(:\d\d:\d\d):(\d{3}[AP]M)": r"\1.\2",  # SQL Server
    r"(\d) ?(?:Z|UTC?|GMT)\b": r"\1+0000",
    r"(:\d\d[\d.,]* ?(?:[AP]M )?[+-]\d\d)$": r"\100",
    r"(:\d\d[.,]\d{6})\d+": r"\1",
    **{
        rf"^(\d+ [A-Za-z]+ \d+ [\d:]+) {zone}{season}T$": rf"\1 -0{hours - shift}00"
        for zone, hours in zip(
            "ECMP", (5, 6, 7, 8), strict=True
        )  # as the standard for mail has them
        for season, shift in (("S", 0), ("D", 1))
    },
    "[\u202f\xa0]": " ",
}
_DIRECTIVES = {
    r"^\d{8}(?=[T_ -]\d\d)": "%Y%m%d",
    r"(?<=%d[T_ -])\d{6}": "%H%M%S",
    r"(?<!\d)\d\d?:\d\d(?!\d)": "%H:%M",
    r"(?<=%M):\d\d": ":%S",
    r"(?<=%S[.,])\d+": "%f",
    r"(?<=[\dd]T)\d\d$": "%H",
    r"(?i)%H(.*?)[ap]m\b": r"%I\1%p",
    r"(%[MSfp] ?)[+-]\d\d:?\d\d": r"\1%z",
    r"(?i)(?<![a-z%])(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?![a-z])": "%b",
    r"(?i)(?<![a-z%])(jan|feb|mar|apr|jun|jul|aug|sep|oct|nov|dec)[a-z]+": "%B",
    r"(?<!\d)\d{4}(?!\d)": "%Y",
}


class Dates(NamedTuple):
    """One way to read a column."""

    microseconds: np.ndarray
    """In UTC where a row has a zone, and `UNREAD` where it could not be read."""
    has_zone: np.ndarray
    pattern: str
    """That of the first row."""


def read_dates(text: pd.Series, pattern: str | None = None) -> list[Dates]:
    """Return a reading for each order of day, month and year, or only for that of a pattern."""
    if pattern is None:
        for zone in None, "UTC":
            with suppress(pa.ArrowInvalid):
                times = to_arrow(text).cast(pa.timestamp("us", zone)).cast(pa.int64()).to_numpy()
                return [Dates(times, np.full(len(text), bool(zone)), "ISO8601")]
    rows, distinct = text.factorize()
    orders = [order for order in _ORDERS if order == _order_of(pattern or "")] or _ORDERS
    readings = (_read(pd.Series(distinct), order, pattern) for order in orders)
    return [Dates(times[rows], zoned[rows], first) for times, zoned, first in readings]


def _order_of(pattern: str) -> str:
    """Return the order of a date in numbers. One that starts with a full year is in no doubt."""
    return "" if pattern.startswith("%Y") else "".join(re.findall("%([dmyY])", pattern)).lower()


def _read(text: pd.Series, order: str, given: str | None) -> Dates:
    """Rows may differ in shape, as where a spreadsheet leaves out midnight, but not in order."""
    times = _parsed(text, given) if given else np.full(len(text), UNREAD)
    has_zone = np.full(len(text), "%z" in (given or "").lower())
    patterns = [given] if given and (times != UNREAD).any() else []
    while len(rest := np.flatnonzero(times == UNREAD)) and len(patterns) < _MOST_PATTERNS:
        unread = text.iloc[rest]
        for old, new in _RESPELLINGS.items():
            if re.search(old, unread.iloc[0]):
                unread = from_arrow(pc.replace_substring_regex(to_arrow(unread), old, new))
        pattern = _pattern_of(unread.iloc[0], order)
        # 01.02.2024 and 01/02/2024 may well be in different orders.
        marks = {m for each in (*patterns, pattern) for m in re.findall(r"^%[dm](\W)%[dm]", each)}
        if not pattern or len(marks) > 1 or re.match(r"%Y\W?%d", given or ""):
            break
        times[rest], has_zone[rest] = _parsed(unread, pattern), "%z" in pattern
        patterns.append(pattern)
        if times[rest[0]] == UNREAD:
            break
    return Dates(times, has_zone, patterns[0] if patterns else "")


def _pattern_of(example: str, order: str) -> str:
    """Return the pattern of `strptime` that a date has if it is in this order, or nothing."""
    pattern = example.replace("%", "")
    for old, new in _DIRECTIVES.items():
        pattern = re.sub(old, new, pattern, count=1)
    has_month, has_year = bool(re.search("%[mbB]", pattern)), "%Y" in pattern
    fields = "dy" if has_month else "ymd" if pattern.startswith("%Y") else order
    for field in fields.replace("y", "") if has_year else fields:
        pattern = re.sub(r"(?<!\d)\d\d?(?!\d)", f"%{field}", pattern, count=1)
    pattern = pattern if re.search("%[mbB]", pattern) else pattern.replace("%d", "%m")
    is_whole = re.search("%[yY]", pattern) and re.search("%[mbB]", pattern)
    # A digit or a word left over may be a zone, or anything else that changes the meaning.
    is_plain = re.fullmatch(r"(%\w|[^\w%+]|[T_年月日]|at\b|of\b)*", pattern)
    return pattern if is_whole and is_plain and (fields != "ymd" or "%Y" not in pattern[1:]) else ""


def _parsed(text: pd.Series, pattern: str) -> np.ndarray:
    try:
        # pandas would take the words "now" and "today" for dates.
        dates = pd.to_datetime(
            text.mask(text.isin(["now", "today"])), format=pattern, errors="coerce", utc=True
        )
    except (ValueError, re.error) as error:
        raise InputError(f"time_format= (--time-format) is {pattern!r}; {error}") from None
    times = pd.DatetimeIndex(dates).as_unit("us").asi8.copy()
    with suppress(ValueError):  # before version 3, pandas reads only the years 1677 to 2262
        for row in np.flatnonzero(times == UNREAD):
            date = datetime.strptime(text.iloc[row], pattern)
            date = date.astimezone(UTC).replace(tzinfo=None) if date.tzinfo else date
            times[row] = np.datetime64(date, "us").astype(np.int64)
    return times
