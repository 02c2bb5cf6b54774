"""Edge weights in 64-bit fixed point, whose sums are the same in any order."""

from ..backend import Array, Device
from ..graph import Graph

WEIGHT_BITS = 55
"""Weights sum to under 2**WEIGHT_BITS, which leaves noise room to multiply them by 100."""

_ESTIMATE_BITS = 30


def to_fixed_point(weights: Array, device: Device) -> Array:
    """Return positive float weights as positive integers in the same proportions."""
    xp = device.xp
    if weights.size == 0:
        return weights.astype(xp.int64)
    scaled = weights / weights.max()
    scaled *= 2.0**_ESTIMATE_BITS
    bound = int(scaled.astype(xp.int64).sum()) + len(weights)
    scaled *= 2.0 ** (WEIGHT_BITS - bound.bit_length())
    return xp.maximum(scaled, 1, out=scaled).astype(xp.int64)


def fixed_weights(graph: Graph, device: Device) -> Array:
    """Return a graph's own weights in fixed point."""
    return to_fixed_point(graph._edge_list(device).weight, device)
