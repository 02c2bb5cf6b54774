"""Working memory for the hash tables of long rows (kernels/core/hash_table.cuh)."""

from typing import NamedTuple

from ..backend import Array, Device


class Spill(NamedTuple):
    words: Array = None
    start: Array = None  # by row, and set only for those that spill

    @staticmethod
    def of(n_words: int, start: Array, device: Device) -> "Spill":
        return Spill(device.xp.zeros(n_words, device.xp.int64), start) if n_words else Spill()


def spill_for(row_length: Array, n_keys: int, device: Device) -> Spill:
    """Return room for just those hash tables that do not fit on the chip."""
    if n_keys <= device.table_slots_on_chip:
        return Spill()
    xp, n_rows = device.xp, len(row_length)
    start, n_words = xp.empty(n_rows, xp.int64), xp.zeros(1, xp.int64)
    device.launch(
        "plan_spill",
        device.blocks(n_rows),
        row_length=device.asarray(row_length, xp.int32),
        n_rows=n_rows,
        n_keys=n_keys,
        slots_on_chip=device.table_slots_on_chip,
        start=start,
        n_words=n_words,
    )
    return Spill.of(n_words.item(), start, device)
