"""The edge consensus, after Poulin and Théberge, "Ensemble Clustering for Graphs"."""

from ..backend import Array, Device, sample_keys
from ..graph import Graph
from ..modularity import GraphBatch, cluster, to_fixed_point
from ..partition import number_by_size
from ._coassignment import count_together

_LEAST_SHARE = 0.05
_MOST_RESTARTS = 4
_SETTLED_GAIN = 1e-5


def edge_shares(graph: Graph, partitions: Array, device: Device) -> Array:
    """Return, for each edge, the share of partitions that keep it inside a community."""
    edges = graph.edges_on(device)
    return count_together(partitions, edges.source, edges.destination, device) / len(partitions)


def favouring(graph: Graph, shares: Array, device: Device, among: Array = None) -> GraphBatch:
    """Weight each edge by how often it was kept inside a community. Drop those not `among`.

    With several rows of shares, the batch has a graph for each.
    """
    shares, own = device.xp.atleast_2d(shares), graph.edges_on(device).weight
    weights = device.xp.empty(shares.shape, device.xp.int64)
    for row, out in zip(shares, weights, strict=True):
        to_fixed_point(own * (_LEAST_SHARE + (1 - _LEAST_SHARE) * row), device, out)
    if among is not None:
        weights *= among
    return GraphBatch.reweighted(graph, weights, device)


def edge_consensus(
    graph: Graph, shares: Array, device: Device, *, key: int, resolution: float = 1.0
) -> Array:
    """Cluster the graph again, `favouring` the edges that were kept inside."""
    batch = favouring(graph, shares, device)
    labels, best = None, -float("inf")
    # A restart frees the vertices that later levels carried into the wrong community.
    for restart in range(1 + _MOST_RESTARTS):
        keys = sample_keys(key, range(restart, restart + 1))
        clustering = cluster(batch, keys, resolution, start=labels)
        labels, score = clustering.labels(), float(clustering.terms.modularity(resolution)[0])
        if score < best + _SETTLED_GAIN:
            break
        best = score
    return number_by_size(clustering.labels()[0], device)
