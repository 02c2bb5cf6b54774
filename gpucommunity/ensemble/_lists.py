"""Lists of unequal length, laid end to end."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from ..backend import WARP_LANES, Array, Device, first_of, pair_keys, running_starts, to_host

_BYTES_PER_ITEM = 64
_FEW_BYTES = 2**22  # are worked through in about the time that it takes to ask what is free


class Lists(NamedTuple):
    """List i is `items[starts[i]:starts[i + 1]]` (kernels/core/lists.cuh)."""

    starts: Array  # int64
    items: Array  # int32

    @staticmethod
    def from_tagged(tagged: Array, n_lists: int, device: Device) -> "Lists":
        """Gather the sorted `pair_keys` of owners and items into a list for each owner."""
        xp = device.xp
        bounds = pair_keys(xp.arange(n_lists + 1), 0)
        return Lists(xp.searchsorted(tagged, bounds), tagged.astype(xp.int32))

    @property
    def lengths(self) -> Array:
        return self.starts[1:] - self.starts[:-1]

    def tagged(self, chosen: Array, owners: Array, device: Device) -> Array:
        """Return each chosen list's items, paired with its owner. Both inputs are int32."""
        starts = running_starts(self.starts[chosen + 1] - self.starts[chosen], device)
        tagged = device.xp.empty(int(starts[-1]), device.xp.int64)
        device.launch(
            "tag_items",
            device.blocks(len(chosen), lanes=WARP_LANES, steps=len(tagged) / max(len(chosen), 1)),
            lists=self,
            chosen=chosen,
            owners=owners,
            n_chosen=len(chosen),
            starts=starts,
            tagged=tagged,
        )
        return tagged

    def transposed(self, n_lists: int, device: Device) -> "Lists":
        """Return, for each item, the lists that hold it."""
        lists = device.xp.arange(len(self.starts) - 1, dtype=device.xp.int32)
        tagged = pair_keys(self.items, first_of(self.tagged(lists, lists, device)))
        tagged.sort()
        return Lists.from_tagged(tagged, n_lists, device)


def in_chunks(starts: Array, device: Device) -> Iterator[slice]:
    """Yield ranges of lists whose items together make one batch."""
    bounds, first = to_host(starts), 0
    room = _affordable(int(bounds[-1]), _BYTES_PER_ITEM, device)
    while first < len(bounds) - 1:
        last = max(first + 1, int(np.searchsorted(bounds, bounds[first] + room, "right")) - 1)
        yield slice(first, last)
        first = last


def scratch_rows(wanted: int, length: int, device: Device) -> Array:
    """Return a row of int32 zeros for each team that shares some work: as many as fit, or one."""
    n_rows = max(_affordable(wanted, 4 * length, device), 1)
    while n_rows > 1:
        with suppress(MemoryError):
            return device.xp.zeros((n_rows, length), device.xp.int32)
        n_rows //= 2
    return device.xp.zeros((1, length), device.xp.int32)


def _affordable(count: int, bytes_each: int, device: Device) -> int:
    """Return how many of these fit in a batch."""
    room = min(count * bytes_each, device.best_batch_bytes)
    if room > _FEW_BYTES:
        room = min(room, device.usable_bytes())
    return int(room // bytes_each)
