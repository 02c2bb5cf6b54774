"""How well whole groups hold up across samples."""

from collections.abc import Callable, Iterator
from typing import Any

from ..backend import (
    Array,
    Device,
    max_at,
    pair_keys,
    second_of,
    split_keys,
    sum_by,
    unordered_keys,
)
from ..partition import Overlaps, community_sizes, overlaps

_LAST_GROUP = 2**31 - 1
_BYTES_A_LABEL = 200


def group_stability(partitions: Array, groups: Array, device: Device) -> dict[str, Array]:
    """Return `size`, `cohesion` and `separation` for groups numbered from 0.

    Cohesion is the chance that two members share a community. Separation is the chance that a
    vertex sharing a community with a member is a member too.
    """
    xp, size = device.xp, device.bincount(groups)

    def count_pairs(samples: Array) -> Array:
        cells = overlaps(samples, groups, device)
        company = community_sizes(samples, device)[cells.sample, cells.community] - 1
        pairs = cells.size * (cells.size - 1), cells.size * company
        return xp.stack([sum_by(cells.reference, own, len(size), device) for own in pairs])

    def share(part: Array, whole: Array) -> Array:
        return xp.where(whole > 0, part / xp.maximum(whole, 1), 1.0)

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


def _trades(cells: Overlaps, device: Device) -> tuple[Array, Array]:
    """Return each visit's pair of groups as one key, and its size.

    Within a sample's community, the largest group is the host and the others are its guests.
    """
    xp = device.xp
    meetings = pair_keys(cells.sample, cells.community)
    meeting = xp.searchsorted(meetings, meetings)
    largest = xp.zeros(len(meeting), xp.int64)
    max_at(largest, meeting, pair_keys(cells.size, _LAST_GROUP - cells.reference))
    host = _LAST_GROUP - second_of(largest[meeting])
    guests = xp.flatnonzero(cells.reference != host)
    return unordered_keys(cells.reference[guests], host[guests]), cells.size[guests]


def confused_with(partitions: Array, groups: Array, device: Device) -> Array:
    """Return the group that each trades most vertices with, the lowest of equals, or -1."""
    xp = device.xp
    trades = _by_batch(
        partitions, lambda rows: _trades(overlaps(rows, groups, device), device), device
    )
    pairs, sizes = map(xp.concatenate, zip(*trades, strict=True))
    pair, of_visit = xp.unique(pairs, return_inverse=True)
    # Sorted pairs list each group's partners in order, and a stable sort keeps that among equals.
    pair = pair[xp.argsort(-sum_by(of_visit, sizes, len(pair), device), kind="stable")]
    ends = xp.stack(split_keys(pair), axis=1).ravel()
    group, first = xp.unique(ends, return_index=True)
    most = xp.full(int(groups.max()) + 1, -1, xp.int32)
    most[group] = ends[first ^ 1]
    return most
