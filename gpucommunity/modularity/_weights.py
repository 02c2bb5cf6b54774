"""Edge weights in 64-bit fixed point, whose sums are the same in any order."""

from ..backend import Array, Device
from ..graph import Graph

WEIGHT_BITS = 55
"""Weights sum to under 2**WEIGHT_BITS, which leaves noise room to multiply them by 100."""


def to_fixed_point(weights: Array, device: Device, out: Array = None) -> Array:
    """Return positive float weights as positive integers in the same proportions."""
    xp = device.xp
    fixed = xp.empty(weights.shape, xp.int64) if out is None else out
    if weights.size:
        device.launch_stages(
            "fix_weights",
            device.blocks(weights.size),
            range(2),
            weights=(weights := device.asarray(weights, xp.float64)),
            count=weights.size,
            largest=xp.asarray(weights.max()),
            bits=WEIGHT_BITS,
            bound=xp.zeros(1, xp.int64),
            fixed=fixed,
        )
    return fixed


def fixed_weights(graph: Graph, device: Device) -> Array:
    """Return a graph's own weights in fixed point."""
    return to_fixed_point(graph.edges_on(device).weight, device)
