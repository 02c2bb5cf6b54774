"""What a result keeps of its graph, so that it can be drawn without it."""

from ..backend import Array, Device, running_starts, split_keys, sum_runs, unordered_keys
from ..graph import Graph

_LARGEST_COMMUNITIES = 100
_HEAVIEST_PARTNERS = 5


def vertex_degrees(graph: Graph, device: Device) -> dict[str, Array]:
    """Return each vertex's `degree` and `strength`, without its self-loop."""
    adjacency, weight = graph.adjacency_on(device), graph.edges_on(device).weight
    return {
        "degree": device.xp.diff(adjacency.offsets),
        "strength": sum_runs(weight.take(adjacency.edges), adjacency.offsets, device),
    }


def community_links(graph: Graph, labels: Array, device: Device) -> dict[str, Array]:
    """Return the `edges` and `weight` between communities numbered by size, and inside each."""
    xp, edges = device.xp, graph.edges_on(device)
    ends = labels.take(edges.source), labels.take(edges.destination)
    pairs = unordered_keys(*ends)
    order = xp.argsort(pairs)
    pairs, counts = xp.unique(pairs.take(order), return_counts=True)
    starts = running_starts(counts, device)
    weight = sum_runs(edges.weight.take(order), starts, device)
    source, destination = split_keys(pairs)

    end = xp.concatenate([source, destination])
    by_end = xp.lexsort(xp.stack([-xp.tile(weight * (source != destination), 2), end]))
    rank = xp.empty_like(by_end)
    rank[by_end] = xp.arange(len(end)) - xp.searchsorted(end[by_end], end[by_end])
    kept = (rank.reshape(2, len(pairs)) < _HEAVIEST_PARTNERS).any(axis=0)
    kept |= (source == destination) | (destination < _LARGEST_COMMUNITIES)
    columns = {"source": source, "destination": destination, "edges": counts, "weight": weight}
    return {name: column[kept] for name, column in columns.items()}
