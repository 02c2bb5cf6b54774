"""How much each link counts when `detect` clusters."""

from ..backend import Device
from ..graph import Graph
from ._options import Options, Weighting


def weighting_of(graph: Graph, options: Options, device: Device) -> Weighting:
    weights = graph.edges_on(device).weight
    if options.method == "sbm" or not len(weights) or float(weights.min()) == float(weights.max()):
        return "none"
    return "log" if options.weighting == "auto" else options.weighting


def weighted(graph: Graph, weighting: Weighting, device: Device) -> Graph:
    """Return the graph with its weights as they are, damped, or all equal. Scale is ignored."""
    xp, weights = device.xp, graph.edges_on(device).weight
    if weighting == "none":
        equal = graph.with_weights(xp.ones_like(weights), device)
        equal.arc_list = graph.arc_list  # for the block model
        return equal
    # Single precision forgets the rounding that a change of scale leaves in sums of rows.
    weights = xp.maximum(weights / weights.max(), 1e-30).astype(xp.float32).astype(xp.float64)
    if weighting == "log":
        weights = xp.log1p(weights / xp.sort(weights)[len(weights) // 2])
    return graph.with_weights(weights, device)
