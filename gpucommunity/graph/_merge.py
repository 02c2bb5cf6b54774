"""Summing the rows of each pair of vertices, to the same bits whatever their order."""

import numpy as np

from ..backend import Array, Frames
from ..errors import InputError
from ._arrays import EdgeList

_LIMB_BITS = 32  # so that the limbs of 2^30 rows sum within an int64
_LEAST_EXPONENT = -1074


def merge_rows(
    source: Array, destination: Array, weight: Array | None, n_vertices: int, frames: Frames
) -> EdgeList:
    """Return each distinct (source, destination) with its summed weight, or its count of rows."""
    xp = frames.xp
    code_bits = max(n_vertices - 1, 1).bit_length()
    keys = source.astype(xp.int64) << code_bits | destination
    if weight is None:
        keys.sort()
    else:
        keys, order = _sort_with_order(keys, 2 * code_bits, frames)
        weight = weight[order]

    is_bound = xp.ones(len(keys) + 1, bool)
    is_bound[1:-1] = keys[1:] != keys[:-1]
    bounds = xp.flatnonzero(is_bound)
    keys = keys[bounds[:-1]]
    n_rows = xp.subtract(bounds[1:], bounds[:-1], dtype=xp.float64)
    if weight is None:
        total = n_rows
    else:
        total = weight[bounds[:-1]]
        repeated = xp.flatnonzero(~(is_bound[1:] & is_bound[:-1]))
        pair = xp.cumsum(is_bound[repeated]) - 1
        with np.errstate(over="ignore"):
            if len(repeated):
                total[n_rows > 1] = _sum_by_pair(pair, weight[repeated], frames)
            if not xp.isfinite(total.sum()):
                raise InputError("the weights sum to more than a float holds; scale them down")
    destination = keys.astype(xp.int32) & (1 << code_bits) - 1
    keys >>= code_bits
    return EdgeList(keys.astype(xp.int32), destination, total)


def _sort_with_order(keys: Array, key_bits: int, frames: Frames) -> tuple[Array, Array]:
    xp = frames.xp
    row_bits = len(keys).bit_length()
    if key_bits + row_bits > 64:
        order = xp.argsort(keys)
        return keys[order], order
    # Sorting values is several times faster than argsort, so each key carries its row.
    packed = keys.view(xp.uint64) << row_bits | xp.arange(len(keys), dtype=xp.uint64)
    packed.sort()
    order = packed & (1 << row_bits) - 1
    packed >>= row_bits
    return packed.view(xp.int64), order.view(xp.int64)


def _sum_by_pair(pair: Array, weight: Array, frames: Frames) -> Array:
    """Sum in fixed point, keeping 64 bits from the top of each pair's own largest weight."""
    xp = frames.xp

    def sums(**limbs: Array) -> list[Array]:
        table = frames.table({"pair": pair})
        for name, limb in limbs.items():
            table[name] = limb  # one at a time, or pandas copies them again into one block
        by_pair = table.groupby("pair", sort=True)
        return [frames.array(by_pair[name].sum()) for name in limbs]

    counts = xp.minimum(weight, 2.0**_LIMB_BITS).astype(xp.int64)
    if (counts == weight).all():
        return sums(counts=counts)[0]
    exponent = xp.full(int(pair[-1]) + 1, _LEAST_EXPONENT, xp.int32)
    xp.maximum.at(exponent, pair, xp.frexp(weight)[1])
    scaled = xp.ldexp(weight, _LIMB_BITS - exponent[pair])
    high = scaled.astype(xp.int64)
    high, low = sums(high=high, low=xp.rint((scaled - high) * 2.0**_LIMB_BITS).astype(xp.int64))
    return xp.ldexp(high + low * 2.0**-_LIMB_BITS, exponent - _LIMB_BITS)
