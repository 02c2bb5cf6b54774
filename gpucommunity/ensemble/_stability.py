"""How well whole groups hold up across samples."""

from collections.abc import Callable

import numpy as np

from ..backend import Array, Device, to_host
from ..partition import Contingency, main_communities

_BYTES_A_LABEL = 100


def group_stability(partitions: Array, groups: Array, device: Device) -> dict[str, Array]:
    """Return `size`, `cohesion` and `separation` for groups numbered from 0.

    Cohesion is the chance that two members share a community. Separation is the chance that a
    vertex sharing a community with a member is a member too.
    """
    counts = _by_batch(Contingency.company, partitions, groups, device)
    with_members, with_anyone = np.sum([*map(to_host, counts)], axis=0)

    def share_of(whole: np.ndarray) -> Array:
        return device.asarray(np.where(whole > 0, with_members / np.maximum(whole, 1), 1.0))

    size = to_host(device.bincount(groups))
    return {
        "size": device.asarray(size),
        "cohesion": share_of(len(partitions) * size * (size - 1.0)),
        "separation": share_of(with_anyone),
    }


def confused_with(partitions: Array, groups: Array, device: Device) -> Array:
    """Return the group that each trades most vertices with, the lowest of equals, or -1."""
    xp = device.xp
    trades = _by_batch(Contingency.trades, partitions, groups, device)
    ours, theirs, sizes = xp.concatenate(trades, axis=1)
    most = xp.full(int(groups.max()) + 1, -1, xp.int32)
    if len(sizes):
        found = main_communities(ours, theirs, device, sizes)
        most[: len(found)] = found
    return most


def _by_batch(
    read: Callable[[Contingency], Array], partitions: Array, groups: Array, device: Device
) -> list[Array]:
    batches = device.in_batches(
        len(partitions),
        _BYTES_A_LABEL * partitions.shape[1],
        lambda rows: read(Contingency(partitions[rows.start : rows.stop], groups, device)),
        "one sample",
    )
    return [result for _, result in batches]
