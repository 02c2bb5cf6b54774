"""Lasting community numbers: which of today's communities is which of an earlier run's."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..backend import PANDAS, Array, Device, pair_keys, split_keys

NOBODY = -1
EVENTS = ("continued", "born", "ended", "merged", "split", "returned")

_LEAST_LIKENESS = 0.4
_LEAD_TO_RETURN = 0.1


@dataclass(frozen=True, eq=False)
class Lineage:
    """On the host, as it has only a few rows a community. `partition` holds today's labels."""

    numbers: np.ndarray
    """The lasting number of each label."""
    next_number: int
    """The lowest that no run has used."""
    flows: pd.DataFrame
    events: pd.DataFrame


def first_run(n_communities: int) -> Lineage:
    flows = pd.DataFrame(np.empty((0, 3), np.int32), columns=["previous", "partition", "shared"])
    numbers = np.arange(n_communities, dtype=np.int32)
    return Lineage(numbers, n_communities, flows, _events(continued=flows).assign(confidence=1.0))


def trace(
    flows: pd.DataFrame, recalled: pd.DataFrame, sizes: pd.Series, old_sizes: pd.Series, unused: int
) -> Lineage:
    """Hand earlier numbers on, and take further ones from `unused` up.

    `flows` come from the last run's communities and `recalled` from remembered ones. Both have
    their `likeness`, and the sizes are by today's label and by the last run's number.
    """
    major = _major(flows, old_sizes, sizes)
    returns = _one_to_one(_better_than_flows(recalled, flows))
    heirs = _one_to_one(pd.concat([returns, major], ignore_index=True))
    numbers = np.full(len(sizes), NOBODY, np.int32)
    numbers[heirs["partition"]] = heirs["previous"]
    fresh = np.flatnonzero(numbers == NOBODY)
    numbers[fresh] = unused + np.arange(len(fresh))

    continued = major[major["previous"].to_numpy() == numbers[major["partition"]]]
    split = major[major["partition"].isin(fresh)].drop_duplicates("partition")
    retired = np.setdiff1d(old_sizes.index, continued["previous"])
    merged = major[major["previous"].isin(retired)].drop_duplicates("previous")
    born, ended = np.setdiff1d(fresh, split["partition"]), np.setdiff1d(retired, merged["previous"])
    events = _events(
        continued=continued,
        born=pd.DataFrame({"previous": NOBODY, "partition": born, "shared": 0}),
        ended=pd.DataFrame({"previous": ended, "partition": NOBODY, "shared": 0}),
        merged=merged,
        split=split,
        returned=returns[~returns["partition"].isin(continued["partition"])],
    )
    return Lineage(numbers, unused + len(fresh), flows, events)


def renumbered(labels: Array, numbers: Array) -> Array:
    """Return the labels' numbers. `NOBODY` stays."""
    return (numbers[labels] + 1) * (labels != NOBODY) - 1


def count_flows(
    old: Array, labels: Array, old_sizes: pd.Series, sizes: pd.Series, device: Device
) -> pd.DataFrame:
    """Return the vertices `shared` by each `previous` number and label, the most first.

    Their `likeness` is that over the size of their union.
    """
    stayed = (old != NOBODY) & (labels != NOBODY)
    cells, shared = device.xp.unique(pair_keys(old[stayed], labels[stayed]), return_counts=True)
    previous, partition = split_keys(cells)
    flows = PANDAS.table({"previous": previous, "partition": partition, "shared": shared})
    flows = flows.astype(np.int32)
    union = flows["previous"].map(old_sizes) + flows["partition"].map(sizes) - flows["shared"]
    flows["likeness"] = flows["shared"] / union
    return flows.sort_values("shared", ascending=False, kind="stable", ignore_index=True)


def _major(flows: pd.DataFrame, old_sizes: pd.Series, sizes: pd.Series) -> pd.DataFrame:
    """Keep the flows that are most of either community, or half of what both runs see of both."""
    smaller = np.minimum(flows["previous"].map(old_sizes), flows["partition"].map(sizes))
    seen = [flows.groupby(side)["shared"].transform("sum") for side in ("previous", "partition")]
    twice = 2 * flows["shared"]
    return flows[(twice > smaller) | (twice >= np.maximum(*seen))]


def _better_than_flows(recalled: pd.DataFrame, flows: pd.DataFrame) -> pd.DataFrame:
    """Keep the remembered communities that fit clearly better than the last run's, best first."""
    is_better = recalled["likeness"] >= _LEAST_LIKENESS
    for side in "previous", "partition":
        rival = recalled[side].map(flows.groupby(side)["likeness"].max()).fillna(0)
        is_better &= recalled["likeness"] > rival + _LEAD_TO_RETURN
    return recalled[is_better].sort_values("likeness", ascending=False, kind="stable")


def _one_to_one(flows: pd.DataFrame) -> pd.DataFrame:
    """Pair communities off, by the first flows first."""
    pairs = [flows.head(0)]
    while len(flows):
        best = flows[~flows.duplicated("previous") & ~flows.duplicated("partition")]
        pairs.append(best)
        is_taken = (flows[side].isin(best[side]) for side in ("previous", "partition"))
        flows = flows[~np.logical_or(*is_taken)]
    return pd.concat(pairs)


def _events(**kinds: pd.DataFrame) -> pd.DataFrame:
    columns = ["previous", "partition", "shared"]
    events = pd.concat([rows[columns] for rows in kinds.values()], ignore_index=True)
    names = pd.Series(list(kinds)).repeat([len(rows) for rows in kinds.values()])
    events = events.astype(np.int32)
    events.insert(0, "event", names.reset_index(drop=True).astype("string[pyarrow]"))
    return events
