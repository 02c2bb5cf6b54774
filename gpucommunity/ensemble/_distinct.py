"""Finding the equal rows of a table (kernels/ensemble/distinct.cu)."""

from typing import NamedTuple

from ..backend import WARP_LANES, Array, Device, sum_by


class DistinctRows(NamedTuple):
    """The kinds of row in a table, in order of first appearance."""

    first: Array
    counts: Array
    kind_of_row: Array


def distinct_rows(rows: Array, device: Device) -> DistinctRows:
    """Group the equal rows of an int32 table, exactly."""
    xp = device.xp
    n_rows, length = rows.shape
    slots = xp.full(2 * n_rows, -1, xp.int32)
    slot_of_row = xp.empty(n_rows, xp.int32)
    device.launch(
        "group_equal_rows",
        device.blocks(n_rows, lanes=WARP_LANES, steps=2 * length),
        rows=rows,
        n_rows=n_rows,
        length=length,
        slots=slots,
        n_slots=len(slots),
        slot_of_row=slot_of_row,
    )
    first_equal = slots[slot_of_row]
    counts = sum_by(first_equal, 1, n_rows, device)
    first, kinds = xp.flatnonzero(counts), xp.empty_like(counts)
    kinds[first] = xp.arange(len(first))
    return DistinctRows(first, counts[first], kinds[first_equal])
