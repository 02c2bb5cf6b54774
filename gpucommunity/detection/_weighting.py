"""How much each link counts when `detect` clusters."""

from ..backend import Device
from ..graph import Graph
from ._options import Options, Weighting


def weighting_of(graph: Graph, options: Options, device: Device) -> Weighting:
    weights = graph._edge_list(device).weight
    if options.method == "sbm" or not len(weights) or float(weights.min()) == float(weights.max()):
        return "none"
    return "log" if options.weighting == "auto" else options.weighting


def weighted(graph: Graph, weighting: Weighting, device: Device) -> Graph:
    """Return the graph with its weights as they are, damped, or all equal. Scale is ignored."""
    xp, weights = device.xp, graph._edge_list(device).weight
    if weighting == "none":
        equal = graph._with_weights(xp.ones_like(weights), device)
        equal._arcs = graph._arcs  # for the block model
        return equal
    # Single precision forgets the rounding that a change of scale leaves in sums of rows.
    weights = xp.maximum(weights / weights.max(), 1e-30).astype(xp.float32).astype(xp.float64)
    if weighting == "log":
        weights = xp.log1p(weights / xp.sort(weights)[len(weights) // 2])
    return graph._with_weights(weights, device)
