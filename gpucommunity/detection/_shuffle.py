"""Random graphs with a given graph's degrees and weights (kernels/planted/shuffle.cu)."""

from typing import NamedTuple

from ..backend import Array, Device, pair_keys, second_of, split_keys, unordered_keys
from ..graph import EdgeList, Graph

_ROUNDS, _STAGES_PER_ROUND = 4, 4
_SLOTS_PER_EDGE = 4  # as in kernels/planted/shuffle.cu


class _Swaps(NamedTuple):
    n_edges: int
    tails: Array
    heads: Array
    proposed: Array
    refused: Array
    slots: Array


def shuffled(graph: Graph, key: int, device: Device) -> Graph:
    """Swap the ends of random pairs of edges, and deal out the weights afresh.

    A swap that would make a loop or repeat an edge is refused, so the graph stays simple.
    Loops stay as they are.
    """
    xp, edges = device.xp, graph._edge_list(device)
    is_loop = edges.source == edges.destination
    links = xp.flatnonzero(~is_loop)
    bits = xp.empty(len(links), xp.uint32)
    device.launch("draw_random_bits", device.blocks(len(bits)), key=key, count=len(bits), bits=bits)
    order = second_of(xp.sort(pair_keys(bits >> 1, links)))
    ends, flip = (edges.source[order], edges.destination[order]), (bits[::-1] & 1).astype(bool)
    tails, heads = xp.where(flip, *ends), xp.where(flip, *ends[::-1])
    if len(links) > 1:
        _swap_heads(tails, heads, device)

    loops = unordered_keys(edges.source[is_loop], edges.source[is_loop])
    source, destination = split_keys(xp.sort(xp.concatenate([unordered_keys(tails, heads), loops])))
    weight = xp.empty_like(edges.weight)
    weight[source == destination] = edges.weight[is_loop]
    weight[source != destination] = edges.weight[order]
    return Graph(graph._index, EdgeList(source, destination, weight), graph.report)


def _swap_heads(tails: Array, heads: Array, device: Device) -> None:
    xp, n_edges = device.xp, len(tails)
    swaps = _Swaps(
        n_edges,
        tails,
        heads,
        proposed=xp.empty(n_edges, xp.int64),
        refused=xp.empty(n_edges, bool),
        slots=xp.empty(_SLOTS_PER_EDGE * n_edges, xp.int32),
    )
    stages = range(_ROUNDS * _STAGES_PER_ROUND)
    device.launch_stages("swap_ends", device.blocks(n_edges, steps=4), stages, swaps=swaps)
