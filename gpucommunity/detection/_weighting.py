"""How much each link counts when `detect` clusters."""

from typing import Literal, TypeAlias

from ..backend import Array, Device, sum_runs
from ..graph import Graph

Weighting: TypeAlias = Literal["auto", "raw", "log", "none"]

_NEGLIGIBLE = 2.0**-20


def weighted(graph: Graph, weighting: Weighting, device: Device) -> Graph:
    """Return the graph with its weights as they are, damped, or all equal. Scale is ignored."""
    xp, weights = device.xp, graph._edge_list(device).weight
    if weighting == "none":
        return graph._with_weights(xp.ones_like(weights), device)
    # Single precision forgets the rounding that a change of scale leaves in sums of rows.
    weights = xp.maximum(weights / weights.max(), 1e-30).astype(xp.float32).astype(xp.float64)
    if weighting == "log":
        weights = xp.log1p(weights / xp.sort(weights)[len(weights) // 2])
    return graph._with_weights(weights, device)


def discounted(graph: Graph, is_open: Array, device: Device) -> Graph:
    """Return the weights by which communities are grouped into coarser ones.

    A link says less of the wider groups if its ends link to everyone, or if it closes more
    triangles than chance would, and so repeats what its neighbours say. The links of vertices
    that are not `is_open` count for next to nothing, so that they do not shift the resolution.
    """
    xp, (source, destination, weights) = device.xp, graph._edge_list(device)
    adjacency, triangles = graph._adjacency(device), xp.empty(graph.n_edges)
    device.launch(
        "count_triangles",
        device.blocks(graph.n_edges, lanes=8, steps=50),
        adjacency=adjacency,
        edges=graph._edge_list(device),
        n_edges=graph.n_edges,
        triangles=triangles,
    )
    degree = xp.diff(adjacency.offsets) * is_open
    closure = int((degree * (degree - 1)).sum()) / int(degree.sum()) ** 2
    others = [xp.maximum(degree - 1, 0).take(end) for end in (source, destination)]
    by_chance = xp.minimum(others[0] * others[1] * closure, xp.minimum(*others))
    repetition = xp.maximum((1 + triangles) / (1 + by_chance), 1)
    strength = sum_runs(weights.take(adjacency.edges), adjacency.offsets, device)
    strength = xp.where(strength > 0, strength, 1)  # of a vertex with nothing but a loop
    weights = weights / (repetition * strength.take(source) * strength.take(destination)) ** 0.25
    return graph._with_weights(weights * xp.where(is_open.take(source), 1, _NEGLIGIBLE), device)
