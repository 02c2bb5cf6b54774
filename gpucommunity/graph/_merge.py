"""Summing the rows of each pair of vertices, to the same bits whatever their order."""

import numpy as np

from ..backend import Array, any_true, device_of
from ..errors import InputError
from ._arrays import EdgeList

LIMB_BITS = 32  # so that the limbs of 2^30 rows sum within an int64
_LEAST_EXPONENT = -1074


def merge_rows(
    source: Array, destination: Array, weight: Array | None, n_vertices: int
) -> EdgeList:
    """Return each distinct (source, destination) with its summed weight, or its count of rows."""
    xp = device_of(source).xp
    code_bits = max(n_vertices - 1, 1).bit_length()
    keys = source.astype(xp.int64) << code_bits | destination
    if weight is None:
        keys.sort()
    else:
        keys, order = sort_with_order(keys, 2 * code_bits)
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
        with np.errstate(over="ignore"):
            if len(repeated):
                total[n_rows > 1] = _sum_by_pair(is_bound[repeated], weight[repeated])
        check_total(total)
    destination = keys.astype(xp.int32) & (1 << code_bits) - 1
    keys >>= code_bits
    return EdgeList(keys.astype(xp.int32), destination, total)


def check_total(weights: Array) -> None:
    with np.errstate(over="ignore"):
        if not device_of(weights).xp.isfinite(weights.sum()):
            raise InputError("the weights sum to more than a float holds; scale them down")


def sort_with_order(keys: Array, key_bits: int) -> tuple[Array, Array]:
    xp = device_of(keys).xp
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


def _sum_by_pair(is_first: Array, weight: Array) -> Array:
    """Sum runs in fixed point, keeping 64 bits from the top of each one's own largest weight."""
    xp = device_of(weight).xp
    starts = xp.flatnonzero(is_first)

    def sums(limb: Array) -> Array:
        running = xp.cumsum(limb)
        return xp.diff(xp.concatenate([running[starts] - limb[starts], running[-1:]]))

    counts = xp.minimum(weight, 2.0**LIMB_BITS).astype(xp.int64)
    if not any_true(counts != weight):
        return sums(counts)
    pair = xp.cumsum(is_first) - 1
    exponent = xp.full(len(starts), _LEAST_EXPONENT, xp.int32)
    xp.maximum.at(exponent, pair, xp.frexp(weight)[1])
    high, low = map(sums, limbs(weight, exponent[pair]))
    return xp.ldexp(high + low * 2.0**-LIMB_BITS, exponent - LIMB_BITS)


def limbs(weight: Array, exponent: Array) -> tuple[Array, Array]:
    """Return the two integers that hold a weight's 64 bits below 2^exponent."""
    xp = device_of(weight).xp
    scaled = xp.ldexp(weight, LIMB_BITS - exponent)
    high = scaled.astype(xp.int64)
    return high, xp.rint((scaled - high) * 2.0**LIMB_BITS).astype(xp.int64)
