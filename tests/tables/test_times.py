"""Times as programs write them, each against the moment that it stands for."""

import re

import numpy as np
import pandas as pd
import pytest

from gpucommunity import InputError
from gpucommunity.tracking._times import read_times, without_gaps


def read(times, format=None, zone=None, earlier=None, **options):
    column = without_gaps(pd.Series(times))
    found, clock = read_times(column, True, format, zone, earlier, **options)
    return [
        str(time).removesuffix(":00.000") for time in found.view("M8[us]").astype("M8[ms]")
    ], clock


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("March 13, 2024", "2024-03-13T00:00"),
        ("Wednesday, 13th of March 2024", "2024-03-13T00:00"),
        ("Sept 3, 2024 at 9:30\u202fPM", "2024-09-03T21:30"),
        ("3/13/24 12:30 AM", "2024-03-13T00:30"),
        ("13-MAR-24", "2024-03-13T00:00"),
        ("13.3.2024 9:30", "2024-03-13T09:30"),
        ("2024/3/5 9:05", "2024-03-05T09:05"),
        ("2024-03-13 10:00:00,123", "2024-03-13T10:00:00.123"),
        ("2024-03-13T10:00:00.123456789Z", "2024-03-13T10:00:00.123"),
        ("20240313T100000Z", "2024-03-13T10:00"),
        ("2024-03", "2024-03-01T00:00"),
        ("Mar 2024", "2024-03-01T00:00"),
        ("Wed, 13 Mar 2024 10:00:00 -0700 (PDT)", "2024-03-13T17:00"),
        ("Wed, 13 Mar 2024 10:00:00 GMT", "2024-03-13T10:00"),
        ("Wed, 13 Mar 2024 10:00:00 EDT", "2024-03-13T14:00"),
        ("13/Mar/2024:10:00:00 +0100", "2024-03-13T09:00"),
        ("[13/Mar/2024:10:00:00 +0100]", "2024-03-13T09:00"),
        ("Wed Mar  6 10:00:00 2024", "2024-03-06T10:00"),
        ("Wed Mar 13 10:00:00 +0000 2024", "2024-03-13T10:00"),
        ("Wed Mar 13 10:00:00 UTC 2024", "2024-03-13T10:00"),
        ("Wed Mar 13 2024 10:00:00 GMT+0100 (CET)", "2024-03-13T09:00"),
        ("13-MAR-24 02.30.00.000000000 PM", "2024-03-13T14:30"),
        ("2024-03-13-14.30.00.000000", "2024-03-13T14:30"),
        ("Mar 13 2024  2:30:00:000PM", "2024-03-13T14:30"),
        ("20240313 14:30:00", "2024-03-13T14:30"),
        ("20240313_143000", "2024-03-13T14:30"),
        ("2024/03/13 2:30:00 PM GMT-5", "2024-03-13T19:30"),
        ("2024-03-13 14:30:00 +0100 CET", "2024-03-13T13:30"),
        ("1650-05-01", "1650-05-01T00:00"),
        ("1 May 1650", "1650-05-01T00:00"),
        ("20240105.0", "2024-01-05T00:00"),
        (20240105, "2024-01-05T00:00"),
        (20240105103000, "2024-01-05T10:30"),
    ],
)
def test_ordinary_dates(text, expected):
    assert read([text])[0] == [expected]


def test_a_gap_is_what_it_is_among_amounts():
    assert read(["-", "#VALUE!", "NA", "2024-03-13", "none"])[0] == ["2024-03-13T00:00"]


def test_rows_may_differ_in_shape_but_not_in_order():
    mail = ["Wed, 1 May 2024 10:00:00 +0000", "2 June 2024 10:00 GMT"]
    assert read(mail)[0] == ["2024-05-01T10:00", "2024-06-02T10:00"]
    assert read(["1/2/2024", "13/2/2024 9:30"])[0] == ["2024-02-01T00:00", "2024-02-13T09:30"]
    for times in ["01.02.2024", "02/13/2024"], ["13/2/2024", "2/13/2024 9:30"]:
        with pytest.raises(InputError, match="cannot be read"):
            read(times)


def test_the_order_carries_over_only_once_it_is_known():
    with pytest.raises(InputError, match="two ways"):
        read(["01/02/2024"], earlier=read(["01/01/2024"])[1])
    earlier = read(["13/01/2024"])[1]
    assert read(["01/02/2024 10:00"], earlier=earlier)[0] == ["2024-02-01T10:00"]
    with pytest.raises(InputError, match="cannot be read"):
        read(["02/13/2024"], earlier=earlier)


@pytest.mark.parametrize(
    ("times", "first"),
    [
        ([41061.5, 41062.5], "2012-06-01T12:00"),
        ([231105, 231106], "2023-11-05T00:00"),
        ([2001, 2003], "2001-01-01T00:00"),
        (["1650", "1651"], "1650-01-01T00:00"),
        ([202401, 202402], "2024-01-01T00:00"),
        ([13032024, 14032024], "2024-03-13T00:00"),
        ([1112024, 13032024], "2024-11-01T00:00"),
        ([2403131430, 2403141430], "2024-03-13T14:30"),
        ([4_025_248_707], "2097-07-21T12:38:27.000"),
        (["13-Mar-68"], "2068-03-13T00:00"),
        ([2**64], None),
        ([2024010510, 2024010511], "2024-01-05T10:00"),
        ([240105103000], "2024-01-05T10:30"),
        ([-86_400, -60 * 86_400], "1969-12-31T00:00"),
        (["13.03.24"], "2024-03-13T00:00"),
        (["Wed 1/2/2024 9:30"], "2024-02-01T09:30"),
        ([1, 2, 30], None),
        ([31_220, 148_120], None),
    ],
)
def test_a_doubt_is_refused_with_advice_that_never_gives_1970(times, first):
    with pytest.raises(InputError) as caught:
        read(times)

    advised = re.findall(r"time_format='(.*?)'", str(caught.value))
    found = [read(times, format)[0][0] for format in advised]

    assert first in found if first else not found
    assert not any(date.startswith("1970") for date in found)


@pytest.mark.parametrize(
    "times",
    [
        ["1.70953E+12"],
        ["1,71E+09", "1709530123"],
        [1.70953e12, 1.70954e12],
        [1709530000, 1709540000],
        np.array([1709530123], np.float32),
    ],
)
def test_times_that_lost_digits_are_refused(times):
    with pytest.raises(InputError, match="lost digits"):
        read(times)


@pytest.mark.parametrize("text", ["10:00:00,123", "30:00.0", "Mar 13 10:00:00", "13 Mar 2024 IST"])
def test_what_is_left_open_is_not_filled_in(text):
    with pytest.raises(InputError, match="cannot be read"):
        read([text])


def test_a_pattern_that_does_not_fit_is_not_passed_over():
    for times, pattern in (["2024-03-13"], "%d/%m/%Y"), (["2024-02-01", "2024-01-13"], "%Y-%d-%m"):
        with pytest.raises(InputError, match="cannot be read"):
            read(times, pattern)


def test_unmarked_times_can_be_declared_utc():
    times = pd.to_datetime(["2024-03-13 23:00", "2024-03-14 02:00"])
    with pytest.raises(InputError, match="--assume-utc"):
        read(times, zone="America/New_York")

    clock = read(times, zone="America/New_York", assume_utc=True)[1]

    assert clock.shown(times.as_unit("us").asi8).strftime("%d %H").tolist() == ["13 19", "13 22"]
    assert read(times, earlier=clock)[1] == clock
