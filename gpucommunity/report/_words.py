"""Wording that pictures, pages and the terminal share."""

from typing import Any

import pandas as pd

SURE = 0.9
"""The confidence from which a vertex counts as sure."""


def counted(count: int, one: str, many: str) -> str:
    return f"{count:,} {one if count == 1 else many}"


def figure(value: float, digits: int = 3) -> str:
    """Return a number to so many digits, or in full if more come before the point."""
    return f"{value:,.0f}" if 10 ** (digits - 1) <= abs(value) < 1e15 else f"{value:.{digits}g}"


def printable(text: str) -> str:
    """Escape the characters that would go unseen, or act on what shows them."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def time_labels(times: Any) -> list[str]:
    """Return dates on their own clock, to no finer a unit than they need, or numbers in full."""
    times = pd.Index(times)
    if not isinstance(times, pd.DatetimeIndex):
        return [f"{time:.15g}" if isinstance(time, float) else str(time) for time in times]
    labels = times.tz_localize(None).astype(str)
    in_minutes = len(labels) and labels.str.endswith(":00").all()
    return [*(labels.str[:-3] if in_minutes else labels)]
