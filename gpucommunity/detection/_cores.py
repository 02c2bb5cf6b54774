"""Cores: small tight groups that stay together whichever community hosts them."""

from ..backend import Array, Device
from ..ensemble import edge_shares
from ..graph import Graph
from ..modularity import GraphBatch, connected_groups
from ..partition import number_by_size

NO_CORE = -1
_LEAST_SHARE = 0.8
_LEAST_SIZE = 3


def find_cores(graph: Graph, samples: Array, device: Device) -> tuple[Array, int]:
    """Return the pieces left by the edges that most samples keep, and how many of them are cores.

    Pieces are numbered by falling size, so the cores come first.
    """
    xp = device.xp
    kept = edge_shares(graph, samples, device) >= _LEAST_SHARE
    batch = GraphBatch.reweighted(graph, kept.astype(xp.int64)[None], device)
    pieces = connected_groups(batch, xp.zeros(graph.n_vertices, xp.int32)).group
    pieces = number_by_size(pieces, device)
    return pieces, int((device.bincount(pieces) >= _LEAST_SIZE).sum())
