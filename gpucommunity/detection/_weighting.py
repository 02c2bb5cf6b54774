"""The ways in which Louvain may read a graph's weights."""

from typing import Literal, TypeAlias

from ..backend import Device
from ..graph import Graph

Weighting: TypeAlias = Literal["auto", "raw", "log", "none"]


def weighted(graph: Graph, weighting: Weighting, device: Device) -> Graph:
    """Return the graph with its weights as they are, damped, or all equal. Scale is ignored."""
    xp, weights = device.xp, graph._edge_list(device).weight
    if weighting == "none":
        return graph._with_weights(xp.ones_like(weights), device)
    # Single precision forgets the rounding that a change of scale leaves in sums of rows.
    weights = xp.maximum(weights / weights.max(), 1e-30).astype(xp.float32).astype(xp.float64)
    if weighting == "log":
        weights = xp.log1p(weights / xp.median(weights))
    return graph._with_weights(weights, device)


def has_weights(graph: Graph, device: Device) -> bool:
    weights = graph._edge_list(device).weight
    return bool(weights.min() < weights.max())
