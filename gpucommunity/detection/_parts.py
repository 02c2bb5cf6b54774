"""The smaller groups that `detect` lists beside its communities: building blocks and cores."""

from ..backend import Array, Device, sum_by, to_host
from ..ensemble import edge_shares, good_blocks
from ..graph import Graph
from ..modularity import GraphBatch, connected_groups
from ..partition import number_by_size
from ._tables import Groups, spread_over
from ._tuning import TUNING

_LEAST_CORE_SIZE = 3


def building_blocks(
    graph: Graph, labels: Array, samples: Array, key: int, device: Device
) -> Groups:
    """Find the samples' building blocks. A community with no link to another is one by itself.

    Thousands of lone vertices or pairs would count as communities in the blocks' score, and so
    coarsen the blocks everywhere else.
    """
    xp, edges, block = device.xp, graph.edges_on(device), labels
    ends = labels.take(edges.source), labels.take(edges.destination)
    crossing = xp.flatnonzero(ends[0] != ends[1])
    leaving = sum_by(xp.concatenate([end.take(crossing) for end in ends]), 1, len(labels), device)
    if len(vertices := xp.flatnonzero(leaving.take(labels))):
        some = spread_over(samples).take(vertices, axis=1)
        block = labels + len(vertices)
        block[vertices] = good_blocks(number_by_size(some, device), key, device)
        block = number_by_size(block, device)
    return Groups(block, samples, int(block.max()) + 1)


def cores(graph: Graph, runs: Array, device: Device) -> Groups:
    """Find the small tight groups that are left by the edges that most runs keep inside."""
    xp = device.xp
    kept = edge_shares(graph, runs, device) >= TUNING.core_share
    batch = GraphBatch.masked(graph, kept[None], device)
    pieces = connected_groups(batch, xp.zeros(graph.n_vertices, xp.int32)).group
    pieces = number_by_size(pieces, device)
    sizes = to_host(device.bincount(pieces))
    return Groups(pieces, runs, int((sizes >= _LEAST_CORE_SIZE).sum()))
