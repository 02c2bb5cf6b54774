"""Sums of real numbers in a fixed order, which a GPU's own group sums do not keep."""

from ..backend import BLOCK_LANES, Array, Device

_LONGEST_FOR_A_LANE = 512  # as in kernels/core/sums.cu


def sum_runs(values: Array, starts: Array, device: Device) -> Array:
    """Return the sum of `values[starts[i]:starts[i + 1]]` for each i."""
    sums = device.xp.empty(len(starts) - 1, device.xp.float64)
    length = len(values) / max(len(sums), 1)
    device.launch(
        "sum_runs",
        device.blocks(
            len(sums), lanes=BLOCK_LANES if length > _LONGEST_FOR_A_LANE else 1, steps=length
        ),
        values=values,
        starts=starts,
        n_runs=len(sums),
        sums=sums,
    )
    return sums


def sum_by(groups: Array, values: Array, n_groups: int, device: Device) -> Array:
    """Return the sum of each group's values. `groups` is sorted."""
    xp = device.xp
    starts = xp.searchsorted(groups, xp.arange(n_groups + 1, dtype=groups.dtype))
    return sum_runs(values, starts, device)
