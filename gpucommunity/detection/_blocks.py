"""The building blocks of a run's samples."""

from ..backend import Array, Device
from ..ensemble import Samples, find_blocks
from ..graph import Graph
from ..partition import number_by_size
from ._finding import Finding


def building_blocks(graph: Graph, found: Finding, device: Device, random_state: int) -> Array:
    """Return each vertex's block. A community with no link to another is a block by itself.

    Thousands of lone vertices or pairs would count as communities in the blocks' score, and so
    coarsen the blocks everywhere else.
    """
    xp, edges = device.xp, graph._edge_list(device)
    ends = found.labels.take(edges.source), found.labels.take(edges.destination)
    is_linked = xp.zeros(graph.n_vertices, bool)
    for end in ends:
        is_linked[end[ends[0] != ends[1]]] = True
    vertices = xp.flatnonzero(is_linked[found.labels])
    if len(vertices) == 0:
        return found.labels
    samples = Samples(found.samples, graph._index, None, device).among(vertices)
    blocks = find_blocks(samples, random_state=random_state, progress=False)
    block = found.labels + blocks.n_blocks
    block[vertices] = blocks.block_of
    return number_by_size(block, device)
