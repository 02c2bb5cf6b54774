"""Working memory for the tallies of long rows (kernels/core/tally.cuh)."""

from typing import NamedTuple

from ..backend import Array, Device, running_starts


class Spill(NamedTuple):
    words: Array
    start: Array  # by row


def spill_for(row_length: Array, n_keys: int | Array, device: Device) -> Spill:
    """Return room for just those tallies that do not fit on the chip."""
    if device.tally_slots_on_chip is None:
        return Spill(None, None)
    xp = device.xp
    slots = xp.minimum(2 * row_length.astype(xp.int64), n_keys)
    words = slots + (slots + 1) // 2  # a sum takes a word, and a key half of one
    start = running_starts(words * (slots > device.tally_slots_on_chip), device)
    return Spill(xp.zeros(int(start[-1]), xp.int64), start)
