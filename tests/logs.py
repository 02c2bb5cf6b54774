"""Small logs, and what it takes for two histories to be the same."""

from functools import cache
from itertools import combinations

import numpy as np
import pandas as pd
from pandas.testing import assert_frame_equal

from gpucommunity.backend import PANDAS

A, B, C, D = ([f"{name}{n}" for n in range(6)] for name in "abcd")
DAYS = {0: [A, B, C], 1: [A, B, C, D], 2: [A + B, C], 5: [A, B, C, D]}


def story():
    rows = [
        (*pair, day + n % 24 / 24)
        for day, groups in DAYS.items()
        for group in groups
        for n, pair in enumerate(combinations(group, 2))
    ]
    return pd.DataFrame(rows, columns=["source", "destination", "time"])


@cache
def noisy_log():
    """Its groups are faint enough for the seed and the past to matter."""
    rng = np.random.default_rng(0)
    source = rng.integers(40, size=500)
    destination = np.where(rng.random(500) < 0.4, rng.integers(40, size=500), source // 8 * 8)
    hours = np.sort(rng.choice([*range(50), *range(100, 130)], 500))
    return pd.DataFrame(
        {
            "source": source,
            "destination": destination + rng.integers(8, size=500),
            "weight": rng.random(500),
            "time": pd.Timestamp("2024-03-28", tz="Europe/Paris") + pd.to_timedelta(hours, "h"),
        }
    )


def assert_same(found, expected):
    for ours, theirs in (found, expected), (found.latest, expected.latest):
        for name, table in theirs.tables.items():
            assert_frame_equal(PANDAS.adopt(ours.tables[name]), PANDAS.adopt(table), obj=name)
