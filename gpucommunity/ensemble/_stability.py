"""How well whole groups hold up across samples."""

from collections.abc import Callable, Iterator
from typing import Any

from ..backend import Array, Device, Frame, pair_keys, split_keys, unordered_keys
from ..partition import Overlaps, community_sizes, overlaps

_BYTES_A_LABEL = 200


def group_stability(partitions: Array, groups: Array, device: Device) -> dict[str, Array]:
    """Return `size`, `cohesion` and `separation` for groups numbered from 0.

    Cohesion is the chance that two members share a community. Separation is the chance that a
    vertex sharing a community with a member is a member too.
    """
    xp, frames = device.xp, device.frames

    def count_pairs(samples: Array) -> Array:
        cells = overlaps(samples, groups, device)
        company = community_sizes(samples, device)[cells.sample, cells.community] - 1
        pairs = frames.table(
            {
                "group": cells.reference,
                "with_members": cells.size * (cells.size - 1),
                "with_anyone": cells.size * company,
            }
        )
        sums = pairs.groupby("group", sort=True).sum()
        return xp.stack([device.asarray(frames.array(sums[name])) for name in sums.columns])

    def share(part: Array, whole: Array) -> Array:
        return xp.where(whole > 0, part / xp.maximum(whole, 1), 1.0)

    size = device.bincount(groups)
    counts: Array = sum(_by_batch(partitions, count_pairs, device))
    with_members, with_anyone = counts
    return {
        "size": size,
        "cohesion": share(with_members, len(partitions) * size * (size - 1.0)),
        "separation": share(with_members, with_anyone),
    }


def _by_batch(partitions: Array, work: Callable[[Array], Any], device: Device) -> Iterator[Any]:
    batches = device.in_batches(
        len(partitions),
        _BYTES_A_LABEL * partitions.shape[1],
        lambda rows: work(partitions[rows.start : rows.stop]),
        "one sample",
    )
    return (result for _, result in batches)


def _trades(cells: Overlaps, device: Device) -> Frame:
    """Return the `size` of each visit, with its `pair` of groups as one key.

    Within a sample's community, the largest group is the host and the others are its guests.
    """
    frames = device.frames
    meetings = frames.table(
        {
            "meeting": pair_keys(cells.sample, cells.community),
            "group": cells.reference,
            "size": cells.size,
        }
    )
    hosts = _largest(meetings, "meeting", "group").rename(columns={"group": "other"})
    guests = meetings.merge(hosts[["meeting", "other"]], on="meeting")
    guests = guests[guests["group"] != guests["other"]]
    guest, host = (device.asarray(frames.array(guests[name])) for name in ("group", "other"))
    return frames.table({"pair": unordered_keys(guest, host), "size": guests["size"]})


def confused_with(partitions: Array, groups: Array, device: Device) -> Array:
    """Return the group that each trades most vertices with, the lowest of equals, or -1."""
    xp, frames = device.xp, device.frames
    trades = _by_batch(
        partitions, lambda rows: _trades(overlaps(rows, groups, device), device), device
    )
    sums = frames.module.concat(list(trades)).groupby("pair", sort=True).sum().reset_index()
    pair, size = (device.asarray(frames.array(sums[name])) for name in ("pair", "size"))
    # Sorted pairs list each group's partners in order, and a stable sort keeps that among equals.
    pair = pair[xp.argsort(-size, kind="stable")]
    ends = xp.stack(split_keys(pair), axis=1).ravel()
    group, first = xp.unique(ends, return_index=True)
    most = xp.full(int(groups.max()) + 1, -1, xp.int32)
    most[group] = ends[first ^ 1]
    return most


def _largest(table: Frame, within: str, tie_breaker: str) -> Frame:
    ordered = table.sort_values([within, "size", tie_breaker], ascending=[True, False, True])
    return ordered.drop_duplicates(within)
