"""Sums by group that come out the same on every device, which a GPU's own float sums do not."""

import numpy as np

from ._arrays import Array, array_library
from ._device import Device
from ._sources import BLOCK_LANES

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


def sum_sorted(groups: Array, values: Array, n_groups: int, device: Device) -> Array:
    """Return the sum of each group's real numbers. `groups` is sorted."""
    xp = device.xp
    starts = xp.searchsorted(groups, xp.arange(n_groups + 1, dtype=groups.dtype))
    return sum_runs(values, starts, device)


def sum_by(groups: Array, integers: Array | int, n_groups: int, device: Device) -> Array:
    """Return the sum of each group's integers. `groups` is in any order."""
    sums = device.xp.zeros(n_groups, np.int64)
    add_at(sums, groups, integers)
    return sums


# CuPy 14.0 has these two for unsigned 64-bit integers only.


def add_at(sums: Array, places: Array, integers: Array | int) -> None:
    """Add to an int64 array at places that may repeat."""
    array_library(sums).add.at(sums.view(np.uint64), places, _unsigned(integers))


def max_at(best: Array, places: Array, integers: Array) -> None:
    """Raise an int64 array at places that may repeat. No number may be negative."""
    array_library(best).maximum.at(best.view(np.uint64), places, _unsigned(integers))


def _unsigned(integers: Array | int) -> Array:
    if isinstance(integers, int):
        return np.uint64(integers % 2**64)
    return integers.astype(np.int64, copy=False).view(np.uint64)


def running_starts(lengths: Array, device: Device) -> Array:
    """Return where runs of these lengths start when laid end to end, and then their total."""
    starts = device.xp.zeros(len(lengths) + 1, device.xp.int64)
    lengths.cumsum(dtype=starts.dtype, out=starts[1:])
    return starts


def run_starts(values: Array, device: Device) -> Array:
    """Return where each run of equal values starts, and then their number."""
    is_start = device.xp.ones(len(values) + 1, bool)
    is_start[1:-1] = values[1:] != values[:-1]
    return device.xp.flatnonzero(is_start)


def distinct(values: Array, device: Device) -> Array:
    """Return the sorted distinct values. NumPy's own `unique` hashes, slowly for pair keys."""
    ordered = device.xp.sort(values, axis=None)
    return ordered[run_starts(ordered, device)[:-1]]


def sum_counts(counts: Array, starts: Array, device: Device) -> Array:
    """Return the sum of each run of integers."""
    return device.xp.diff(running_starts(counts, device)[starts])


def least_in_runs(groups: Array, values: Array, device: Device) -> Array:
    """Return the position of the least float in each run of sorted groups; of ties, the first."""
    xp = device.xp
    # CuPy's `minimum.at` rounds doubles to floats. These integers sort as the doubles do.
    bits = (values.astype(np.float64, copy=False) + 0.0).view(np.int64)  # which has no -0.0
    keys = (bits ^ (bits >> 63 | -(2**63))).view(np.uint64)
    least = xp.full(int(groups[-1]) + 1 if len(groups) else 0, 2**64 - 1, np.uint64)
    xp.minimum.at(least, groups, keys)
    ties = xp.flatnonzero(keys == least[groups])
    return ties[run_starts(groups[ties], device)[:-1]]
