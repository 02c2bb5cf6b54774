"""Reading a log's times, and cutting it into windows."""

from datetime import timedelta

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from gpucommunity import InputError, track

MOMENTS = pd.DatetimeIndex(["2024-03-09 09:30", "2024-03-09 23:59", "2024-03-13 00:00"])
SECONDS = MOMENTS.as_unit("s").asi8
DAYS = [*pd.date_range("2024-03-09", periods=5)]


def log_of(times):
    return pd.DataFrame({"source": np.arange(len(times)), "destination": -1, "at": times})


def windows_of(times, window="1D", **options):
    return track(log_of(times), time="at", window=window, **options).windows


def spans(table):
    return [*zip(table.window.astype(str), table.rows, strict=True)]


@pytest.mark.parametrize(
    ("times", "zone"),
    [
        (MOMENTS, None),
        (MOMENTS.as_unit("s"), None),
        (MOMENTS.date, None),
        (pd.array(MOMENTS.date, pd.ArrowDtype(pa.date32())), None),
        (MOMENTS.tz_localize("Asia/Tokyo"), "Asia/Tokyo"),
        (pd.array(MOMENTS.tz_localize("UTC"), pd.ArrowDtype(pa.timestamp("ms", "UTC"))), "UTC"),
        (pd.Categorical(MOMENTS.astype(str)), None),
        (MOMENTS.strftime("%Y-%m-%d"), None),
        (MOMENTS.strftime("%Y/%m/%d %H:%M"), None),
        (MOMENTS.strftime("%Y-%m-%dT%H:%M:%S.%fZ"), "UTC"),
        (MOMENTS.strftime(" %Y-%m-%d %H:%M:%S UTC"), "UTC"),
        (["2024-03-09T10:30+01:00", "2024-03-10T08:59+0900", "2024-03-12 19:00:00-05"], "UTC"),
        (MOMENTS.strftime("%d.%m.%Y %H:%M"), None),
        (MOMENTS.strftime("%m/%d/%Y %I:%M:%S %p"), None),
        (MOMENTS.strftime("%d %b %Y"), None),
        (SECONDS, "UTC"),
        (SECONDS.astype(np.int32), "UTC"),
        (SECONDS + 0.5, "UTC"),
        (SECONDS * 10**3, "UTC"),
        (SECONDS * 10**6, "UTC"),
        ((SECONDS * 10**9).astype(str), "UTC"),
    ],
)
def test_every_spelling_gives_the_same_days(times, zone):
    found = windows_of(times)
    assert found.window.tolist() == [day.tz_localize(zone) for day in DAYS]
    assert found.rows.tolist() == [2, 0, 0, 0, 1]


@pytest.mark.parametrize(
    ("times", "options", "message"),
    [
        (["01/02/2024", "03/02/2024"], {}, "'01/02/2024' in row 1 .* two ways.*'%d/%m/%Y'"),
        (["13/02/2024", "02/13/2024"], {}, "row 2 .* cannot be read"),
        (["01/02/03"], {}, "two ways.*'%d/%m/%y'.*'%y/%m/%d'"),
        (["2024-01-02", "now"], {}, "'now' in row 2"),
        (["2024-01-02 10:00Z", "2024-01-02 11:00"], {}, "row 2 .* has no zone"),
        (["2024-01-02 10:00 EST"], {}, "cannot be read"),
        ([20240131, 20240201], {"window": 1}, "may be a date"),
        ([1, 2, 30], {}, "from 1 to 30, which does not say"),
        ([0, 1_700_000_000], {"window": "1h"}, "'0' in row 1 .* a stray"),
        ([1.7e9, 1.7e12], {}, "in different units"),
        (["2024-01-02", "9999-12-31"], {"window": "1Y"}, "far in the future|cannot be read"),
        ([1.0, np.inf], {"window": 1}, "not finite"),
        (["2024-01-02", "NULL"], {}, "1 row has no time, first row 2"),
        (MOMENTS, {"window": 3600}, "with a unit"),
        (MOMENTS, {"step": 5}, "give both a unit"),
        (MOMENTS, {"time_zone": "UTC"}, "no zone to convert from"),
        (SECONDS, {"time_zone": "Mars/Olympus"}, "pass a name"),
        (MOMENTS.astype(str), {"time_format": "%Q"}, "time_format"),
        (MOMENTS, {"start": "03/04/2024"}, "start= .* pass a time such as"),
        (MOMENTS, {"start": "2025-01-01"}, "no window from 2025-01-01 on holds"),
        *((MOMENTS, {"window": w}, "pass a length") for w in (0, "-1h", "soon", "1.5mo", True)),
    ],
)
def test_what_could_be_misread_is_refused(times, options, message):
    with pytest.raises(InputError, match=message):
        windows_of(times, **options)


def test_a_named_format_settles_the_doubt_for_later_rows_too():
    for old, new, pattern in (
        ("01/02/2024", "03/02/2024", "%d/%m/%Y"),
        (20240201, 20240203, "%Y%m%d"),
    ):
        history = track(log_of([old]), time="at", window="1D", time_format=pattern)
        found = track(log_of([new]), previous=history).windows
        assert spans(found) == [("2024-02-01", 1), ("2024-02-02", 0), ("2024-02-03", 1)]


@pytest.mark.parametrize(
    ("options", "starts", "rows"),
    [
        ({"window": "1W"}, ["03-04 00", "03-11 00"], [2, 1]),
        ({"window": timedelta(days=3)}, ["03-09 00", "03-12 00"], [2, 1]),
        ({"window": "1mo"}, ["03-01 00"], [3]),
        ({"window": "3 months"}, ["01-01 00"], [3]),
        ({"window": "4D", "step": "1d"}, ["03-09 00", "03-10 00"], [2, 1]),
        (
            {"window": "2H", "step": "1D", "start": "2024-03-08T09:00"},
            ["03-08 09", "03-09 09"],
            [0, 1],
        ),
        ({"window": "2D", "start": "2024-03-10"}, ["03-10 00", "03-12 00"], [0, 1]),
    ],
)
def test_windows_begin_at_round_times_or_at_the_start(options, starts, rows):
    found = windows_of(MOMENTS, **options)
    assert (found.window.dt.strftime("%m-%d %H").tolist(), found.rows.tolist()) == (starts, rows)


def test_days_follow_the_local_clock_and_hours_do_not():
    times = pd.date_range("2024-10-26", "2024-10-28 23:00", freq="h", tz="Europe/Paris")
    assert windows_of(times).rows.tolist() == [24, 25, 24]
    assert windows_of(times.as_unit("s").asi8, time_zone="Europe/Paris").rows.tolist() == [
        24,
        25,
        24,
    ]
    assert windows_of(times, "24h").rows.tolist() == [24, 24, 24, 1]


def test_plain_numbers_keep_their_own_unit():
    assert spans(windows_of([7, 12, 3], 5)) == [("0", 1), ("5", 1), ("10", 1)]
    assert spans(windows_of([-0.25, 0.5], "0.5")) == [("-0.5", 1), ("0.0", 0), ("0.5", 1)]


@pytest.mark.parametrize("first", [-3, 1, 5])
def test_decimal_windows_hold_their_starts(first):
    times = np.arange(first, first + 6) / 10
    found = windows_of(times, 0.1)
    assert (found.window.tolist(), found.rows.tolist()) == ([*times], [1] * 6)
