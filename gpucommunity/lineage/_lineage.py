"""Lasting community numbers: which of today's communities is which of yesterday's."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..backend import PANDAS, Array, Device, first_of, pair_keys, second_of

NOBODY = -1
EVENTS = ("continued", "born", "ended", "merged", "split")


@dataclass(frozen=True, eq=False)
class Lineage:
    """On the host, as it has only a few rows a community."""

    numbers: np.ndarray
    """The lasting number of each of today's labels."""
    next_number: int
    """The lowest that no day has used."""
    flows: pd.DataFrame
    events: pd.DataFrame


def first_day(n_communities: int) -> Lineage:
    flows = pd.DataFrame(np.empty((0, 3), np.int32), columns=["previous", "partition", "shared"])
    numbers = np.arange(n_communities, dtype=np.int32)
    return Lineage(numbers, n_communities, flows, _events(continued=flows))


def trace(old: Array, labels: Array, old_sizes: pd.Series, unused: int, device: Device) -> Lineage:
    """Hand yesterday's numbers on, and take further ones from `unused` up.

    `old` is the number that each of today's vertices had, or `NOBODY`.
    """
    flows = count_flows(old, labels, device)
    sizes = PANDAS.series(device.bincount(labels))
    major = _major(flows, old_sizes, sizes)
    heirs = _one_to_one(major)
    numbers = np.full(len(sizes), NOBODY, np.int32)
    numbers[heirs["partition"]] = heirs["previous"]
    fresh = np.flatnonzero(numbers == NOBODY)
    numbers[fresh] = unused + np.arange(len(fresh))

    split = major[major["partition"].isin(fresh)].drop_duplicates("partition")
    retired = np.setdiff1d(old_sizes.index, heirs["previous"])
    merged = major[major["previous"].isin(retired)].drop_duplicates("previous")
    born, ended = np.setdiff1d(fresh, split["partition"]), np.setdiff1d(retired, merged["previous"])
    events = _events(
        continued=heirs,
        born=pd.DataFrame({"previous": NOBODY, "partition": born, "shared": 0}),
        ended=pd.DataFrame({"previous": ended, "partition": NOBODY, "shared": 0}),
        merged=merged,
        split=split,
    )
    for table in flows, events:
        table["partition"] = renumbered(table["partition"].to_numpy(), numbers)
    return Lineage(numbers, unused + len(fresh), flows, events)


def renumbered(labels: Array, numbers: Array) -> Array:
    """Return the labels' numbers. `NOBODY` stays."""
    return (numbers[labels] + 1) * (labels != NOBODY) - 1


def count_flows(old: Array, labels: Array, device: Device) -> pd.DataFrame:
    """Return the vertices `shared` by each `previous` number and label, the most first."""
    xp, stayed = device.xp, old != NOBODY
    cells, shared = xp.unique(pair_keys(old[stayed], labels[stayed]), return_counts=True)
    flows = PANDAS.table(
        {"previous": first_of(cells), "partition": second_of(cells), "shared": shared}
    )
    return flows.astype(np.int32).sort_values(
        "shared", ascending=False, kind="stable", ignore_index=True
    )


def _major(flows: pd.DataFrame, old_sizes: pd.Series, sizes: pd.Series) -> pd.DataFrame:
    """Keep the flows that are most of either community, or half of what both days see of both."""
    smaller = np.minimum(flows["previous"].map(old_sizes), flows["partition"].map(sizes))
    seen = [flows.groupby(side)["shared"].transform("sum") for side in ("previous", "partition")]
    twice = 2 * flows["shared"]
    return flows[(twice > smaller) | (twice >= np.maximum(*seen))]


def _one_to_one(flows: pd.DataFrame) -> pd.DataFrame:
    """Pair communities off, by the largest flows first."""
    pairs = [flows.head(0)]
    while len(flows):
        best = flows[~flows.duplicated("previous") & ~flows.duplicated("partition")]
        pairs.append(best)
        taken = flows["previous"].isin(best["previous"]) | flows["partition"].isin(
            best["partition"]
        )
        flows = flows[~taken]
    return pd.concat(pairs).sort_index()


def _events(**kinds: pd.DataFrame) -> pd.DataFrame:
    events = pd.concat(kinds.values(), ignore_index=True).astype(np.int32)
    names = pd.Series(list(kinds)).repeat([len(rows) for rows in kinds.values()])
    events.insert(0, "event", names.reset_index(drop=True).astype("string"))
    return events
